package ahp

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hookledger/hookledger/internal/ahp/ahptest"
	"github.com/hookledger/hookledger/internal/ahp/protocol"
	"github.com/hookledger/hookledger/internal/purge"
	"github.com/hookledger/hookledger/sinks/jsonl"
)

func TestASessionStartsItsAgent(t *testing.T) {
	r := newRunRig(t).serve()
	c := r.join("editor")
	c.Look(func(s *ahptest.State) {
		if len(s.Agents) != 1 || len(s.Agents[0].Models) != 1 {
			t.Errorf("agents: %+v", s.Agents)
		}
	})
	folder := t.TempDir()
	folders := protocol.Folders{WorkingDirectories: []string{protocol.FileURI(folder), protocol.FileURI(r.folder)}} // the first counts
	s := c.Create(protocol.CreateSessionParams{
		Channel: "ahp-session:/s", Folders: folders, Config: map[string]json.RawMessage{"model": json.RawMessage(`"small"`)},
		ActiveClient: &protocol.ActiveClient{ClientID: "editor", Tools: []protocol.ToolDefinition{{Name: "ask"}}},
	})
	agent := receive(t, r.started)
	l := agent.launch
	if l.SessionID != "s" || l.Folder != folder || l.Model != "small" || !slices.Equal(l.Env, []string{"KEPT=1", "PWD=" + folder}) {
		t.Errorf("the launch: %+v", l)
	}
	s.Start("t", "Fix the build.")
	if run := receive(t, agent.runs); len(run.Tools) != 1 || run.Model != "small" {
		t.Errorf("the turn: %+v", run.Turn)
	}

	r.recordTurn("s", "t", "Fix the build.")
	if listed := c.List(); len(listed) != 1 || listed[0].Resource != s.URI || listed[0].Title != "Fix the build." {
		t.Errorf("listed: %+v", listed)
	}
	if chat := s.Chat(s.ChatURI); len(chat.Turns) > 0 || chat.ActiveTurn == nil {
		t.Errorf("the ledger's copy of the turn was sent too: %+v", chat)
	}
}

func TestWrongCreationsAreRefused(t *testing.T) {
	r := newRunRig(t).serve()
	r.recordTurn("recorded", "t", "Hello.")
	s, _ := r.create("live")
	const invalid = protocol.CodeInvalidParams
	for _, test := range []struct {
		params ahptest.Params
		code   protocol.ErrorCode
		reason string
	}{
		{ahptest.Params{"channel": "pi:/live"}, protocol.CodeSessionExists, "exists already"},
		{ahptest.Params{"channel": "ahp-session:/live"}, protocol.CodeSessionExists, "exists already"},
		{ahptest.Params{"channel": "pi:/recorded"}, protocol.CodeSessionExists, "exists already"},
		{ahptest.Params{"channel": "pi:/s", "provider": "claude"}, protocol.CodeProviderNotFound, "it runs: pi"},
		{ahptest.Params{}, invalid, "cannot name a session"},
		{ahptest.Params{"channel": "pi:/--help"}, invalid, "cannot name a session"},
		{ahptest.Params{"channel": "pi:/a/../b"}, invalid, "cannot name a session"},
		{ahptest.Params{"channel": "pi:/" + strings.Repeat("x", 129)}, invalid, "at most 128"},
		{ahptest.Params{"channel": "ahp-chat:/s"}, invalid, "address of a chat"},
		{ahptest.Params{"channel": "pi:/s", "workingDirectory": "."}, invalid, "absolute path"},
		{ahptest.Params{"channel": "pi:/s", "workingDirectory": protocol.FileURI(filepath.Join(r.folder, "gone"))}, invalid, "gone"},
		{ahptest.Params{"channel": "pi:/s", "fork": ahptest.Params{"session": "pi:/live"}}, invalid, "cannot fork"},
		{ahptest.Params{"channel": "pi:/s", "activeClient": ahptest.Params{"clientId": "other"}}, invalid, "only itself"},
	} {
		refused(t, s.Try("createSession", test.params, nil), test.code, test.reason)
	}
	if len(r.started) > 0 || len(r.host.runner.slots) != 1 {
		t.Error("a refused session has an agent, or counts as running")
	}
	r.create(strings.Repeat("x", 128))

	recorded := s.Drive("pi:/recorded")
	expectReason(t, s.Rejected(recorded.ChatURI, ahptest.TurnStarted("u", "Go.")), "read-only")
	refused(t, s.Try("disposeSession", ahptest.Params{"channel": recorded.URI}, nil), protocol.CodePermissionDenied, "purge")
}

func TestRunningSessionsAreLimited(t *testing.T) {
	r := newRunRig(t).serve()
	crashed, agent := r.create("crashed")
	crashed.Start("first", "Go.")
	receive(t, agent.runs)
	agent.Kill()
	expectOutline(t, crashed.Ended("first", protocol.TurnError), "error: the agent exited")
	awaitCondition(t, "the free slot", func() bool { return len(r.host.runner.slots) == 0 })

	var last *ahptest.Driven
	for i := range MaxRunning {
		last, _ = r.create(fmt.Sprint(i))
	}
	const reason = "16 sessions are running, which is the limit"
	refused(t, last.Try("createSession", ahptest.Params{"channel": "pi:/more"}, nil), protocol.CodeConflict, reason)
	expectReason(t, crashed.Rejected(crashed.ChatURI, ahptest.TurnStarted("second", "Go.")), reason)

	last.Dispose()
	crashed.Start("second", "Go.")
	receive(t, receive(t, r.started).runs).end <- nil
	crashed.Ended("second", protocol.TurnComplete)
}

// awaitCondition is for what no client is told of.
func awaitCondition(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waiting for %s: it never came", what)
		}
	}
}

func TestAFailedStartIsTriedAgain(t *testing.T) {
	r := newRunRig(t).serve()
	s := r.join("editor").Create(protocol.CreateSessionParams{Channel: "pi:/s", Model: protocol.ModelSelection{ID: "missing"}})
	if state := s.Started(); state.Lifecycle != protocol.Failed || state.CreationError.Message != "no such model" {
		t.Errorf("the session: %+v", state)
	}
	start := ahptest.TurnStarted("t", "Go.")
	start.Message.Model.ID = "small"
	s.Dispatch(s.ChatURI, start)
	receive(t, receive(t, r.started).runs).end <- nil
	s.Ended("t", protocol.TurnComplete)
	if state := s.Session(s.URI); state.Lifecycle != protocol.Ready {
		t.Errorf("the session: %+v", state)
	}
}

func TestDisposingEndsASessionForGood(t *testing.T) {
	r := newRunRig(t).serve()
	s, agent := r.create("s")
	r.recordTurn("s", "first", "Hello.")
	s.Start("second", "Go.")
	receive(t, agent.runs)
	s.Dispose()
	if !agent.hasExited() || agent.killed || len(s.Session(s.URI).Chats) > 0 {
		t.Errorf("the agent: %+v; the session: %+v", agent, s.Session(s.URI))
	}
	s.Ended("second", protocol.TurnCancelled)

	s = s.Drive(s.URI)
	if chat := s.Chat(s.ChatURI); len(chat.Turns) != 1 || chat.Interactivity != protocol.ReadOnly {
		t.Errorf("what was recorded of it: %+v", chat)
	}
	expectReason(t, s.Rejected(s.ChatURI, ahptest.TurnStarted("third", "Go.")), "read-only")
}

func TestALaterHostResumesASession(t *testing.T) {
	r := newRunRig(t).serve()
	s := r.join("editor").Create(protocol.CreateSessionParams{Channel: "ahp-session:/s"})
	agent := receive(t, r.started)
	r.recordTurn("s", "first", "Hello.")
	err := r.newHost().AllowRun(r.runOptions())
	expectReason(t, fmt.Sprint(err), "another host runs")
	s.Close()
	r.stop()
	if !agent.hasExited() {
		t.Error("the agent has outlived the host")
	}

	r.listen(r.newHost())
	s = r.join("editor").Drive("pi:/s")
	expectReason(t, s.Rejected(s.ChatURI, ahptest.TurnStarted("second", "Go.")), "--allow-run")
	refused(t, s.Try("createSession", ahptest.Params{"channel": "pi:/new"}, nil), protocol.CodePermissionDenied, "--allow-run")
	s.Close()
	r.stop()

	folder := r.folder
	r.folder = t.TempDir()
	s = r.serve().join("editor").Drive("ahp-session:/s")
	if listed := s.List(); len(listed) != 1 || listed[0].Resource != s.URI || s.Chat(s.ChatURI).Interactivity != "" {
		t.Errorf("listed: %+v; the chat: %+v", listed, s.Chat(s.ChatURI))
	}
	expectReason(t, s.Rejected(s.ChatURI, ahptest.TurnStarted("first", "Go.")), "no other turn")
	s.Start("second", "Go.")
	agent = receive(t, r.started)
	if agent.launch.SessionID != "s" || agent.launch.Folder != folder {
		t.Errorf("the launch: %+v", agent.launch)
	}
	receive(t, agent.runs).end <- nil
	s.Ended("second", protocol.TurnComplete)
	expectOutline(t, s.Ended("first", protocol.TurnComplete), "markdown: Done.")
}

func TestAnIdleSessionHoldsNothing(t *testing.T) {
	r := newRunRig(t)
	r.idleTimeout = 5 * time.Millisecond
	s, agent := r.serve().create("s")
	key := sessionKey{"pi", "s"}
	receive(t, agent.done)
	r.recordTurn("s", "first", "Hello.")
	s.Start("second", "Go.")
	receive(t, receive(t, r.started).runs).end <- nil
	s.Ended("second", protocol.TurnComplete)

	s.Close()
	awaitCondition(t, "the release", func() bool { return !r.host.isLive(key) && len(r.host.runner.slots) == 0 })
	s = r.join("editor").Drive(s.URI)
	s.Start("third", "Go.")
	receive(t, receive(t, r.started).runs).end <- nil
	s.Ended("third", protocol.TurnComplete)
	s.Ended("first", protocol.TurnComplete)
}

func TestAPurgeReachesALiveSession(t *testing.T) {
	r := newRunRig(t).serve()
	s, agent := r.create("s")
	for turnID, text := range map[string]string{"kept": "Hello.", "erased": "It is swordfish."} {
		s.Start(turnID, text)
		receive(t, agent.runs).end <- nil
		s.Ended(turnID, protocol.TurnComplete)
		r.recordTurn("s", turnID, text)
	}
	s.List()
	r.Purge(purge.Request{Text: "swordfish"})
	receive(t, agent.done)
	s = r.join("editor").Drive(s.URI)
	s.Start("later", "Go.")
	agent = receive(t, r.started)
	receive(t, agent.runs)
	s.Look(func(state *ahptest.State) {
		if frames := strings.Join(state.Frames, "\n"); strings.Contains(frames, "swordfish") || !strings.Contains(frames, "Hello.") {
			t.Errorf("after the purge, a client was sent:\n%s", frames)
		}
	})

	r.Purge(purge.Request{Query: jsonl.Query{Session: "s"}})
	receive(t, agent.done)
	if listed := r.join("other").List(); !agent.killed || len(listed) > 0 {
		t.Errorf("the agent: %+v; listed: %+v", agent, listed)
	}
}
