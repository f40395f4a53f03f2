package home

import (
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// matchesAny reports whether one of the names, or a folder above it, matches one
// of the patterns. As in .gitignore, * stays within one component and ** spans
// any number. A pattern that does not start at the root may match at any depth.
func (s *Settings) matchesAny(patterns []string, names ...string) bool {
	for _, pattern := range patterns {
		pattern = expandTilde(pattern, s.userHome)
		parts := components(pattern)
		if !filepath.IsAbs(pattern) && !strings.HasPrefix(pattern, "/") {
			parts = append([]string{"**"}, parts...)
		}
		if slices.ContainsFunc(names, func(name string) bool { return name != "" && matchPrefix(parts, components(name)) }) {
			return true
		}
	}
	return false
}

func components(name string) []string {
	if runtime.GOOS != "linux" { // their file systems ignore letter case
		name = strings.ToLower(name)
	}
	return strings.FieldsFunc(path.Clean(filepath.ToSlash(name)), func(r rune) bool { return r == '/' })
}

func matchPrefix(pattern, name []string) bool {
	for ; len(pattern) > 0 && pattern[0] != "**"; pattern, name = pattern[1:], name[1:] {
		if len(name) == 0 {
			return false
		}
		if ok, _ := path.Match(pattern[0], name[0]); !ok && pattern[0] != name[0] { // checkGlobs has seen the pattern
			return false
		}
	}
	if len(pattern) == 0 {
		return true
	}
	for i := range len(name) + 1 {
		if matchPrefix(pattern[1:], name[i:]) {
			return true
		}
	}
	return false
}
