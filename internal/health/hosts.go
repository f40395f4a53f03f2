package health

import (
	"context"
	"fmt"
	"time"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/wiring"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/sinks/jsonl"
)

// Verify checks one host's wiring.
func Verify(host *adapters.Adapter, o wiring.Options) (Finding, error) {
	s, err := wiring.Verify(host, o)
	if err != nil {
		return Finding{}, fmt.Errorf("%s: %w", host.Name, err)
	}
	return Finding{
		Agent: host.Name, Check: "wiring", Code: s.Code, Path: s.File, Detail: s.Detail, Next: s.Next,
		Broken: s.Code != wiring.OK && s.Code != wiring.NotInstalled,
	}, nil
}

func (c *Checker) checkHosts(ctx context.Context) (findings []Finding, err error) {
	o, err := c.Wiring()
	if err != nil {
		return nil, err
	}
	for _, host := range c.Hosts {
		f, err := Verify(host, o)
		if err != nil {
			return nil, err
		}
		f.LastEvent = c.lastEvent(ctx, host.Name)
		switch {
		case f.Code == wiring.NotInstalled && !wiring.Found(host, o):
			f.Path, f.Detail, f.Next = "", "not found on this machine", ""
		case f.Code == OK && f.LastEvent.IsZero():
			f.Detail = "no event yet"
		}
		findings = append(findings, f)
	}
	return findings, nil
}

// lastEvent returns when an agent's hooks last recorded here. What was imported,
// or came from another home, says nothing of whether they work.
func (c *Checker) lastEvent(ctx context.Context, agent string) (at time.Time) {
	if c.LastEvent != nil {
		return c.LastEvent(agent)
	}
	if c.Ledger == nil {
		return at
	}
	// A ledger that cannot be read is for checkHome to report.
	id, _, _ := c.Ledger.Identity()
	if id.Origin == "" {
		return at
	}
	_ = c.Ledger.Events(ctx, jsonl.Query{Agent: agent, FiredIn: id.Origin, Last: 1}, func(e *envelope.HookEventEnvelope) error {
		at = e.OccurredAt
		return nil
	})
	return at
}
