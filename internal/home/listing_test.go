package home

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hookledger/hookledger/envelope"
)

func TestAnOptOutIsFoundAtTheEndOfALongScript(t *testing.T) {
	root := t.TempDir()
	for _, dir := range []string{"work/Private", "work/privé", "work/open", "beside"} {
		if err := os.MkdirAll(filepath.Join(root, dir), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	for _, dir := range []string{"work/Private", "work/privé", "beside"} {
		if err := os.WriteFile(filepath.Join(root, dir, ".hookledger.toml"), []byte("[capture]\nmode = 'off'"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for word, want := range map[string]bool{
		"Private": true, "Private/new.txt": true, "./Private/a": true, "privé/a": true, "gone/../../beside/a": true,
		"open/a": false, "gone/Private": false,
	} {
		e := envelope.HookEventEnvelope{Cwd: filepath.Join(root, "work")}
		e.Data.Tool.Command = strings.Repeat("echo word; ", 2*listAfter) + "cat " + word
		if got := new(Settings).optsOut(new(Repos).lookUp, &e); got != want {
			t.Errorf("%s opts out: %v", word, got)
		}
	}
}
