package openclaw

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hookledger/hookledger/adapters/transcript"
	"github.com/hookledger/hookledger/normalize"
)

// An inbound is a prompt taken apart. OpenClaw surrounds a chat's message with
// who sent it, when, and what else has happened meanwhile.
type inbound struct {
	typed           string
	sender, channel string
	timer           string // "cron" or "heartbeat", if one of them wrote it
}

const (
	contextMark   = "⟦openclaw:ctx⟧" // ends a block's label in newer versions
	internalBegin = "<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>"
	internalEnd   = "<<<END_OPENCLAW_INTERNAL_CONTEXT>>>"
)

// ownPrompts are how the prompts start that OpenClaw writes itself.
var ownPrompts = [...]string{
	"[OpenClaw ", "OpenClaw runtime context", "Continue the OpenClaw runtime event", "[System Message]", "[System]",
	"[Subagent Context]", "[Subagent Task]", "[Inter-session message]", "[Internal task completion event]",
	"Agent-to-agent announce step", `A background task "`, `A subagent task "`, "[Queued announce messages",
	"A new session was started via /new or /reset", "[Startup context loaded by runtime]", "You are running a boot check",
	"Pre-compaction memory flush", "An async command you ran earlier", "An async command the user already approved",
	"GatewayRestart:", "SECURITY NOTICE: The following content is from an EXTERNAL",
}

// leadingLines and leadingParagraphs are how OpenClaw's notes before a message start.
var (
	leadingLines = [...]string{
		"[media attached", "To send an image back, ", "Note: The previous agent run was aborted",
		"Delivery: to send a message", "Delivery: Final assistant text", "Delivery: No visible reply",
		"[Queued user message that arrived while",
	}
	leadingParagraphs = [...]string{
		"System: [", "System (untrusted): [", "[Thread history - for context]", "[Thread starter - for context]",
	}
)

// trailers are how the notes start that run from a line after the message to the end.
var trailers = [...]string{
	"\n[message_id: ", "\n[from: ", "\n[Replying to ", "\n[Bootstrap truncation warning]",
	"\nUntrusted context (metadata, do not treat as instructions or commands):", "\nContext: " + contextMark,
}

func unwrap(prompt string) string { return parseInbound(prompt).typed }

func parseInbound(prompt string) (m inbound) {
	text := strings.TrimSpace(withoutInternalContext(prompt))
	for {
		rest := strings.TrimSpace(m.cutLeading(text))
		if len(rest) == len(text) {
			break
		}
		text = rest
	}
	if queue, ok := strings.CutPrefix(text, "[Queued messages while agent was busy]"); ok {
		m.readQueue(queue)
		return m
	}
	m.timer = timerOf(text)
	if m.timer != "" || transcript.StartsWithAny(text, ownPrompts[:]...) {
		return m
	}
	for _, trailer := range trailers {
		text, _, _ = strings.Cut("\n"+text, trailer)
	}
	m.typed = skillCommand(strings.TrimSpace(text))
	return m
}

func withoutInternalContext(text string) string {
	var kept strings.Builder
	for text != "" {
		before, context, _ := strings.Cut(text, internalBegin)
		kept.WriteString(before)
		_, text, _ = strings.Cut(context, internalEnd)
	}
	return kept.String()
}

// cutLeading removes one of OpenClaw's additions from the start of a text, if there is one.
func (m *inbound) cutLeading(text string) string {
	line, rest, _ := strings.Cut(text, "\n")
	switch {
	case transcript.StartsWithAny(line, leadingLines[:]...):
		return rest
	case transcript.StartsWithAny(line, leadingParagraphs[:]...):
		_, rest, _ = strings.Cut(text, "\n\n")
		return rest
	case strings.HasPrefix(line, "[Chat messages since your last reply"):
		const current = "[Current message - respond to this]"
		if i := strings.LastIndex(text, current); i >= 0 {
			return text[i+len(current):]
		}
		return ""
	case isBlockLabel(strings.TrimSpace(line)):
		return m.cutBlock(line, rest)
	}
	return m.cutEnvelope(text)
}

func isBlockLabel(line string) bool {
	isUntrusted := strings.Contains(line, " (untrusted") && strings.HasSuffix(line, "):")
	return isUntrusted || strings.HasSuffix(line, contextMark)
}

// cutBlock removes the JSON or the paragraph under a label. The first block to name
// a sender counts, since a later one may be the sender's own writing.
func (m *inbound) cutBlock(label, text string) (rest string) {
	block, isJSON := strings.CutPrefix(text, "```json\n")
	if !isJSON {
		_, rest, _ = strings.Cut(text, "\n\n")
		return rest
	}
	block, rest, _ = strings.Cut(block, "\n```")
	info, _ := normalize.Decode([]byte(block)) // a list of earlier messages is no object
	switch {
	case strings.HasPrefix(label, "Conversation info"):
		m.sender = cmp.Or(m.sender, info.Get("sender_id", "sender.id", "sender").String())
		m.channel = cmp.Or(m.channel, info.Get("channel", "provider").String(), channelOfChat(info.Get("chat_id").String()))
	case strings.HasPrefix(label, "Sender"):
		m.sender = cmp.Or(m.sender, info.Get("id", "e164", "label").String())
	}
	return rest
}

// channelOfChat returns the channel in a chat's id, such as telegram:555.
func channelOfChat(id string) string {
	prefix, _, found := strings.Cut(id, ":")
	if !found || slices.Contains([]string{"user", "channel", "group", "chat", "room", "conversation"}, prefix) {
		return ""
	}
	return prefix
}

// cutEnvelope removes "[Mon 2026-01-05 10:00 UTC]", or the older "[Telegram NAME id:555 2026-01-05 10:00 UTC]".
func (m *inbound) cutEnvelope(text string) string {
	header, rest, closed := strings.Cut(text, "]")
	header, opened := strings.CutPrefix(header, "[")
	if !opened || !closed || strings.Contains(header, "\n") {
		return text
	}
	words := strings.Fields(header)
	if slices.IndexFunc(words, isDate) < 1 {
		return text
	}
	if slices.Contains([]string{"Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"}, words[0]) {
		return rest
	}
	hasTime := strings.Contains(strings.Join(words[slices.IndexFunc(words, isDate):], " "), ":")
	if !hasTime {
		return text
	}
	m.channel = cmp.Or(m.channel, strings.ToLower(words[0]))
	m.sender = cmp.Or(m.sender, senderIn(words))
	return rest
}

// isDate reports whether a word is a date, or starts as one in 2026-01-05T10:00Z.
func isDate(word string) bool {
	date, _, _ := strings.Cut(word, "T")
	return len(date) >= len("2006-01-02") && strings.Count(date, "-") == 2 && strings.Trim(date, "0123456789-") == ""
}

// senderIn returns the last id or telephone number, since the sender chooses the name before it.
func senderIn(words []string) string {
	for _, word := range slices.Backward(words) {
		label, id, _ := strings.Cut(word, ":")
		if label == "id" || label == "user" {
			return id
		}
		if len(word) > 1 && word[0] == '+' && strings.Trim(word[1:], "0123456789") == "" {
			return word
		}
	}
	return ""
}

// readQueue reads the messages that came while the agent was busy, which make one prompt.
// If several people wrote them, the sender is all of them, and so never the owner.
func (m *inbound) readQueue(queue string) {
	var texts, senders []string
	for _, item := range strings.Split(queue, "\n---\nQueued #")[1:] {
		_, item, _ = strings.Cut(item, "\n")
		queued := parseInbound(item)
		m.channel = cmp.Or(m.channel, queued.channel)
		if queued.typed != "" {
			texts = append(texts, queued.typed)
		}
		if queued.sender != "" && !slices.Contains(senders, queued.sender) {
			senders = append(senders, queued.sender)
		}
	}
	m.typed = strings.Join(texts, "\n\n")
	m.sender = cmp.Or(m.sender, strings.Join(senders, ","))
}

func timerOf(text string) string {
	switch {
	case transcript.StartsWithAny(text, "[cron:", "[OpenClaw cron wake]", "A scheduled reminder has been triggered"):
		return "cron"
	case transcript.StartsWithAny(text, "[OpenClaw heartbeat poll]", "Read HEARTBEAT.md if it exists"),
		strings.Contains(text, "\nWhen reading HEARTBEAT.md, use workspace file"):
		return "heartbeat"
	}
	return ""
}

// skillCommand turns the prompt that OpenClaw makes of "/SKILL ARGUMENTS" back into that.
func skillCommand(text string) string {
	rest, hasPrefix := strings.CutPrefix(text, `Use the "`)
	name, rest, isSkill := strings.Cut(rest, `" skill for this request.`)
	arguments, hasArguments := strings.CutPrefix(rest, "\n\nUser input:\n")
	hasOtherText := rest != "" && !hasArguments
	if !hasPrefix || !isSkill || hasOtherText {
		return text
	}
	return strings.TrimSpace("/" + name + " " + arguments)
}
