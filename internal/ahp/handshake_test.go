package ahp

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/coder/websocket"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/ahp/ahptest"
	"github.com/hookledger/hookledger/internal/ahp/protocol"
)

func TestAnUnknownVersionIsRefusedAndTheConnectionClosed(t *testing.T) {
	t.Parallel()
	c := ahptest.Dial(t, newRig(t).url)
	refusal := c.Try("initialize", ahptest.Params{"clientId": "a", "protocolVersions": []string{"2.0.0", "0.5.0"}}, nil)
	refused(t, refusal, -32005, "[1.0.0 0.9.0 0.6.0]")
	equal(t, refusal.Data, any(map[string]any{"supportedVersions": []any{"1.0.0", "0.9.0", "0.6.0"}}))
	equal(t, websocket.CloseStatus(awaitEnd(c)), websocket.StatusPolicyViolation)
}

func TestEachClientGetsItsOwnVersionsShape(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	failure := reply("")
	failure.Data.Outcome = envelope.Failed
	const (
		oneFolder, folders = `"workingDirectory":"file:`, `"workingDirectories":["file:`
		errorPart          = `{"kind":"error","error":{`
		errorOfTurn        = `"state":"error","error":{`
		errorOfAction      = `"error":{"errorType":"error","message":""},"duration":`
		chatInList         = `"defaultChat":"ahp-chat://default/Y2xhdWRlOi9zMQ"}]`
	)
	shapes := map[protocol.Version][]string{
		protocol.Version10: {folders, errorPart, chatInList},
		protocol.Version09: {folders, errorPart},
		protocol.Version06: {oneFolder, errorOfTurn, errorOfAction},
	}
	r.Record("claude", "s1", prompt("one"), failure)
	clients := map[protocol.Version]*ahptest.Client{}
	for version := range shapes {
		clients[version] = ahptest.Join(t, r.url, string(version), version)
		clients[version].Open("claude:/s1")
	}
	r.Record("claude", "s1", prompt("two"), failure)
	for version, c := range clients {
		equal(t, c.List()[0].Status, protocol.StatusError)
		var found []string
		for _, shape := range []string{oneFolder, folders, errorPart, errorOfTurn, errorOfAction, chatInList} {
			if strings.Contains(framesOf(c), shape) {
				found = append(found, shape)
			}
		}
		equal(t, found, shapes[version])
	}
}

const handshake = `{"jsonrpc":"2.0","id":"hello","method":"initialize","params":{"clientId":"a","protocolVersions":["1.0.0"]}}`

// badMessages are each sent after the handshake, unless they are early.
var badMessages = []struct {
	early   bool
	message string
	code    protocol.ErrorCode
	words   string
}{
	{true, `{"jsonrpc":"2.0","id":0,"method":"listSessions"}`, -32600, "send initialize or reconnect first"},
	{true, `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersions":["1.0.0"]}}`, -32602, "clientId needs"},
	{true, `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"clientId":"a","protocolVersions":["1.0"]}}`, -32602, "MAJOR.MINOR.PATCH"},
	{false, handshake, -32600, "has had its handshake"},
	{false, ``, -32700, "not JSON"},
	{false, `{"jsonrpc":`, -32700, "not JSON"},
	{false, `{"jsonrpc":"2.0","id":"` + "\xff" + `","method":"ping"}`, -32700, "not JSON"},
	{false, `[{"jsonrpc":"2.0","id":0,"method":"ping"}]`, -32600, "one object"},
	{false, `{"id":0,"method":"ping"}`, -32600, "one object"},
	{false, `{"jsonrpc":"2.0","id":{},"method":"ping"}`, -32600, "one object"},
	{false, `{"jsonrpc":"2.0","id":0,"method":"dance"}`, -32601, `no method "dance"`},
	{false, `{"jsonrpc":"2.0","id":0,"method":"subscribe","params":{"channel":7}}`, -32602, "subscribe: unexpected number in channel"},
	{false, `{"jsonrpc":"2.0","id":0,"method":"listSessions","params":{"limit":-1}}`, -32602, "negative"},
	{false, `{"jsonrpc":"2.0","id":0,"method":"fetchTurns","params":{"channel":"ahp-chat:/s1"}}`, -32001, "subscribed to no chat"},
}

func TestABadMessageGetsAClearError(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	for _, bad := range badMessages {
		c, answers := ahptest.Dial(t, r.url), 1
		if !bad.early {
			c.Send(handshake)
			answers++
		}
		c.Send(bad.message)
		var refusal protocol.Refusal
		c.Wait("a refusal of "+bad.message, func(s *ahptest.State) bool {
			return len(s.Frames) == answers && json.Unmarshal([]byte(s.Frames[answers-1]), &refusal) == nil
		})
		refused(t, refusal.Error, bad.code, bad.words)
		if !bad.early {
			c.List() // the connection is as good as before
		}
	}
}
