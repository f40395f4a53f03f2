package store

import (
	"encoding/hex"
	"errors"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/rawjson"
	"github.com/hookledger/hookledger/internal/textio"
	"github.com/hookledger/hookledger/taxonomy"
)

// A Head is what ordering and deduplication need to know of a line.
type Head struct {
	envelope.Version
	Key    IndexKey
	Purged bool
	Origin string
	Seq    int64
	Kind   taxonomy.Kind
	Via    string
	Time   time.Time
}

// HeadOf returns the head of an envelope.
func HeadOf(e *envelope.HookEventEnvelope) Head {
	return Head{
		Key: parseKey(e.IdempotencyKey), Version: e.Version(), Purged: e.Purged,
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
	// In a line that this package wrote, all of a Head comes before or with the time.
	brief = brief && strings.HasPrefix(view, `{"schema_version":1,"id":"`)
	var d headDecoder
	for key, value := range rawjson.Members(view) {
		if brief && hasBriefHead(e) {
			break
		}
		d.decodeField(e, key, value)
	}
	return !d.mistyped, nil
}

func hasBriefHead(e *envelope.HookEventEnvelope) bool {
	identified := e.IdempotencyKey != "" && e.Kind != ""
	return identified && e.Seq != 0 && !e.OccurredAt.IsZero()
}

// A headDecoder decodes the fields of a head, and notes if any has the wrong type.
type headDecoder struct{ mistyped bool }

func (d *headDecoder) decodeField(e *envelope.HookEventEnvelope, key, value string) {
	switch key {
	case "schema_version":
		e.SchemaVersion = d.number(value)
	case "id":
		e.ID = d.text(value)
	case "idempotency_key":
		e.IdempotencyKey = d.text(value)
	case "revision":
		e.Revision = d.number(value)
	case "partial":
		e.Partial = value == "true"
	case "purged":
		e.Purged = value == "true"
	case "origin":
		e.Origin = d.text(value)
	case "seq":
		e.Seq = d.number(value)
	case "kind":
		e.Kind = taxonomy.Kind(d.text(value))
	case "agent":
		e.Agent = d.text(value)
	case "via":
		e.Via = d.text(value)
	case "session_id":
		e.SessionID = d.text(value)
	case "occurred_at":
		e.OccurredAt = d.time(value)
	case "captured_at":
		e.CapturedAt = d.time(value)
	case "user":
		e.User = d.text(value)
	case "project":
		e.Project = d.text(value)
	case "cwd":
		e.Cwd = d.text(value)
	case "git", "gateway", "trace":
		d.decodeObject(e, key, value)
	}
}

func (d *headDecoder) decodeObject(e *envelope.HookEventEnvelope, parent, object string) {
	for key, value := range rawjson.Members(object) {
		switch {
		case parent == "git" && key == "worktree":
			e.Git.Worktree = d.text(value)
		case parent == "gateway" && key == "origin":
			e.Gateway.Origin = d.text(value)
		case parent == "gateway" && key == "user":
			e.Gateway.User = d.text(value)
		case parent == "trace" && key == "trace_id":
			e.Trace.TraceID = d.text(value)
		case parent == "trace" && key == "span_id":
			e.Trace.SpanID = d.text(value)
		}
	}
}

func (d *headDecoder) text(value string) string {
	if value[0] != '"' {
		d.mistyped = true
		return ""
	}
	return rawjson.Unquote(value)
}

func (d *headDecoder) number(value string) int64 {
	n, err := strconv.ParseInt(value, 10, 64)
	if err != nil {
		d.mistyped = true
	}
	return n
}

func (d *headDecoder) time(value string) time.Time {
	t, err := time.Parse(time.RFC3339, d.text(value))
	if err != nil {
		d.mistyped = true
	}
	return t.UTC()
}

// A HeadReader reads the heads of many lines, sharing the strings that repeat.
type HeadReader struct{ interned map[string]string }

// Read checks that line is JSON, and returns its head, which does not point into it.
func (r *HeadReader) Read(line []byte) (Head, error) {
	var e envelope.HookEventEnvelope
	if _, err := ReadHead(line, &e, true); err != nil {
		return Head{}, err
	}
	h := HeadOf(&e)
	h.Origin = r.intern(h.Origin)
	h.Kind = taxonomy.Kind(r.intern(string(h.Kind)))
	h.Via = r.intern(h.Via)
	if len(e.IdempotencyKey) != 2*len(h.Key) || h.Kind == "" {
		return h, errors.New("not an envelope")
	}
	return h, nil
}

func (r *HeadReader) intern(s string) string {
	w, ok := r.interned[s]
	if !ok {
		w = strings.Clone(s)
		if r.interned == nil {
			r.interned = map[string]string{}
		}
		r.interned[w] = w
	}
	return w
}

// The flags in a variant, above the revision.
const (
	partialFlag = 1 << 30
	purgedFlag  = 1 << 31
)

// Variant packs what tells apart the records of one key, as the key index stores it.
// It is compared only for equality: [envelope.Version] says which record wins.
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

// A lineRecord is all that the key index takes from a line.
type lineRecord struct {
	key      IndexKey
	variant  uint32
	kind     uint32 // a hash of the kind; 0 for a damaged line
	fromHook bool   // it came from the host's hooks, so it counts for repeats
}

func (h *Head) lineRecord() lineRecord {
	return lineRecord{key: h.Key, variant: h.Variant(), kind: kindHash(h.Kind), fromHook: h.Via == "" && h.Revision == 0}
}

func kindHash(k taxonomy.Kind) uint32 { return uint32(xxhash.Sum64String(string(k))) | 1 }

// EachHead visits the lines in r, with a nil head for a damaged one.
func EachHead(r io.Reader, visit func(textio.Line, *Head) error) error {
	var heads HeadReader
	for lines := textio.NewLines(r, envelope.MaxLine); ; {
		line, err := lines.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if h, headErr := heads.Read(line.Text); headErr != nil {
			err = visit(line, nil)
		} else {
			err = visit(line, &h)
		}
		if err != nil {
			return err
		}
	}
}
