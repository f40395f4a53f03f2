package protocol

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// reduced lists the actions that the reducers of sessions and chats apply.
var reduced = []ActionType{
	SessionReady, SessionCreationFailed, SessionChatAdded, SessionChatUpdated, SessionChatRemoved, SessionDefaultChatChanged,
	SessionTitleChanged, SessionIsReadChanged, SessionIsArchivedChanged, SessionServerToolsChanged,
	SessionActiveClientSet, SessionActiveClientRemoved,
	ChatTurnStarted, ChatResponsePart, ChatDelta, ChatReasoning, ChatToolCallStart, ChatToolCallReady, ChatToolCallConfirmed,
	ChatToolCallContentChanged, ChatToolCallComplete, ChatUsage, ChatTurnComplete, ChatTurnCancelled, ChatError,
	ChatTruncated, ChatTurnsLoaded, ChatDraftChanged, ChatPendingMessageSet, ChatPendingMessageRemoved, ChatQueuedMessagesReordered,
}

// A specCase is a file in the specification's types/test-cases/reducers.
type specCase struct {
	Reducer           string
	Initial, Expected json.RawMessage
	Actions           []json.RawMessage
}

// TestTheSpecificationsCases reads them from the folders that AHP_CASES lists, since they are
// not ours to keep. It knows the shape of those of versions 0.6 to 0.8.
func TestTheSpecificationsCases(t *testing.T) {
	dirs := filepath.SplitList(os.Getenv("AHP_CASES"))
	if len(dirs) == 0 {
		t.Skip("AHP_CASES is not set")
	}
	var paths []string
	for _, dir := range dirs {
		found, _ := filepath.Glob(filepath.Join(dir, "*.json"))
		paths = append(paths, found...)
	}
	tried := map[ActionType]bool{}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		c := decode[specCase](t, data)
		if !c.usesOnlyOurActions(t) {
			continue
		}
		t.Run(filepath.Base(path), func(t *testing.T) {
			for _, action := range c.run(t) {
				tried[action.Type] = true
			}
		})
	}
	for _, actionType := range reduced {
		if !tried[actionType] {
			t.Errorf("no case was run for %s", actionType)
		}
	}
}

func (c *specCase) usesOnlyOurActions(t *testing.T) bool {
	isForeign := func(action json.RawMessage) bool {
		return !slices.Contains(reduced, decode[struct{ Type ActionType }](t, action).Type)
	}
	return !slices.ContainsFunc(c.Actions, isForeign)
}

func (c *specCase) run(t *testing.T) (actions []Action) {
	for _, data := range c.Actions {
		action := decodeWhole[Action](t, data)
		action.Upgrade()
		actions = append(actions, action)
	}
	var got any
	if c.Reducer == "chat" {
		state := decodeWhole[ChatState](t, c.Initial)
		for i := range actions {
			state.Apply(&actions[i])
		}
		state.ModifiedAt = decode[ChatState](t, c.Expected).ModifiedAt // before 0.9 it is read from a clock
		got = state.For(Version06)
	} else {
		state := decodeWhole[SessionState](t, c.Initial)
		for i := range actions {
			state.Apply(&actions[i])
		}
		got = state.For(Version06)
	}
	if diff := cmp.Diff(withoutBlanks(decode[any](t, c.Expected)), plainly(t, got)); diff != "" {
		t.Error("-expected +reduced:\n", diff)
	}
	return actions
}

func decode[T any](t *testing.T, data []byte) (value T) {
	t.Helper()
	if err := json.Unmarshal(data, &value); err != nil {
		t.Fatal(err)
	}
	return value
}

// decodeWhole skips a case that has a field which our types leave out.
func decodeWhole[T any](t *testing.T, data []byte) T {
	t.Helper()
	var value T
	if err := json.Unmarshal(data, &value); err != nil {
		t.Skip("it has a form that we do not use: ", err)
	}
	if diff := cmp.Diff(withoutBlanks(decode[any](t, data)), plainly(t, value)); diff != "" {
		t.Skip("it has a field that we do not use:\n", diff)
	}
	return value
}

func plainly(t *testing.T, value any) any {
	t.Helper()
	data, err := Encode(value)
	if err != nil {
		t.Fatal(err)
	}
	return withoutBlanks(decode[any](t, data))
}

// withoutBlanks drops nulls, by which the cases mean absence, and the empty
// values of required fields, which many of them leave out.
func withoutBlanks(value any) any {
	switch v := value.(type) {
	case map[string]any:
		for key, field := range v {
			list, isList := field.([]any)
			if field == nil || field == "" || isList && len(list) == 0 {
				delete(v, key)
			}
			withoutBlanks(field)
		}
	case []any:
		for _, item := range v {
			withoutBlanks(item)
		}
	}
	return value
}
