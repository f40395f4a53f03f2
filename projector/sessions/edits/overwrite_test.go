package edits

import (
	"testing"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/taxonomy"
)

// oneBlob is the blob of every event.
type oneBlob string

func (b oneBlob) Blob(*envelope.HookEventEnvelope) ([]byte, error) { return []byte(b), nil }

func TestAClippedCallIsReadAgainByItsAdapter(t *testing.T) {
	const arguments = `{"path":"a.txt","content":"whole\n"}`
	for _, c := range []struct{ agent, event, payload string }{
		{"claude", "PreToolUse", `{"tool_name":"Write","tool_input":` + arguments + `}`},
		{"copilot", "preToolUse", `{"toolName":"create","toolArgs":` + arguments + `}`},
		{"opencode", "tool.execute.before", `{"input":{"tool":"write"},"output":{"args":` + arguments + `}}`},
		{"generic", "tool.before", `{"toolName":"write","toolInput":` + arguments + `}`},
	} {
		e := &envelope.HookEventEnvelope{Agent: c.agent, NativeEvent: c.event, IdempotencyKey: "key", Blob: envelope.Blob{SHA256: "sum"}}
		e.Data.Tool = envelope.Tool{Class: taxonomy.ClassWrite, Paths: []string{"a.txt"}, Edits: []envelope.Edit{{New: "clipped\n"}}}
		if got := summary(Of(Whole(e, nil, oneBlob(c.payload)))); got != "written a.txt whole" {
			t.Errorf("%s: %s", c.agent, got)
		}
	}
}
