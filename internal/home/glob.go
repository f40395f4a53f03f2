package home

import (
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// matchesAny reports whether one of the names, or a folder above it, matches one
// of the patterns. As in .gitignore, * stays within one component and ** spans
// any number. A pattern that does not start at the root may match at any depth.
func (s *Settings) matchesAny(patterns []string, names ...string) bool {
	for _, pattern := range patterns {
		glob := toGlob(expandTilde(pattern, s.userHome))
		if slices.ContainsFunc(names, func(name string) bool { return covers(glob, name) }) {
			return true
		}
	}
	return false
}

func covers(glob, name string) bool {
	if name == "" {
		return false
	}
	for name = canonicalPath(name); name != "."; name = path.Dir(name) {
		if doublestar.MatchUnvalidated(glob, name) {
			return true
		}
	}
	return glob == "**" || glob == "."
}

// toGlob spells a pattern in doublestar's syntax, in which braces and "[!" mean more than in ours.
func toGlob(pattern string) string {
	var components []string
	isRooted := filepath.IsAbs(pattern) || strings.HasPrefix(pattern, "/")
	if !isRooted {
		components = append(components, "**")
	}
	for component := range strings.SplitSeq(canonicalPath(pattern), "/") {
		glob := escape(component, "{},!")
		glob = strings.ReplaceAll(glob, "[^", "[^/") // a class stays within its component
		for component != "**" && strings.Contains(glob, "**") {
			glob = strings.ReplaceAll(glob, "**", "*")
		}
		if strings.ContainsAny(component, `[\`) {
			// A folder such as "[id]" is also matched by its own name.
			glob = "{" + glob + "," + escape(component, `{},[]\*?`) + "}"
		}
		components = append(components, glob)
	}
	glob := strings.Join(components, "/")
	for strings.HasSuffix(glob, "/**") { // what is below a match is covered anyway
		glob = strings.TrimSuffix(glob, "/**")
	}
	return glob
}

func escape(text, special string) string {
	var escaped []byte
	for _, c := range []byte(text) {
		if strings.IndexByte(special, c) >= 0 {
			escaped = append(escaped, '\\')
		}
		escaped = append(escaped, c)
	}
	return string(escaped)
}

// canonicalPath returns a clean path with forward slashes, and none at its start. The root is ".".
func canonicalPath(name string) string {
	if runtime.GOOS != "linux" { // their file systems ignore letter case
		name = strings.ToLower(name)
	}
	return path.Clean(strings.TrimLeft(path.Clean(filepath.ToSlash(name)), "/"))
}
