package pi

import (
	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/normalize"
)

// Pi's message shapes, which OpenClaw shares. Both wrap an event as {event, ctx}.

// Body returns the event inside {event, ctx}, or a payload that is not wrapped.
func Body(p normalize.Value) normalize.Value {
	if event := p.Get("event"); event.IsObject() {
		return event
	}
	return p
}

// BodyReason reads a reason from the Body.
func BodyReason(p normalize.Value, o *adapters.Occurrence) {
	o.Data.Reason = Body(p).Get("reason").String()
}

// KeepLastAnswer cuts the conversation in a payload down to the assistant's
// last message, which is all that AgentEnd reads. One from before the last
// prompt answers an earlier turn, and goes too.
func KeepLastAnswer(p normalize.Value) normalize.Value {
	isAnswer := func(m normalize.Value) bool { return m.Get("role").String() == "assistant" }
	isSpoken := func(m normalize.Value) bool { return isAnswer(m) || m.Get("role").String() == "user" }
	for _, path := range [...]string{"event.messages", "messages"} {
		p = p.Keeping(path, isSpoken).Keeping(path, isAnswer)
	}
	return p
}

// AgentEnd reads a turn's reply and outcome from the assistant's last message.
// The hosts' own success flag is true even after a model error.
func AgentEnd(p normalize.Value, o *adapters.Occurrence) {
	answer := Body(p).Get("messages.0")
	o.Data.Response = answer.Get("content").Text()
	switch answer.Get("stopReason").String() {
	case "error":
		o.Data.Outcome = envelope.Failed
		o.Data.Error = envelope.Error{Type: answer.Get("errorType").String(), Message: answer.Get("errorMessage").String()}
	case "aborted":
		o.Data.Outcome = envelope.Cancelled
	default:
		o.Data.Outcome = envelope.OK
	}
}
