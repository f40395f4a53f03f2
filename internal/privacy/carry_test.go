package privacy_test

import (
	"path/filepath"
	"testing"

	"github.com/hookledger/hookledger/internal/testenv"
)

func TestPausesAndOptOutsGoAlongToANewHome(t *testing.T) {
	testenv.Slow(t)
	old := testenv.New(t)
	old.Write("notes/.hookledger.toml", off)
	newSession(old, "notes", "notes").turn(private, private)
	rename(old, "notes", "moved")
	s := newSession(old, "s", "shop")
	s.turn("before", "one")
	old.Run("pause")
	s.ask(private)
	old.Run("resume")
	s.answer(private)
	s.turn("after", "two")
	s.compact(private)
	s.fire("SessionEnd", fields{"reason": "other"})
	backup := "file://" + filepath.ToSlash(filepath.Join(old.UserHome, "backup"))
	old.Run("replay", "--to", backup)

	transcripts := []string{"import", filepath.Join(old.UserHome, ".claude", "projects")}
	for name, commands := range map[string][][]string{
		"the home, then its transcripts":   {{"import", old.Home}, transcripts},
		"the transcripts, then their home": {transcripts, {"import", old.Home}},
		"a backup, then its transcripts":   {{"replay", "--from", backup}, transcripts},
	} {
		t.Run(name, func(t *testing.T) {
			m := testenv.New(t)
			for _, command := range commands {
				m.Run(command...)
			}
			wantNothingPrivate(m)
			wantSaid(m, "before", "one", "after", "two")
		})
	}
}
