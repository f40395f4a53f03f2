package export

import "strings"

// Within names a file from a folder, if it is in there. The paths may be another system's.
func Within(dir, path string) string {
	rest, hasPrefix := strings.CutPrefix(path, dir)
	if !hasPrefix || dir == "" || len(rest) < 2 {
		return path
	}
	if rest[0] == '/' || rest[0] == '\\' {
		return rest[1:]
	}
	return path
}
