package protocol

import (
	"encoding/json"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/taxonomy"
)

// Meta is the protocol's place for what it has no field for. Anyone may add a key.
type Meta map[string]json.RawMessage

const extraKey = "hookledger"

// Extra is what the ledger knows beyond the protocol's fields.
type Extra struct {
	At               string           `json:"at,omitempty"`
	Parent           string           `json:"parent_session_id,omitempty"`
	Subagent         string           `json:"subagent_id,omitempty"`
	Class            taxonomy.Class   `json:"class,omitempty"`
	Outcome          envelope.Outcome `json:"outcome,omitempty"`
	ExitCode         *int64           `json:"exit_code,omitempty"`
	DurationMS       int64            `json:"duration_ms,omitempty"`
	Rule             string           `json:"veto_rule,omitempty"`
	CacheWriteTokens int64            `json:"cache_write_tokens,omitempty"`
	CostUSD          *float64         `json:"cost_usd,omitempty"`
	UnpricedTokens   *int64           `json:"unpriced_tokens,omitempty"`
	// Unfinished marks a turn that was cut off, and is ended only to let the next begin.
	Unfinished bool `json:"unfinished,omitempty"`
}

// Meta returns a Meta that holds e, or nil if e is empty.
func (e Extra) Meta() Meta {
	if e == (Extra{}) {
		return nil
	}
	data, err := Encode(e)
	if err != nil { // a cost that is no number
		return nil
	}
	return Meta{extraKey: data}
}

// Extra returns as much of the Extra in m as is readable, and whether m has one.
func (m Meta) Extra() (extra Extra, found bool) {
	data, found := m[extraKey]
	if found {
		_ = json.Unmarshal(data, &extra)
	}
	return extra, found
}
