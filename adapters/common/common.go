// Package common holds the translators and replies that several hosts share. An
// adapter in another module may use them too.
package common

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/rawjson"
	"github.com/hookledger/hookledger/normalize"
)

// Prompt reads a prompt from the top of a payload, under any of its usual names.
func Prompt(p normalize.Value, o *adapters.Occurrence) {
	o.Data.Prompt = p.Get("prompt", "message", "userMessage", "user_message", "text").Text()
}

// Reason reads why a session started or ended, or what set a compaction off.
func Reason(p normalize.Value, o *adapters.Occurrence) {
	o.Data.Reason = p.Get("source", "reason", "trigger").String()
}

// Notification reads a notification in the shape that all command-hook hosts use.
func Notification(p normalize.Value, o *adapters.Occurrence) {
	o.Data.Reason = p.Get("notification_type").String()
	o.Data.Message = p.Get("message").Text()
}

// Output returns a tool's result as text: message content, the text in one of
// the usual members, or else the JSON itself.
func Output(result normalize.Value) string {
	if result.Has("stdout") || result.Has("stderr") {
		stdout, stderr := result.Get("stdout").String(), result.Get("stderr").String()
		if stdout != "" && stderr != "" && !strings.HasSuffix(stdout, "\n") {
			stdout += "\n"
		}
		return stdout + stderr
	}
	if !result.IsObject() {
		return result.Text()
	}
	for _, path := range [...]string{"output", "content", "text", "file.content", "result"} {
		if result.Has(path) && !result.Get(path).IsObject() {
			return result.Get(path).Text()
		}
	}
	if result.JSON() == "{}" {
		return ""
	}
	return result.JSON()
}

// Message returns the text of an error that is a string or an object.
func Message(err normalize.Value) string {
	return cmp.Or(err.String(), err.Get("message", "data.message").String())
}

// ExitCodeAfter returns the number that follows the last marker in text.
func ExitCodeAfter(text, marker string) *int64 {
	i := strings.LastIndex(text, marker)
	if i < 0 {
		return nil
	}
	rest := text[i+len(marker):]
	digits := rest[:len(rest)-len(strings.TrimLeft(rest, "-0123456789"))]
	code, err := strconv.ParseInt(digits, 10, 53)
	if err != nil {
		return nil
	}
	return &code
}

// Stopped marks a call that ended badly in a way other than failing.
func Stopped(t *envelope.Tool, how envelope.Outcome) {
	t.Outcome, t.Error = how, cmp.Or(t.Error, string(how))
}

// Reply fills each %s in a JSON template with the text as a JSON string.
func Reply(template, text string) []byte {
	return []byte(strings.ReplaceAll(template, "%s", string(rawjson.AppendQuote(nil, text))) + "\n")
}

// DenyShim is the reply that the shims for Pi, OpenCode and OpenClaw turn into
// their host's way of stopping a call.
func DenyShim(_ *adapters.Occurrence, reason string) []byte {
	return Reply(`{"block":true,"reason":%s}`, reason)
}

// Outcome translates the words in which hosts report how something ended.
func Outcome(status string) envelope.Outcome {
	switch status {
	case "ok", "completed", "success":
		return envelope.OK
	case "error", "failed", "timeout":
		return envelope.Failed
	case "blocked", "denied":
		return envelope.Denied
	case "cancelled", "aborted", "interrupted", "killed":
		return envelope.Cancelled
	}
	return ""
}

// IsWholeTurn reports whether a payload is the generic adapter's "turn".
func IsWholeTurn(p normalize.Value) bool {
	hasPrompt := p.Has("userMessage") || p.Has("user_message")
	return hasPrompt || p.Has("assistantResponse") || p.Has("assistant_response")
}
