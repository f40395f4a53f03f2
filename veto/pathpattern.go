package veto

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/hookledger/hookledger/veto/internal/shell"
)

// maxChoices bounds the braces and the "**" in a pattern, each of which multiplies the work of matching.
const maxChoices = 4

func checkPathPattern(pattern string) error {
	glob, _ := cutHome(pattern)
	isAnchored := strings.HasPrefix(glob, "^") || strings.HasSuffix(glob, "$")
	isRegexp := isAnchored || strings.Contains(glob, `\.`) || strings.Contains(glob, "|")
	hasVariable := strings.HasPrefix(glob, "$") || strings.HasPrefix(glob, "%") || strings.Contains(glob, "${")
	var problem string
	switch {
	case strings.TrimSpace(pattern) == "":
		return errors.New("a path is empty")
	case strings.TrimSpace(pattern) != pattern || strings.ContainsAny(pattern, "\n\x00"):
		problem = "has white space at an end, or a line break"
	case isRegexp:
		problem = `looks like a regular expression; write a glob, such as "*.pem"`
	case strings.Contains(glob, `\`):
		problem = `has a backslash; write "/" between folders, on every system`
	case hasVariable, strings.HasPrefix(glob, "~"):
		problem = `starts with what only a shell expands; "~/" and "$HOME/" are the only such forms`
	case strings.Contains(glob, "://"):
		problem = "is a URL"
	case strings.Contains(glob, ", "):
		problem = "is a list; put each path in its own quotes"
	case !doublestar.ValidatePattern(glob):
		problem = "is not a valid pattern: a bracket or brace is empty or not closed"
	case strings.Count(glob, "{")+strings.Count(glob, "**") > maxChoices:
		problem = fmt.Sprintf(`has more than %d braces and "**"; split it`, maxChoices)
	default:
		return nil
	}
	return fmt.Errorf("path %q %s", pattern, problem)
}

// cutHome returns what follows the home folder in a pattern that starts with it.
func cutHome(pattern string) (rest string, inHome bool) {
	for _, home := range [...]string{"~", "$HOME", "${HOME}"} {
		if pattern == home || strings.HasPrefix(pattern, home+"/") {
			return "." + pattern[len(home):], true
		}
	}
	return pattern, false
}

// matchesAny reports whether a pattern matches an absolute path, or a folder above it.
func (s Site) matchesAny(patterns []string, name string) bool {
	folded := strings.ToLower(name)
	for _, pattern := range patterns {
		if s.matches(pattern, name, keepCase) {
			return true
		}
		hasCapitals := folded != name || strings.ToLower(pattern) != pattern
		if hasCapitals && s.matches(pattern, name, strings.ToLower) && s.ignoresCase(name) {
			return true
		}
	}
	return false
}

func keepCase(text string) string { return text }

// matches is matchesAny for one pattern, with both texts passed through fold.
func (s Site) matches(pattern, name string, fold func(string) string) bool {
	glob, bases := s.anchor(pattern)
	glob, name = fold(glob), fold(filepath.ToSlash(name))
	if bases == nil {
		return matchesAtAnyDepth(glob, name, fold(filepath.ToSlash(s.checkout())))
	}
	return slices.ContainsFunc(bases, func(base string) bool {
		rest, isBelow := cutFolder(name, fold(filepath.ToSlash(base)))
		return isBelow && (glob == "." || coversPath(glob, rest, ""))
	})
}

// anchor returns a pattern as a clean glob, and the folders that it may be relative to. With none, it matches at any depth.
func (s Site) anchor(pattern string) (glob string, bases []string) {
	glob, inHome := cutHome(pattern)
	first, _, _ := strings.Cut(glob, "/")
	switch {
	case inHome:
		bases = []string{s.Home}
	case first == "." || first == "..":
		bases = s.roots()
	case first == "": // a full path, or one from the top of the project as in .gitignore
		bases = append(s.roots(), "/")
	case filepath.VolumeName(glob) != "":
		glob, bases = glob[len(first):], []string{first + "/"}
	}
	glob = path.Clean(strings.TrimLeft(glob, "/"))
	for glob == ".." || strings.HasPrefix(glob, "../") {
		glob = path.Clean("." + glob[len(".."):])
		for i := range bases {
			bases[i] = filepath.Dir(bases[i])
		}
	}
	return strings.TrimSuffix(glob, "/**"), bases // what is below a match is covered anyway
}

// matchesAtAnyDepth leaves out the repository and the folders above it, so that a
// checkout in a folder named "migrations" is not guarded as a whole.
func matchesAtAnyDepth(glob, name, repo string) bool {
	return coversPath("**/"+glob, strings.TrimPrefix(name, "/"), strings.TrimPrefix(repo, "/"))
}

// coversPath reports whether glob matches a relative path or a folder above it, short of those that hold stop.
func coversPath(glob, name, stop string) bool {
	for ; name != "." && name != ""; name = name[:max(0, strings.LastIndexByte(name, '/'))] {
		if _, holdsStop := cutFolder(stop, name); holdsStop {
			return false
		}
		// A folder such as "[id]" is also matched by its own name.
		literal, atAnyDepth := strings.CutPrefix(glob, "**/")
		isSpelledOut := name == literal || atAnyDepth && strings.HasSuffix(name, "/"+literal)
		if isSpelledOut || doublestar.MatchUnvalidated(glob, name) {
			return true
		}
	}
	return false
}

// cutFolder returns what follows dir in a slash-separated path, if the path is dir or below it.
func cutFolder(name, dir string) (rest string, ok bool) {
	if name == dir {
		return "", true
	}
	return strings.CutPrefix(name, strings.TrimSuffix(dir, "/")+"/")
}

// roots returns the top folders of the project, or else the call's folder.
func (s Site) roots() []string {
	roots := slices.DeleteFunc(slices.Clone(s.Repos), func(repo string) bool { return repo == "" })
	if len(roots) == 0 {
		return []string{s.Dir}
	}
	return roots
}

// checkout returns the checkout that the agent works in, or "".
func (s Site) checkout() string {
	if len(s.Repos) == 0 {
		return ""
	}
	return s.Repos[0]
}

// isTopFolder reports whether dir is the project's top folder, the user's home or above one of them.
func (s Site) isTopFolder(dir string) bool {
	return slices.ContainsFunc(append(s.roots(), s.Home), func(top string) bool {
		_, holdsTop := cutFolder(filepath.ToSlash(top), filepath.ToSlash(dir))
		return holdsTop
	})
}

// example returns the path that a pattern spells.
func (s Site) example(pattern string) string {
	glob, bases := s.anchor(pattern)
	return filepath.Join(append(bases, s.Dir)[0], glob)
}

// shorten returns a path as the agent would write it.
func (s Site) shorten(name string) string {
	name = filepath.ToSlash(name)
	if rest, ok := cutFolder(name, filepath.ToSlash(s.Dir)); ok && rest != "" {
		return rest
	}
	if rest, ok := cutFolder(name, filepath.ToSlash(s.Home)); ok {
		return "~/" + rest
	}
	return strings.ReplaceAll(name, "\ufdd2", "…") // of a stand-in folder
}

// ignoresCase reports whether the file system that holds a path takes "A" and "a" for the same name.
func (s Site) ignoresCase(name string) bool {
	disk := shell.Disk{Local: s.Local}
	for ; name != filepath.Dir(name); name = filepath.Dir(name) {
		dir, base := filepath.Split(name)
		other := strings.ToLower(base)
		if other == base {
			other = strings.ToUpper(base)
		}
		if info := disk.Lstat(name); info != nil && other != base {
			twin := disk.Lstat(dir + other)
			return twin != nil && os.SameFile(info, twin)
		}
	}
	return false
}
