package export

import "strings"

// Within names a file from a folder, if it is in there. The paths may be another
// system's, and the index spells those of Windows with slashes.
func Within(dir, path string) string {
	slashed := func(s string) string { return strings.ReplaceAll(s, `\`, "/") }
	isBelow := dir != "" && strings.HasPrefix(slashed(path), slashed(dir)+"/")
	if !isBelow || len(path) == len(dir)+1 {
		return path
	}
	return path[len(dir)+1:]
}
