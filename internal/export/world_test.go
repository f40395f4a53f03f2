package export

import (
	"context"
	"database/sql"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/hookledger/hookledger"
	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/projector"
	"github.com/hookledger/hookledger/projector/sessions"
	"github.com/hookledger/hookledger/sinks/jsonl"
)

// tester is what tests and properties have in common.
type tester interface {
	Helper()
	Fatal(...any)
	Context() context.Context
}

// A world is a scratch ledger with its session index.
type world struct {
	t           tester
	ledger      *jsonl.Ledger
	projections string
}

func newWorld(t tester, dir string) *world {
	ledger, err := jsonl.Open(filepath.Join(dir, "home"), jsonl.Options{})
	w := &world{t: t, ledger: ledger, projections: filepath.Join(dir, "projections")}
	w.must(err)
	return w
}

func (w *world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

// record stores one session of an agent's, a second between events.
func (w *world) record(session string, occurrences ...adapters.Occurrence) {
	var batch []envelope.HookEventEnvelope
	for i, o := range occurrences {
		o.Agent, o.SessionID, o.Cwd, o.EventID = "generic", session, "/home/dev/shop", fmt.Sprint(i)
		o.Time = time.Date(2026, 1, 2, 3, 4, i, 0, time.UTC)
		batch = append(batch, *new(hookledger.Options).Wrap(&o, normalize.Place{Project: o.Cwd}))
	}
	_, err := w.ledger.Append(w.t.Context(), batch)
	w.must(err)
}

// each visits every session.
func (w *world) each(visit func(Source)) {
	w.read(func(tx *sql.Tx) error {
		list, err := sessions.List(w.t.Context(), tx, sessions.Filter{}, sessions.Page{})
		for i := range list {
			visit(Source{tx, w.ledger, &list[i]})
		}
		return err
	})
}

// read catches the session index up, and reads it.
func (w *world) read(read func(*sql.Tx) error) {
	r := projector.Runner{Dir: w.projections, Source: w.ledger, Projectors: []projector.Projector{sessions.New()}}
	w.must(r.CatchUp(w.t.Context()))
	w.must(r.View(w.t.Context(), sessions.Name, read))
}

func markdownOf(t *testing.T, o MarkdownOptions, occurrences ...adapters.Occurrence) (text string, shortened bool) {
	w := newWorld(t, t.TempDir())
	w.record("s1", occurrences...)
	var out strings.Builder
	w.each(func(src Source) {
		var err error
		shortened, err = Markdown(t.Context(), &out, src, o)
		w.must(err)
	})
	return out.String(), shortened
}
