package veto

import (
	"path/filepath"
	"strings"

	"github.com/hookledger/hookledger/veto/internal/argv"
	"github.com/hookledger/hookledger/veto/internal/shell"
)

// maxListed bounds the files that are looked at to put the members of a set before the rules on paths.
const maxListed = 20_000

// checkUses puts a target before the rules on paths, both as it is spelled and with its links resolved.
func (a *analysis) checkUses(e effect, target shell.Target) {
	path := target.Path
	switch {
	case a.verdict.Rule != "" || path == argv.Dynamic:
		return
	case target.Set != nil:
		set := target.Set
		a.checkBelow(e, set.Root, func(path string, isDir bool) bool { return set.Has(&a.disk, path, isDir, false) != shell.No })
		return
	case strings.HasPrefix(path, argv.Dynamic):
		path = shell.Absolute(a.site.Dir, path)
	}
	path = shell.WithWildcards(path)
	resolved := a.resolve(e, path)
	if e.selects != nil && a.disk.IsDir(resolved) {
		a.checkBelow(e, resolved, func(path string, isDir bool) bool { return !isDir && e.selects(path) != shell.No })
		return
	}
	a.checkUse(e, filepath.Clean(path))
	if resolved != filepath.Clean(path) {
		a.checkUse(e, resolved)
	}
}

// checkBelow checks the chosen files at and below root, the nearest first.
func (a *analysis) checkBelow(e effect, root string, isChosen func(path string, isDir bool) bool) {
	paths := []string{root}
	for i := 0; i < len(paths) && a.verdict.Rule == ""; i++ {
		info := a.disk.Lstat(paths[i])
		isDir := info != nil && info.IsDir()
		if isChosen(paths[i], isDir) {
			a.checkUse(e, paths[i])
		}
		if isDir && info.Name() != ".git" && len(paths) < maxListed {
			for _, name := range a.disk.Names(paths[i]) {
				paths = append(paths, filepath.Join(paths[i], name))
			}
		}
	}
}

func (a *analysis) checkUse(e effect, path string) {
	use := Use{Path: path, Action: e.action, Recursive: e.recursive, Source: a.step.Source}
	if rule, broken := a.policy.brokenByUse(use, a.site); broken {
		a.noteVerdict(a.policy.verdict(rule, use.Source))
	}
}
