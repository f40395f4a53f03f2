// Package purge erases events from a whole home: the ledger, and everything
// that was derived from it. It also makes a purge last: it carries one to another
// home or file, and recognizes the copies that have other keys.
package purge

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/hookledger/hookledger"
	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/home"
	"github.com/hookledger/hookledger/internal/privacy"
	"github.com/hookledger/hookledger/internal/rescue"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/projector/memory"
	"github.com/hookledger/hookledger/sinks/jsonl"
	"github.com/hookledger/hookledger/taxonomy"
)

// Session is the session of every ledger.purge event.
const Session = "ledger"

// The reasons on a ledger.purge event.
const (
	ReasonRequest = "request"
	ReasonAge     = "age"
)

// keysPerEvent keeps a ledger.purge event well inside a line.
const keysPerEvent = 5000

var purgeRecords = jsonl.Query{Agent: taxonomy.Product, Session: Session, Kinds: []taxonomy.Kind{taxonomy.LedgerPurge}}

// A Home is what a purge works on.
type Home struct {
	Dir     string
	Ledger  *jsonl.Ledger
	Options hookledger.Options
	// Kept has the copies of the files that calls destroyed.
	Kept rescue.Store
	// Memories loads the durable memories as the whole ledger gives them.
	Memories func(context.Context) (*memory.Store, error)
	// Discard removes all projections.
	Discard func() error
}

// Unreadable returns the ledger's files that Apply would remove unread.
func (h *Home) Unreadable(r Request) []string { return h.Ledger.Unreadable(r.selection(r.Spared)) }

// Count returns the number of events in a plan or a result.
func Count(erased []jsonl.Erased) (n int) {
	for _, session := range erased {
		n += len(session.Keys)
	}
	return n
}

// Apply erases, and records that it did. No projection may run meanwhile.
//
// What keeps the memories as they are is recorded first. The events that were asked
// for go last, after all that was derived from them. So whenever it is killed,
// running it again finds them and finishes the job.
func (h *Home) Apply(ctx context.Context, p *Plan, now time.Time) ([]jsonl.Erased, error) {
	r := &p.request
	if err := errors.Join(h.stream().BeginPurge(), h.discardDerived(), h.removeFilesWith(*r)); err != nil {
		return nil, err
	}
	if err := h.eraseKept(ctx, p); err != nil {
		return nil, err
	}
	marks, err := h.marksOfOthers(ctx, p)
	if err != nil {
		return nil, err
	}
	kept, err := h.append(ctx, p.memory.Events)
	if err != nil {
		return nil, err
	}
	addAll(p.spared, kept)
	if err := h.withholdSummaries(p, now); err != nil {
		return nil, err
	}
	others, err := h.eraseOthers(ctx, p, now)
	if err != nil {
		return others, err
	}
	recorded := keysOf(slices.Concat(p.Erased, others))
	if err := h.record(ctx, r, recorded, marks, now); err != nil {
		return others, err
	}
	sel := r.selection(p.spared)
	sel.Outlines = p.outlines
	erased, err := h.Ledger.Purge(ctx, sel, r.horizon(now))
	known := setOf(recorded)
	late := slices.DeleteFunc(keysOf(erased), func(key string) bool { return known[key] })
	return join(erased, others), errors.Join(err, h.noteTombstones(), h.record(ctx, r, late, nil, now))
}

// withholdSummaries keeps the purged sessions from repeating themselves later.
func (h *Home) withholdSummaries(p *Plan, now time.Time) error {
	if p.request.byAge() {
		return nil
	}
	for _, session := range p.Erased {
		if err := privacy.NotePurged(h.Dir, session.Agent, session.SessionID, p.request.horizon(now)); err != nil {
			return err
		}
	}
	return nil
}

// discardDerived removes the projections, and the veto's notes of commands.
func (h *Home) discardDerived() error {
	return errors.Join(h.Discard(), home.PermitsIn(h.Dir).Forget())
}

// eraseOthers erases what goes with the events that were asked for.
func (h *Home) eraseOthers(ctx context.Context, p *Plan, now time.Time) ([]jsonl.Erased, error) {
	gone, derived, err := h.withDerived(ctx, p)
	if err == nil && len(derived) > 0 {
		derived, err = h.Ledger.Purge(ctx, p.derivedFrom(gone), now)
	}
	if err != nil || len(p.besides) == 0 {
		return derived, err
	}
	besides, err := h.Ledger.Purge(ctx, byKey(p.besides), p.request.horizon(now))
	return join(derived, besides), err
}

// record appends the ledger.purge events, which name keys and never the text.
func (h *Home) record(ctx context.Context, r *Request, keys []string, marks map[string][]string, now time.Time) error {
	if len(keys) == 0 || r.followed != nil {
		return nil
	}
	reason := ReasonRequest
	if r.byAge() {
		reason = ReasonAge
	}
	var records []adapters.Occurrence
	add := func(count int, targets []string) {
		records = append(records, adapters.Occurrence{
			Agent: taxonomy.Product, Kind: taxonomy.LedgerPurge, SessionID: Session, EventID: envelope.NewID(now), Time: now,
			Data: envelope.Data{Reason: reason, Message: fmt.Sprintf("erased %d", count), Targets: targets},
		})
	}
	if r.byAgeAlone() {
		add(len(keys), nil)
	} else {
		for count, targets := range targetsOf(keys, marks) {
			add(count, targets)
		}
	}
	_, err := h.append(ctx, records)
	return err
}

// append stores the product's own events, and returns their keys.
func (h *Home) append(ctx context.Context, events []adapters.Occurrence) (keys []string, err error) {
	if len(events) == 0 {
		return nil, nil
	}
	options := h.Options
	options.Review = nil
	batch := make([]event, len(events))
	for i := range events {
		batch[i] = *options.Wrap(&events[i], normalize.Place{})
		keys = append(keys, batch[i].IdempotencyKey)
	}
	results, err := h.Ledger.Append(ctx, batch)
	for _, result := range results {
		err = errors.Join(err, result.Reason)
	}
	return keys, err
}
