package envelope

import (
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"
)

const (
	// MaxID is the most characters in a session, turn, subagent or call id.
	MaxID = 4096

	maxInteger  = 1<<53 - 1 // what every JSON reader holds exactly
	maxRevision = 1<<30 - 1
	maxWord     = 128
)

// Validate checks what the published JSON Schema checks, at a fraction of its cost.
func (e *HookEventEnvelope) Validate() error {
	if e.SchemaVersion > SchemaVersion {
		return fmt.Errorf("schema_version %d is newer than this program; upgrade hookledger", e.SchemaVersion)
	}
	var problem string
	need := func(ok bool, what string) {
		if !ok && problem == "" {
			problem = what
		}
	}
	tool, usage := &e.Data.Tool, &e.Data.Usage
	need(e.SchemaVersion == SchemaVersion, "schema_version must be 1")
	need(isULID(e.ID), "id must be a ULID")
	need(isHex(e.IdempotencyKey, 32), "idempotency_key must be 32 hex digits")
	need(e.Revision >= 0 && e.Revision <= maxRevision, "revision is out of range")
	need(e.Origin != "" && fits(maxWord, e.Origin), "origin must have 1 to 128 characters")
	need(e.Seq >= 1 && e.Seq <= maxInteger, "seq must be 1 or more")
	need(isName(string(e.Kind), "._-"), "kind must be a lower-case name")
	need(isName(e.Agent, "_-"), "agent must be a lower-case name")
	need(e.SessionID != "", "session_id is missing")
	need(fits(MaxID, e.SessionID, e.TurnID, e.SubagentID, e.ParentSessionID, tool.CallID), "an id is longer than 4096 characters")
	need(isValidYear(e.OccurredAt), "occurred_at must be a time in the years 1000 to 9999")
	need(isValidYear(e.CapturedAt), "captured_at must be a time in the years 1000 to 9999")
	for _, t := range [...]time.Time{e.Data.Move.Since, e.Data.Move.Until} {
		need(t.IsZero() || isValidYear(t), "a move's period must be in the years 1000 to 9999")
	}
	need(e.Trace.TraceID == "" || isHex(e.Trace.TraceID, 32), "trace.trace_id must be 32 hex digits")
	need(e.Trace.SpanID == "" || isHex(e.Trace.SpanID, 16), "trace.span_id must be 16 hex digits")
	need(e.Trace.ParentSpanID == "" || isHex(e.Trace.ParentSpanID, 16), "trace.parent_span_id must be 16 hex digits")
	need(e.Blob.SHA256 == "" || isHex(e.Blob.SHA256, 64), "blob.sha256 must be 64 hex digits")
	for _, n := range [...]int64{
		e.Blob.Bytes, tool.DurationMS,
		usage.InputTokens, usage.OutputTokens, usage.CacheReadTokens, usage.CacheWriteTokens, usage.CacheWrite1hTokens,
	} {
		need(n >= 0 && n <= maxInteger, "a size, duration or token count is out of range")
	}
	need(usage.CostUSD >= 0 && usage.CostUSD <= MaxCostUSD, "data.usage.cost_usd is out of range")
	if code := tool.ExitCode; code != nil {
		need(*code >= -maxInteger && *code <= maxInteger, "data.tool.exit_code is out of range")
	}
	if problem != "" {
		return errors.New(problem)
	}
	return nil
}

func fits(limit int, values ...string) bool {
	for _, s := range values {
		if len(s) > limit && utf8.RuneCountInString(s) > limit {
			return false
		}
	}
	return true
}

func isValidYear(t time.Time) bool {
	year := t.UTC().Year()
	return year >= 1000 && year <= 9999
}

func isHex(s string, n int) bool {
	return len(s) == n && hexDigits.containsAll(s)
}

func isULID(s string) bool {
	return len(s) == 26 && s[0] <= '7' && ulidDigits.containsAll(s)
}

// An alphabet has a bit for each of its characters, counted from '0'.
type alphabet uint64

const (
	hexDigits  alphabet = 1<<10 - 1 | (1<<6-1)<<('a'-'0')
	ulidDigits alphabet = 1<<10 - 1 | (1<<26-1)<<('A'-'0')&^(1<<('I'-'0')|1<<('L'-'0')|1<<('O'-'0')|1<<('U'-'0'))
)

// containsAll reports whether every character of s is in the alphabet.
func (a alphabet) containsAll(s string) bool {
	all := alphabet(1)
	for i := range len(s) {
		all &= a >> (s[i] - '0')
	}
	return all == 1
}

func isName(s, punctuation string) bool {
	for i := range len(s) {
		isLetter := s[i] >= 'a' && s[i] <= 'z'
		if isLetter {
			continue
		}
		isDigit := s[i] >= '0' && s[i] <= '9'
		mayFollow := isDigit || strings.IndexByte(punctuation, s[i]) >= 0
		if i == 0 || !mayFollow {
			return false
		}
	}
	return s != "" && len(s) <= maxWord
}

// Decode returns the envelope in line, if it is valid. It accepts the same
// envelopes as the published schema.
func Decode(line []byte) (HookEventEnvelope, error) {
	var e HookEventEnvelope
	if err := e.UnmarshalJSON(line); err != nil {
		return e, err
	}
	return e, e.Validate()
}
