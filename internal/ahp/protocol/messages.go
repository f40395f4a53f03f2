package protocol

import (
	"encoding/json"
	"fmt"
)

// JSONRPC is the version of JSON-RPC that every message names.
const JSONRPC = "2.0"

// A Request comes from a client. Without an ID it is a notification, and gets no Response.
type Request struct {
	JSONRPC string          `json:"jsonrpc"`
	ID      json.RawMessage `json:"id,omitempty"`
	Method  string          `json:"method"`
	Params  json.RawMessage `json:"params,omitempty"`
}

// A Response answers a Request that was carried out.
type Response[R any] struct {
	JSONRPC string          `json:"jsonrpc"`
	ID      json.RawMessage `json:"id"`
	Result  R               `json:"result"`
}

// A Refusal answers a Request that was not.
type Refusal struct {
	JSONRPC string          `json:"jsonrpc"`
	ID      json.RawMessage `json:"id"`
	Error   *Error          `json:"error"`
}

// A Notification comes from a host.
type Notification[P any] struct {
	JSONRPC string `json:"jsonrpc"`
	Method  string `json:"method"`
	Params  P      `json:"params"`
}

// The methods of notifications. The first has an Envelope, and the others SessionNews.
const (
	MethodAction                = "action"
	MethodSessionAdded          = "root/sessionAdded"
	MethodSessionRemoved        = "root/sessionRemoved"
	MethodSessionSummaryChanged = "root/sessionSummaryChanged"
)

// Notify returns a notification.
func Notify[P any](method string, params P) Notification[P] {
	return Notification[P]{JSONRPC: JSONRPC, Method: method, Params: params}
}

// An Envelope carries an action. With a RejectionReason, the action was not applied.
type Envelope[A Action | json.RawMessage] struct {
	Channel         string  `json:"channel"`
	Action          A       `json:"action"`
	ServerSeq       int64   `json:"serverSeq"`
	Origin          *Origin `json:"origin,omitempty"`
	RejectionReason string  `json:"rejectionReason,omitempty"`
}

// An Origin names the client that dispatched an action.
type Origin struct {
	ClientID  string `json:"clientId"`
	ClientSeq int64  `json:"clientSeq"`
}

// SessionNews tells of a change to the list of sessions.
type SessionNews struct {
	Channel string          `json:"channel"`
	Session string          `json:"session,omitempty"`
	Summary *SessionSummary `json:"summary,omitempty"`
	Changes *SessionSummary `json:"changes,omitempty"`
}

// A Snapshot is a channel's state after every action up to FromSeq.
type Snapshot[S any] struct {
	Resource string `json:"resource"`
	State    S      `json:"state"`
	FromSeq  int64  `json:"fromSeq"`
}

// CreateSessionParams are those of createSession.
type CreateSessionParams struct {
	Channel  string `json:"channel"`
	Provider string `json:"provider,omitempty"`
	Folders
	Model        ModelSelection             `json:"model,omitzero"` // before version 0.6
	Config       map[string]json.RawMessage `json:"config,omitempty"`
	ActiveClient *ActiveClient              `json:"activeClient,omitempty"`
	Fork         json.RawMessage            `json:"fork,omitempty"` // version 0.6
}

// An ErrorCode is JSON-RPC's or the protocol's own.
type ErrorCode int

// The codes.
const (
	CodeParse              ErrorCode = -32700
	CodeInvalidRequest     ErrorCode = -32600
	CodeMethodNotFound     ErrorCode = -32601
	CodeInvalidParams      ErrorCode = -32602
	CodeInternal           ErrorCode = -32603
	CodeSessionNotFound    ErrorCode = -32001
	CodeProviderNotFound   ErrorCode = -32002
	CodeSessionExists      ErrorCode = -32003
	CodeUnsupportedVersion ErrorCode = -32005
	CodeNotFound           ErrorCode = -32008
	CodePermissionDenied   ErrorCode = -32009
	CodeConflict           ErrorCode = -32011
)

// An Error is a host's refusal of a request.
type Error struct {
	Code    ErrorCode `json:"code"`
	Message string    `json:"message"`
	Data    any       `json:"data,omitempty"`
}

func (e *Error) Error() string { return e.Message }

// Errorf returns an *Error.
func Errorf(code ErrorCode, format string, args ...any) error {
	err := &Error{Code: code, Message: fmt.Sprintf(format, args...)}
	if code == CodePermissionDenied { // whose type promises an object, of optional fields
		err.Data = struct{}{}
	}
	return err
}
