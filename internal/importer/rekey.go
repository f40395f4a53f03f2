package importer

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/hookledger/hookledger/adapters/history"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/sinks/jsonl"
	"github.com/hookledger/hookledger/taxonomy"
)

// A Rekeyer keeps a change in the rules of redaction from doubling events.
//
// A key is a hash of redacted content, so the same occurrence gets another key
// under other rules. Where an event arrives under a key that its session lacks,
// a Rekeyer looks among the stored events whose keys the input does not give for
// the one that differs only in what is redacted, and gives the arrival that key.
// It needs to know nothing of the rules that made it.
//
// A Rekeyer serves one input, whose batches it must be shown in order.
type Rekeyer struct {
	Ledger   *jsonl.Ledger
	Redactor normalize.Redactor

	sessions map[sessionName]*priorSession
}

// Rekey changes the keys of those events that the ledger has under others.
func (r *Rekeyer) Rekey(ctx context.Context, events []*envelope.HookEventEnvelope) error {
	bySession := map[sessionName][]*event{}
	for _, e := range events {
		if e.Agent != taxonomy.Product && !e.Purged {
			name := sessionName{e.Agent, e.SessionID}
			bySession[name] = append(bySession[name], e)
		}
	}
	for name, events := range bySession {
		err := r.rekeySession(ctx, name, events)
		if err != nil {
			return fmt.Errorf("read the ledger: %w", err)
		}
	}
	return nil
}

// A priorSession is what the ledger had of a session when the input first named it.
type priorSession struct {
	fired firedPriors
	read  readPriors
}

func (r *Rekeyer) rekeySession(ctx context.Context, name sessionName, events []*event) error {
	s, err := r.open(ctx, name)
	if s == nil || err != nil {
		return err
	}
	var fired []*event
	for _, e := range events {
		if e.Via == envelope.ViaHistory {
			s.read.rekey(e, !history.IsCounted(e.TurnID), "")
		} else {
			fired = append(fired, e)
		}
	}
	return s.fired.rekey(ctx, fired)
}

// open returns nil for a session that is new.
func (r *Rekeyer) open(ctx context.Context, name sessionName) (*priorSession, error) {
	s, known := r.sessions[name]
	if known {
		return s, nil
	}
	if r.sessions == nil {
		r.sessions = map[sessionName]*priorSession{}
	}
	name = sessionName{strings.Clone(name.agent), strings.Clone(name.id)}
	priors, err := r.loadPriors(ctx, name)
	if err != nil {
		return nil, err
	}
	if len(priors) > 0 {
		s = &priorSession{fired: firedPriors{Rekeyer: r, session: name}, read: readPriors{redactor: r.Redactor}}
	}
	for _, p := range priors {
		if p.read {
			s.read.add(p)
		} else {
			s.fired.add(p)
		}
	}
	r.sessions[name] = s
	return s, nil
}

// loadPriors returns a session's events and tombstones in the order of their storing.
func (r *Rekeyer) loadPriors(ctx context.Context, name sessionName) ([]*prior, error) {
	var priors []*prior
	byKey := map[string]*prior{}
	err := r.Ledger.Heads(ctx, name.agent, name.id, func(e *event) {
		if byKey[e.IdempotencyKey] == nil {
			p := newPrior(e)
			byKey[p.key] = p
			priors = append(priors, p)
		}
	})
	if err != nil || len(priors) == 0 {
		return nil, err
	}
	return priors, r.Ledger.Events(ctx, jsonl.Query{Agent: name.agent, Session: name.id}, func(e *event) error {
		if p := byKey[e.IdempotencyKey]; p != nil {
			p.describe(e)
		}
		return nil
	})
}

// A prior is a stored event, with enough to know it again under another key.
type prior struct {
	key, origin string
	kind        taxonomy.Kind
	at          time.Time
	read        bool // from a transcript

	// A tombstone has none of these.
	described            bool
	turn, subagent, call string
	signature            signature
	hasPayload, marked   bool

	place int  // among the session's hook events
	taken bool // the input has given it
}

func newPrior(e *event) *prior {
	return &prior{
		key:    strings.Clone(e.IdempotencyKey),
		origin: strings.Clone(e.Origin),
		kind:   taxonomy.Kind(strings.Clone(string(e.Kind))),
		at:     e.OccurredAt,
		read:   e.Via == envelope.ViaHistory,
	}
}

func (p *prior) describe(e *event) {
	p.described = true
	p.turn = strings.Clone(e.TurnID)
	p.subagent = strings.Clone(e.SubagentID)
	p.call = strings.Clone(e.Data.Tool.CallID)
	p.signature = signatureOf(e)
	p.hasPayload = len(e.Raw) > 0 || e.Blob.SHA256 != ""
	p.marked = hasMarker(e) || e.Blob.SHA256 != ""
}

// giveKey makes e the stored event p.
func (p *prior) giveKey(e *event) {
	p.taken, p.signature = true, signature{}
	if e.IdempotencyKey != p.key {
		e.IdempotencyKey = p.key
		e.Trace = envelope.NewTrace(e, e.Trace.Link)
	}
}

// needsRedaction reports whether some rules have changed e, or today's would.
func needsRedaction(r normalize.Redactor, e *event) bool { return hasMarker(e) || r.FindsInEnvelope(e) }

// hasMarker reports whether anything in e has been redacted.
func hasMarker(e *event) (found bool) {
	look := func(s string) string {
		found = found || strings.Contains(s, normalize.MarkerStart)
		return s
	}
	e.Rewrite(look, look)
	return found
}

// rekeyArrivals rekeys the firings and envelopes in the batch, and takes out those
// that were queued only to keep their places.
func (im *Importer) rekeyArrivals(ctx context.Context) error {
	var arrivals []*event
	for i := range im.batch {
		e, purpose := &im.batch[i], im.sources[i].purpose
		isEnvelope := purpose == adding && e.Origin != ""
		if isEnvelope || purpose == firing || purpose == placeholding {
			arrivals = append(arrivals, e)
		}
	}
	if im.rekeyer == nil {
		im.rekeyer = &Rekeyer{Ledger: im.Ledger, Redactor: im.Options.Redactor}
	}
	err := im.rekeyer.Rekey(ctx, arrivals)
	im.dropFromBatch(func(i int) bool { return im.sources[i].purpose == placeholding })
	return err
}
