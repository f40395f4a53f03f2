package textx

var homeFolder = LazyRegexp(`^(/home/[^/]+|/Users/[^/]+|/root\b|(?i:[a-z]:\\Users\\[^\\]+))`)

// HomeFolder returns the user's home folder that a path from any system starts with, or "".
func HomeFolder(path string) string { return homeFolder().FindString(path) }
