package ahp

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/internal/ahp/ahptest"
	"github.com/hookledger/hookledger/internal/ahp/protocol"
)

// These send what the types of versions 0.9 and 1.0 allow a client, and ours seldom would.

func TestAChatIsMarkedAsReadApartFromItsSession(t *testing.T) {
	r := newRunRig(t).serve()
	s, _ := r.create("s")
	old := ahptest.Join(t, r.url, "old", protocol.Version06)
	old.Open(s.URI)
	awaitStatus := func(want protocol.Status) {
		s.Wait(fmt.Sprint("the status ", want), func(state *ahptest.State) bool {
			return state.Chats[s.ChatURI].Status == want && state.Sessions[s.URI].Chats[0].Status == want
		})
	}
	markRead := json.RawMessage(`{"type":"chat/isReadChanged","isRead":true}`)

	s.Dispatch(s.ChatURI, markRead)
	awaitStatus(protocol.StatusIdle | protocol.StatusRead)
	equal(t, s.List()[0].Status, protocol.StatusIdle)
	old.Call("ping", nil, nil) // whose answer follows all that it has been sent
	equal(t, slices.Contains(actionsOn(old, s.ChatURI), protocol.ChatIsReadChanged), false)
	expectReason(t, old.Rejected(s.ChatURI, markRead), "0.6.0 has no")

	s.Start("t", "Go.")
	awaitStatus(protocol.StatusInProgress)
}

func TestAnyDurationCancelsATurn(t *testing.T) {
	s, _ := newRunRig(t).serve().create("s")
	for sent, want := range map[string]int64{"1520.75": 1520, "-3": 0, "1e300": int64(math.MaxInt64 / time.Millisecond)} {
		s.Start(sent, "Go.")
		s.Dispatch(s.ChatURI, json.RawMessage(fmt.Sprintf(`{"type":"chat/turnCancelled","turnId":%q,"duration":%s}`, sent, sent)))
		equal(t, *s.Ended(sent, protocol.TurnCancelled).Duration, want)
	}
}

func TestAClientsResultIsPassedOnWhole(t *testing.T) {
	s, agent := newRunRig(t).serve().create("s")
	s.Offer("editor", protocol.ToolDefinition{Name: "ask"})
	s.Start("t", "Go.")
	receive(t, agent.runs).report(adapters.CallStarted{ID: "c", Tool: "ask", ByClient: true})
	const side = `{"uri":"file:///a","content":{"uri":"edit:/1"}}`
	const blocks = `[{"type":"fileEdit","before":` + side + `,"after":` + side + `,"diff":{"added":1}},` +
		`{"type":"resource","uri":"file:///b","sizeHint":9,"nonce":"n"},` +
		`{"type":"terminal","resource":"term:/1","title":"make","isPty":false,"result":{"exitCode":2}},` +
		`{"type":"subagent","resource":"ahp-chat:/1","title":"Look","agentName":"scout","description":"Find it."}]`
	complete := func(needsConfirmation bool) json.RawMessage {
		return fmt.Appendf(nil, `{"type":"chat/toolCallComplete","turnId":"t","toolCallId":"c","requiresResultConfirmation":%t,`+
			`"result":{"success":true,"pastTenseMessage":"Asked","content":%s}}`, needsConfirmation, blocks)
	}

	expectReason(t, s.Rejected(s.ChatURI, complete(true)), "cannot hold a result")
	equal(t, len(agent.answers), 0)

	s.Dispatch(s.ChatURI, complete(false))
	receive(t, agent.answers)
	s.Call("ping", nil, nil)
	call := s.Chat(s.ChatURI).ActiveTurn.Call("c")
	echoed, err := protocol.Encode(call.Content)
	if err != nil || string(echoed) != blocks {
		t.Errorf("the result's content is %s, %v; want %s", echoed, err, blocks)
	}
}

func TestADenialOfPermissionHasData(t *testing.T) {
	t.Parallel()
	c := newRig(t).join()
	refused(t, c.Try("createSession", protocol.CreateSessionParams{Channel: "pi:/s"}, nil), protocol.CodePermissionDenied, "read-only")
	if frames := framesOf(c); !strings.Contains(frames, `"data":{}`) {
		t.Errorf("the refusal has no data: %s", frames)
	}
}
