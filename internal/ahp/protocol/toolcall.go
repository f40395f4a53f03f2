package protocol

import (
	"cmp"
	"encoding/json"
)

// A CallStatus is a stage in the life of a tool call.
type CallStatus string

// The stages of a call.
const (
	CallStreaming CallStatus = "streaming"
	CallPending   CallStatus = "pending-confirmation"
	CallRunning   CallStatus = "running"
	CallCompleted CallStatus = "completed"
	CallCancelled CallStatus = "cancelled"
)

// NotNeeded is the Confirmed of a call that runs without asking.
const NotNeeded = "not-needed"

// The reasons for which a call is cancelled.
const (
	Denied  = "denied"
	Skipped = "skipped"
)

// A ToolCall is the state of a call. Its Status says which fields it has.
type ToolCall struct {
	Status            CallStatus   `json:"status"`
	ID                string       `json:"toolCallId"`
	ToolName          string       `json:"toolName"`
	DisplayName       string       `json:"displayName"`
	Intention         string       `json:"intention,omitempty"`
	Contributor       *Contributor `json:"contributor,omitempty"`
	InvocationMessage *Text        `json:"invocationMessage,omitempty"`
	ToolInput         string       `json:"toolInput,omitempty"`
	Confirmed         string       `json:"confirmed,omitempty"`
	Reason            string       `json:"reason,omitempty"`
	ReasonMessage     *Text        `json:"reasonMessage,omitempty"`
	UserSuggestion    *Message     `json:"userSuggestion,omitempty"`
	ToolResult
	Meta Meta `json:"_meta,omitzero"`
}

// A Contributor says who runs a tool that is not the agent's own.
type Contributor struct {
	Kind            string `json:"kind"`
	ClientID        string `json:"clientId,omitempty"`
	CustomizationID string `json:"customizationId,omitempty"`
}

const clientContributor = "client"

// ByClient returns the Contributor for a client's tool.
func ByClient(clientID string) *Contributor {
	return &Contributor{Kind: clientContributor, ClientID: clientID}
}

func (c *Contributor) isClient() bool { return c != nil && c.Kind == clientContributor }

// A ToolResult is what a call gave. A running call has only its Content so far.
type ToolResult struct {
	Success           *bool           `json:"success,omitempty"`
	PastTenseMessage  *Text           `json:"pastTenseMessage,omitempty"`
	Content           []Block         `json:"content,omitzero"`
	StructuredContent json.RawMessage `json:"structuredContent,omitempty"`
	Error             *ErrorInfo      `json:"error,omitempty"`
}

// Succeeded reports whether the result says so.
func (r *ToolResult) Succeeded() bool { return r.Success != nil && *r.Success }

// A Block is a piece of a result: text, data in base64, or an address.
type Block struct {
	Type        string  `json:"type"`
	Text        *string `json:"text,omitempty"`
	Data        string  `json:"data,omitempty"`
	ContentType string  `json:"contentType,omitempty"`
	URI         string  `json:"uri,omitempty"`
	Resource    string  `json:"resource,omitempty"`
	Title       string  `json:"title,omitempty"`

	// Only a client's result has these, which its other clients need.
	SizeHint    json.RawMessage `json:"sizeHint,omitempty"` // of a resource
	Nonce       string          `json:"nonce,omitempty"`
	Before      json.RawMessage `json:"before,omitempty"` // of an edit
	After       json.RawMessage `json:"after,omitempty"`
	Diff        json.RawMessage `json:"diff,omitempty"`
	IsPTY       *bool           `json:"isPty,omitempty"` // of a terminal
	Result      json.RawMessage `json:"result,omitempty"`
	AgentName   string          `json:"agentName,omitempty"` // of a subagent
	Description string          `json:"description,omitempty"`
}

// TextBlocks returns the content of a result that is all text.
func TextBlocks(text string) []Block {
	if text == "" {
		return nil
	}
	return []Block{{Type: "text", Text: &text}}
}

func newToolCall(a *Action) *ToolCall {
	call := &ToolCall{
		Status: CallStreaming, ID: a.ToolCallID, DisplayName: a.DisplayName,
		Intention: a.Intention, Contributor: a.Contributor, Meta: a.Meta,
	}
	setIfGiven(&call.ToolName, a.ToolName)
	return call
}

// HasEnded reports whether nothing more can happen to the call.
func (c *ToolCall) HasEnded() bool { return c.Status == CallCompleted || c.Status == CallCancelled }

func (c *ToolCall) apply(a *Action) {
	switch {
	case a.Type == ChatToolCallReady && !c.HasEnded():
		c.ready(a)
	case a.Type == ChatToolCallConfirmed && c.Status == CallPending:
		c.confirm(a)
	case a.Type == ChatToolCallContentChanged && c.Status == CallRunning:
		c.Content = a.Content.Blocks
	case a.Type == ChatToolCallComplete && (c.Status == CallRunning || c.Status == CallPending):
		c.Status, c.ToolResult = CallCompleted, *a.Result
		c.Confirmed = cmp.Or(c.Confirmed, NotNeeded)
	default:
		return
	}
	if a.Meta != nil {
		c.Meta = a.Meta
	}
}

func (c *ToolCall) ready(a *Action) {
	c.Status = CallRunning
	if a.Confirmed == "" {
		c.Status = CallPending
	}
	c.Confirmed, c.InvocationMessage, c.Content = a.Confirmed, a.InvocationMessage, nil
	c.ToolInput, c.Intention = cmp.Or(a.ToolInput, c.ToolInput), cmp.Or(a.Intention, c.Intention)
	if !c.Contributor.isClient() && !a.Contributor.isClient() { // a client owns a call from its start, or never
		c.Contributor = cmp.Or(a.Contributor, c.Contributor)
	}
}

func (c *ToolCall) confirm(a *Action) {
	if *a.Approved {
		c.Status, c.Confirmed = CallRunning, a.Confirmed
		return
	}
	c.cancel(a.Reason)
	c.ReasonMessage, c.UserSuggestion = a.ReasonMessage, a.UserSuggestion
}

func (c *ToolCall) cancel(reason string) {
	c.Status, c.Reason = CallCancelled, reason
	c.Confirmed, c.ToolResult = "", ToolResult{}
	c.InvocationMessage = cmp.Or(c.InvocationMessage, Plain(""))
}
