package export

import "strings"

// Within names a file from a folder, if it is in there. The paths may be another system's.
func Within(dir, path string) string {
	if rest, ok := strings.CutPrefix(path, dir); ok && dir != "" && len(rest) > 1 && (rest[0] == '/' || rest[0] == '\\') {
		return rest[1:]
	}
	return path
}
