package importer_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hookledger/hookledger/adapters/history"
	"github.com/hookledger/hookledger/internal/health"
	"github.com/hookledger/hookledger/internal/testenv"
)

// leftToHooks writes a turn whose last hook has not fired, and reports whether an import d later waits for it.
func leftToHooks(t *testing.T, d time.Duration, last func(*pi)) bool {
	p := newPi(t)
	p.wired = true
	p.prompt("One.")
	last(p)
	p.now = p.now.Add(d)
	return p.load(p.path).Waiting > 0
}

func TestLimitsOfWaitingForHooks(t *testing.T) {
	testenv.Wait(t, "Leaving a turn that has ended to its hooks, in import", 30*time.Second, func(t *testing.T, d time.Duration) bool {
		return leftToHooks(t, d, func(p *pi) { p.line(`"role":"assistant","stopReason":"stop","content":"1"`) })
	})
	testenv.Wait(t, "Leaving one that has not ended, since its last hook", 12*time.Hour, func(t *testing.T, d time.Duration) bool {
		return leftToHooks(t, d, func(p *pi) {
			hooked := p.now
			p.writeCall("ls")
			p.now = hooked
		})
	})
}

func TestLimitOfUnknownKinds(t *testing.T) {
	testenv.Edge(t, "Unknown kinds of record that import and doctor count by name", 200, func(t *testing.T, n int) bool {
		text := claudeTurn("a", 1, "")
		for i := range n {
			text += fmt.Sprintf(`{"type":"kind%d"}`+"\n", i)
		}
		w := newWorld(t)
		im := w.importer()
		w.must(im.Path(t.Context(), w.write("a.jsonl", text)))
		return !slices.ContainsFunc(im.Unknown, func(kind history.UnknownKind) bool { return kind.Kind == "(other)" })
	})
}

func TestLimitOfTheHistoryThatDoctorReads(t *testing.T) {
	testenv.Slow(t)
	testenv.Edge(t, "A host's newer transcripts, for doctor to read an older one through", 64<<20, func(t *testing.T, n int) bool {
		w := newWorld(t)
		w.write(".claude/projects/p/old.jsonl", claudeTurn("old", 1, "")+`{"type":"weather"}`+"\n")
		w.later()
		blank := strings.Repeat(" ", 1023) + "\n"
		path := w.write(".claude/projects/p/new.jsonl", claudeTurn("new", 1, "")+strings.Repeat(blank, n>>10))
		w.must(os.Truncate(path, int64(n)))
		w.must(os.Chtimes(path, w.now, w.now))
		findings, err := health.History(t.Context(), history.Machine{Home: w.dir})
		w.must(err)
		return slices.ContainsFunc(findings, func(f health.Finding) bool { return f.Code == "unknown-records" })
	})
}
