package nats

import (
	"fmt"
	"hash/fnv"
	"strconv"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/taxonomy"
)

// Buckets is the number of buckets that sessions are spread over. It never changes.
const Buckets = 64

const (
	prefix      = "hookledger.v1."
	allSubjects = prefix + ">"
	// maxToken keeps a subject under the 256 characters that NATS advises.
	maxToken = 64
)

// Subject returns the subject of an envelope:
//
//	hookledger.v1.<bucket>.<agent>.<session>.<kind>
//
// The bucket is the 32-bit FNV-1a hash of the session id, modulo Buckets. In a
// token, any byte but a letter, digit or hyphen is _ and two hex digits, except
// that a kind's dot is a bare _. A token over 64 characters ends in a hash.
func Subject(e *envelope.HookEventEnvelope) string {
	b := append(make([]byte, 0, 128), prefix...)
	b = strconv.AppendInt(b, int64(bucket(envelope.HostSessionID(e.SessionID))), 10)
	b = appendToken(b, e.Agent, false)
	b = appendToken(b, e.SessionID, false)
	return string(appendToken(b, string(e.Kind), true))
}

func bucket(session string) int {
	h := fnv.New32a()
	_, _ = h.Write([]byte(session)) // a hash does not fail
	return int(h.Sum32() % Buckets)
}

func appendToken(b []byte, text string, isKind bool) []byte {
	const hex = "0123456789ABCDEF"
	b = append(b, '.')
	start := len(b)
	for i := 0; i < len(text) && len(b)-start <= maxToken; i++ {
		switch c := text[i]; {
		case c >= 'a' && c <= 'z',
			c >= 'A' && c <= 'Z',
			c >= '0' && c <= '9',
			c == '-':
			b = append(b, c)
		case c == '.' && isKind: // a kind has no capitals, so _5F cannot be a dot
			b = append(b, '_')
		default:
			b = append(b, '_', hex[c>>4], hex[c&15])
		}
	}
	if len(b)-start > maxToken {
		b = fmt.Appendf(b[:start+maxToken-18], "__%016x", xxhash.Sum64String(text))
	}
	return b
}

// messageID is what the server drops repeats by. Two users' events can have one key.
func messageID(e *envelope.HookEventEnvelope) string {
	mark := ".full"
	if e.Partial {
		mark = ".partial"
	}
	id := e.IdempotencyKey + "." + strconv.FormatInt(e.Revision, 10) + mark
	if e.User == "" {
		return id
	}
	return id + "." + e.UserHash()
}

// traceparent returns the W3C header for an envelope's span, or "" if it has none.
func traceparent(t *envelope.Trace) string {
	if strings.Trim(t.TraceID, "0") == "" || strings.Trim(t.SpanID, "0") == "" {
		return ""
	}
	return "00-" + t.TraceID + "-" + t.SpanID + "-01"
}

// filters returns the subjects of one of n shares. Every share gets the purge
// events, since the events that one names may lie in any bucket.
func filters(share, n int) (subjects []string) {
	if n <= 1 {
		return []string{allSubjects}
	}
	purges := envelope.HookEventEnvelope{Agent: taxonomy.Product, SessionID: "ledger", Kind: taxonomy.LedgerPurge}
	for b := range Buckets {
		if b%n == share%n {
			subjects = append(subjects, prefix+strconv.Itoa(b)+".>")
		} else if b == bucket(purges.SessionID) {
			subjects = append(subjects, Subject(&purges))
		}
	}
	return subjects
}
