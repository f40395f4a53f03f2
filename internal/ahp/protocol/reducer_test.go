package protocol

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
)

const (
	started   = `{"type":"chat/turnStarted","turnId":"t","startedAt":"2026-01-02T03:04:05.000Z","message":{"text":"hi"}}`
	completed = `{"type":"chat/turnComplete","turnId":"t","duration":1500}`
	failed    = `{"type":"chat/error","turnId":"t","duration":1,"part":{"kind":"error","error":{"errorType":"e","message":"no"}}}`
	markdown  = `{"type":"chat/responsePart","turnId":"t","part":{"kind":"markdown","id":"p","content":"a"}}`
	callStart = `{"type":"chat/toolCallStart","turnId":"t","toolCallId":"c","toolName":"ls"}`
	callAsks  = `{"type":"chat/toolCallReady","turnId":"t","toolCallId":"c","invocationMessage":"m","toolInput":"in"}`
	callRuns  = `{"type":"chat/toolCallReady","turnId":"t","toolCallId":"c","invocationMessage":"m","confirmed":"not-needed"}`
	callEnds  = `{"type":"chat/toolCallComplete","turnId":"t","toolCallId":"c","result":{"success":true}}`
	callDeny  = `{"type":"chat/toolCallConfirmed","turnId":"t","toolCallId":"c","approved":false,"reason":"denied"}`
	callAllow = `{"type":"chat/toolCallConfirmed","turnId":"t","toolCallId":"c","approved":true,"confirmed":"user-action"}`
	thought   = `{"type":"chat/responsePart","turnId":"t","part":{"kind":"reasoning","id":"p","content":"a"}}`
	byClient  = `"contributor":{"kind":"client","clientId":"e"}`
	loaded    = `{"type":"chat/turnsLoaded","turns":[{"id":"old"},{"id":"t"}],"turnsNextCursor":"more"}`
)

// with adds fields to an action.
func with(action, fields string) string { return strings.TrimSuffix(action, "}") + "," + fields + "}" }

func usage(tokens int) string {
	return fmt.Sprintf(`{"type":"chat/usage","turnId":"t","usage":{"inputTokens":%d}}`, tokens)
}

func callSays(text string) string {
	return fmt.Sprintf(`{"type":"chat/toolCallContentChanged","turnId":"t","toolCallId":"c","content":[{"type":"text","text":%q}]}`, text)
}

func draft(text string) string {
	return fmt.Sprintf(`{"type":"chat/draftChanged","draft":{"text":%q}}`, text)
}

// These hold where the specification's cases are not at hand, and for what changed in version 0.9.
func TestAChatIsReduced(t *testing.T) {
	for _, c := range []struct {
		name    string
		actions []string
		status  Status
		has     string
		lacks   string
	}{
		{"a turn's times are its actions'", []string{completed}, StatusIdle, `"modifiedAt":"2026-01-02T03:04:06.500Z"`, "activeTurn"},
		{"an error is the last part", []string{markdown, failed}, StatusError, `"message":"no"}}],"state":"error"}`, "activeTurn"},
		{"only a failure adds an error", []string{strings.Replace(failed, "chat/error", "chat/responsePart", 1)}, StatusInProgress, "[]", "error"},
		{"a delta adds to its part", []string{markdown, `{"type":"chat/delta","turnId":"t","partId":"p","content":"b"}`}, StatusInProgress, `"ab"`, `"a"`},
		{"reasoning is no Markdown", []string{markdown, `{"type":"chat/reasoning","turnId":"t","partId":"p","content":"b"}`}, StatusInProgress, `"a"`, `"ab"`},
		{"another turn's end is ignored", []string{`{"type":"chat/turnComplete","turnId":"x"}`}, StatusInProgress, "activeTurn", "complete"},
		{"an action that lacks a field is ignored", []string{`{"type":"chat/responsePart","turnId":"t"}`}, StatusInProgress, "[]", "kind\":\"m"},
		{"a call that asks needs input", []string{callStart, callAsks}, StatusInputNeeded, "pending-confirmation", "confirmed"},
		{"a denial cancels a call that asks", []string{callStart, callAsks, callDeny}, StatusInProgress, `"reason":"denied"`, "pending"},
		{"a running call cannot be denied", []string{callStart, callRuns, callDeny}, StatusInProgress, "running", "denied"},
		{"a call keeps its input", []string{callStart, callAsks, callRuns, callEnds}, StatusInProgress, `"toolInput":"in"`, "running"},
		{"a result needs a call that is ready", []string{callStart, callEnds}, StatusInProgress, "streaming", "success"},
		{"a turn's end skips its open calls", []string{callStart, callRuns, completed}, StatusIdle, `"reason":"skipped"`, "confirmed"},
		{"older turns go first, once", []string{completed, loaded}, StatusIdle, `"turns":[{"id":"old"`, `{"id":"t","message"`},
		{"truncation keeps the named turn", []string{completed, loaded, `{"type":"chat/truncated","turnId":"old"}`}, StatusIdle, "more", `"id":"t"`},
		{"truncation at no turn drops all", []string{failed, loaded, `{"type":"chat/truncated"}`}, StatusIdle, `"turns":[]`, "more"},
		{"a cancelled turn says so", []string{`{"type":"chat/turnCancelled","turnId":"t","duration":-5}`}, StatusIdle, `"duration":0`, "complete"},
		{"usage replaces the last", []string{usage(7), usage(9)}, StatusInProgress, `"inputTokens":9`, "16"},
		{"reasoning adds to its part", []string{thought, `{"type":"chat/reasoning","turnId":"t","partId":"p","content":"b"}`}, StatusInProgress, `"ab"`, `"a"`},
		{"a delta needs its part", []string{markdown, `{"type":"chat/delta","turnId":"t","partId":"x","content":"b"}`}, StatusInProgress, `"a"`, `"ab"`},
		{"an approval runs a call", []string{callStart, callAsks, callAllow}, StatusInProgress, `"confirmed":"user-action"`, "pending"},
		{"a running call may ask again", []string{callStart, callRuns, callAsks}, StatusInputNeeded, "pending", "not-needed"},
		{"a result ends a call that asks", []string{callStart, callAsks, callEnds}, StatusInProgress, "not-needed", "pending"},
		{"an ended call stays so", []string{callStart, callRuns, callEnds, callRuns, callSays("a")}, StatusInProgress, "completed", `"a"`},
		{"a call's output replaces the last", []string{callStart, callRuns, callSays("a"), callSays("b")}, StatusInProgress, `"b"`, `"a"`},
		{"an unknown call is ignored", []string{callRuns, callEnds}, StatusInProgress, "[]", "toolCall"},
		{"a call takes new metadata", []string{callStart, with(callRuns, `"_meta":{"a":1}`)}, StatusInProgress, `"_meta":{"a":1}`, "streaming"},
		{"no client takes a call over", []string{callStart, with(callRuns, byClient)}, StatusInProgress, "running", "client"},
		{"a client keeps its call", []string{with(callStart, byClient), callRuns, callEnds}, StatusInProgress, byClient, "running"},
		{"a draft is replaced", []string{draft("a"), draft("b")}, StatusInProgress, `"draft":{"text":"b"`, `"a"`},
		{"a draft is cleared", []string{draft("a"), `{"type":"chat/draftChanged"}`}, StatusInProgress, "activeTurn", "draft"},
		{"truncation at an unknown turn is ignored", []string{`{"type":"chat/truncated","turnId":"x"}`}, StatusInProgress, "activeTurn", `"x"`},
	} {
		state := ChatState{Turns: []Turn{}}
		for _, action := range append([]string{started}, c.actions...) {
			state.Apply(new(decode[Action](t, []byte(action))))
		}
		got, err := Encode(state)
		if err != nil || state.Status != c.status || !strings.Contains(string(got), c.has) || strings.Contains(string(got), c.lacks) {
			t.Errorf("%s: got %s, %v", c.name, got, err)
		}
	}
}

func TestPendingMessagesAreReduced(t *testing.T) {
	set := func(kind, id, text string) Action {
		return Action{Type: ChatPendingMessageSet, Kind: kind, ID: id, Message: &Message{Text: text}}
	}
	for _, c := range []struct {
		name   string
		action Action
		want   string // the steering message, and then the queue
	}{
		{"a new one is queued last", set(Queued, "d", "d"), "s | a b c d"},
		{"a known one keeps its place", set(Queued, "a", "x"), "s | x b c"},
		{"only one steers", set(Steering, "other", "x"), "x | a b c"},
		{"a queued one is removed", Action{Type: ChatPendingMessageRemoved, Kind: Queued, ID: "b"}, "s | a c"},
		{"the steering one is removed", Action{Type: ChatPendingMessageRemoved, Kind: Steering, ID: "s"}, "| a b c"},
		{"one of the other kind stays", Action{Type: ChatPendingMessageRemoved, Kind: Steering, ID: "a"}, "s | a b c"},
		{"a turn takes a queued one", Action{Type: ChatTurnStarted, Message: &Message{}, QueuedMessageID: "a"}, "s | b c"},
		{"a turn takes the steering one", Action{Type: ChatTurnStarted, Message: &Message{}, QueuedMessageID: "s"}, "| a b c"},
		{"an order may be partial or wrong", Action{Type: ChatQueuedMessagesReordered, Order: []string{"x", "c"}}, "s | c a b"},
	} {
		var state ChatState
		for _, action := range []Action{set(Steering, "s", "s"), set(Queued, "a", "a"), set(Queued, "b", "b"), set(Queued, "c", "c"), c.action} {
			state.Apply(&action)
		}
		got := "|"
		if state.SteeringMessage != nil {
			got = state.SteeringMessage.Message.Text + " |"
		}
		for _, queued := range state.QueuedMessages {
			got += " " + queued.Message.Text
		}
		if got != c.want {
			t.Errorf("%s: got %q; want %q", c.name, got, c.want)
		}
	}
}

func TestASessionIsReduced(t *testing.T) {
	const before = `{"title":"old","status":33,"lifecycle":"creating","activeClients":[{"clientId":"e","displayName":"Editor"}],
		"inputNeeded":[{"id":"r"}],"chats":[{"resource":"c","title":"first","status":1}],"defaultChat":"c"}`
	for _, c := range []struct{ action, has, lacks string }{
		{`"session/ready"`, `"status":33,"lifecycle":"ready"`, "creating"},
		{`"session/creationFailed","error":{"message":"no"}`, `"failed","creationError":{"message":"no"}`, "creating"},
		{`"session/titleChanged","title":"new"`, `"title":"new"`, "old"},
		{`"session/titleChanged"`, `"title":"old"`, `"title":""`},
		{`"session/isReadChanged","isRead":false`, `"status":1,"lifecycle"`, "33"},
		{`"session/isArchivedChanged","isArchived":true`, `"status":97`, "33"},
		{`"session/serverToolsChanged","tools":[{"name":"ls"}]`, `"serverTools":[{"name":"ls"}]`, `"tools":[{`},
		{`"session/defaultChatChanged","defaultChat":"d"`, `"defaultChat":"d"`, `"defaultChat":"c"`},
		{`"session/chatAdded","summary":{"resource":"d"}`, `},{"resource":"d"`, `"defaultChat":"d"`},
		{`"session/chatAdded","summary":{"resource":"c","title":"second"}`, "second", "first"},
		{`"session/chatUpdated","chat":"c","changes":{"status":8}`, `"title":"first","status":8`, `"status":1`},
		{`"session/chatUpdated","chat":"x","changes":{"title":"second"}`, "first", "second"},
		{`"session/chatRemoved","chat":"c"`, `"chats":[]`, "defaultChat"},
		{`"session/chatRemoved","chat":"x"`, `"defaultChat":"c"`, `"chats":[]`},
		{`"session/activeClientSet","activeClient":{"clientId":"f"}`, `},{"clientId":"f"`, `[{"clientId":"f"`},
		{`"session/activeClientSet","activeClient":{"clientId":"e"}`, `"clientId":"e"`, "Editor"},
		{`"session/activeClientRemoved","clientId":"e"`, `"activeClients":[]`, "Editor"},
		{`"session/activeClientRemoved","clientId":"x"`, "Editor", `"activeClients":[]`},
		{`"session/inputNeededSet","request":{"id":"q","kind":"toolClientExecution"}`, `},{"id":"q"`, `"status":56`},
		{`"session/inputNeededRemoved","id":"r"`, `"status":33`, "inputNeeded"},
	} {
		state := decode[SessionState](t, []byte(before))
		state.Apply(new(decode[Action](t, []byte(`{"type":`+c.action+`}`))))
		got, err := Encode(state)
		if err != nil || !strings.Contains(string(got), c.has) || strings.Contains(string(got), c.lacks) {
			t.Errorf("%s: got %s, %v", c.action, got, err)
		}
	}
}

func TestVersion06HasItsOwnShapes(t *testing.T) {
	failure := decode[Action](t, []byte(failed))
	var chat ChatState
	chat.Apply(new(decode[Action](t, []byte(started))))
	chat.Apply(&failure)
	session := SessionState{Lifecycle: Failed, Folders: FoldersAt("/shop")}
	for want, value := range map[string]any{
		`"turnId":"t","error":{"errorType":"e","message":"no"},"duration":1}`: failure.For(Version06),
		`"responseParts":[],"state":"error","error":{"errorType":"e"`:         chat.For(Version06),
		`"workingDirectory":"file:///shop","lifecycle":"creationFailed"`:      session.For(Version06),
		`"modifiedAt":""}`: SessionSummary{DefaultChat: "c"}.For(Version06),
	} {
		got, err := Encode(value)
		if err != nil || !strings.Contains(string(got), want) {
			t.Errorf("got %s, %v; want it to have %s", got, err, want)
		}
	}
	upgraded := failure.For(Version06)
	upgraded.Upgrade()
	if upgraded.Error != nil || upgraded.Part.Kind != PartError || upgraded.Part.Error != failure.Part.Error {
		t.Errorf("the error came back as %+v", upgraded)
	}
}

func TestTheHighestCompatibleOfferIsChosen(t *testing.T) {
	for _, c := range []struct {
		offers, chosen string
		served         Version
		code           ErrorCode
	}{
		{offers: "1.0.0 0.9.0", chosen: "1.0.0", served: Version10},
		{offers: "0.9.0 2.0.0 1.10.0 1.9.3", chosen: "1.10.0", served: Version10},
		{offers: "0.9.2 0.6.0", chosen: "0.9.2", served: Version09},
		{offers: "0.8.0 0.7.0 0.6.0 0.5.2", chosen: "0.6.0", served: Version06},
		{offers: "2.0.0 0.10.0 0.8.0 0.5.2", code: CodeUnsupportedVersion},
		{offers: "", code: CodeUnsupportedVersion},
		{offers: "1.0.0 1.0", code: CodeInvalidParams},
		{offers: "01.0.0", code: CodeInvalidParams},
		{offers: "1.0.0-beta", code: CodeInvalidParams},
	} {
		chosen, served, err := Negotiate(strings.Fields(c.offers))
		var code ErrorCode
		if refusal, ok := errors.AsType[*Error](err); ok {
			code = refusal.Code
		}
		if chosen != c.chosen || served != c.served || code != c.code {
			t.Errorf("%q gave %q as %q, %v", c.offers, chosen, served, err)
		}
	}
}

func FuzzAnAddressGivesBackItsSession(f *testing.F) {
	for _, id := range []string{"a", "/a", "a//b", "a b+c%41", "é:/?#", "%"} {
		f.Add(id)
	}
	f.Fuzz(func(t *testing.T, id string) {
		session, _ := SessionOfChat(DefaultChatURI(SessionURI("pi", id)))
		if provider, got := SplitURI(session); provider != "pi" || got != id {
			t.Errorf("%q came back from %s as %q", id, session, got)
		}
	})
}

// FuzzReducers applies each line as an action, as import does with a stream from anywhere.
func FuzzReducers(f *testing.F) {
	f.Add(strings.Join([]string{started, markdown, callStart, callAsks, callRuns, callEnds, failed, loaded}, "\n"))
	f.Add(`{"type":"session/chatAdded","summary":{"resource":"c"}}` + "\n" + `{"type":"session/chatUpdated","chat":"c","changes":{"title":"x"}}`)
	f.Fuzz(func(t *testing.T, lines string) {
		var chat ChatState
		var session SessionState
		for line := range strings.Lines(lines) {
			var action Action
			if json.Unmarshal([]byte(line), &action) == nil {
				action.Upgrade()
				chat.Apply(&action)
				session.Apply(&action)
			}
		}
		if _, err := Encode([]any{chat, chat.For(Version06), session.For(Version06)}); err != nil {
			t.Error(err)
		}
	})
}
