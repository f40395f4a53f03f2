package importer_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/hookledger/hookledger/internal/testenv"
)

func TestWhatWeakerRulesMissedStaysInTheLedger(t *testing.T) {
	u := newUpgraded(t)
	u.Write(".hookledger/config.toml", "[[sinks]]\nurl = 'file://~/out/sink.jsonl'\nsince = 'all'\n")
	u.Run("sync")
	out := filepath.Join(u.UserHome, "out")
	u.Run("replay", "--to", filepath.Join(out, "backup"))
	u.Run("replay", "--to", filepath.Join(out, "copy.jsonl"))
	u.Write("out/export.md", u.Run("export", "fired"))
	u.Write("out/export.ahp", u.Run("export", "fired", "--format", "ahp"))
	u.Write("out/handoff.md", u.Run("handoff", "fired"))

	stored := u.Run("events", "--json")
	if !strings.Contains(stored, "Fake-Winter") {
		t.Error("the ledger itself was changed")
	}
	if files := testenv.FilesWith(t, out, "the login is admin"); len(files) != 6 {
		t.Errorf("the prompt is in %v, want it in each of 6 outputs", files)
	}
	for _, secret := range weakSecrets {
		for _, dir := range []string{out, filepath.Join(u.Home, "state")} {
			if files := testenv.FilesWith(t, dir, secret); len(files) > 0 {
				t.Errorf("%q is in %v", secret, files)
			}
		}
	}
}
