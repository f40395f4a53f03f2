package hermes_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/hermes"
)

func TestTheActiveProfileIsWired(t *testing.T) {
	root := t.TempDir()
	work := filepath.Join(root, "profiles", "work")
	user := adapters.User{Getenv: func(name string) string { return map[string]string{"HERMES_HOME": root}[name] }}
	for active, want := range map[string]string{"work\r\n": work, "\uFEFFwork": work, "default": root, "": root, "gone": root, "..": root} {
		err := errors.Join(os.MkdirAll(work, 0o700), os.WriteFile(filepath.Join(root, "active_profile"), []byte(active), 0o600))
		if err != nil {
			t.Fatal(err)
		}
		if got := hermes.New().Wiring(user).File; got != filepath.Join(want, "config.yaml") {
			t.Errorf("with %q active, the config is %s", active, got)
		}
	}
}
