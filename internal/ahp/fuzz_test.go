package ahp

import (
	"bytes"
	"encoding/json"
	"testing"
	"unicode/utf8"

	"github.com/hookledger/hookledger/internal/ahp/protocol"
)

// FuzzClientMessages sends each line as a message of one client.
func FuzzClientMessages(f *testing.F) {
	for _, bad := range badMessages {
		f.Add([]byte(bad.message + "\n" + handshake + "\n" + bad.message))
	}
	f.Add([]byte(`{"jsonrpc":"2.0","id":1,"method":"reconnect","params":{"clientId":"a","subscriptions":["ahp-root://","pi:/s1","ahp-chat:/s1"]}}
{"jsonrpc":"2.0","id":2,"method":"subscribe","params":{"channel":"ahp-chat://default/cGk6L3Mx","view":{"turns":1}}}
{"jsonrpc":"2.0","id":3,"method":"fetchTurns","params":{"channel":"ahp-chat://default/cGk6L3Mx","cursor":"before-3"}}
{"jsonrpc":"2.0","method":"unsubscribe","params":{"channel":"pi:/s1"}}`))
	f.Add([]byte(handshake + `
{"jsonrpc":"2.0","id":2,"method":"listSessions","params":{"limit":1,"cursor":"eyJJRCI6InMxIn0"}}
{"jsonrpc":"2.0","id":3,"method":"createSession","params":{"channel":"pi:/new","provider":"pi"}}
{"jsonrpc":"2.0","method":"dispatchAction","params":{"channel":"ahp-chat:/s1","clientSeq":1,"action":{"type":"chat/truncated"}}}`))

	r := newRig(f)
	r.recordTurns("pi", "s1", 1, 3)
	r.Record("claude", "s2", prompt("go"), call("c1", "ls"))
	f.Fuzz(func(t *testing.T, messages []byte) {
		c, err := r.host.join()
		if err != nil {
			t.Fatal(err)
		}
		defer r.host.leave(c)
		for message := range bytes.Lines(messages) {
			r.host.handle(c, message)
			answers, isClosing := takeAnswers(t, c)
			var sent protocol.Request
			isRequest := json.Unmarshal(message, &sent) != nil || sent.ID != nil
			if answers > 1 || isRequest && answers == 0 {
				t.Fatalf("%q got %d answers", message, answers)
			}
			if isClosing {
				return
			}
		}
	})
}

// takeAnswers empties a client's outbox, and holds each frame to JSON-RPC.
func takeAnswers(t *testing.T, c *client) (answers int, isClosing bool) {
	for {
		frame, goodbye := c.outbox.take()
		if frame == nil {
			return answers, goodbye != nil
		}
		var message struct {
			protocol.Request
			Error *protocol.Error
		}
		err := json.Unmarshal(frame, &message)
		isHostsFault := message.Error != nil && message.Error.Code == protocol.CodeInternal
		if err != nil || !utf8.Valid(frame) || message.JSONRPC != protocol.JSONRPC || isHostsFault {
			t.Fatalf("the host sent %q", frame)
		}
		if message.Method == "" {
			answers++
		}
	}
}
