package ahp

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/ahp/ahptest"
	"github.com/hookledger/hookledger/internal/ahp/protocol"
	"github.com/hookledger/hookledger/internal/testenv"
)

func expectOutline(t *testing.T, turn protocol.Turn, want ...string) {
	t.Helper()
	if got := ahptest.Outline(turn); !slices.Equal(got, want) {
		t.Errorf("turn %s has %q; want %q", turn.ID, got, want)
	}
}

func expectReason(t *testing.T, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) {
		t.Errorf("the reason is %q; want %q", got, want)
	}
}

func TestAnAgentsProgressReachesEveryClient(t *testing.T) {
	r := newRunRig(t).serve()
	s, agent := r.create("s")
	old := ahptest.Join(t, r.url, "old", protocol.Version06).Drive(s.URI)
	s.Start("t", "List the files.")
	run := receive(t, agent.runs)
	for _, progress := range []adapters.Progress{
		adapters.TextDelta{Text: "Hm.", Reasoning: true},
		adapters.TextDelta{Text: "Let me ", NewBlock: true},
		adapters.TextDelta{Text: "look."},
		adapters.TokensUsed{Model: "small", Usage: envelope.Usage{InputTokens: 10, OutputTokens: 1}},
		adapters.CallStarted{ID: "c", Tool: "bash", Input: `{"command":"ls"}`},
		adapters.CallOutput{ID: "c", Text: "a.go\n"},
	} {
		run.report(progress)
	}
	late := r.join("late").Drive(s.URI)
	if call := late.Running("t", nil); ahptest.Output(&call) != "a.go\n" || call.InvocationMessage.String() != "Running bash: ls" {
		t.Errorf("the running call: %+v", call)
	}
	if listed := s.List(); listed[0].Status != protocol.StatusInProgress {
		t.Errorf("listed: %+v", listed)
	}
	run.report(adapters.CallEnded{ID: "c", Result: adapters.CallResult{Text: "a.go\nb.go\n"}})
	run.report(adapters.TextDelta{Text: "Two.", NewBlock: true})
	run.report(adapters.TokensUsed{Model: "small", Usage: envelope.Usage{InputTokens: 20, OutputTokens: 2}})
	run.end <- nil

	turn := s.Ended("t", protocol.TurnComplete)
	expectOutline(t, turn, "reasoning: Hm.", "markdown: Let me look.", "bash ok: a.go\nb.go\n", "markdown: Two.")
	if want := (protocol.Usage{InputTokens: 30, OutputTokens: 3, Model: "small"}); !reflect.DeepEqual(*turn.Usage, want) {
		t.Errorf("usage: %+v", turn.Usage)
	}
	for _, other := range []*ahptest.Driven{old, late, r.join("last").Drive(s.URI)} {
		if got := other.Ended("t", protocol.TurnComplete); !reflect.DeepEqual(got, turn) {
			t.Errorf("another client has %+v; want %+v", got, turn)
		}
	}

	s.Start("fails", "Again.")
	receive(t, agent.runs).end <- errors.New("overloaded")
	expectOutline(t, old.Ended("fails", protocol.TurnError), "error: overloaded")
	if listed := s.List(); listed[0].Status != protocol.StatusError {
		t.Errorf("listed: %+v", listed)
	}
}

func TestALongLiveChatComesInPages(t *testing.T) {
	testenv.Slow(t)
	r := newRunRig(t).serve()
	s, _ := r.create("s")
	r.recordTurn("s", "recorded", "Hello.")
	r.stop()
	s = r.serve().join("editor").Drive(s.URI)
	s.Offer("editor")
	var agent *fakeAgent
	for _, id := range []string{"a", "b", "c"} {
		s.Start(id, "Go.")
		if agent == nil {
			agent = receive(t, r.started)
		}
		receive(t, agent.runs).end <- nil
		s.Ended(id, protocol.TurnComplete)
	}

	paged := r.join("paged")
	paged.Call("subscribe", ahptest.Params{"channel": s.ChatURI, "view": ahptest.Params{"turns": 2}}, nil)
	equal(t, paged.Chat(s.ChatURI).Turns, s.Chat(s.ChatURI).Turns[2:])
	paged.Call("fetchTurns", ahptest.Params{"channel": s.ChatURI, "cursor": paged.Chat(s.ChatURI).TurnsNextCursor}, nil)
	equal(t, paged.Chat(s.ChatURI).Turns, s.Chat(s.ChatURI).Turns)
	equal(t, paged.Chat(s.ChatURI).TurnsNextCursor, "")
}

func TestAPageOfALiveChatIsBounded(t *testing.T) {
	t.Parallel()
	turn := protocol.Turn{Message: *ahptest.UserMessage(strings.Repeat("x", 1000))}
	live := liveChat{state: protocol.ChatState{Turns: slices.Repeat([]protocol.Turn{turn}, 4)}, firstTurn: 10}
	for bytes, first := range map[int]int{1: 13, 2500: 12, 9000: 10} {
		page := live.page(live.nextTurn(), pageSize{MaxPageTurns, bytes})
		equal(t, []int{page.first, len(page.turns)}, []int{first, 14 - first})
	}
}

func TestCancellingAbortsTheRun(t *testing.T) {
	s, agent := newRunRig(t).serve().create("s")
	s.Start("first", "Go.")
	first := receive(t, agent.runs)
	s.Cancel("first")
	s.Start("second", "No, this.")
	receive(t, first.aborted)
	second := receive(t, agent.runs)
	first.report(adapters.TextDelta{Text: "too late"})
	second.end <- nil
	expectOutline(t, s.Ended("second", protocol.TurnComplete))
	expectOutline(t, s.Ended("first", protocol.TurnCancelled))
}

func TestWrongActionsAreSentBack(t *testing.T) {
	s, agent := newRunRig(t).serve().create("s")
	longest := strings.Repeat("x", MaxTurnIDBytes)
	s.Start(longest, "Go.")
	run := receive(t, agent.runs)
	run.report(adapters.CallStarted{ID: "c", Tool: "bash"})
	expectReason(t, s.Rejected(s.ChatURI, ahptest.TurnStarted("second", "Go.")), "is running")
	expectReason(t, s.Rejected(s.ChatURI, ahptest.CallComplete(longest, "c", "forged")), "not of this client's tool")
	expectReason(t, s.Rejected(s.ChatURI, ahptest.CallComplete(longest, "d", "forged")), "is not running")
	run.end <- nil
	s.Ended(longest, protocol.TurnComplete)

	const start = `{"type":"chat/turnStarted","turnId":%q,"message":%s}`
	const setClient = `{"type":"session/activeClientSet","activeClient":{"clientId":%q,"tools":[%s]}}`
	for action, reason := range map[string]string{
		fmt.Sprintf(start, "", `{"text":"Go."}`):                                  "needs a turnId",
		fmt.Sprintf(start, longest, `{"text":"Go."}`):                             "no other turn",
		fmt.Sprintf(start, longest+"x", `{"text":"Go."}`):                         "1 to 256 bytes",
		fmt.Sprintf(start, "t", `null`):                                           `needs "message"`,
		fmt.Sprintf(start, "t", `{"text":" \n"}`):                                 "is empty",
		fmt.Sprintf(start, "t", `{"text":7}`):                                     "unexpected number",
		fmt.Sprintf(start, "t", `{"text":"Go.","origin":{"kind":"agent"}}`):       "origin",
		fmt.Sprintf(start, "t", `{"text":"Go.","attachments":[{"label":7}]}`):     "attachment 1: unexpected number in label",
		fmt.Sprintf(setClient, "other", ``):                                       "only itself",
		fmt.Sprintf(setClient, "editor", `{"name":"a"},{"name":"a"}`):             "no other tool",
		fmt.Sprintf(setClient, "editor", `{"name":"a","inputSchema":[]}`):         "not an object",
		`{"type":"session/activeClientRemoved","clientId":"other"}`:               "only itself",
		`{"type":"chat/turnCancelled","turnId":"t"}`:                              "is not running",
		`{"type":"chat/toolCallConfirmed","approved":true}`:                       "no call waits",
		`{"type":"chat/pendingMessageRemoved","kind":"queued","id":"q"}`:          "has the id",
		fmt.Sprintf(start, "t", `{"text":"Go.","attachments":[{"type":"chat"}]}`): "cannot attach",
		`{"type":"chat/draftChanged","draft":{"origin":{"kind":"agent"}}}`:        "origin",
		`{"type":"chat/queuedMessagesReordered"}`:                                 `needs "order"`,
		`{"type":"chat/toolCallContentChanged","content":"text"}`:                 `needs "content"`,
		`{"type":"chat/truncated"}`:                                               "cannot take back",
		`{"type":"chat/delta","content":"forged"}`:                                "does not take",
		`{"type":"session/ready"}`:                                                "does not take",
	} {
		channel := s.URI
		if strings.HasPrefix(action, `{"type":"chat/`) {
			channel = s.ChatURI
		}
		expectReason(t, s.Rejected(channel, json.RawMessage(action)), reason)
	}
	if chat := s.Chat(s.ChatURI); len(chat.Turns) != 1 || chat.ActiveTurn != nil || len(agent.runs) > 0 {
		t.Errorf("a wrong action was applied: %+v", chat)
	}
}

func TestAttachmentsGoToTheAgent(t *testing.T) {
	t.Parallel()
	message := ahptest.UserMessage("Explain.")
	for _, attachment := range []string{
		`{"type":"resource","label":"a b.go","uri":"file:///shop/a%20b.go","selection":{"range":{"start":{"line":0},"end":{"line":4}}}}`,
		`{"type":"simple","label":"a note","modelRepresentation":"Be brief."}`,
		`{"type":"embeddedResource","label":"a.txt","contentType":"text/plain","data":"aGk="}`,
		`{"type":"embeddedResource","label":"utf-16.txt","contentType":"text/plain","data":"//5oAGkA"}`,
		`{"type":"embeddedResource","label":"a.zip","contentType":"application/zip","data":"/w=="}`,
		`{"type":"embeddedResource","label":"a.png","contentType":"image/png","data":"iVBO"}`,
	} {
		message.Attachments = append(message.Attachments, json.RawMessage(attachment))
	}
	got, err := turnInput(message)
	want := adapters.Turn{
		Prompt: "Explain.", Images: []adapters.Image{{Data: "iVBO", MediaType: "image/png"}},
		Attached: "Attached a b.go, lines 1 to 5:\n/shop/a b.go\n\nAttached a note:\nBe brief.\n\nAttached a.txt:\nhi\n\n" +
			"Attached utf-16.txt:\nhi\n\n" +
			"Attached a.zip:\n(application/zip, which is neither text nor an image, and was left out)",
	}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("turnInput = %+v, %v; want %+v", got, err, want)
	}
}

func pendingMessage(kind, id string) protocol.Action {
	return protocol.Action{Type: protocol.ChatPendingMessageSet, Kind: kind, ID: id, Message: ahptest.UserMessage(id)}
}

func TestMessagesWaitForTheirTurn(t *testing.T) {
	s, agent := newRunRig(t).serve().create("s")
	next := func(want string) *fakeRun {
		t.Helper()
		run := receive(t, agent.runs)
		if run.Prompt != want {
			t.Fatalf("the agent was given %q; want %q", run.Prompt, want)
		}
		return run
	}
	s.Dispatch(s.ChatURI, pendingMessage(protocol.Queued, "at once"))
	run := next("at once")
	for i := range MaxQueued - 1 {
		s.Dispatch(s.ChatURI, pendingMessage(protocol.Queued, fmt.Sprint(i)))
	}
	s.Dispatch(s.ChatURI, pendingMessage(protocol.Steering, "urgent"))
	expectReason(t, s.Rejected(s.ChatURI, pendingMessage(protocol.Queued, "one more")), "100 messages are waiting")
	run.end <- nil
	next("urgent").end <- nil

	// Cancelling stops the work, until a turn is complete again.
	s.Cancel(next("0").ID)
	s.Start("instead", "instead")
	next("instead").end <- nil
	next("1")
}

// The specification has a client do this when it cannot carry out a call.
func TestItsOwnerCanRefuseAClientsCall(t *testing.T) {
	r := newRunRig(t).serve()
	s, agent := r.create("s")
	s.Offer("editor", protocol.ToolDefinition{Name: "ask"})
	s.Start("t", "Go.")
	run := receive(t, agent.runs)
	run.report(adapters.CallStarted{ID: "c", Tool: "ask", ByClient: true})
	denial := protocol.Action{
		Type: protocol.ChatToolCallConfirmed, TurnID: "t", ToolCallID: "c",
		Approved: new(false), Reason: protocol.Denied, ReasonMessage: protocol.Plain("No editor is open."),
		UserSuggestion: ahptest.UserMessage("Guess."),
	}
	expectReason(t, r.join("other").Rejected(s.ChatURI, denial), "not of this client's tool")

	s.Dispatch(s.ChatURI, denial)
	const why = "The client refused the call. No editor is open. The user suggests: Guess."
	equal(t, receive(t, agent.answers), adapters.CallResult{Text: why, Failed: true})
	run.end <- nil
	expectOutline(t, s.Ended("t", protocol.TurnComplete), "ask failed: "+why)
	equal(t, len(s.Session(s.URI).InputNeeded), 0)
}

func TestOnlyItsOwnerCompletesAClientsCall(t *testing.T) {
	r := newRunRig(t).serve()
	s, agent := r.create("s")
	other := r.join("other").Drive(s.URI)
	other.Offer("other", protocol.ToolDefinition{Name: "ask", Description: "the other's"}, protocol.ToolDefinition{Name: "draw"})
	s.Offer("editor", protocol.ToolDefinition{Name: "ask", Description: "the editor's"})
	s.Start("t", "Go.")
	run := receive(t, agent.runs)
	if want := []adapters.ClientTool{{Name: "ask", Description: "the editor's"}, {Name: "draw"}}; !slices.Equal(run.Tools, want) {
		t.Errorf("the agent's tools: %+v", run.Tools)
	}

	run.report(adapters.CallStarted{ID: "c1", Tool: "ask", Input: "{}", ByClient: true})
	run.report(adapters.CallStarted{ID: "c2", Tool: "draw", Input: "{}", ByClient: true})
	expectReason(t, other.Rejected(s.ChatURI, ahptest.CallComplete("t", "c1", "forged")), "not of this client's tool")
	waiting := other.Session(s.URI).InputNeeded
	if len(waiting) != 2 || waiting[0].ClientID != "editor" || waiting[1].ClientID != "other" || waiting[1].ToolCall.Status != protocol.CallRunning {
		t.Errorf("the session lists these calls: %+v", waiting)
	}
	s.Dispatch(s.ChatURI, ahptest.CallComplete("t", "c1", "main.go"))
	if answer := receive(t, agent.answers); answer.Text != "main.go" || answer.Failed {
		t.Errorf("the agent was told %+v", answer)
	}
	expectReason(t, s.Rejected(s.ChatURI, ahptest.CallComplete("t", "c1", "twice")), "is not running")
	if waiting := s.Session(s.URI).InputNeeded; len(waiting) != 1 {
		t.Errorf("the session still lists: %+v", waiting)
	}
	run.report(adapters.CallEnded{ID: "c1", Result: adapters.CallResult{Text: "the agent's echo"}})

	s.Cancel("t")
	expectOutline(t, s.Ended("t", protocol.TurnCancelled), "ask ok: main.go", "draw cancelled")
	if waiting := r.join("late").Drive(s.URI).Session(s.URI).InputNeeded; len(waiting) > 0 {
		t.Errorf("after the turn, the session lists: %+v", waiting)
	}
}

func TestACallFailsWhenItsClientLeaves(t *testing.T) {
	for way, leave := range map[string]func(*runRig, *ahptest.Driven){
		"disconnecting": func(_ *runRig, s *ahptest.Driven) { s.Close() },
		"unsubscribing": func(_ *runRig, s *ahptest.Driven) { s.Call("unsubscribe", ahptest.Params{"channel": s.URI}, nil) },
		"saying so": func(_ *runRig, s *ahptest.Driven) {
			s.Dispatch(s.URI, protocol.Action{Type: protocol.SessionActiveClientRemoved, ClientID: "editor"})
		},
		"coming back without the session": func(r *runRig, s *ahptest.Driven) {
			r.join("editor")
			s.Close()
		},
	} {
		t.Run(way, func(t *testing.T) {
			r := newRunRig(t).serve()
			s, agent := r.create("s")
			watcher := r.join("watcher").Drive(s.URI)
			s.Offer("editor", protocol.ToolDefinition{Name: "ask"})
			s.Start("t", "Go.")
			run := receive(t, agent.runs)
			run.report(adapters.CallStarted{ID: "before", Tool: "ask", ByClient: true})
			leave(r, s)
			first := receive(t, agent.answers)
			run.report(adapters.CallStarted{ID: "after", Tool: "ask", ByClient: true})
			if second := receive(t, agent.answers); !first.Failed || !second.Failed {
				t.Errorf("the agent was told %+v and %+v", first, second)
			}
			run.end <- nil
			const failed = "ask failed: The client that has this tool has left the session."
			expectOutline(t, watcher.Ended("t", protocol.TurnComplete), failed, failed)

			watcher.Start("next", "Go on.")
			if tools := receive(t, agent.runs).Tools; len(tools) > 0 {
				t.Errorf("the next turn has %+v", tools)
			}
		})
	}
}

func TestAChosenModelIsNotUndone(t *testing.T) {
	r := newRunRig(t).serve()
	s := r.join("editor").Create(protocol.CreateSessionParams{Channel: "pi:/s", Model: protocol.ModelSelection{ID: "small"}})
	agent := receive(t, r.started)
	start := ahptest.TurnStarted("first", "Go.")
	start.Message.Model.ID = "large"
	s.Dispatch(s.ChatURI, start)
	first := receive(t, agent.runs)
	s.Cancel("first")
	s.Start("second", "Go on.")
	if second := receive(t, agent.runs); first.Model != "large" || second.Model == "small" {
		t.Errorf("the turns had the models %q and %q", first.Model, second.Model)
	}
}
