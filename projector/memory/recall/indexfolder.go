package recall

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/hookledger/hookledger/internal/fsx"
)

// ProjectorName is the name of the memory projector, in whose folder its files lie.
const ProjectorName = "memory"

// sealFile says from what the index files were made, and what they held then.
const sealFile = "recall.seal"

// Publish makes a folder hold the files for exactly these entries, by project and
// the newest first. They are recalled by their words.
func Publish(dir string, byProject map[string][]Entry) error {
	written := map[string]bool{}
	for project, entries := range byProject {
		name := FileName(Scope(project))
		if err := fsx.Update(filepath.Join(dir, name), BuildIndex(entries, Vectors{})); err != nil {
			return err
		}
		written[name] = true
	}
	for _, name := range IndexFiles(dir) {
		if !written[name] {
			if err := fsx.Remove(filepath.Join(dir, name)); err != nil {
				return err
			}
		}
	}
	return nil
}

// Seal records what a folder's files were made from, and what they hold.
func Seal(dir, stamp string) error {
	return fsx.Update(filepath.Join(dir, sealFile), []byte(stamp+"\n"+checksums(dir)))
}

// IndexFiles returns the names of the index files in a folder.
func IndexFiles(dir string) (names []string) {
	entries, _ := fsx.ReadDir(dir) // a folder that cannot be read cannot be written, which is reported
	for _, entry := range entries {
		if matches, _ := filepath.Match(indexPattern, entry.Name()); matches {
			names = append(names, entry.Name())
		}
	}
	return names
}

func checksums(dir string) string {
	var list []byte
	for _, name := range IndexFiles(dir) {
		content, _ := os.ReadFile(filepath.Join(dir, name)) // then the sum differs
		list = fmt.Appendln(list, name, xxhash.Sum64(content))
	}
	return string(list)
}

// ReadSeal returns what the index files were made from, and whether they are as they were then.
func ReadSeal(dir string) (stamp string, intact bool) {
	seal, _ := fsx.ReadSmall(filepath.Join(dir, sealFile), 64<<20) // without it nothing counts as intact
	stamp, sums, found := strings.Cut(string(seal), "\n")
	return stamp, found && sums == checksums(dir)
}

// IsPublished reports whether the projector's folder has an index file for any project.
func IsPublished(dir string) bool { return len(IndexFiles(dir)) > 0 }

// IsWhole reports whether the index files in the projector's folder are all as
// they were written. If not, the next new event or a rebuild repairs them.
func IsWhole(dir string) bool {
	_, intact := ReadSeal(dir)
	return intact
}
