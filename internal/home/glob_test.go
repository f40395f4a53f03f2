package home

import "testing"

func TestPatterns(t *testing.T) {
	s := Settings{userHome: "/home/dev"}
	for _, c := range []struct {
		pattern, name string
		matches       bool
	}{
		{"/a/*/c", "/a/b/c", true},
		{"/a/*/c", "/a/b/b/c", false},
		{"/a/*", "/a", false},
		{"/a/**/c", "/a/c", true},
		{"/a/**/c", "/a/b/b/c/below", true},
		{"/a/**", "/a", true},
		{"/a", "/ab", false},
		{"/a", "/x/a", false},
		{"/", "/a", true},
		{".env*", "/x/y/.env.local", true},
		{"acme/*", "github.com/acme/shop", true},
		{"~/diary/", "/home/dev/diary/monday", true},
		{"key[0-9]", "/x/key7", true},
		{"app/[id]/*.key", "/x/app/[id]/a.key", true},
		{"{{name}}", "/x/{{name}}/a", true},
		{"{a,b}", "/x/a", false},
	} {
		if got := s.matchesAny([]string{c.pattern}, c.name); got != c.matches {
			t.Errorf("%q matches %q: %v", c.pattern, c.name, got)
		}
	}
}
