package store

import (
	"encoding/hex"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/rawjson"
	"github.com/hookledger/hookledger/taxonomy"
)

// A Head is what ordering and deduplication need to know of a line.
type Head struct {
	Key      IndexKey
	Revision int64
	Partial  bool
	Purged   bool
	Origin   string
	Seq      int64
	Kind     taxonomy.Kind
	Via      string
	Time     time.Time
}

// HeadOf returns the head of an envelope.
func HeadOf(e *envelope.HookEventEnvelope) Head {
	return Head{
		Key: parseKey(e.IdempotencyKey), Revision: e.Revision, Partial: e.Partial, Purged: e.Purged,
		Origin: e.Origin, Seq: e.Seq, Kind: e.Kind, Via: e.Via, Time: e.OccurredAt,
	}
}

func parseKey(s string) (key IndexKey) {
	if len(s) == 2*len(key) {
		_, _ = hex.Decode(key[:], []byte(s)) // Validate reports a bad key
	}
	return key
}

// ReadHead checks that line is JSON, and fills in what sinks.Encoded promises or,
// if brief, at least what HeadOf needs. It reports whether each of those fields
// has its type. The strings point into line.
func ReadHead(line []byte, e *envelope.HookEventEnvelope, brief bool) (typed bool, err error) {
	view := rawjson.View(line)
	if err := rawjson.Valid(view, rawjson.EnvelopeDepth); err != nil {
		return false, err
	}
	typed = true
	text := func(value string) string {
		if value[0] != '"' {
			typed = false
			return ""
		}
		return rawjson.Unquote(value)
	}
	number := func(value string) int64 {
		n, err := strconv.ParseInt(value, 10, 64)
		typed = typed && err == nil
		return n
	}
	moment := func(value string) time.Time {
		t, err := time.Parse(time.RFC3339, text(value))
		typed = typed && err == nil
		return t.UTC()
	}
	// In a line that this package wrote, all of a Head comes before or with the time.
	brief = brief && strings.HasPrefix(view, `{"schema_version":1,"id":"`)
	for name, value := range rawjson.Members(view) {
		if brief && e.IdempotencyKey != "" && e.Kind != "" && e.Seq != 0 && !e.OccurredAt.IsZero() {
			break
		}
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
		case "via":
			e.Via = text(value)
		case "session_id":
			e.SessionID = text(value)
		case "occurred_at":
			e.OccurredAt = moment(value)
		case "captured_at":
			e.CapturedAt = moment(value)
		case "user":
			e.User = text(value)
		case "project":
			e.Project = text(value)
		case "cwd":
			e.Cwd = text(value)
		case "git":
			for name, value := range rawjson.Members(value) {
				if name == "worktree" {
					e.Git.Worktree = text(value)
				}
			}
		case "gateway":
			for name, value := range rawjson.Members(value) {
				switch name {
				case "origin":
					e.Gateway.Origin = text(value)
				case "user":
					e.Gateway.User = text(value)
				}
			}
		case "trace":
			for name, value := range rawjson.Members(value) {
				switch name {
				case "trace_id":
					e.Trace.TraceID = text(value)
				case "span_id":
					e.Trace.SpanID = text(value)
				}
			}
		}
	}
	return typed, nil
}

// A HeadReader reads the heads of many lines, sharing the strings that repeat.
type HeadReader struct{ words map[string]string }

// Read checks that line is JSON, and returns its head, which does not point into it.
func (r *HeadReader) Read(line []byte) (Head, error) {
	var e envelope.HookEventEnvelope
	if _, err := ReadHead(line, &e, true); err != nil {
		return Head{}, err
	}
	h := HeadOf(&e)
	h.Origin, h.Kind, h.Via = r.word(h.Origin), taxonomy.Kind(r.word(string(h.Kind))), r.word(h.Via)
	if len(e.IdempotencyKey) != 2*len(h.Key) || h.Kind == "" {
		return h, errors.New("not an envelope")
	}
	return h, nil
}

func (r *HeadReader) word(s string) string {
	w, ok := r.words[s]
	if !ok {
		w = strings.Clone(s)
		if r.words == nil {
			r.words = map[string]string{}
		}
		r.words[w] = w
	}
	return w
}

// The flags in a variant, above the revision.
const (
	partialFlag = 1 << 30
	purgedFlag  = 1 << 31
)

// Variant packs what tells apart the records of one key.
func (h *Head) Variant() uint32 {
	v := uint32(h.Revision) % partialFlag
	if h.Partial {
		v |= partialFlag
	}
	if h.Purged {
		v |= purgedFlag
	}
	return v
}

// A trace is all that the key index takes from a line.
type trace struct {
	key     IndexKey
	variant uint32
	kind    uint32 // a hash of the kind; 0 for a damaged line
	fired   bool   // it came from the host's hooks, so it counts for repeats
}

func (h *Head) trace() trace {
	return trace{h.Key, h.Variant(), kindHash(h.Kind), h.Via == "" && h.Revision == 0}
}

func kindHash(k taxonomy.Kind) uint32 { return uint32(xxhash.Sum64String(string(k))) | 1 }

// A Position is a line of a session, counted from 0 over all its files. Line
// numbers survive compression and purging. The rest is a shortcut to the line,
// good if the live file still has a line with that Anchor at that Offset.
type Position struct {
	Line, Offset int64
	Anchor       uint64
}

// AnchorSize is enough of a line to take in its id and its key.
const AnchorSize = 104

// Anchor recognizes a line by its start.
func Anchor(line []byte) uint64 { return xxhash.Sum64(line[:min(len(line), AnchorSize)]) }
