package recall

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/cespare/xxhash/v2"
)

// A host cannot be made to drop a note that it was sent. So when one is forgotten, edited,
// retracted, replaced or purged, the host is told to disregard them all, and is sent those that remain.

// An edition names a project's notes as they were published at one time.
type edition struct {
	project string // a hash of its name
	stamp   string // empty while nothing is published
}

// editionPrefix starts the line of a held file that says which edition the notes below it are from.
const editionPrefix = "= "

func (s *Store) editionOf(project string) edition {
	current := edition{project: strconv.FormatUint(xxhash.Sum64String(project), 16)}
	seal, err := os.Stat(filepath.Join(s.Dir, sealFile))
	if err == nil {
		current.stamp = strconv.FormatInt(seal.ModTime().UnixNano(), 36)
	}
	return current
}

func (ed edition) line() string { return editionPrefix + ed.project + " " + ed.stamp + "\n" }

// unchecked returns the held notes of a project, unless they have been checked against this edition.
func (h *held) unchecked(current edition) map[string]bool {
	if current.stamp == "" || strings.Contains(h.lines, current.line()) {
		return nil
	}
	names, inProject := map[string]bool{}, false
	for line := range strings.Lines(h.lines) {
		if strings.HasPrefix(line, editionPrefix) {
			inProject = strings.HasPrefix(line, editionPrefix+current.project+" ")
		} else if inProject {
			name, _, _ := strings.Cut(line, " ")
			names[name] = true
		}
	}
	return names
}

// heldName is a note's id with a hash of its type and text, since an edit may keep the id.
func heldName(id, typ, text string) string {
	return id + "." + strconv.FormatUint(xxhash.Sum64String(typ+" "+text)>>40, 36)
}

// dropPublished deletes from names the notes that a project's index files still have.
func (s *Store) dropPublished(project string, names map[string]bool) error {
	for _, path := range s.paths(project) {
		if len(names) == 0 {
			break
		}
		index, err := OpenIndex(path)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return err
		}
		for i := 0; i < index.Len() && len(names) > 0; i++ {
			entry := index.Entry(i)
			delete(names, heldName(entry.ID, entry.Type, entry.Text))
		}
		index.Close()
		if index.Err != nil {
			return index.Err
		}
	}
	return nil
}
