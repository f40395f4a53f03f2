package envelope

import (
	"encoding/binary"
	"encoding/hex"
	"strconv"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/hookledger/hookledger/internal/rawjson"
	"github.com/hookledger/hookledger/taxonomy"
)

// Identity is what goes into a key besides the envelope's own fields.
type Identity struct {
	// EventID is the host's id for a message or transcript entry, if it has one.
	EventID string
	// HostTime is the host's own timestamp, or zero. Capture time never counts.
	HostTime time.Time
	// Payload is the content of an event whose kind has no fields of its own, as JSON.
	Payload string
}

// Key returns the idempotency key for the first occurrence of e, whose content
// has had the built-in redaction and no other change. It guards against
// accidents, and is no signature.
func (id Identity) Key(e *HookEventEnvelope) string {
	var at string
	if !id.HostTime.IsZero() {
		at = strconv.FormatInt(id.HostTime.UnixMilli(), 10)
	}
	fields := append(make([]string, 0, 16),
		e.Agent, e.SessionID, string(e.Kind), e.TurnID, e.SubagentID, e.Data.Tool.CallID, id.EventID, at)
	return digest(id.appendContent(fields, e)...)
}

// RepeatKey returns the key for an event that has had n identical ones before
// it, given the key of the first.
func RepeatKey(first string, n int) string {
	if n == 0 {
		return first
	}
	return digest(first, strconv.Itoa(n))
}

// appendContent appends the fields that count for e's kind. Changing this
// list changes keys, and so records old events again.
func (id Identity) appendContent(fields []string, e *HookEventEnvelope) []string {
	d := &e.Data
	switch e.Kind {
	case taxonomy.SessionStart, taxonomy.SessionIdle, taxonomy.SessionEnd:
		return append(fields, d.Reason)
	case taxonomy.PromptSubmit, taxonomy.MessageAssistant, taxonomy.TurnEnd, taxonomy.SubagentStart, taxonomy.SubagentEnd:
		return append(fields, d.Prompt, d.Response, string(d.Outcome))
	case taxonomy.TurnUsage:
		for _, n := range [...]int64{d.Usage.InputTokens, d.Usage.OutputTokens, d.Usage.CacheReadTokens, d.Usage.CacheWriteTokens} {
			fields = append(fields, strconv.FormatInt(n, 10))
		}
		return fields
	case taxonomy.ToolBefore, taxonomy.PermissionRequest:
		return append(fields, toolIdentity(&d.Tool), rawjson.Canonical(string(d.Tool.Input)))
	case taxonomy.ToolAfter:
		return append(fields, toolIdentity(&d.Tool), rawjson.Canonical(string(d.Tool.Input)), d.Tool.Output, d.Tool.Error)
	case taxonomy.CompactBefore, taxonomy.CompactAfter, taxonomy.Notification:
		return append(fields, d.Reason, d.Message)
	case taxonomy.Error:
		return append(fields, strings.ToLower(e.NativeEvent), d.Error.Type, d.Error.Message, d.Error.Input)
	default:
		return append(fields, strings.ToLower(e.NativeEvent), rawjson.Canonical(id.Payload))
	}
}

// toolIdentity identifies a tool in a key. It prefers the class to the name, because
// Copilot reports one call under two names when both of its dialects are wired.
func toolIdentity(t *Tool) string {
	if t.Class == taxonomy.ClassOther || t.Class == taxonomy.ClassMCP {
		return strings.ToLower(t.Name)
	}
	return string(t.Class)
}

// digest returns two xxHash64 sums, with seeds 1 and 2, in hex. Each field is
// preceded by its length as eight big-endian bytes.
func digest(fields ...string) string {
	var (
		sum  = make([]byte, 0, 16)
		size [8]byte
		h    xxhash.Digest
	)
	for seed := uint64(1); seed <= 2; seed++ {
		h.ResetWithSeed(seed)
		for _, field := range fields {
			binary.BigEndian.PutUint64(size[:], uint64(len(field)))
			_, _ = h.Write(size[:]) // a hash does not fail
			_, _ = h.WriteString(field)
		}
		sum = h.Sum(sum)
	}
	return hex.EncodeToString(sum)
}
