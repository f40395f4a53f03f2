package cursor

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/hookledger/hookledger/internal/textx"
)

// projectOf returns the folder of a transcript's project, or "". Cursor
// names a project by its path, with dashes for all punctuation.
func projectOf(path string) string {
	project, _, found := strings.Cut(path, string(filepath.Separator)+"agent-transcripts")
	if !found {
		return ""
	}
	wanted, root := slug(filepath.Base(project)), filepath.VolumeName(path)+string(filepath.Separator)
	if drive, rest, _ := strings.Cut(wanted, "-"); filepath.Separator == '\\' && len(drive) == 1 {
		wanted, root = rest, drive+`:\`
	}
	return findSlug(root, wanted)
}

func findSlug(dir, wanted string) string {
	entries, _ := os.ReadDir(dir) // a file, or a closed folder, leads nowhere
	for _, entry := range entries {
		name, path := slug(entry.Name()), filepath.Join(dir, entry.Name())
		if name == wanted && !entry.Type().IsRegular() {
			return path
		}
		if rest, ok := strings.CutPrefix(wanted, name+"-"); ok {
			if found := findSlug(path, rest); found != "" {
				return found
			}
		}
	}
	return ""
}

func slug(name string) string {
	return strings.Join(strings.FieldsFunc(name, textx.NotAlphanumeric), "-")
}
