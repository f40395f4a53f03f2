package sessions

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/projector/sessions/prices"
)

const usageTable = `
CREATE TABLE usage (
	session INTEGER, position INTEGER, -- of its event
	turn INTEGER,                      -- its number, or 0 for none
	at INTEGER,
	model TEXT, -- NULL before the host has named one, where the session's first_model stands in
	tier TEXT, band INTEGER, reported INTEGER, ` + tokenColumns + `,
	PRIMARY KEY (session, position)
) WITHOUT ROWID;
CREATE INDEX usage_by_turn ON usage (session, turn);`

const tokenColumns = `input_tokens INTEGER, output_tokens INTEGER, cache_read_tokens INTEGER, cache_write_tokens INTEGER,
	cache_write_1h_tokens INTEGER, reported_nano_usd INTEGER`

// maxAmount bounds a number that a host reports, since SQLite fails a sum that overflows.
const maxAmount = 1e13

// maxEarlyUsage is how many rows may wait for their turn to begin.
const maxEarlyUsage = 256

// tokens are the amounts that a price applies to.
type tokens struct {
	Input, Output, CacheRead, CacheWrite int64
	CacheWrite1h                         int64 // a part of CacheWrite
	// ReportedNanoUSD is the host's own figure. It is an integer so that sums do not depend on order.
	ReportedNanoUSD int64
}

func newTokens(u *envelope.Usage) tokens {
	return tokens{
		Input:           min(u.InputTokens, maxAmount),
		Output:          min(u.OutputTokens, maxAmount),
		CacheRead:       min(u.CacheReadTokens, maxAmount),
		CacheWrite:      min(u.CacheWriteTokens, maxAmount),
		CacheWrite1h:    min(u.CacheWrite1hTokens, u.CacheWriteTokens, maxAmount),
		ReportedNanoUSD: int64(min(math.Round(u.CostUSD*1e9), maxAmount)),
	}
}

func (t *tokens) columns() []column {
	return []column{
		{"input_tokens", &t.Input}, {"output_tokens", &t.Output},
		{"cache_read_tokens", &t.CacheRead}, {"cache_write_tokens", &t.CacheWrite},
		{"cache_write_1h_tokens", &t.CacheWrite1h}, {"reported_nano_usd", &t.ReportedNanoUSD},
	}
}

func (t *tokens) add(other tokens, sign int64) {
	t.Input += sign * other.Input
	t.Output += sign * other.Output
	t.CacheRead += sign * other.CacheRead
	t.CacheWrite += sign * other.CacheWrite
	t.CacheWrite1h += sign * other.CacheWrite1h
	t.ReportedNanoUSD += sign * other.ReportedNanoUSD
}

func (t *tokens) counts() Counts {
	return Counts{InputTokens: t.Input, OutputTokens: t.Output, CacheReadTokens: t.CacheRead, CacheWriteTokens: t.CacheWrite}
}

// A priceKey is what decides the price of tokens. Sums are kept apart by it.
type priceKey struct {
	Model, Tier string
	Band        int64 // see prices.Band
	Reported    bool  // the host gave the cost itself
}

func (k *priceKey) columns() []column {
	return []column{{"model", &k.Model}, {"tier", &k.Tier}, {"band", &k.Band}, {"reported", &k.Reported}}
}

// A usage is the row of one turn.usage.
type usage struct {
	Position, Turn int
	At             time.Time
	Key            priceKey
	Tokens         tokens
	HostTurnID     string
}

func (u *usage) number() int { return u.Position }

func (u *usage) columns() []column {
	return slices.Concat([]column{{"position", &u.Position}, {"turn", &u.Turn}, {"at", &u.At}}, u.Key.columns(), u.Tokens.columns())
}

func (u *update) writeUsage(before, after *replay) {
	writeRows(u, "usage", "position", before.usage, after.usage)
}

func (r *replay) addUsage(e *event) {
	model := r.modelOf(e)
	u := &usage{
		Position: r.Session.Events - 1, At: e.At, Tokens: e.Tokens, HostTurnID: e.TurnID,
		Key: priceKey{Model: model, Tier: e.Tier, Band: prices.Band(model, e.PromptLength), Reported: e.Tokens.ReportedNanoUSD > 0},
	}
	r.usage = append(r.usage, u)

	// A usage names a turn that has not begun when hooks' payloads are imported
	// later than their transcript says they were fired.
	t := r.namedOrLastTurn(e)
	namesTurn := e.TurnID != "" && e.Subagent == ""
	isOtherTurn := t == nil || t.HostID != "" && t.HostID != e.TurnID
	if namesTurn && isOtherTurn {
		t = nil
		if len(r.EarlyUsage) == maxEarlyUsage {
			r.EarlyUsage = r.EarlyUsage[1:]
		}
		r.EarlyUsage = append(r.EarlyUsage, u)
	}
	if t != nil && e.Subagent == "" {
		t.Model = cmp.Or(e.Model, t.Model)
	}
	u.Turn = t.number()
	r.count(t, u.Tokens.counts())
}

// claimEarlyUsage gives a new turn the usage that came before it.
func (r *replay) claimEarlyUsage(t *turn) {
	for _, u := range r.EarlyUsage {
		if u.HostTurnID == t.HostID {
			u.Turn = t.Number
			t.Add(u.Tokens.counts())
		}
	}
	r.EarlyUsage = slices.DeleteFunc(r.EarlyUsage, func(u *usage) bool { return u.Turn != 0 })
}
