package ahptest

import (
	"cmp"
	"context"
	"database/sql"
	"strconv"
	"time"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/builtin"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/home"
	"github.com/hookledger/hookledger/internal/importer"
	"github.com/hookledger/hookledger/internal/purge"
	"github.com/hookledger/hookledger/internal/syncer"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/projector"
	"github.com/hookledger/hookledger/projector/memory"
	"github.com/hookledger/hookledger/projector/sessions"
	"github.com/hookledger/hookledger/sinks/jsonl"
)

// Tester is what tests and properties have in common.
type Tester interface {
	Helper()
	Fatal(...any)
	Error(...any)
	Context() context.Context
}

// Folder is where the sessions of a Home work.
const Folder = "/home/dev/shop"

// A Home is a scratch ledger with its session index, for a host to serve.
type Home struct {
	T      Tester
	Ledger *jsonl.Ledger
	// Clock is the time of the last event that had none of its own.
	Clock time.Time

	syncer   *syncer.Syncer
	importer *importer.Importer
	events   int
}

// NewHome makes one in a user's empty folder.
func NewHome(t Tester, userHome string) *Home {
	h := &Home{T: t, Clock: time.Now().Truncate(time.Second)}
	found, err := home.Find(func(name string) string { return map[string]string{"HOME": userHome, "USERPROFILE": userHome}[name] })
	h.Must(err)
	h.Ledger, err = jsonl.Open(found.Dir, jsonl.Options{})
	h.Must(err)
	projectors := []projector.Projector{sessions.New(), memory.New(memory.Options{})} // a purge needs the second
	h.syncer = &syncer.Syncer{Home: found, Ledger: h.Ledger, Projectors: projectors, Warn: h.Warn}
	settings := found.Load()
	h.importer = &importer.Importer{
		Ledger: h.Ledger, Home: found, Settings: settings, Options: settings.Options(h.Warn),
		Destination: h.syncer.PurgeDestination(), Report: func(p jsonl.Problem) { h.T.Error(p) },
	}
	h.importer.Options.Adapters = builtin.Adapters()
	return h
}

// Must stops the test at an error.
func (h *Home) Must(err error) {
	h.T.Helper()
	if err != nil {
		h.T.Fatal(err)
	}
}

// Warn fails the test, from any goroutine.
func (h *Home) Warn(err error) { h.T.Error(err) }

// Path returns that of a file in the home.
func (h *Home) Path(names ...string) string { return h.syncer.Home.Path(names...) }

// Read catches the session index up, and reads it.
func (h *Home) Read(ctx context.Context, read func(*sql.Tx) error) error {
	return h.syncer.ReadCurrent(ctx, sessions.Name, read)
}

// Record stores events of a session, and returns their keys. Those with no time are a second apart.
func (h *Home) Record(agent, session string, occurrences ...adapters.Occurrence) (keys []string) {
	h.T.Helper()
	var batch []envelope.HookEventEnvelope
	for _, o := range occurrences {
		h.events++
		o.Agent, o.SessionID, o.Cwd, o.EventID = agent, session, cmp.Or(o.Cwd, Folder), strconv.Itoa(h.events)
		if o.Time.IsZero() {
			h.Clock = h.Clock.Add(time.Second)
			o.Time = h.Clock
		}
		e := h.importer.Options.Wrap(&o, normalize.Place{Project: Folder})
		batch, keys = append(batch, *e), append(keys, e.IdempotencyKey)
	}
	_, err := h.Ledger.Append(h.T.Context(), batch)
	h.Must(err)
	return keys
}

// Import reads files as the import command does.
func (h *Home) Import(agent string, paths ...string) {
	h.T.Helper()
	h.importer.Agent = agent
	h.Must(h.importer.Path(h.T.Context(), paths...))
	h.Must(h.importer.Flush(h.T.Context()))
}

// Purge erases events as the purge command does.
func (h *Home) Purge(r purge.Request) {
	h.T.Helper()
	_, err := h.syncer.Purge(h.T.Context(), r)
	h.Must(err)
}
