package normalize

import (
	"strings"
	"testing"
)

// A remote's password never becomes part of a project's name, and line endings do not count.
func FuzzGitConfig(f *testing.F) {
	f.Add("[remote \"a\"]\n\turl = git@h:a/b.git\n[Remote \"origin\"] url = \"ssh://[::1]:22/c\" ; d\n", "p/w@")
	f.Fuzz(func(t *testing.T, config, password string) {
		project := RemoteProject(firstRemote(config))
		if other := RemoteProject(firstRemote(strings.ReplaceAll(config, "\n", "\r\n"))); other != project {
			t.Errorf("%q, but %q with CRLF", project, other)
		}
		if got := RemoteProject("https://dev:x" + password + "@example.com/a/b.git"); got != "example.com/a/b" {
			t.Errorf("with the password %q the project is %q", password, got)
		}
	})
}
