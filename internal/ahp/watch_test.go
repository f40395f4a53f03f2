package ahp

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/coder/websocket"
	"pgregory.net/rapid"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/ahp/ahptest"
	"github.com/hookledger/hookledger/internal/ahp/protocol"
	"github.com/hookledger/hookledger/internal/purge"
	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/internal/testenv/property"
	"github.com/hookledger/hookledger/sinks/jsonl"
	"github.com/hookledger/hookledger/taxonomy"
)

func awaitNews(c *ahptest.Client, method string, holds func(*protocol.SessionNews) bool) {
	c.Wait(method, func(s *ahptest.State) bool {
		return slices.ContainsFunc(s.News, func(n protocol.Notification[protocol.SessionNews]) bool {
			return n.Method == method && holds(&n.Params)
		})
	})
}

func providers(c *ahptest.Client) (names []string) {
	c.Look(func(s *ahptest.State) {
		for _, agent := range s.Agents {
			names = append(names, agent.Provider)
		}
	})
	return names
}

func TestEachStepIsSentAsItIsRecorded(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	c := r.join()
	r.Record("claude", "s1", prompt("list the files"))
	awaitNews(c, protocol.MethodSessionAdded, func(n *protocol.SessionNews) bool {
		return n.Summary.Resource == "claude:/s1" && n.Summary.Title == "list the files" && n.Summary.Status == protocol.StatusInProgress
	})
	equal(t, providers(c), []string{"claude"})

	chat := c.Open("claude:/s1")
	awaitChat(c, chat, "list the files")
	r.Record("claude", "s1", call("c1", "ls"))
	awaitChat(c, chat, "list the files | c1 running")
	r.Record("claude", "s1", result("c1", "README.md"), reply("One file."))
	awaitChat(c, chat, "list the files | c1 gave README.md | One file. | complete")
	awaitNews(c, protocol.MethodSessionSummaryChanged, func(n *protocol.SessionNews) bool { return n.Changes.Status == protocol.StatusIdle })

	r.Record("claude", "s1", adapters.Occurrence{Kind: taxonomy.SessionEnd})
	c.List()
	equal(t, actionsOn(c, chat), []protocol.ActionType{
		"chat/toolCallStart", "chat/toolCallReady", "chat/toolCallComplete", "chat/responsePart", "chat/delta", "chat/turnComplete",
	})
	shown := c.Chat(chat).Turns[0].Parts[0].ToolCall
	equal(t, []string{shown.ToolInput, shown.PastTenseMessage.String()}, []string{`{"command":"ls"}`, "Ran Bash: ls"})
	equal(t, c.Session("claude:/s1").Chats[0].Status, protocol.StatusIdle)
}

func TestATurnThatWorksOnAfterItsEndIsSentAgainOnlyOnce(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Record("claude", "s1", prompt("go"), reply("started"))
	c := r.join()
	chat := c.Open("claude:/s1")
	for _, o := range []adapters.Occurrence{call("c1", "ls"), result("c1", "a"), call("c2", "ls"), result("c2", "b")} {
		o.SubagentID = "helper"
		r.Record("claude", "s1", o)
		equal(t, c.List()[0].Status, protocol.StatusInProgress)
	}
	r.Record("claude", "s1", adapters.Occurrence{Kind: taxonomy.SubagentEnd, SubagentID: "helper", Data: envelope.Data{AgentType: "Explore"}})
	equal(t, c.List()[0].Status, protocol.StatusIdle)
	awaitChat(c, chat, "go | started | c1 gave a | c2 gave b | Subagent ended | complete")
	equal(t, strings.Count(framesOf(c), "chat/truncated"), 1)
}

func TestNothingIsSentAfterUnsubscribe(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Record("claude", "s1", prompt("one"))
	c := r.join()
	chat := c.Open("claude:/s1")
	for _, channel := range []string{chat, "claude:/s1", protocol.RootURI} {
		c.Call("unsubscribe", ahptest.Params{"channel": channel}, nil)
	}
	r.Record("claude", "s1", reply("done"))
	equal(t, c.List()[0].Status, protocol.StatusIdle)
	c.Look(func(s *ahptest.State) { equal(t, len(s.Actions)+len(s.News), 0) })
}

func TestAVetoedCallIsShownAsDenied(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Record("claude", "s1", prompt("go"))
	c := r.join()
	chat := c.Open("claude:/s1")
	vetoed := call("c1", "git add .")
	vetoed.Data.Veto = envelope.Veto{Rule: "git-add", Decision: envelope.Deny, Reason: "name the files"}
	r.Record("claude", "s1", vetoed)
	awaitChat(c, chat, "go | c1 cancelled denied")
	state := c.Chat(chat)
	equal(t, state.ActiveTurn.Parts[0].ToolCall.ReasonMessage.String(), "name the files")
	equal(t, state.Status, protocol.StatusInProgress)
}

func TestATurnThatWasAbandonedEndsByItself(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	c := r.join()
	r.Record("claude", "old", timed(time.Now().Add(-abandonedAfter), prompt("killed")))
	r.Record("claude", "recent", timed(time.Now().Add(time.Minute-abandonedAfter), prompt("slow")))
	r.Record("claude", "soon", timed(time.Now().Add(2*pollEvery-abandonedAfter), prompt("just now")))
	awaitChat(c, c.Open("claude:/soon"), "just now | cancelled")
	awaitChat(c, c.Open("claude:/old"), "killed | cancelled")
	awaitChat(c, c.Open("claude:/recent"), "slow")
}

func TestSessionsOfEveryAgentAreListedInPages(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	at := r.Clock.Add(-time.Minute)
	for _, agent := range []string{"pi", "codex", "claude"} { // one id and one time, so only the agent tells them apart
		r.Record(agent, "same", timed(at, prompt("hi")))
	}
	r.Record("gemini", "newer", prompt("hi"))
	r.Record("pi", "newest", prompt("hi"))
	c := r.join()
	var pages [][]string
	for cursor := ""; cursor != "" || pages == nil; {
		var page listResult
		c.Call("listSessions", ahptest.Params{"limit": 2, "cursor": cursor}, &page)
		var names []string
		for _, item := range page.Items {
			names = append(names, item.Resource)
		}
		pages, cursor = append(pages, names), page.NextCursor
		r.Record("pi", fmt.Sprint("meanwhile", len(pages)), prompt("hi"))
	}
	equal(t, pages, [][]string{{"pi:/newest", "gemini:/newer"}, {"claude:/same", "codex:/same"}, {"pi:/same"}})
	equal(t, providers(c), []string{"claude", "codex", "gemini", "pi"})
	refused(t, c.Try("listSessions", ahptest.Params{"cursor": "junk"}, nil), protocol.CodeInvalidParams, "cursor")
}

// VS Code works these addresses out, whatever the host publishes.
func TestTheAddressesAreThoseThatVSCodeExpects(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Record("openclaw", "agent:main/a b", prompt("hi"))
	const session, chat = "openclaw:/agent%3Amain/a%20b", "ahp-chat://default/b3BlbmNsYXc6L2FnZW50JTNBbWFpbi9hJTIwYg"
	c := r.join()
	listed := c.List()[0]
	equal(t, []string{listed.Resource, listed.DefaultChat, c.Open(session)}, []string{session, chat, chat})
	equal(t, listed.WorkingDirectories, []string{"file://" + ahptest.Folder})

	const asExported = "ahp-chat:/agent:main%2Fa%20b"
	c.Subscribe(asExported)
	r.Record("openclaw", "agent:main/a b", reply("hello"))
	awaitChat(c, chat, "hi | hello | complete")
	awaitChat(c, asExported, "hi | hello | complete")
	for _, missing := range []string{"claude:/agent%3Amain/a%20b", "openclaw:/agent", "ahp-chat://default/!", ""} {
		refused(t, c.Try("subscribe", ahptest.Params{"channel": missing}, nil), protocol.CodeSessionNotFound, "there is no session")
	}
}

func TestALateEventGoesBackIntoItsTurn(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Record("claude", "s1", prompt("one"), reply("ok"), prompt("two"))
	during := r.Clock.Add(time.Millisecond)
	r.Record("claude", "s1", reply("ok"), prompt("three"), reply("ok"), prompt("four"))
	whole, tail := r.join(), r.join()
	chat := whole.Open("claude:/s1")
	tail.Call("subscribe", ahptest.Params{"channel": chat, "view": ahptest.Params{"turns": 1}}, nil)
	awaitChat(tail, chat, "three | ok | complete", "four")

	r.append(fromElsewhere("claude", "s1", during, result("late", "a")))
	want := []string{"one | ok | complete", "two | late gave a | ok | complete", "three | ok | complete", "four"}
	awaitChat(whole, chat, want...)
	awaitChat(tail, chat, want[1:]...)
	tail.Call("fetchTurns", ahptest.Params{"channel": chat, "cursor": tail.Chat(chat).TurnsNextCursor}, nil)
	awaitChat(tail, chat, want...)
}

func TestALongChatComesWholeOrInPages(t *testing.T) {
	t.Parallel()
	const turns = MaxPageTurns + 15
	r := newRig(t)
	r.recordTurns("claude", "s1", 1, turns)
	whole, paged := r.join(), r.join()
	chat := whole.Open("claude:/s1")
	equal(t, len(whole.Chat(chat).Turns), turns)

	paged.Call("subscribe", ahptest.Params{"channel": chat, "view": ahptest.Params{"turns": 10}}, nil)
	refused(t, paged.Try("fetchTurns", ahptest.Params{"channel": chat, "cursor": "junk"}, nil), protocol.CodeInvalidParams, "cursor")
	held := []int{len(paged.Chat(chat).Turns)}
	for paged.Chat(chat).TurnsNextCursor != "" {
		paged.Call("fetchTurns", ahptest.Params{"channel": chat, "cursor": paged.Chat(chat).TurnsNextCursor}, nil)
		held = append(held, len(paged.Chat(chat).Turns))
	}
	equal(t, held, []int{10, 10 + MaxPageTurns, turns})
	equal(t, paged.Chat(chat), whole.Chat(chat))
	equal(t, actionsOn(whole, chat), nil)

	// A change far back is not played through every later turn.
	r.append(fromElsewhere("claude", "s1", r.Clock.Add(-2*turns*time.Second), prompt("0")))
	whole.List()
	equal(t, told(new(whole.Chat(chat)))[:2], []string{"0 | cancelled", "1 | ok | complete"})
	equal(t, len(whole.Chat(chat).Turns), turns+1)
	equal(t, actionsOn(whole, chat), []protocol.ActionType{
		"chat/truncated", "chat/turnsLoaded", "chat/turnStarted", "chat/responsePart", "chat/delta", "chat/turnComplete",
	})
}

func TestAClientReconnectsAfterARestartInItsOwnVersion(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Record("claude", "s1", prompt("one"))
	before := ahptest.Join(t, r.url, "editor", protocol.Version06)
	chat := before.Open("claude:/s1")
	r.Record("claude", "s1", reply("ok"))
	before.List()
	var lastSeen int64
	before.Look(func(s *ahptest.State) { lastSeen = s.Actions[len(s.Actions)-1].ServerSeq })
	r.stop()
	equal(t, websocket.CloseStatus(awaitEnd(before)), websocket.StatusGoingAway)

	r.Record("claude", "s1", prompt("two"))
	r.start()
	after := ahptest.Dial(t, r.url)
	var answer reconnectResult
	after.Call("reconnect", ahptest.Params{
		"clientId": "editor", "lastSeenServerSeq": lastSeen, "subscriptions": []string{protocol.RootURI, "claude:/gone", "claude:/s1", chat},
	}, &answer)
	if answer.Type != "snapshot" || len(answer.Snapshots) != 3 || answer.Snapshots[0].FromSeq <= lastSeen {
		t.Errorf("after %d came %+v", lastSeen, answer)
	}
	equal(t, after.Session("claude:/s1").Folders, protocol.Folders{WorkingDirectory: "file://" + ahptest.Folder})
	r.Record("claude", "s1", reply("ok"))
	awaitChat(after, chat, "one | ok | complete", "two | ok | complete")
}

func TestAPurgeReachesTheClients(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Record("claude", "s1", prompt("about zebras"), reply("ok"), prompt("two"), reply("ok"))
	r.Record("codex", "s2", prompt("about giraffes"))
	c := r.join()
	partly, wholly := c.Open("claude:/s1"), c.Open("codex:/s2")

	r.Purge(purge.Request{Text: "zebras"})
	c.Wait("the zebras to go", func(s *ahptest.State) bool {
		state, _ := protocol.Encode([]any{s.Chats[partly].Turns, s.Sessions["claude:/s1"]})
		return !strings.Contains(string(state), "zebras") && slices.Contains(told(s.Chats[partly]), "two | ok | complete")
	})
	r.Purge(purge.Request{Query: jsonl.Query{Agent: "codex", Session: "s2"}})
	awaitNews(c, protocol.MethodSessionRemoved, func(n *protocol.SessionNews) bool { return n.Session == "codex:/s2" })
	awaitChat(c, wholly)
	equal(t, len(c.List()), 1)
	equal(t, providers(c), []string{"claude"})

	later := r.join()
	later.List()
	later.Open("claude:/s1")
	refused(t, later.Try("subscribe", ahptest.Params{"channel": wholly}, nil), protocol.CodeSessionNotFound, "there is no session")
	if text := framesOf(later); strings.Contains(text, "zebras") || strings.Contains(text, "giraffes") {
		t.Error("a purged word was sent:\n", text)
	}
	r.Record("claude", "s1", prompt("three"))
	c.Wait("the next turn", func(s *ahptest.State) bool { return slices.Contains(told(s.Chats[partly]), "three") })
}

func TestAPurgeDropsWhatWaitsForASlowClient(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Record("claude", "s1", prompt("one"))
	stalled, err := r.host.join() // nothing takes from its outbox
	r.Must(err)
	defer r.host.leave(stalled)
	r.host.handle(stalled, []byte(`{"jsonrpc":"2.0","id":1,"method":"reconnect","params":{"clientId":"a","subscriptions":["ahp-chat:/s1"]}}`))
	r.Record("claude", "s1", reply("zebras"))
	r.Must(r.host.refresh(nil))
	r.Purge(purge.Request{Text: "zebras"})
	r.Must(r.host.refresh(nil))
	for frame, _ := stalled.outbox.take(); frame != nil; frame, _ = stalled.outbox.take() {
		if strings.Contains(string(frame), "zebras") {
			t.Errorf("this still waited: %s", frame)
		}
	}
	equal(t, errors.Is(stalled.outbox.ctx.Err(), context.Canceled), true)
}

func TestNoEventIsMissedWhileTheIndexCannotBeRead(t *testing.T) {
	t.Parallel()
	var broken atomic.Bool
	warnings := make(chan error, 10)
	r := newRig(t, func(o *Options) {
		read := o.Read
		o.Warn = func(err error) { warnings <- err }
		o.Read = func(ctx context.Context, visit func(*sql.Tx) error) error {
			if broken.Load() {
				return errors.New("the disk is full")
			}
			return read(ctx, visit)
		}
	})
	r.Record("claude", "s1", prompt("one"))
	c := r.join()
	chat := c.Open("claude:/s1")
	broken.Store(true)
	r.Record("claude", "s1", reply("ok"))
	equal(t, (<-warnings).Error(), "the disk is full")
	refused(t, c.Try("listSessions", nil, nil), protocol.CodeInternal, "the disk is full")
	broken.Store(false)
	awaitChat(c, chat, "one | ok | complete")
	equal(t, len(warnings), 0)
}

func TestWatchingIsReadOnly(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Record("pi", "s1", prompt("one"), reply("ok"))
	c, other := r.join(), r.join()
	chat := c.Open("pi:/s1")
	other.Open("pi:/s1")
	equal(t, c.Chat(chat).Interactivity, protocol.ReadOnly)
	for _, method := range []string{"createSession", "disposeSession"} {
		refused(t, c.Try(method, ahptest.Params{"channel": "pi:/s1", "provider": "pi"}, nil), protocol.CodePermissionDenied, "--allow-run")
	}
	for _, action := range []protocol.Action{{Type: protocol.ChatTruncated}, {Type: protocol.ChatTurnStarted, Message: &protocol.Message{}}} {
		equal(t, c.Rejected(chat, action), errWatchOnly.Error())
	}
	refused(t, c.Try("resourceRead", ahptest.Params{"uri": "file:///notes.txt"}, nil), protocol.CodeMethodNotFound, "resourceRead")
	other.List()
	other.Look(func(s *ahptest.State) { equal(t, len(s.Actions)+len(s.Rejections), 0) })
	awaitChat(other, chat, "one | ok | complete")
}

// Events come in any order, and the clients have different windows on the chat.
func TestWhatIsStreamedEqualsAFreshSnapshot(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	r, sessions := newRig(t), 0
	whole, tail, fresh := r.join(), r.join(), r.join()
	start := r.Clock
	property.Check(t, func(t *rapid.T) {
		sessions++
		id := fmt.Sprint("s", sessions)
		chat := protocol.DefaultChatURI("generic:/" + id)
		r.Record("generic", id, timed(start, prompt("first")))
		whole.Subscribe(chat)
		for batch := range rapid.IntRange(2, 4).Draw(t, "batches") {
			events := rapid.SliceOfN(rapid.Custom(occurrence), 2, 8).Draw(t, "events")
			var recorded []envelope.HookEventEnvelope
			for i, o := range events {
				lateness := rapid.SampledFrom([]int{0, 0, 0, 0, 0, 3, 12, 40}).Draw(t, "lateness")
				at := start.Add(time.Duration(10*batch+i+1-lateness) * time.Second)
				recorded = append(recorded, fromElsewhere("generic", id, at, o))
			}
			r.append(recorded...)
			if batch == 1 {
				tail.Call("subscribe", ahptest.Params{"channel": chat, "view": ahptest.Params{"turns": 1}}, nil)
			}
			fresh.Subscribe(chat)
			whole.Call("ping", nil, nil) // which is answered after all that was sent before
			equal(t, comparedPart(whole.Chat(chat)), comparedPart(fresh.Chat(chat)))
		}
		tail.Call("ping", nil, nil)
		for tail.Chat(chat).TurnsNextCursor != "" {
			tail.Call("fetchTurns", ahptest.Params{"channel": chat, "cursor": tail.Chat(chat).TurnsNextCursor}, nil)
		}
		equal(t, comparedPart(tail.Chat(chat)), comparedPart(fresh.Chat(chat)))
		for _, c := range []*ahptest.Client{whole, tail, fresh} {
			c.Call("unsubscribe", ahptest.Params{"channel": chat}, nil)
		}
	})
}

// comparedPart leaves out what only the session's channel keeps up to date.
func comparedPart(chat protocol.ChatState) protocol.ChatState {
	chat.Title, chat.ModifiedAt = "", ""
	return chat
}
