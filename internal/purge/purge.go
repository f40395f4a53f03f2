// Package purge erases events from a whole home: the ledger, and everything
// that was derived from it.
package purge

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/hookledger/hookledger"
	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/permit"
	"github.com/hookledger/hookledger/internal/sinks/jsonl"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/taxonomy"
)

// Session is the session of every ledger.purge event.
const Session = "ledger"

// keysPerEvent keeps a ledger.purge event well inside a line.
const keysPerEvent = 5000

// A Request says what to erase: the events that meet all of its conditions.
type Request struct {
	// Query's Session is a whole id. Its Until makes a purge by age.
	jsonl.Query
	Text string
	// Secrets, if set, picks the events in which it finds one.
	Secrets *normalize.Redactor
	// Events are idempotency keys or ids.
	Events []string
}

// byAgeAlone is housekeeping, which concerns this home only.
func (r *Request) byAgeAlone() bool {
	return !r.Until.IsZero() && r.Text == "" && r.Secrets == nil && len(r.Events) == 0 && r.Session == "" && r.Project == ""
}

func (r *Request) selection() jsonl.Selection {
	sel := jsonl.Selection{Query: r.Query, Text: r.Text, Secrets: r.Secrets}
	switch {
	case len(r.Events) > 0:
		named := setOf(r.Events)
		sel.Match = func(e *envelope.HookEventEnvelope) bool { return named[e.IdempotencyKey] || named[e.ID] }
	case r.byAgeAlone():
		// What the user has decided does not grow old. A permit holds a command, and
		// does, like the record of an injection.
		sel.Match = func(e *envelope.HookEventEnvelope) bool {
			return !e.Kind.IsProduct() || e.Kind == taxonomy.VetoAllowOnce || e.Kind == taxonomy.MemoryInject
		}
	}
	return sel
}

// A Home is what a purge works on.
type Home struct {
	Dir     string
	Ledger  *jsonl.Ledger
	Options hookledger.Options
	// Discard removes all projections.
	Discard func() error
}

// Plan returns what Apply would erase now.
func (h *Home) Plan(ctx context.Context, r Request) ([]jsonl.Erased, error) {
	return h.Ledger.PlanPurge(ctx, r.selection())
}

// Unreadable returns the ledger's files that Apply would remove unread.
func (h *Home) Unreadable(r Request) []string { return h.Ledger.Unreadable(r.selection()) }

// Count returns the number of events in a plan or a result.
func Count(erased []jsonl.Erased) (n int) {
	for _, session := range erased {
		n += len(session.Keys)
	}
	return n
}

// Apply erases, and records that it did. No projection may run meanwhile.
//
// The events that were asked for go last, after all that was derived from them.
// So whenever it is killed, running it again finds them and finishes the job.
func (h *Home) Apply(ctx context.Context, r Request, now time.Time) ([]jsonl.Erased, error) {
	if err := errors.Join(h.discardDerived(), h.removeFilesWith(r)); err != nil {
		return nil, err
	}
	plan, _ := h.Plan(ctx, r) // the purge itself reports a session that cannot be read
	derived, err := h.eraseAbout(ctx, plan, r.byAgeAlone(), now)
	if err != nil {
		return derived, err
	}
	recorded := keysOf(slices.Concat(plan, derived))
	if err := h.record(ctx, r, recorded, now); err != nil {
		return derived, err
	}
	erased, err := h.Ledger.Purge(ctx, r.selection(), now)
	known := setOf(recorded)
	late := slices.DeleteFunc(keysOf(erased), func(key string) bool { return known[key] })
	return append(erased, derived...), errors.Join(err, h.record(ctx, r, late, now))
}

// discardDerived removes the projections, and the veto's notes of commands.
func (h *Home) discardDerived() error { return errors.Join(h.Discard(), permit.In(h.Dir).Forget()) }

// eraseAbout erases the product's events about the planned ones, and those about
// these, and so on. Age takes only what was derived.
func (h *Home) eraseAbout(ctx context.Context, plan []jsonl.Erased, byAge bool, now time.Time) (_ []jsonl.Erased, err error) {
	gone := setOf(keysOf(plan))
	sel := jsonl.Selection{Query: jsonl.Query{Agent: taxonomy.Product}, Match: func(e *envelope.HookEventEnvelope) bool {
		by := e.Data.Memory.By
		return IsAbout(e, gone) && (!byAge || by != "" && by != "user" || e.Kind == taxonomy.SkillDraft || e.Kind == taxonomy.SkillReject)
	}}
	for known := 0; len(gone) > known; {
		known = len(gone)
		if plan, err = h.Ledger.PlanPurge(ctx, sel); err != nil {
			return nil, err
		}
		maps.Copy(gone, setOf(keysOf(plan)))
	}
	if len(plan) == 0 {
		return nil, nil
	}
	return h.Ledger.Purge(ctx, sel, now)
}

// Follow erases what another home's purge erased there. It records nothing, since
// that home's ledger.purge event is the record. No projection may run meanwhile.
func (h *Home) Follow(ctx context.Context, keys []string, now time.Time) ([]jsonl.Erased, error) {
	gone := setOf(keys)
	sel := jsonl.Selection{Match: func(e *envelope.HookEventEnvelope) bool { return gone[e.IdempotencyKey] || IsAbout(e, gone) }}
	plan, err := h.Ledger.PlanPurge(ctx, sel)
	if err != nil || len(plan)+len(h.Ledger.Unreadable(sel)) == 0 { // building the projections again is too costly to do for nothing
		return nil, err
	}
	if err := h.discardDerived(); err != nil {
		return nil, err
	}
	derived, err := h.eraseAbout(ctx, plan, false, now)
	if err != nil {
		return derived, err
	}
	erased, err := h.Ledger.Purge(ctx, sel, now)
	return append(erased, derived...), err
}

// IsAbout reports whether e is one of the product's own events about any of
// these. It repeats some of that event, and so has to go with it.
func IsAbout(e *envelope.HookEventEnvelope, keys map[string]bool) bool {
	switch e.Kind {
	case taxonomy.LedgerPurge, taxonomy.MemoryForget, taxonomy.MemoryAccept, taxonomy.DreamUndo, taxonomy.SkillRemove:
		return false // they hold no text, and a memory's other sources still need them
	default:
	}
	return e.Agent == taxonomy.Product && slices.ContainsFunc(e.Data.Targets, func(key string) bool { return keys[key] })
}

func keysOf(erased []jsonl.Erased) (keys []string) {
	for _, session := range erased {
		keys = append(keys, session.Keys...)
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

func setOf(keys []string) map[string]bool {
	set := make(map[string]bool, len(keys))
	for _, key := range keys {
		set[key] = true
	}
	return set
}

// record appends the ledger.purge events, which name keys and never the text.
func (h *Home) record(ctx context.Context, r Request, keys []string, now time.Time) error {
	if len(keys) == 0 {
		return nil
	}
	data := []envelope.Data{{Reason: "age", Message: fmt.Sprintf("erased %d", len(keys))}}
	if !r.byAgeAlone() {
		data = nil
		for chunk := range slices.Chunk(keys, keysPerEvent) {
			data = append(data, envelope.Data{Reason: "request", Message: fmt.Sprintf("erased %d", len(chunk)), Targets: chunk})
		}
	}
	options, batch := h.Options, []envelope.HookEventEnvelope{}
	options.Review = nil
	for i := range data {
		batch = append(batch, *options.Wrap(&adapters.Occurrence{
			Agent: taxonomy.Product, Kind: taxonomy.LedgerPurge, SessionID: Session, EventID: envelope.NewID(now), Time: now, Data: data[i],
		}, normalize.Place{}))
	}
	_, err := h.Ledger.Append(ctx, batch)
	return err
}
