package gateway

import (
	"context"
	"errors"
	"strings"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/remote"
	"github.com/hookledger/hookledger/sinks"
	"github.com/hookledger/hookledger/sinks/jsonl"
)

var (
	errNotYours = errors.New("it would replace an event that is not this user's")
	errChained  = errors.New("it has been through another gateway; give the sink no_relay = true")
)

// stamp says whose token an event came with. Trust goes by origin and stamp
// together, so the origin can stay as it was sent, unless it is this home's own:
// the ledger numbers those.
func (g *gateway) stamp(e *envelope.HookEventEnvelope, t *Token) {
	if e.Origin == g.origin {
		e.Origin = remote.Unverified + e.Origin
	}
	e.User, e.Gateway = t.User, envelope.Stamp{User: t.User, TokenID: t.ID, Origin: g.origin}
}

// An eventGroup is some of a request's events, each with the place for its result.
type eventGroup struct {
	events  []envelope.HookEventEnvelope
	results []*sinks.Result
}

func (p *eventGroup) add(e *envelope.HookEventEnvelope, result *sinks.Result) {
	p.events = append(p.events, *e)
	p.results = append(p.results, result)
}

func (p *eventGroup) send(ctx context.Context, to func(context.Context, []envelope.HookEventEnvelope) ([]sinks.Result, error)) error {
	if len(p.events) == 0 {
		return nil
	}
	results, err := to(ctx, p.events)
	for i, result := range results {
		*p.results[i] = result
	}
	return err
}

// keep stores what a user sent, as far as that user may.
func (g *gateway) keep(ctx context.Context, sent eventGroup, t *Token) error {
	settings := g.settings()
	wasStamped := make([]bool, len(sent.events))
	for i := range sent.events {
		wasStamped[i] = sent.events[i].Gateway != envelope.Stamp{}
		if !wasStamped[i] {
			g.stamp(&sent.events[i], t)
		}
	}
	if err := g.Ledger.SeparateUsers(ctx, sent.events, settings.Trust.Owners()); err != nil {
		return err
	}
	return g.purges.around(ctx, settings.Trusted(), func(purged func(*envelope.HookEventEnvelope) bool) error {
		isCopy, err := g.copies.KeepOut(ctx, sent.events)
		if err != nil {
			return err
		}
		var relayed, versions eventGroup
		fresh := eventGroup{sent.events[:0], sent.results[:0]}
		for i, result := range sent.results {
			switch e := &sent.events[i]; {
			case purged(e), isCopy[i]:
				result.Outcome = sinks.Duplicate
			case wasStamped[i]:
				relayed.add(e, result)
			default:
				fresh.add(e, result)
			}
		}
		if err := errors.Join(relayed.send(ctx, g.recognize), fresh.send(ctx, g.Ledger.AppendNew)); err != nil {
			return err
		}
		for i, result := range fresh.results {
			if errors.Is(result.Reason, jsonl.ErrOtherVersion) {
				versions.add(&fresh.events[i], result)
			}
		}
		return versions.send(ctx, g.keepVersions)
	})
}

// recognize answers for events that have a stamp, as from a home that consumes
// the team's stream. A second stamp would make them the sender's.
func (g *gateway) recognize(ctx context.Context, batch []envelope.HookEventEnvelope) (results []sinks.Result, err error) {
	known, err := g.Ledger.Has(ctx, batch)
	for _, isKnown := range known {
		if isKnown {
			results = append(results, sinks.Result{Outcome: sinks.Duplicate})
		} else {
			results = append(results, sinks.Result{Outcome: sinks.Refused, Reason: errChained})
		}
	}
	return results, err
}

// keepVersions stores other versions of events that the ledger has, where the
// one that readers see is the sender's own.
func (g *gateway) keepVersions(ctx context.Context, batch []envelope.HookEventEnvelope) ([]sinks.Result, error) {
	type session struct{ agent, id string }
	var (
		indexes = map[session]map[string][]int{} // in batch, by key
		results = make([]sinks.Result, len(batch))
		allowed = make([]bool, len(batch))
	)
	for i := range batch {
		s, key := session{batch[i].Agent, batch[i].SessionID}, batch[i].IdempotencyKey
		if indexes[s] == nil {
			indexes[s] = map[string][]int{}
		}
		indexes[s][key] = append(indexes[s][key], i)
		results[i] = sinks.Result{Outcome: sinks.Refused, Reason: errNotYours}
	}
	for s, byKey := range indexes {
		err := g.Ledger.Events(ctx, jsonl.Query{Agent: s.agent, Session: s.id}, func(held *envelope.HookEventEnvelope) error {
			for _, i := range byKey[held.IdempotencyKey] {
				allowed[i] = sameUser(held, &batch[i])
				if !allowed[i] && !batch[i].Version().Supersedes(held.Version()) {
					results[i] = sinks.Result{Outcome: sinks.Duplicate} // nobody would see it
				}
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	var own eventGroup
	for i := range batch {
		if allowed[i] {
			own.add(&batch[i], &results[i])
		}
	}
	return results, own.send(ctx, g.Ledger.Append)
}

// sameUser reports whether a held event is that of the user who sent another. Of
// one that came by the stream, only its own word is known.
func sameUser(held, sent *envelope.HookEventEnvelope) bool {
	if held.Gateway.User != "" {
		return held.Gateway.User == sent.Gateway.User
	}
	return strings.EqualFold(held.User, sent.Gateway.User) && held.Origin == sent.Origin
}
