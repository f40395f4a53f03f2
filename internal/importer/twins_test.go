package importer_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/hookledger/hookledger/internal/importer"
	"github.com/hookledger/hookledger/taxonomy"
)

// takeOver imports another home, and returns how many events gave way to its hook events.
func (w *world) takeOver(old *world) (superseded int) {
	w.t.Helper()
	w.load(old.home.Dir)
	var sessions []importer.Session
	for _, e := range old.events() {
		session := importer.Session{Agent: e.Agent, ID: e.SessionID}
		if !slices.Contains(sessions, session) {
			sessions = append(sessions, session)
		}
	}
	for _, session := range sessions {
		twins, err := w.importer().FindTwins(w.t.Context(), session, nil)
		w.must(err)
		w.must(twins.Supersede(w.t.Context(), w.ledger))
		superseded += len(twins.Keys)
	}
	return superseded
}

// contents lists what each event says, in no particular order.
func (w *world) contents() (lines []string) {
	for _, e := range w.events() {
		d := &e.Data
		lines = append(lines, fmt.Sprintln(e.SessionID, e.Kind, e.Via, e.IdempotencyKey, e.TurnID, e.SubagentID, d.Tool.CallID, d.Tool.Outcome, d.Response, d.Usage))
	}
	slices.Sort(lines)
	return lines
}

func TestAnOldHomeAndItsTranscriptsGiveTheSameInEitherOrder(t *testing.T) {
	for _, c := range recordedSessions {
		for _, oldHomeRead := range []bool{false, true} {
			t.Run(fmt.Sprint(c.host, "/read at home: ", oldHomeRead), func(t *testing.T) {
				t.Parallel()
				old, homeFirst, transcriptsFirst := newWorld(t), newWorld(t), newWorld(t)
				old.replay(c.host, 1, c.last)
				old.later()
				if oldHomeRead {
					old.load(transcripts(t, c.host)...)
				}
				homeFirst.now, transcriptsFirst.now = old.now.Add(time.Hour), old.now.Add(time.Hour)

				if n := homeFirst.takeOver(old); n != 0 {
					t.Errorf("%d events gave way in an empty home", n)
				}
				homeFirst.load(transcripts(t, c.host)...)
				transcriptsFirst.load(transcripts(t, c.host)...)
				transcriptsFirst.takeOver(old)
				if diff := cmp.Diff(homeFirst.contents(), transcriptsFirst.contents()); diff != "" {
					t.Errorf("-home first +transcripts first:\n%s", diff)
				}
				for _, w := range []*world{homeFirst, transcriptsFirst} {
					before := w.events()
					if n := w.takeOver(old); n != 0 || len(w.events()) != len(before) || w.count(taxonomy.TurnUsage) != c.usage {
						t.Errorf("again: %d gave way, %d events became %d, with %d token counts", n, len(before), len(w.events()), w.count(taxonomy.TurnUsage))
					}
					w.loadsNothing(transcripts(t, c.host)...)
				}
			})
		}
	}
}

func TestTurnsThatTheOldHomeMissedKeepTheirPlace(t *testing.T) {
	old := newPi(t)
	for i, wired := range []bool{false, true, false, true} {
		old.wired = wired
		old.turn("Go on.", fmt.Sprint("ls ", i), "Done.")
	}
	w := newWorld(t)
	w.now = old.now.Add(time.Hour)
	w.load(old.path)
	for range 2 {
		w.takeOver(old.world)
		var prompts []string
		for _, line := range w.story() {
			if line == "+prompt.submit Go on." || line == "prompt.submit Go on." {
				prompts = append(prompts, line[:1])
			}
		}
		if want := []string{"+", "p", "+", "p"}; !slices.Equal(prompts, want) || w.count(taxonomy.ToolAfter) != 4 || w.count(taxonomy.TurnUsage) != 4 {
			t.Errorf("got %q", w.story())
		}
	}
}

func TestAnotherUsersHooksTakeThePlaceOfNothing(t *testing.T) {
	other := newPi(t)
	other.configure(`user = "other"`)
	other.wired = true
	other.turn("Go.", "ls", "Done.")
	w := newWorld(t)
	w.now = other.now.Add(time.Hour)
	w.load(other.path)
	if n := w.takeOver(other.world); n != 0 {
		t.Errorf("%d events gave way", n)
	}
}
