// Package memorytest gives tests the memory projector over events that are made
// on the spot, with a clock of its own.
package memorytest

import (
	"context"
	"database/sql"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/hookledger/hookledger"
	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/projector"
	"github.com/hookledger/hookledger/projector/memory"
	"github.com/hookledger/hookledger/projector/memory/recall"
	"github.com/hookledger/hookledger/sinks"
	"github.com/hookledger/hookledger/taxonomy"
)

// The origin and project of a Home's events, unless a test changes them.
const (
	Origin  = "mine"
	Project = "shop"
)

// A Home is a list of events, and its projection in a scratch folder.
type Home struct {
	testing.TB
	Events   []envelope.HookEventEnvelope
	Now      time.Time
	Embedder recall.Embedder
	dir      string
}

// New returns a home with no events.
func New(t testing.TB) *Home {
	return &Home{TB: t, Now: time.Date(2026, 1, 2, 3, 0, 0, 0, time.UTC), dir: t.TempDir()}
}

// Must fails the test at an error.
func (h *Home) Must(err error) {
	h.Helper()
	if err != nil {
		h.Fatal(err)
	}
}

// Record appends events, a second apart, and returns the last for a test to change.
func (h *Home) Record(events ...adapters.Occurrence) *envelope.HookEventEnvelope {
	options := hookledger.Options{Now: func() time.Time { return h.Now }}
	for i := range events {
		e := options.Wrap(&events[i], normalize.Place{})
		e.Origin, e.Seq = Origin, int64(len(h.Events)+1)
		h.Events, h.Now = append(h.Events, *e), h.Now.Add(time.Second)
	}
	return &h.Events[len(h.Events)-1]
}

// Say records a prompt in a session of its own.
func (h *Home) Say(prompt string) *envelope.HookEventEnvelope {
	return h.Record(adapters.Occurrence{
		Agent: "claude", Kind: taxonomy.PromptSubmit, SessionID: "s" + strconv.Itoa(len(h.Events)), Project: Project,
		Data: envelope.Data{Prompt: prompt},
	})
}

// Add records a memory.add by the user.
func (h *Home) Add(typ memory.Type, text string) *envelope.HookEventEnvelope {
	return h.Record(memory.Add(memory.Proposal{Type: typ, Text: text, Project: Project, By: memory.ByUser, At: h.Now}))
}

// Projector returns the projector that the home uses.
func (h *Home) Projector() projector.Projector {
	return memory.New(memory.Options{Origins: []string{Origin}, Embedder: h.Embedder})
}

type source []envelope.HookEventEnvelope

func (s source) Read(_ context.Context, from sinks.Cursor, deliver func([]envelope.HookEventEnvelope, sinks.Cursor) error) error {
	if done, _ := strconv.Atoi(string(from)); done < len(s) {
		return deliver(s[done:], sinks.Cursor(strconv.Itoa(len(s))))
	}
	return nil
}

// Read catches up, and calls read with the projector's tables.
func (h *Home) Read(ctx context.Context, read func(*sql.Tx) error) error {
	r := projector.Runner{Dir: h.dir, Source: source(h.Events), Projectors: []projector.Projector{h.Projector()}}
	if err := r.CatchUp(ctx); err != nil {
		return err
	}
	return r.View(ctx, memory.Name, read)
}

// Store catches up, and returns the store.
func (h *Home) Store() (s *memory.Store) {
	h.Helper()
	h.Must(h.Read(h.Context(), func(tx *sql.Tx) (err error) {
		s, err = memory.Load(h.Context(), tx)
		return err
	}))
	return s
}

// Memory returns the memory with exactly this text.
func (h *Home) Memory(text string) *memory.Memory {
	h.Helper()
	all := h.Store().Memories
	i := slices.IndexFunc(all, func(m *memory.Memory) bool { return m.Text == text })
	if i < 0 {
		h.Fatalf("there is no memory %q", text)
	}
	return all[i]
}

// WantLive requires exactly these live memories, the latest first.
func (h *Home) WantLive(want ...string) {
	h.Helper()
	var got []string
	for _, m := range h.Store().Memories {
		if m.Status == memory.Live {
			got = append(got, m.Text)
		}
	}
	if !slices.Equal(got, want) {
		h.Errorf("the live memories are %q, want %q", got, want)
	}
}

// Recall catches up, and returns the store that a hook would recall from.
func (h *Home) Recall() *recall.Store {
	h.Helper()
	h.Store()
	return &recall.Store{Dir: filepath.Join(h.dir, memory.Name), HeldDir: filepath.Join(h.dir, "held"), Embedder: h.Embedder}
}

// Source returns the events so far, for another projector to read.
func (h *Home) Source() sinks.Source { return source(h.Events) }
