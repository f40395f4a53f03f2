package hermes

import (
	"cmp"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/hookledger/hookledger/adapters/transcript"
	"github.com/hookledger/hookledger/normalize"
)

// A message is a row of the database, or the like in a file.
type message struct {
	row            normalize.Value
	id, role, text string
	at             time.Time
	// name, and its hash, are the same in a copy. A result's text is no part of it, as that gets pruned.
	name        string
	fingerprint uint64
	isSummary   bool // of a compaction
	isNotice    bool // Hermes wrote it, in the user's role
	copied      bool
}

func newMessage(row normalize.Value) message {
	m := message{row: row, role: row.Get("role").String(), at: row.Get("timestamp").Time()}
	content := row.Get("content")
	stored := content.Text()
	if parts := content.Unwrap(); m.role != "tool" && parts.Has("0.type") {
		stored = parts.Text()
	}
	m.text = decodeParts(stored)
	m.isSummary = m.role != "tool" && transcript.StartsWithAny(m.text, summaryPrefixes[:]...)

	// Compaction copies the messages that it keeps, so a row's own id is no name for one.
	callID := cmp.Or(row.Get("tool_call_id").String(), row.Get("tool_calls").Unwrap().Get("0.id").String())
	m.id = transcript.MadeUpID(m.at, m.role+m.at.String()+cmp.Or(callID, stored))
	typed := ""
	if m.role == "user" {
		typed = unwrap(m.text)
		m.isNotice = typed == ""
	}
	m.name = m.role + cmp.Or(callID, typed, strings.TrimSpace(m.text))
	m.fingerprint = xxhash.Sum64String(m.name)
	return m
}

var summaryPrefixes = [...]string{"[CONTEXT COMPACTION", "[CONTEXT SUMMARY"}

// decodeParts returns the text of content with parts, which the database holds as
// JSON behind a mark. Other text is returned as it is.
func decodeParts(text string) string {
	encoded, hasParts := strings.CutPrefix(text, "\x00json:")
	if !hasParts {
		return text
	}
	v, _ := normalize.Decode([]byte(`{"parts":` + encoded + "}")) // damaged parts have no text
	return v.Get("parts.content", "parts").Text()
}

// The marks round what the user says while a tool runs, which Hermes appends to its result.
const (
	steerBegin    = "[OUT-OF-BAND USER MESSAGE"
	steerEnd      = "[/OUT-OF-BAND USER MESSAGE]"
	oldSteerBegin = "User guidance: "
)

// cutSteering splits a tool's result from the user's words behind it. Only a result
// that is JSON is certain to end where they begin: any other could have forged them.
func cutSteering(content string) (result, steering string, certain bool) {
	for _, mark := range [...]string{steerBegin, oldSteerBegin} {
		before, _, found := strings.Cut(content, "\n\n"+mark)
		if !found {
			continue
		}
		_, err := normalize.Decode([]byte(before))
		isMarked := mark == steerBegin && strings.HasSuffix(strings.TrimSpace(content), steerEnd)
		if err == nil || isMarked {
			return before, steeringText(content[len(before):]), err == nil
		}
	}
	return content, "", false
}

// steeringText takes the marks out of one or more steering messages.
func steeringText(marked string) string {
	var lines []string
	for line := range strings.Lines(marked) {
		if !transcript.StartsWithAny(line, steerBegin, steerEnd) {
			lines = append(lines, strings.TrimPrefix(line, oldSteerBegin))
		}
	}
	return strings.TrimSpace(strings.Join(lines, ""))
}
