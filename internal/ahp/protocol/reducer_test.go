package protocol

import (
	"encoding/json"
	"errors"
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
	loaded    = `{"type":"chat/turnsLoaded","turns":[{"id":"old"},{"id":"t"}],"turnsNextCursor":"more"}`
)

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
