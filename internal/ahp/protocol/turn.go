package protocol

import (
	"encoding/json"
	"slices"
	"strings"
)

// A TurnState says how a turn ended. It is empty for an active turn.
type TurnState string

// The ends of a turn.
const (
	TurnComplete  TurnState = "complete"
	TurnCancelled TurnState = "cancelled"
	TurnError     TurnState = "error"
)

// A Turn is a message, and all that the agent did about it.
type Turn struct {
	ID        string     `json:"id"`
	StartedAt string     `json:"startedAt,omitempty"`
	Duration  *int64     `json:"duration,omitempty"` // milliseconds
	Message   Message    `json:"message"`
	Parts     []Part     `json:"responseParts"`
	Usage     *Usage     `json:"usage,omitempty"`
	State     TurnState  `json:"state,omitempty"`
	Error     *ErrorInfo `json:"error,omitempty"` // version 0.6
}

// A Message starts a turn.
type Message struct {
	Text        string            `json:"text"`
	Origin      MessageOrigin     `json:"origin"`
	Attachments []json.RawMessage `json:"attachments,omitzero"`
	Model       ModelSelection    `json:"model,omitzero"`
	Agent       json.RawMessage   `json:"agent,omitempty"`
	Meta        Meta              `json:"_meta,omitzero"`
}

// MessageOrigin says who wrote a message.
type MessageOrigin struct {
	Kind string `json:"kind"`
}

// The kinds of MessageOrigin.
const (
	FromUser   = "user"
	FromSystem = "systemNotification"
)

// A ModelSelection names a ModelInfo.
type ModelSelection struct {
	ID     string          `json:"id"`
	Config json.RawMessage `json:"config,omitempty"`
}

// Usage is the tokens of a whole turn so far.
type Usage struct {
	InputTokens     int64  `json:"inputTokens"`
	OutputTokens    int64  `json:"outputTokens"`
	CacheReadTokens int64  `json:"cacheReadTokens,omitempty"`
	Model           string `json:"model,omitempty"`
	Meta            Meta   `json:"_meta,omitzero"`
}

// ErrorInfo says why a turn, a call or the creation of a session failed. A call's has no Type.
type ErrorInfo struct {
	Type    string `json:"errorType,omitempty"`
	Message string `json:"message"`
	Code    string `json:"code,omitempty"`
}

// A PartKind says which fields a Part has.
type PartKind string

// The kinds of part.
const (
	PartMarkdown     PartKind = "markdown"
	PartReasoning    PartKind = "reasoning"
	PartToolCall     PartKind = "toolCall"
	PartNotification PartKind = "systemNotification"
	PartError        PartKind = "error"
)

// A Part is a piece of the agent's response.
type Part struct {
	Kind     PartKind   `json:"kind"`
	ID       string     `json:"id,omitempty"`
	Content  *Text      `json:"content,omitempty"`
	ToolCall *ToolCall  `json:"toolCall,omitempty"`
	Error    *ErrorInfo `json:"error,omitempty"`
	Meta     Meta       `json:"_meta,omitzero"`

	// grown backs Content, so that a delta costs only its own length.
	grown *strings.Builder
}

// ErrorPart returns the part with which a turn fails.
func ErrorPart(errorType, message string) *Part {
	return &Part{Kind: PartError, Error: &ErrorInfo{Type: errorType, Message: message}}
}

func (p *Part) append(text string) {
	if p.grown == nil {
		p.grown = new(strings.Builder)
		p.grown.WriteString(p.Content.String())
	}
	p.grown.WriteString(text)
	p.Content = Plain(p.grown.String())
}

// NewTurn returns the turn that a ChatTurnStarted starts.
func NewTurn(a *Action) *Turn {
	turn := &Turn{ID: a.TurnID, StartedAt: a.StartedAt, Parts: []Part{}}
	setIfGiven(&turn.Message, a.Message)
	return turn
}

// Apply is the reducer of a turn, for the actions that name it. It ignores one that does not fit.
func (t *Turn) Apply(a *Action) {
	if a.Validate() != nil {
		return
	}
	switch a.Type {
	case ChatResponsePart:
		if a.Part.Kind != PartError { // which only ChatError may add
			t.Parts = append(t.Parts, *a.Part)
		}
	case ChatDelta:
		t.appendText(PartMarkdown, a)
	case ChatReasoning:
		t.appendText(PartReasoning, a)
	case ChatUsage:
		t.Usage = a.Usage
	case ChatToolCallStart:
		t.Parts = append(t.Parts, Part{Kind: PartToolCall, ToolCall: newToolCall(a)})
	case ChatToolCallReady, ChatToolCallConfirmed, ChatToolCallContentChanged, ChatToolCallComplete:
		if call := t.Call(a.ToolCallID); call != nil {
			call.apply(a)
		}
	case ChatTurnComplete:
		t.end(TurnComplete, a)
	case ChatTurnCancelled:
		t.end(TurnCancelled, a)
	case ChatError:
		t.end(TurnError, a)
		t.Parts = append(t.Parts, *a.Part)
	}
}

// Part returns the part with an id, or nil.
func (t *Turn) Part(id string) *Part {
	for i := len(t.Parts) - 1; i >= 0; i-- {
		if t.Parts[i].ID == id && t.Parts[i].Content != nil {
			return &t.Parts[i]
		}
	}
	return nil
}

// Call returns the tool call with an id, or nil.
func (t *Turn) Call(id string) *ToolCall {
	for i := len(t.Parts) - 1; i >= 0; i-- {
		if call := t.Parts[i].ToolCall; call != nil && call.ID == id {
			return call
		}
	}
	return nil
}

// Failure returns the error with which the turn ended, in any version's spelling, or nil.
func (t *Turn) Failure() *ErrorInfo {
	for _, part := range slices.Backward(t.Parts) {
		if part.Kind == PartError {
			return part.Error
		}
	}
	return t.Error
}

// Status returns that of a chat whose latest turn this is.
func (t *Turn) Status() Status {
	awaitsUser := func(p Part) bool { return p.ToolCall != nil && p.ToolCall.Status == CallPending }
	switch {
	case t.State == TurnError:
		return StatusError
	case t.State != "":
		return StatusIdle
	case slices.ContainsFunc(t.Parts, awaitsUser):
		return StatusInputNeeded
	default:
		return StatusInProgress
	}
}

func (t *Turn) appendText(kind PartKind, a *Action) {
	part := t.Part(a.PartID)
	if part != nil && part.Kind == kind {
		part.append(a.Content.Text)
	}
}

func (t *Turn) end(state TurnState, a *Action) {
	var duration int64
	setIfGiven(&duration, a.Duration)
	t.State, t.Duration = state, new(max(duration, 0))
	for i := range t.Parts {
		if call := t.Parts[i].ToolCall; call != nil && !call.HasEnded() {
			call.cancel(Skipped)
		}
	}
}
