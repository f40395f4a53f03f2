package jsonl

import (
	"bytes"
	"context"
	"strconv"
	"time"
	"unsafe"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/base/jsontext"
	"github.com/hookledger/hookledger/sinks"
	"github.com/hookledger/hookledger/taxonomy"
)

// ReadEncoded is Read, with the same cursors, for a reader that passes lines on
// as they are. It checks that a line is JSON and has a valid head, and no more.
// The JSON must not be changed.
func (l *Ledger) ReadEncoded(ctx context.Context, from sinks.Cursor, deliver func([]sinks.Encoded, sinks.Cursor) error) error {
	return readAs(ctx, l, from, deliver, func(text []byte, e *sinks.Encoded) (bool, error) {
		e.JSON = bytes.Clone(text)
		line := unsafe.String(unsafe.SliceData(e.JSON), len(e.JSON))
		if jsontext.Valid(line, 512) != nil || !readHead(line, &e.Head) || e.Head.Validate() != nil {
			// It is damaged, or unusual enough for the whole decoder.
			e.JSON = nil
			err := decode(text, &e.Head)
			return !e.Head.Purged, err
		}
		return !e.Head.Purged, nil
	})
}

// readHead reads what sinks.Encoded promises, from valid JSON. It
// reports whether every such field has its type.
func readHead(line string, e *envelope.HookEventEnvelope) bool {
	ok := true
	text := func(value string) string {
		if value[0] != '"' {
			ok = false
			return ""
		}
		return jsontext.Unquote(value)
	}
	number := func(value string) int64 {
		n, err := strconv.ParseInt(value, 10, 64)
		ok = ok && err == nil
		return n
	}
	moment := func(value string) time.Time {
		t, err := time.Parse(time.RFC3339, text(value))
		ok = ok && err == nil
		return t.UTC()
	}
	for name, value := range jsontext.Members(line) {
		switch name {
		case "schema_version":
			e.SchemaVersion = number(value)
		case "id":
			e.ID = text(value)
		case "idempotency_key":
			e.IdempotencyKey = text(value)
		case "revision":
			e.Revision = number(value)
		case "partial":
			e.Partial = value == "true"
		case "purged":
			e.Purged = value == "true"
		case "origin":
			e.Origin = text(value)
		case "seq":
			e.Seq = number(value)
		case "kind":
			e.Kind = taxonomy.Kind(text(value))
		case "agent":
			e.Agent = text(value)
		case "session_id":
			e.SessionID = text(value)
		case "occurred_at":
			e.OccurredAt = moment(value)
		case "captured_at":
			e.CapturedAt = moment(value)
		case "project":
			e.Project = text(value)
		case "cwd":
			e.Cwd = text(value)
		case "git":
			for name, value := range jsontext.Members(value) {
				if name == "worktree" {
					e.Git.Worktree = text(value)
				}
			}
		case "gateway":
			for name, value := range jsontext.Members(value) {
				if name == "origin" {
					e.Gateway.Origin = text(value)
				}
			}
		case "trace":
			for name, value := range jsontext.Members(value) {
				switch name {
				case "trace_id":
					e.Trace.TraceID = text(value)
				case "span_id":
					e.Trace.SpanID = text(value)
				}
			}
		}
	}
	return ok
}
