package copilot

import (
	"cmp"
	"strconv"
	"time"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/transcript"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/taxonomy"
)

// Until October 2025 a session was one JSON document, with no folder and no token counts.
// Its timeline is what the user saw, and its chatMessages are what the model still did.
// Resuming it in a later version copies the messages into a session.import_legacy record.
// Turns and messages are numbered, so that all three give the same keys.

func isDocument(v normalize.Value) bool { return v.Has("sessionId") && v.Has("chatMessages") }

func (c *parser) document(v normalize.Value) {
	c.main.SessionID = cmp.Or(v.Get("sessionId").String(), c.main.SessionID)
	settings(c.main, v)
	c.main.Start(v.Get("startTime").Time(), "")
	c.conversation(v)
}

func (c *parser) conversation(v normalize.Value) {
	d := documentReader{Thread: c.main}
	if hasPrompt(v.Get("timeline")) {
		for entry := range v.Get("timeline").Elements() {
			d.entry(entry)
		}
	} else {
		for message := range v.Get("chatMessages").Elements() {
			d.message(message, v.Get("startTime").Time())
		}
	}
	d.Settle()
}

func hasPrompt(timeline normalize.Value) bool {
	for entry := range timeline.Elements() {
		if entry.Get("type").String() == "user" {
			return true
		}
	}
	return false
}

type documentReader struct {
	*transcript.Thread
	turns, texts int
}

// entry reads a line of the timeline.
func (d *documentReader) entry(v normalize.Value) {
	at := v.Get("timestamp").Time()
	switch kind := v.Get("type").String(); kind {
	case "user":
		d.prompt(at, v.Get("text").String())
	case "copilot":
		d.say(at, v.Get("text").String())
	case "tool_call_requested", "tool_call_completed":
		id := v.Get("callId").String()
		d.call(at, id, v.Get("name").String(), v.Get("arguments"))
		if v.Has("result") {
			d.Result(id, "", at, func(t *envelope.Tool) { readLoggedResult(t, v.Get("result")) })
		}
	case "error":
		if d.Open && !d.Reply.Last {
			d.End(at, envelope.Failed, envelope.Error{Message: v.Get("text").String()})
		}
	case "info", "warning", "reasoning":
	default:
		d.Reading.Unknown("timeline/" + kind)
	}
}

// message reads a message in the format of Chat Completions.
func (d *documentReader) message(v normalize.Value, at time.Time) {
	text := v.Get("content").Text()
	switch role := v.Get("role").String(); role {
	case "user":
		d.prompt(at, transcript.WithoutElements(text, contextTags...))
	case "assistant":
		d.say(at, text)
		for call := range v.Get("tool_calls").Elements() {
			d.call(at, call.Get("id").String(), call.Get("function.name").String(), call.Get("function.arguments"))
		}
	case "tool":
		d.Result(v.Get("tool_call_id").String(), "", at, func(t *envelope.Tool) { finishWith(t, text, "") })
	case "system":
	default:
		d.Reading.Unknown("chatMessages/" + role)
	}
}

func (d *documentReader) prompt(at time.Time, text string) {
	d.Settle()
	d.turns, d.texts = d.turns+1, 0
	d.Next("turn-" + strconv.Itoa(d.turns))
	d.Ask(d.TurnID, at, text)
}

func (d *documentReader) say(at time.Time, text string) {
	if text != "" {
		d.texts++
		d.Say("text-"+strconv.Itoa(d.texts), at, text, true)
	}
}

func (d *documentReader) call(at time.Time, id, name string, arguments normalize.Value) {
	_, requested := d.Calls[id]
	if !requested {
		d.Call(id, at, adapters.Tool(name, id, arguments))
	}
}

func readLoggedResult(t *envelope.Tool, result normalize.Value) {
	log := result.Get("log").String()
	switch result.Get("type").String() {
	case "failure":
		finishWith(t, "", cmp.Or(log, "failed"))
	case "rejected", "denied":
		t.Outcome, t.Error = envelope.Denied, cmp.Or(log, "denied")
	default:
		finishWith(t, log, "")
	}
}

func finishWith(t *envelope.Tool, output, failure string) {
	t.Output = output
	if t.Class == taxonomy.ClassShell {
		t.Output, t.ExitCode = shellResult(output)
	}
	adapters.FinishTool(t, normalize.Value{}, failure)
}
