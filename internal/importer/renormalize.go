package importer

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/hookledger/hookledger"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/sinks/jsonl"
)

// revisionBatch is how many revisions are held before they are stored.
const revisionBatch = 256

// Renormalize runs today's adapters over the payloads stored in r.To, which
// must be a home, and appends a revision of each event that they read
// differently. Keys, origins and order stay as they are.
//
// It applies to the latest revision only the difference from the first. So what
// a transcript has added since is kept, and a second run adds nothing.
func (r *Replay) Renormalize(ctx context.Context, options hookledger.Options) error {
	options.Review, options.Getenv = nil, nil // the events are in already, and the hook's environment is gone
	n := renormalizer{ledger: r.To.Ledger, options: options}
	var revisions []envelope.HookEventEnvelope
	err := n.ledger.Events(ctx, r.Query, func(latest *envelope.HookEventEnvelope) error {
		revised, err := n.revise(ctx, latest)
		if err != nil || revised == nil {
			return err
		}
		revisions = append(revisions, *revised)
		if len(revisions) < revisionBatch {
			return nil
		}
		full := revisions
		revisions = nil
		return r.send(ctx, r.To, full, &r.Counts.Revised)
	})
	return errors.Join(err, r.send(ctx, r.To, revisions, &r.Counts.Revised))
}

type renormalizer struct {
	ledger  *jsonl.Ledger
	options hookledger.Options

	session [2]string         // the one that firsts is for
	firsts  map[string]string // the reading of each key's first revision
}

// revise returns the next revision of an event, or nil if it needs none.
func (n *renormalizer) revise(ctx context.Context, latest *envelope.HookEventEnvelope) (*envelope.HookEventEnvelope, error) {
	// Better rules alone are no reason for a revision, and none may repeat a secret.
	n.options.Redactor.Envelope(latest)
	today := n.readAgain(latest)
	if today == nil {
		return nil, nil
	}
	first, err := n.firstReading(ctx, latest)
	if err != nil || first == reading(today) {
		return nil, err
	}
	before, err := latest.MarshalJSON()
	if err != nil {
		return nil, err
	}
	revised := new(envelope.HookEventEnvelope)
	if err := revised.UnmarshalJSON([]byte(applyDifference(string(before), first, reading(today)))); err != nil {
		return nil, err
	}
	if after, err := revised.MarshalJSON(); err != nil || bytes.Equal(after, before) {
		return nil, err
	}
	revised.Revision, revised.ID = latest.Revision+1, envelope.NewID(time.Now())
	if revised.Kind != latest.Kind || revised.TurnID != latest.TurnID || revised.Data.Tool.CallID != latest.Data.Tool.CallID {
		revised.Trace = envelope.NewTrace(revised, latest.Trace.Link)
	}
	return revised, nil
}

// readAgain returns the event as a hook would record it today, or nil if there
// is no payload or no adapter for it. What is noise today is left as it is.
func (n *renormalizer) readAgain(e *envelope.HookEventEnvelope) *envelope.HookEventEnvelope {
	raw, adapter := []byte(e.Raw), n.options.Adapters.Get(e.Agent)
	if adapter == nil || e.Via != "" || e.Kind.IsProduct() {
		return nil
	}
	if e.Blob.SHA256 != "" {
		raw, _ = n.ledger.Blob(e) // one that is gone fails to decode
	}
	payload, err := normalize.Decode(raw)
	// An event that had no payload has itself in its blob.
	if err != nil || payload.Get("idempotency_key").String() == e.IdempotencyKey {
		return nil
	}
	occurrence := adapter.Translate(e.NativeEvent, payload, nil)
	if occurrence.Skip {
		return nil
	}
	fresh, today := n.options.Wrap(&occurrence, normalize.Place{}), *e
	today.Kind, today.Data, today.Data.Veto = fresh.Kind, fresh.Data, e.Data.Veto
	today.Data.Memory = e.Data.Memory // like the veto, it was decided at capture
	today.TurnID, today.SubagentID, today.ParentSessionID = fresh.TurnID, fresh.SubagentID, fresh.ParentSessionID
	if !occurrence.Time.IsZero() {
		today.OccurredAt = fresh.OccurredAt
	}
	// The config may have renamed the sender, and the environment may have supplied the rest.
	was, now := e.Routing, fresh.Routing
	today.Routing.Platform, today.Routing.Source = cmp.Or(now.Platform, was.Platform), cmp.Or(now.Source, was.Source)
	today.Routing.Model, today.Routing.Profile = cmp.Or(now.Model, was.Model), cmp.Or(now.Profile, was.Profile)
	today.Routing.Sender = cmp.Or(was.Sender, now.Sender)
	if e.Blob.SHA256 != "" { // clip it as it was clipped then
		today.Raw = raw
		if _, _, err := normalize.Fit(&today); err != nil {
			return nil
		}
	}
	return &today
}

// reading returns, as JSON, the known fields that an adapter decides. Going by
// the struct tags leaves unknown fields out, so they are never taken for a change.
func reading(e *envelope.HookEventEnvelope) string {
	b, _ := json.Marshal(struct { // an envelope that has been decoded can be encoded
		Kind            string           `json:"kind"`
		TurnID          string           `json:"turn_id,omitempty"`
		SubagentID      string           `json:"subagent_id,omitempty"`
		ParentSessionID string           `json:"parent_session_id,omitempty"`
		OccurredAt      time.Time        `json:"occurred_at"`
		Routing         envelope.Routing `json:"routing"`
		Data            envelope.Data    `json:"data"`
	}{string(e.Kind), e.TurnID, e.SubagentID, e.ParentSessionID, e.OccurredAt, e.Routing, e.Data})
	return string(b)
}

func (n *renormalizer) firstReading(ctx context.Context, latest *envelope.HookEventEnvelope) (string, error) {
	if latest.Revision == 0 {
		return reading(latest), nil
	}
	if session := [2]string{latest.Agent, latest.SessionID}; session != n.session {
		n.session, n.firsts = session, map[string]string{}
		q := jsonl.Query{Agent: latest.Agent, Session: latest.SessionID}
		if err := n.ledger.Events(ctx, q, func(e *envelope.HookEventEnvelope) error {
			if e.Revision > 0 {
				n.firsts[e.IdempotencyKey] = ""
			}
			return nil
		}); err != nil {
			return "", err
		}
		q.Original = true
		if err := n.ledger.Events(ctx, q, func(e *envelope.HookEventEnvelope) error {
			if _, revised := n.firsts[e.IdempotencyKey]; revised && e.Revision == 0 {
				n.options.Redactor.Envelope(e)
				n.firsts[e.IdempotencyKey] = reading(e)
			}
			return nil
		}); err != nil {
			return "", err
		}
	}
	// Without the first revision nothing is known to be stale, so nothing is removed.
	return cmp.Or(n.firsts[latest.IdempotencyKey], "{}"), nil
}
