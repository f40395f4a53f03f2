package veto

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hookledger/hookledger/veto/internal/shell"
)

// Access is the use of a path that a [CustomRule] denies.
type Access string

// The kinds of access. The empty Access is AnyAccess.
const (
	AnyAccess   Access = "any"
	ReadAccess  Access = "read"
	WriteAccess Access = "write" // creating, changing, moving or deleting
)

func (a Access) covers(action Action) bool {
	switch a {
	case ReadAccess:
		return action == Read
	case WriteAccess:
		return action != Read
	case AnyAccess:
	}
	return true
}

func (a Access) verb() string {
	switch a {
	case ReadAccess:
		return "reading"
	case WriteAccess:
		return "writing"
	case AnyAccess:
	}
	return "reading or writing"
}

func (r CustomRule) validatePaths() error {
	guarded, exceptions := splitExceptions(r.Paths)
	describesCommand := r.Program+r.Subcommand != "" || len(r.Flags)+len(r.SQL)+len(r.Unless) > 0
	switch {
	case describesCommand:
		return errors.New("a rule on paths holds for every program, so it takes no program, subcommand, flags, sql or unless")
	case !slices.Contains([]Access{"", AnyAccess, ReadAccess, WriteAccess}, r.Access):
		return fmt.Errorf("access is %q; use %q, %q or %q", r.Access, ReadAccess, WriteAccess, AnyAccess)
	}
	if err := firstError(slices.Concat(guarded, exceptions), checkPathPattern); err != nil {
		return err
	}
	// A pattern's own text is the plainest path that it matches.
	site := Site{Dir: someDir, Home: someHome}
	isLeft := func(pattern string) bool {
		cancelled := slices.Contains(exceptions, pattern) || site.matchesAny(exceptions, site.example(pattern))
		return !cancelled
	}
	if !slices.ContainsFunc(guarded, isLeft) {
		return errors.New(`it can never match, since the exceptions, which start with "!", leave none of its paths`)
	}
	return nil
}

// splitExceptions separates the patterns that start with "!" from the others, and takes that off.
func splitExceptions(patterns []string) (guarded, exceptions []string) {
	for _, pattern := range patterns {
		if exception, ok := strings.CutPrefix(pattern, "!"); ok {
			exceptions = append(exceptions, exception)
		} else {
			guarded = append(guarded, pattern)
		}
	}
	return guarded, exceptions
}

// hasPathRules reports whether any use of a path can break a rule.
func (p Policy) hasPathRules() bool {
	for r := range p.customRules(onPaths) {
		if len(r.Paths) > 0 {
			return true
		}
	}
	return false
}

// brokenByUse returns the first enabled rule that a use of a path breaks.
func (p Policy) brokenByUse(use Use, site Site) (Rule, bool) {
	for r := range p.customRules(onPaths) {
		if len(r.Paths) == 0 || !r.Access.covers(use.Action) {
			continue
		}
		path := r.guardedPath(use, site)
		if path == "" {
			continue
		}
		rule := r.rule()
		verb := "changes"
		if use.Action == Read {
			verb = "reads"
		}
		rule.Loses = "It " + verb + " " + quote(site.shorten(path)) + ", which is protected."
		rule.Suggestion = cmp.Or(r.Message, "Ask the user, and do not try another way to reach it.")
		return rule, true
	}
	return Rule{}, false
}

// guardedPath returns a path of the rule's that a use reaches, or "".
func (r CustomRule) guardedPath(use Use, site Site) string {
	guarded, exceptions := splitExceptions(r.Paths)
	isGuarded := func(path string) bool { return site.matchesAny(guarded, path) && !site.matchesAny(exceptions, path) }
	path := filepath.Clean(use.Path)
	switch {
	case isGuarded(path):
		return path
	case !use.Recursive:
		return ""
	case use.Action != Read:
		return findBelow(site, path, maxSearchDepth, isGuarded)
	case site.isTopFolder(path):
		return "" // a search of the whole project names no file, and denying it would stop most work
	}
	return findBelow(site, path, 1, isGuarded)
}

// The limits on looking for guarded files in a folder that a call reaches as a whole.
const (
	maxSearchDepth   = 8
	maxSearchEntries = 5000
)

// findBelow returns a guarded path in a folder, from the top down, or "". It leaves
// out installed packages, whose files are not the ones that a rule means.
func findBelow(site Site, top string, depth int, isGuarded func(string) bool) string {
	disk, seen := shell.Disk{Local: site.Local}, 0
	for level := []string{top}; depth > 0 && len(level) > 0; depth-- {
		var below []string
		for _, dir := range slices.DeleteFunc(level, holdsPackages) {
			for _, entry := range disk.Entries(dir) {
				seen++
				if seen > maxSearchEntries {
					return ""
				}
				path := filepath.Join(dir, entry.Name())
				if isGuarded(path) {
					return path
				}
				if entry.IsDir() {
					below = append(below, path)
				}
			}
		}
		level = below
	}
	return ""
}

func holdsPackages(dir string) bool {
	switch filepath.Base(dir) {
	case ".git", "node_modules", "site-packages", ".venv", "venv", "vendor":
		return true
	}
	return false
}
