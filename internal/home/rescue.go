package home

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/internal/rescue"
)

// Kept returns the store of the copies that were made before calls destroyed their files.
func (h Home) Kept() rescue.Store { return rescue.Find(h.Getenv, h.UserHome()) }

// Keeper returns what makes and restores those copies. Only the user's own config has a say in it.
func (s *Settings) Keeper(h Home) *rescue.Keeper {
	var globs []string
	for _, pattern := range s.Capture.ExcludePaths {
		pattern = expandTilde(pattern, s.userHome)
		globs = append(globs, toGlob(pattern))
		if filepath.IsAbs(pattern) { // the keeper sees paths with their links resolved
			base, rest := doublestar.SplitPattern(filepath.ToSlash(pattern))
			globs = append(globs, toGlob(filepath.Join(fsx.ResolveLinks(base), rest)), toGlob(fsx.ResolveLinks(pattern)))
		}
	}
	globs = slices.Compact(globs)
	dir := fsx.ResolveLinks(h.Dir)
	excluded := func(path string) bool {
		return holdsEvents(dir, path) || slices.ContainsFunc(globs, func(glob string) bool { return covers(glob, path) })
	}
	return &rescue.Keeper{
		Store: h.Kept(), Home: h.Dir, Ledger: filepath.Join(dir, "sessions"),
		UserHome: h.UserHome(), Getenv: h.Getenv, Excluded: excluded,
	}
}

// holdsEvents reports whether a path is in what the home at dir records or derives, of which a copy would outlive a purge.
func holdsEvents(dir, path string) bool {
	rest, inHome := strings.CutPrefix(path, dir+string(filepath.Separator))
	first, _, _ := strings.Cut(rest, string(filepath.Separator))
	return inHome && dir != "" && slices.Contains([]string{"sessions", "data", "state", "memory"}, first)
}
