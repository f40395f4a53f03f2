package protocol

import (
	"encoding/json"
	"slices"
)

// A Status is a set of bits. The low five say what a session or chat is doing.
type Status int

// The statuses.
const (
	StatusIdle        Status = 1
	StatusError       Status = 1 << 1
	StatusInProgress  Status = 1 << 3
	StatusInputNeeded Status = StatusInProgress | 1<<4
	StatusRead        Status = 1 << 5
	StatusArchived    Status = 1 << 6

	activityBits = StatusRead - 1
)

// WithActivity returns the status with what another says is being done.
func (s Status) WithActivity(of Status) Status { return s&^activityBits | of&activityBits }

func (s Status) with(flag Status, set bool) Status {
	if set {
		return s | flag
	}
	return s &^ flag
}

// RootState is the state of the root channel.
type RootState struct {
	Agents []AgentInfo `json:"agents"`
}

// AgentInfo describes a provider of sessions.
type AgentInfo struct {
	Provider    string      `json:"provider"`
	DisplayName string      `json:"displayName"`
	Description string      `json:"description"`
	Models      []ModelInfo `json:"models"`
}

// ModelInfo describes a model that a message may choose.
type ModelInfo struct {
	ID               string `json:"id"`
	Provider         string `json:"provider"`
	Name             string `json:"name"`
	MaxContextWindow int64  `json:"maxContextWindow,omitempty"`
	SupportsVision   bool   `json:"supportsVision,omitempty"`
}

// Folders are where a session works, as file: URIs.
type Folders struct {
	WorkingDirectories []string `json:"workingDirectories,omitempty"`
	WorkingDirectory   string   `json:"workingDirectory,omitempty"` // version 0.6
}

// FoldersAt returns the Folders with one path, or none if it is empty.
func FoldersAt(path string) Folders {
	if path == "" {
		return Folders{}
	}
	return Folders{WorkingDirectories: []string{FileURI(path)}}
}

// Folder returns the path of the first folder, in any version's spelling.
func (f Folders) Folder() string {
	if len(f.WorkingDirectories) > 0 {
		return FilePath(f.WorkingDirectories[0])
	}
	return FilePath(f.WorkingDirectory)
}

// A SessionSummary is a session in a list. Without Resource, Provider and
// CreatedAt, which never change, it is the changes to one.
type SessionSummary struct {
	Resource   string `json:"resource,omitempty"`
	Provider   string `json:"provider,omitempty"`
	Title      string `json:"title"`
	Status     Status `json:"status"`
	CreatedAt  string `json:"createdAt,omitempty"`
	ModifiedAt string `json:"modifiedAt"`
	Folders
	DefaultChat string `json:"defaultChat,omitempty"`
	Meta        Meta   `json:"_meta,omitzero"`
}

// A Lifecycle says whether a session can take a turn.
type Lifecycle string

// The stages of a session's life.
const (
	Creating Lifecycle = "creating"
	Ready    Lifecycle = "ready"
	Failed   Lifecycle = "failed"
)

// SessionState is the state of a session's channel.
type SessionState struct {
	Provider string `json:"provider"`
	Title    string `json:"title"`
	Status   Status `json:"status"`
	Folders
	Lifecycle     Lifecycle        `json:"lifecycle"`
	CreationError *ErrorInfo       `json:"creationError,omitempty"`
	ServerTools   []ToolDefinition `json:"serverTools,omitzero"`
	ActiveClients []ActiveClient   `json:"activeClients"`
	InputNeeded   []InputRequest   `json:"inputNeeded,omitempty"`
	Chats         []ChatSummary    `json:"chats"`
	DefaultChat   string           `json:"defaultChat,omitempty"`
	Meta          Meta             `json:"_meta,omitzero"`
}

// An ActiveClient is a client that offers tools to a session.
type ActiveClient struct {
	ClientID       string           `json:"clientId"`
	DisplayName    string           `json:"displayName,omitempty"`
	Tools          []ToolDefinition `json:"tools"`
	Customizations json.RawMessage  `json:"customizations,omitempty"`
}

// An InputRequest is a call that waits for the client that has its tool. The protocol's
// other kinds of request wait for a person and change the session's status. They are not used.
type InputRequest struct {
	ID       string   `json:"id"`
	Kind     string   `json:"kind"`
	Chat     string   `json:"chat"`
	TurnID   string   `json:"turnId"`
	ClientID string   `json:"clientId"`
	ToolCall ToolCall `json:"toolCall"`
}

// ClientExecution returns the request for a running call whose Contributor is a client.
func ClientExecution(chat, turnID string, call ToolCall) InputRequest {
	return InputRequest{
		ID: turnID + "/" + call.ID, Kind: "toolClientExecution",
		Chat: chat, TurnID: turnID, ClientID: call.Contributor.ClientID, ToolCall: call,
	}
}

// A ToolDefinition describes a tool to a model.
type ToolDefinition struct {
	Name         string          `json:"name"`
	Title        string          `json:"title,omitempty"`
	Description  string          `json:"description,omitempty"`
	InputSchema  json.RawMessage `json:"inputSchema,omitempty"`
	OutputSchema json.RawMessage `json:"outputSchema,omitempty"`
	Annotations  json.RawMessage `json:"annotations,omitempty"`
	Meta         Meta            `json:"_meta,omitzero"`
}

// Apply is the reducer of a session. It ignores an action that does not fit the state.
func (s *SessionState) Apply(a *Action) {
	if a.Validate() != nil {
		return
	}
	switch a.Type {
	case SessionReady:
		s.Lifecycle = Ready
	case SessionCreationFailed:
		s.Lifecycle, s.CreationError = Failed, a.Error
	case SessionTitleChanged:
		s.Title = *a.Title
	case SessionIsReadChanged:
		s.Status = s.Status.with(StatusRead, *a.IsRead)
	case SessionIsArchivedChanged:
		s.Status = s.Status.with(StatusArchived, *a.IsArchived)
	case SessionServerToolsChanged:
		s.ServerTools = a.Tools
	case SessionDefaultChatChanged:
		s.DefaultChat = a.DefaultChat
	case SessionChatAdded:
		s.Chats = upsert(s.Chats, *a.Summary, func(c ChatSummary) bool { return c.Resource == a.Summary.Resource })
	case SessionChatUpdated:
		s.updateChat(a.Chat, a.Changes)
	case SessionChatRemoved:
		s.Chats = slices.DeleteFunc(s.Chats, func(c ChatSummary) bool { return c.Resource == a.Chat })
		if s.DefaultChat == a.Chat {
			s.DefaultChat = ""
		}
	case SessionActiveClientSet:
		isSame := func(c ActiveClient) bool { return c.ClientID == a.ActiveClient.ClientID }
		s.ActiveClients = upsert(s.ActiveClients, *a.ActiveClient, isSame)
	case SessionActiveClientRemoved:
		s.ActiveClients = slices.DeleteFunc(s.ActiveClients, func(c ActiveClient) bool { return c.ClientID == a.ClientID })
	case SessionInputNeededSet:
		s.InputNeeded = upsert(s.InputNeeded, *a.Request, func(r InputRequest) bool { return r.ID == a.Request.ID })
	case SessionInputNeededRemoved:
		s.InputNeeded = slices.DeleteFunc(s.InputNeeded, func(r InputRequest) bool { return r.ID == a.ID })
	}
}

func (s *SessionState) updateChat(uri string, changes *ChatChanges) {
	i := slices.IndexFunc(s.Chats, func(c ChatSummary) bool { return c.Resource == uri })
	if i < 0 {
		return
	}
	chat := &s.Chats[i]
	setIfGiven(&chat.Title, changes.Title)
	setIfGiven(&chat.Status, changes.Status)
	setIfGiven(&chat.Activity, changes.Activity)
	setIfGiven(&chat.ModifiedAt, changes.ModifiedAt)
}

func setIfGiven[T any](field, value *T) {
	if value != nil {
		*field = *value
	}
}

// upsert puts an item in the place of the first that is the same, or else at the end.
func upsert[T any](list []T, item T, isSame func(T) bool) []T {
	i := slices.IndexFunc(list, isSame)
	if i < 0 {
		return append(list, item)
	}
	list[i] = item
	return list
}
