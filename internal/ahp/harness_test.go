package ahp

import (
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/hookledger/hookledger"
	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/ahp/ahptest"
	"github.com/hookledger/hookledger/internal/ahp/protocol"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/taxonomy"
)

const rigToken = "a-token-for-the-tests"

// A rig is a scratch home, and a host that serves it on a port of loopback.
type rig struct {
	*ahptest.Home
	t       testing.TB
	options Options
	host    *Host
	address string // HOST:PORT
	url     string // with the token
	stop    func()
	joined  int
}

func newRig(t testing.TB, adjust ...func(*Options)) *rig {
	r := &rig{Home: ahptest.NewHome(t, t.TempDir()), t: t}
	r.options = Options{Ledger: r.Ledger, Read: r.Read, StateDir: r.Path("state", "ahp"), Token: rigToken, Warn: r.Warn}
	r.Must(os.MkdirAll(r.options.StateDir, 0o700))
	for _, adjust := range adjust {
		adjust(&r.options)
	}
	r.start()
	return r
}

// start serves the home with a new host.
func (r *rig) start() {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	r.Must(err)
	r.host, r.address = New(r.options), listener.Addr().String()
	r.url = "ws://" + r.address + "/?tkn=" + rigToken
	ctx, cancel := context.WithCancel(context.Background())
	served := make(chan error, 1)
	go func(host *Host) { served <- host.Serve(ctx, listener) }(r.host)
	r.stop = sync.OnceFunc(func() {
		cancel()
		if err := <-served; err != nil {
			r.t.Error(err)
		}
	})
	r.t.Cleanup(r.stop)
}

func (r *rig) join() *ahptest.Client {
	r.t.Helper()
	r.joined++
	return ahptest.Join(r.t, r.url, fmt.Sprint("client-", r.joined), protocol.Version10)
}

// fromElsewhere returns an event as another machine recorded it. Its time decides its place in the session.
func fromElsewhere(agent, session string, at time.Time, o adapters.Occurrence) envelope.HookEventEnvelope {
	o.Agent, o.SessionID, o.Time, o.EventID = agent, session, at, rand.Text()
	var options hookledger.Options
	e := options.Wrap(&o, normalize.Place{})
	e.Origin, e.Seq = o.EventID, 1
	return *e
}

func (r *rig) append(events ...envelope.HookEventEnvelope) {
	results, err := r.Ledger.Append(r.t.Context(), events)
	r.Must(err)
	for _, result := range results {
		r.Must(result.Reason)
	}
}

// recordTurns adds turns whose prompts are their numbers.
func (r *rig) recordTurns(agent, session string, first, last int) {
	var events []adapters.Occurrence
	for n := first; n <= last; n++ {
		events = append(events, prompt(fmt.Sprint(n)), reply("ok"))
	}
	r.Record(agent, session, events...)
}

func prompt(text string) adapters.Occurrence {
	return adapters.Occurrence{Kind: taxonomy.PromptSubmit, Data: envelope.Data{Prompt: text}}
}

func call(id, command string) adapters.Occurrence {
	tool := envelope.Tool{Name: "Bash", Class: taxonomy.ClassShell, CallID: id, Command: command}
	return adapters.Occurrence{Kind: taxonomy.ToolBefore, Data: envelope.Data{Tool: tool}}
}

func result(id, output string) adapters.Occurrence {
	tool := envelope.Tool{Name: "Bash", Class: taxonomy.ClassShell, CallID: id, Output: output, Outcome: envelope.OK}
	return adapters.Occurrence{Kind: taxonomy.ToolAfter, Data: envelope.Data{Tool: tool}}
}

// reply ends a turn.
func reply(text string) adapters.Occurrence {
	return adapters.Occurrence{Kind: taxonomy.TurnEnd, Data: envelope.Data{Response: text, Outcome: envelope.OK}}
}

func timed(at time.Time, o adapters.Occurrence) adapters.Occurrence {
	o.Time = at
	return o
}

func turnsOf(chat *protocol.ChatState) []protocol.Turn {
	if chat.ActiveTurn == nil {
		return chat.Turns
	}
	return append(slices.Clone(chat.Turns), *chat.ActiveTurn)
}

// told words each turn on one line: its prompt, its parts, and its end if it has one.
func told(chat *protocol.ChatState) (lines []string) {
	for _, turn := range turnsOf(chat) {
		words := []string{turn.Message.Text}
		for _, part := range turn.Parts {
			words = append(words, toldPart(&part))
		}
		if turn.State != "" {
			words = append(words, string(turn.State))
		}
		lines = append(lines, strings.Join(words, " | "))
	}
	return lines
}

func toldPart(part *protocol.Part) string {
	call := part.ToolCall
	switch {
	case part.Error != nil:
		return part.Error.Message
	case call == nil:
		return part.Content.String()
	case len(call.Content) > 0:
		return call.ID + " gave " + *call.Content[0].Text
	default:
		return strings.TrimSpace(call.ID + " " + string(call.Status) + " " + call.Reason)
	}
}

// awaitChat sends nothing, so it shows what the host says of its own accord.
func awaitChat(c *ahptest.Client, chat string, want ...string) {
	c.Wait(fmt.Sprintf("the turns %q", want), func(s *ahptest.State) bool { return slices.Equal(told(s.Chats[chat]), want) })
}

// actionsOn returns the types of the actions that a client has had on a channel.
func actionsOn(c *ahptest.Client, channel string) (types []protocol.ActionType) {
	c.Look(func(s *ahptest.State) {
		for _, e := range s.Actions {
			if e.Channel == channel {
				types = append(types, e.Action.Type)
			}
		}
	})
	return types
}

func framesOf(c *ahptest.Client) (all string) {
	c.Look(func(s *ahptest.State) { all = strings.Join(s.Frames, "\n") })
	return all
}

func awaitEnd(c *ahptest.Client) (why error) {
	c.Wait("the end of the connection", func(s *ahptest.State) bool {
		why = s.Ended
		return why != nil
	})
	return why
}

func equal[T any](t ahptest.Tester, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmp.Exporter(func(reflect.Type) bool { return true })); diff != "" {
		t.Fatal("-want +got:\n", diff)
	}
}

func refused(t testing.TB, got *protocol.Error, code protocol.ErrorCode, words string) {
	t.Helper()
	if got == nil || got.Code != code || !strings.Contains(got.Message, words) {
		t.Fatalf("got the refusal %+v; want %d with %q", got, code, words)
	}
}
