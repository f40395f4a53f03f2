package wiring

import (
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/builtin"
	"github.com/hookledger/hookledger/normalize"
)

// No line in a host's settings upsets the reader of commands, and any program's path is read back.
func FuzzCommandLine(f *testing.F) {
	f.Add(`[ -x "$HOME/hookledger-hook" ] || exit 0; env A=${B:-c} ~/hookledger-hook claude {a,b} $((1))`)
	f.Add(`/it's "my" $HOME`)
	f.Fuzz(func(t *testing.T, text string) {
		j, err := newJob(builtin.Adapters().Get("claude"), Options{
			Command: []string{"/bin/hookledger-hook"}, User: adapters.User{Home: "/home/dev", Getenv: func(string) string { return "" }},
		})
		if err != nil {
			t.Fatal(err)
		}
		j.recognize(j.split(text))
		if !utf8.ValidString(text) || strings.ContainsFunc(text, unicode.IsControl) {
			return
		}
		want := []string{"/" + text + "/hookledger-hook", "claude"}
		if got := j.split(normalize.ShellJoin(want...)); !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}
