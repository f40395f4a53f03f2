package protocol

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
)

// An ActionType says which fields an Action has.
type ActionType string

// The actions that the reducer knows. ChatTurnResume is only read, by import.
const (
	RootAgentsChanged ActionType = "root/agentsChanged"

	SessionReady               ActionType = "session/ready"
	SessionCreationFailed      ActionType = "session/creationFailed"
	SessionChatAdded           ActionType = "session/chatAdded"
	SessionChatUpdated         ActionType = "session/chatUpdated"
	SessionChatRemoved         ActionType = "session/chatRemoved"
	SessionDefaultChatChanged  ActionType = "session/defaultChatChanged"
	SessionTitleChanged        ActionType = "session/titleChanged"
	SessionIsReadChanged       ActionType = "session/isReadChanged"
	SessionIsArchivedChanged   ActionType = "session/isArchivedChanged"
	SessionServerToolsChanged  ActionType = "session/serverToolsChanged"
	SessionActiveClientSet     ActionType = "session/activeClientSet"
	SessionActiveClientRemoved ActionType = "session/activeClientRemoved"
	SessionInputNeededSet      ActionType = "session/inputNeededSet"
	SessionInputNeededRemoved  ActionType = "session/inputNeededRemoved"

	ChatTurnStarted             ActionType = "chat/turnStarted"
	ChatResponsePart            ActionType = "chat/responsePart"
	ChatDelta                   ActionType = "chat/delta"
	ChatReasoning               ActionType = "chat/reasoning"
	ChatToolCallStart           ActionType = "chat/toolCallStart"
	ChatToolCallReady           ActionType = "chat/toolCallReady"
	ChatToolCallConfirmed       ActionType = "chat/toolCallConfirmed"
	ChatToolCallContentChanged  ActionType = "chat/toolCallContentChanged"
	ChatToolCallComplete        ActionType = "chat/toolCallComplete"
	ChatUsage                   ActionType = "chat/usage"
	ChatTurnComplete            ActionType = "chat/turnComplete"
	ChatTurnCancelled           ActionType = "chat/turnCancelled"
	ChatError                   ActionType = "chat/error"
	ChatTurnResume              ActionType = "chat/turnResume"
	ChatTruncated               ActionType = "chat/truncated"
	ChatTurnsLoaded             ActionType = "chat/turnsLoaded"
	ChatDraftChanged            ActionType = "chat/draftChanged"
	ChatIsReadChanged           ActionType = "chat/isReadChanged"
	ChatPendingMessageSet       ActionType = "chat/pendingMessageSet"
	ChatPendingMessageRemoved   ActionType = "chat/pendingMessageRemoved"
	ChatQueuedMessagesReordered ActionType = "chat/queuedMessagesReordered"
)

// OnChat reports whether actions of the type belong on a chat's channel.
func (t ActionType) OnChat() bool { return strings.HasPrefix(string(t), "chat/") }

// An Action changes the state of a channel. It has the fields of every type.
// A pointer stands where a field may be required and empty.
type Action struct {
	Type   ActionType `json:"type"`
	TurnID string     `json:"turnId,omitempty"`

	// Of the root and of a session.
	Agents       []AgentInfo      `json:"agents,omitzero"`
	Summary      *ChatSummary     `json:"summary,omitempty"`
	Chat         string           `json:"chat,omitempty"`
	Changes      *ChatChanges     `json:"changes,omitempty"`
	DefaultChat  string           `json:"defaultChat,omitempty"`
	Title        *string          `json:"title,omitempty"`
	IsRead       *bool            `json:"isRead,omitempty"`
	IsArchived   *bool            `json:"isArchived,omitempty"`
	Tools        []ToolDefinition `json:"tools,omitzero"`
	ActiveClient *ActiveClient    `json:"activeClient,omitempty"`
	ClientID     string           `json:"clientId,omitempty"`
	Request      *InputRequest    `json:"request,omitempty"`
	Error        *ErrorInfo       `json:"error,omitempty"` // also of ChatError in version 0.6

	// Of a turn.
	StartedAt       string   `json:"startedAt,omitempty"`
	Message         *Message `json:"message,omitempty"`
	QueuedMessageID string   `json:"queuedMessageId,omitempty"`
	Part            *Part    `json:"part,omitempty"`
	PartID          string   `json:"partId,omitempty"`
	Content         *Content `json:"content,omitempty"`
	Usage           *Usage   `json:"usage,omitempty"`
	Duration        *int64   `json:"duration,omitempty"` // milliseconds

	// Of a tool call.
	ToolCallID                 string       `json:"toolCallId,omitempty"`
	ToolName                   *string      `json:"toolName,omitempty"`
	DisplayName                string       `json:"displayName,omitempty"`
	Intention                  string       `json:"intention,omitempty"`
	Contributor                *Contributor `json:"contributor,omitempty"`
	InvocationMessage          *Text        `json:"invocationMessage,omitempty"`
	ToolInput                  string       `json:"toolInput,omitempty"`
	Confirmed                  string       `json:"confirmed,omitempty"`
	Approved                   *bool        `json:"approved,omitempty"`
	Reason                     string       `json:"reason,omitempty"`
	ReasonMessage              *Text        `json:"reasonMessage,omitempty"`
	UserSuggestion             *Message     `json:"userSuggestion,omitempty"`
	Result                     *ToolResult  `json:"result,omitempty"`
	RequiresResultConfirmation bool         `json:"requiresResultConfirmation,omitempty"`

	// Of a chat's older turns, and of the messages that wait.
	Turns           []Turn   `json:"turns,omitzero"`
	TurnsNextCursor string   `json:"turnsNextCursor,omitempty"`
	Kind            string   `json:"kind,omitempty"`
	ID              string   `json:"id,omitempty"` // also of SessionInputNeededRemoved
	Order           []string `json:"order,omitzero"`
	Draft           *Message `json:"draft,omitempty"`

	Meta Meta `json:"_meta,omitzero"`
}

// Validate says which field an action lacks, of those without which it cannot be applied.
func (a *Action) Validate() error {
	field, present := a.requirement()
	if !present {
		return fmt.Errorf("%s needs %q", a.Type, field)
	}
	return nil
}

func (a *Action) requirement() (field string, present bool) {
	switch a.Type {
	case SessionChatAdded:
		return "summary", a.Summary != nil
	case SessionChatUpdated:
		return "changes", a.Changes != nil
	case SessionTitleChanged:
		return "title", a.Title != nil
	case SessionIsReadChanged, ChatIsReadChanged:
		return "isRead", a.IsRead != nil
	case SessionIsArchivedChanged:
		return "isArchived", a.IsArchived != nil
	case SessionActiveClientSet:
		return "activeClient", a.ActiveClient != nil
	case SessionInputNeededSet:
		return "request", a.Request != nil
	case ChatTurnStarted, ChatPendingMessageSet:
		return "message", a.Message != nil
	case ChatResponsePart, ChatError:
		return "part", a.Part != nil
	case ChatDelta, ChatReasoning:
		return "content", a.Content != nil
	case ChatToolCallContentChanged:
		return "content", a.Content != nil && a.Content.Blocks != nil
	case ChatQueuedMessagesReordered:
		return "order", a.Order != nil
	case ChatToolCallConfirmed:
		return "approved", a.Approved != nil
	case ChatToolCallComplete:
		return "result", a.Result != nil
	default:
		return "", true
	}
}

// Content is the Text of a delta, or the Blocks that a running call has given so far.
type Content struct {
	Text   string
	Blocks []Block
}

// MarshalJSON implements json.Marshaler.
func (c *Content) MarshalJSON() ([]byte, error) {
	if c.Blocks != nil {
		return Encode(c.Blocks)
	}
	return Encode(c.Text)
}

// UnmarshalJSON implements json.Unmarshaler.
func (c *Content) UnmarshalJSON(data []byte) error {
	if bytes.HasPrefix(data, []byte("[")) {
		return json.Unmarshal(data, &c.Blocks)
	}
	return json.Unmarshal(data, &c.Text)
}
