package envelope

import (
	"cmp"
	"strings"

	"github.com/hookledger/hookledger/taxonomy"
)

// Trace places an event in a W3C trace: one trace for a session, with a span
// for the session, for each turn and for each tool call.
type Trace struct {
	TraceID      string `json:"trace_id,omitempty"`
	SpanID       string `json:"span_id,omitempty"`
	ParentSpanID string `json:"parent_span_id,omitempty"`
	// Link is the TRACEPARENT that the hook ran under.
	Link string `json:"link,omitempty"`

	unknown unknownFields
}

// NewTrace derives the trace ids of an envelope that has its key. A tool event
// with no call id gets a span of its own. An invalid traceparent is ignored.
func NewTrace(e *HookEventEnvelope, traceparent string) Trace {
	t := Trace{TraceID: digest("trace", e.Agent, e.SessionID), Link: validTraceparent(traceparent)}
	descend := func(level, id string) {
		t.ParentSpanID, t.SpanID = t.SpanID, digest(level, t.TraceID, t.SpanID, id)[:16]
	}
	descend("session", "")
	if e.TurnID != "" && e.Kind != taxonomy.SessionStart && e.Kind != taxonomy.SessionEnd {
		descend("turn", e.TurnID)
	}
	if e.Kind == taxonomy.ToolBefore || e.Kind == taxonomy.ToolAfter {
		descend("call", cmp.Or(e.Data.Tool.CallID, e.IdempotencyKey))
	}
	return t
}

// validTraceparent returns the four known fields of s, or "" if it is invalid.
func validTraceparent(s string) string {
	fields := strings.SplitN(s, "-", 5)
	if len(fields) < 4 {
		return ""
	}
	version, traceID, spanID, flags := fields[0], fields[1], fields[2], fields[3]
	if !isHex(version, 2) || version == "ff" {
		return ""
	}
	if version == "00" && len(fields) > 4 { // only later versions may add fields
		return ""
	}
	isID := func(id string, n int) bool { return isHex(id, n) && strings.Trim(id, "0") != "" }
	if !isID(traceID, 32) || !isID(spanID, 16) || !isHex(flags, 2) {
		return ""
	}
	return s[:55]
}
