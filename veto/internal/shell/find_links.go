package shell

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/hookledger/hookledger/veto/internal/argv"
)

// maxSearchedFolders bounds the folders that are listed to find the links that "find -L" follows.
const maxSearchedFolders = 5000

// A searchedFolder is one that find enters.
type searchedFolder struct {
	path    string // with links resolved
	spelled string // as find spells it
	depth   int
}

// linkedTargets returns the files that an action reaches only through the links below a root.
func (s *search) linkedTargets(a *action, root searchedFolder) (targets []Target) {
	entered := map[string]bool{root.path: true} // each link's folder only once, as links may form a loop
	folders := []searchedFolder{root}
	for i := 0; i < len(folders); i++ {
		if i == maxSearchedFolders {
			return append(targets, Target{Path: argv.Dynamic})
		}
		abortAfter(s.step.tracer.script.parser.deadline)
		parent := folders[i]
		for _, entry := range s.disk.Entries(parent.path) {
			isLink := entry.Type() == fs.ModeSymlink
			if !isLink && !entry.IsDir() {
				continue
			}
			inner := searchedFolder{
				path:    filepath.Join(parent.path, entry.Name()),
				spelled: strings.TrimSuffix(parent.spelled, "/") + "/" + entry.Name(),
				depth:   parent.depth + 1,
			}
			info, err := os.Stat(inner.path)
			if err != nil {
				continue // a link that leads nowhere
			}
			acts, pruned := s.test(a, inner.spelled, candidate{depth: inner.depth, isDir: info.IsDir(), info: func() fs.FileInfo { return info }})
			if isLink && acts != No {
				targets = append(targets, Target{Path: inner.path, Matched: true})
			}
			if pruned || !info.IsDir() {
				continue
			}
			if isLink {
				inner.path = s.disk.Follow(inner.path)
				if entered[inner.path] {
					continue
				}
				entered[inner.path] = true
				targets = append(targets, Target{Set: s.contents(a, inner)})
			}
			folders = append(folders, inner)
		}
	}
	return targets
}

// contents returns the files below a linked folder that an action is carried out on.
func (s *search) contents(a *action, folder searchedFolder) *Set {
	return &Set{Root: folder.path, test: func(c candidate) (Truth, bool) {
		if c.relative == "" {
			return No, false // the action is given the link, and not the folder
		}
		c.depth += folder.depth
		return s.test(a, folder.spelled, c)
	}}
}
