package rescue

import (
	"compress/zlib"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/hookledger/hookledger/internal/fsx"
)

// isCommitted reports whether a tree is known, without starting git, to be that of a commit in use.
// The index's own tree is not after a commit that a hook refused, or after "git reset --soft".
func (c *checkout) isCommitted(tree string) bool {
	if tree == "" {
		return false
	}
	if _, err := os.Stat(c.loosePath(tree)); err != nil {
		return true // it came in a pack, as with a clone
	}
	file, err := fsx.Open(c.loosePath(c.head()), os.O_RDONLY)
	if err != nil {
		return false
	}
	defer file.Close()
	commit, err := zlib.NewReader(file)
	if err != nil {
		return false
	}
	start, _ := io.ReadAll(io.LimitReader(commit, 80)) // of "commit SIZE\0tree ID\n", which a damaged one lacks
	return strings.Contains(string(start), "\x00tree "+tree)
}

// head returns the id of the current commit, or "" if its branch has no file of its own.
func (c *checkout) head() string {
	read := func(dir, name string) string {
		text, _ := fsx.ReadSmall(filepath.Join(dir, name), 4<<10)
		return strings.TrimSpace(string(text))
	}
	head := read(c.ownDir, "HEAD")
	if branch, isBranch := strings.CutPrefix(head, "ref: "); isBranch {
		return read(c.gitDir, branch)
	}
	return head
}

// loosePath returns where an object is unless it is in a pack.
func (c *checkout) loosePath(id string) string {
	split := min(2, len(id))
	return filepath.Join(c.gitDir, "objects", id[:split], id[split:])
}
