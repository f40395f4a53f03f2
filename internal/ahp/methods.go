package ahp

import (
	"encoding/json"
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/hookledger/hookledger/internal/ahp/protocol"
	"github.com/hookledger/hookledger/internal/textx"
)

// A request is a client's message that is being handled.
type request struct {
	protocol.Request
	host   *Host
	client *client
}

// serve carries out a request. A method either replies or returns an error. It
// replies itself so that it can do so under the lock, in order with the actions.
func (h *Host) serve(r *request) error {
	switch r.Method {
	case "ping":
		return r.reply(nil)
	case "initialize":
		return withParams(r, h.initialize)
	case "reconnect":
		return withParams(r, h.reconnect)
	}
	if r.client.id == "" {
		return protocol.Errorf(protocol.CodeInvalidRequest, "send initialize or reconnect first")
	}
	switch r.Method {
	case "listSessions":
		return withParams(r, h.listSessions)
	case "subscribe":
		return withParams(r, h.subscribe)
	case "unsubscribe":
		return withParams(r, h.unsubscribe)
	case "fetchTurns":
		return withParams(r, h.fetchTurns)
	case "dispatchAction":
		return withParams(r, h.dispatchAction)
	case "createSession":
		return withParams(r, h.createSession)
	case "disposeSession":
		return withParams(r, h.disposeSession)
	case "resourceList":
		return withParams(r, h.resourceList)
	case "resourceResolve":
		return withParams(r, h.resourceResolve)
	case "resolveSessionConfig": // a session has no settings
		return r.reply(json.RawMessage(`{"schema":{"type":"object","properties":{}},"values":{}}`))
	default:
		return protocol.Errorf(protocol.CodeMethodNotFound, "this host has no method %s", quoted(r.Method))
	}
}

// channelParams are those of a method that takes only a channel.
type channelParams struct {
	Channel string `json:"channel"`
}

func withParams[P any](r *request, method func(*request, P) error) error {
	var params P
	if len(r.Params) > 0 {
		err := json.Unmarshal(r.Params, &params)
		if err != nil {
			return protocol.Errorf(protocol.CodeInvalidParams, "%s: %s", r.Method, describeMismatch(err))
		}
	}
	return method(r, params)
}

// describeMismatch words a decoder's error without the names of Go types.
func describeMismatch(err error) string {
	mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err)
	if !ok {
		return err.Error()
	}
	found, _, _ := strings.Cut(mismatch.Value, " ")
	return textx.Join(" in ", "unexpected "+found, mismatch.Field)
}

func (h *Host) handle(c *client, message []byte) {
	r := &request{host: h, client: c}
	err := r.decode(message)
	if err != nil {
		r.refuse(err)
		return
	}
	err = h.serve(r)
	if err != nil && r.ID != nil {
		r.refuse(err)
	}
}

func (r *request) decode(message []byte) error {
	if !json.Valid(message) || !utf8.Valid(message) { // parts of it are sent back, in a frame of text
		return protocol.Errorf(protocol.CodeParse, "the message is not JSON")
	}
	err := json.Unmarshal(message, &r.Request)
	hasValidID := len(r.ID) == 0 || !strings.ContainsRune("{[tf", rune(r.ID[0]))
	if !hasValidID {
		r.ID = nil
	}
	isRequest := r.JSONRPC == protocol.JSONRPC && r.Method != ""
	if err != nil || !hasValidID || !isRequest {
		return protocol.Errorf(protocol.CodeInvalidRequest, `a message is one object with "jsonrpc": "2.0" and a "method"`)
	}
	return nil
}

// reply does nothing for a notification.
func (r *request) reply(result any) error {
	if r.ID == nil {
		return nil
	}
	frame, err := protocol.Encode(protocol.Response[any]{JSONRPC: protocol.JSONRPC, ID: r.ID, Result: result})
	if err == nil {
		r.client.outbox.put(frame)
	}
	return err
}

func (r *request) refuse(err error) {
	refusal, ok := errors.AsType[*protocol.Error](err)
	if !ok {
		refusal = &protocol.Error{Code: protocol.CodeInternal, Message: err.Error()}
	}
	r.client.outbox.put(r.host.encode(protocol.Refusal{JSONRPC: protocol.JSONRPC, ID: r.ID, Error: refusal}))
}

// quoted makes a client's text fit for a message.
func quoted(text string) string { return `"` + textx.OneLine(text, 200) + `"` }
