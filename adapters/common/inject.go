package common

import (
	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/internal/rawjson"
	"github.com/hookledger/hookledger/taxonomy"
)

// InjectInto returns the Inject of a host whose reply is a template for Reply.
func InjectInto(template string) func(*adapters.Occurrence, adapters.Injection) []byte {
	return func(_ *adapters.Occurrence, text adapters.Injection) []byte { return Reply(template, text.Context) }
}

// InjectNested returns the Inject of a host that has Claude Code's reply, given
// its name for a prompt's event.
func InjectNested(promptEvent string) func(*adapters.Occurrence, adapters.Injection) []byte {
	return func(o *adapters.Occurrence, text adapters.Injection) []byte {
		var event string
		switch o.Kind {
		case taxonomy.SessionStart:
			event = "SessionStart"
		case taxonomy.ToolAfter:
			event = o.Native
		default:
			event = promptEvent
		}
		reply := []byte{'{'}
		if text.Context != "" {
			reply = append(reply, `"hookSpecificOutput":{"hookEventName":"`+event+`","additionalContext":`...)
			reply = append(rawjson.AppendQuote(reply, text.Context), '}')
		}
		if text.Notice != "" {
			reply = rawjson.AppendQuote(rawjson.AppendName(reply, "systemMessage"), text.Notice)
		}
		return append(reply, "}\n"...)
	}
}

// InjectShim is the reply that the shims for Pi, OpenCode and OpenClaw turn into
// their host's ways of adding text.
func InjectShim(_ *adapters.Occurrence, text adapters.Injection) []byte {
	reply := []byte{'{'}
	for _, part := range [...][2]string{{"context", text.Context}, {"system", text.System}, {"notice", text.Notice}} {
		if part[1] != "" {
			reply = rawjson.AppendQuote(rawjson.AppendName(reply, part[0]), part[1])
		}
	}
	return append(reply, "}\n"...)
}
