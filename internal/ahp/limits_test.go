package ahp

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/coder/websocket"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/ahp/ahptest"
	"github.com/hookledger/hookledger/internal/ahp/protocol"
	"github.com/hookledger/hookledger/internal/testenv"
)

func TestTheLimitsOfAConnection(t *testing.T) {
	testenv.Slow(t)
	testenv.Edge(t, "clients", 64, func(t *testing.T, n int) bool {
		r := newRig(t)
		for range n - 1 {
			ahptest.Dial(t, r.url)
		}
		got := r.knock("?tkn="+rigToken, nil)
		if got != "admitted" {
			equal(t, got, "503 the host has 64 clients, which is its limit; close one\n")
		}
		return got == "admitted"
	})
	testenv.Edge(t, "a message", 8<<20, func(t *testing.T, n int) bool {
		c := ahptest.Dial(t, newRig(t).url)
		const ping = `{"jsonrpc":"2.0","id":1,"method":"ping"}`
		c.Send(ping + strings.Repeat(" ", n-len(ping)))
		var ended error
		c.Wait("an answer or the end", func(s *ahptest.State) bool {
			ended = s.Ended
			return ended != nil || len(s.Answers) > 0
		})
		if ended != nil && !strings.Contains(ended.Error(), `StatusMessageTooBig and reason = "a message may have at most 8 MiB"`) {
			t.Error(ended)
		}
		return ended == nil
	})
	testenv.Edge(t, "a client's id", 256, func(t *testing.T, n int) bool {
		return ahptest.Dial(t, newRig(t).url).Try("reconnect", ahptest.Params{"clientId": strings.Repeat("x", n)}, nil) == nil
	})
	testenv.Edge(t, "a backlog", 16<<20, func(_ *testing.T, n int) bool {
		o := newOutbox()
		o.put(make([]byte, n))
		o.put([]byte("{}"))
		frame, goodbye := o.take()
		return frame != nil || goodbye.Code != websocket.StatusTryAgainLater
	})
}

func TestTheLimitsOfManySessions(t *testing.T) {
	testenv.Slow(t)
	r := newRig(t)
	var channels []string
	var events []envelope.HookEventEnvelope
	for i := range 2001 {
		events = append(events, fromElsewhere("pi", fmt.Sprint(i), r.Clock, prompt("hi")))
		channels = append(channels, fmt.Sprint("pi:/", i))
	}
	r.append(events...)
	equal(t, len(r.join().List()), 2000)
	testenv.Ceiling(t, "a page of sessions", 2000, func(_ *testing.T, n int) int {
		var page listResult
		r.join().Call("listSessions", ahptest.Params{"limit": n}, &page)
		return len(page.Items)
	})
	testenv.Edge(t, "subscriptions", 1000, func(t *testing.T, n int) bool {
		c := ahptest.Dial(t, r.url)
		c.Call("reconnect", ahptest.Params{"clientId": "a", "subscriptions": channels[:n-1]}, nil)
		refusal := c.Try("subscribe", ahptest.Params{"channel": channels[n]}, nil)
		if refusal != nil {
			refused(t, refusal, protocol.CodeInvalidRequest, "at most 1000 subscriptions")
		}
		return refusal == nil
	})
}

const largeOutput = 400 << 10

// largeCalls returns calls that give about a number of bytes.
func largeCalls(name string, bytes int) (events []adapters.Occurrence) {
	for i := range bytes / largeOutput {
		id := fmt.Sprint(name, i)
		events = append(events, call(id, "cat log"), result(id, strings.Repeat("log line\n", largeOutput/9)))
	}
	return events
}

func TestASnapshotIsBoundedHoweverLargeTheChat(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	r := newRig(t)
	for i, bytes := range []int{10 << 20, 3 << 20, 3 << 20} {
		r.Record("claude", "s1", slices.Concat([]adapters.Occurrence{prompt("go")}, largeCalls(fmt.Sprint(i, "-"), bytes))...)
		r.Record("claude", "s1", reply("ok"))
	}
	c := r.join()
	chat := c.Open("claude:/s1")
	state := c.Chat(chat)
	equal(t, len(state.Turns), 2)
	sharing := ahptest.Dial(t, r.url)
	sharing.Call("reconnect", ahptest.Params{"clientId": "a", "subscriptions": []string{protocol.RootURI, "claude:/s1", chat}}, nil)
	equal(t, len(sharing.Chat(chat).Turns), 1)

	c.Call("fetchTurns", ahptest.Params{"channel": chat, "cursor": state.TurnsNextCursor}, nil)
	var whole []bool
	for _, part := range c.Chat(chat).Turns[0].Parts {
		if part.ToolCall != nil {
			whole = append(whole, *part.ToolCall.Content[0].Text != leftOut)
		}
	}
	const fitting = (8 << 20) / largeOutput
	equal(t, whole, slices.Concat(make([]bool, 5), slices.Repeat([]bool{true}, fitting)))
}

func TestASlowClientHoldsUpNobodyAndIsDropped(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	r := newRig(t)
	r.Record("claude", "s1", prompt("go"))
	slow, _, err := websocket.Dial(t.Context(), r.url, nil) //nolint:bodyclose // the library does
	r.Must(err)
	defer slow.CloseNow() //nolint:errcheck // the host has closed it
	slow.SetReadLimit(-1)
	const subscribe = `{"jsonrpc":"2.0","id":1,"method":"reconnect","params":{"clientId":"slow","subscriptions":["ahp-chat:/s1"]}}`
	r.Must(slow.Write(t.Context(), websocket.MessageText, []byte(subscribe)))
	_, _, err = slow.Read(t.Context())
	r.Must(err)

	quick := r.join()
	chat := quick.Open("claude:/s1")
	const sent = 32 << 20 // more than its backlog and the system's buffers together
	for i := range sent / (4 << 20) {
		r.Record("claude", "s1", largeCalls(fmt.Sprint(i, "-"), 4<<20)...)
		quick.List()
	}
	r.Record("claude", "s1", reply("done"))
	quick.Wait("the turn's end", func(s *ahptest.State) bool { return len(s.Chats[chat].Turns) == 1 })

	received := 0
	for err == nil && received < sent-MaxBacklogBytes {
		var frame []byte
		_, frame, err = slow.Read(t.Context())
		received += len(frame)
	}
	if err == nil {
		t.Errorf("the host kept %d bytes for the slow client", received)
	}
}
