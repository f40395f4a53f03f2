package rpc

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/common"
	"github.com/hookledger/hookledger/normalize"
)

// A run translates Pi's events during one turn. Only the reader of Pi's stdout calls handle.
type run struct {
	report  func(adapters.Progress)
	dialogs *sync.Map

	started chan struct{} // closed when the agent starts
	ended   chan error

	hasStarted bool
	running    bool  // between agent_start and agent_end, which repeat when Pi retries
	failure    error // of the model's latest answer
	streamed   bool  // the open block has had a delta

	clientTools normalize.Value                 // the client's name for each of Pi's
	held        map[string]adapters.CallStarted // calls of those, until Pi has checked and allowed them
}

func newRun(dialogs *sync.Map, report func(adapters.Progress)) *run {
	return &run{
		report: report, dialogs: dialogs,
		started: make(chan struct{}), ended: make(chan error, 1), held: map[string]adapters.CallStarted{},
	}
}

func (r *run) end(err error) {
	select {
	case r.ended <- err:
	default:
	}
}

func (r *run) handle(event normalize.Value) {
	switch event.Get("type").String() {
	case "agent_start":
		if !r.hasStarted {
			close(r.started)
		}
		r.hasStarted, r.running = true, true
	case "agent_end":
		r.running = false
	case "agent_settled":
		r.settled(event)
	case "message_update":
		r.text(event.Get("assistantMessageEvent"))
	case "message_end":
		r.answered(event.Get("message"))
	case "tool_execution_start":
		r.callStarted(event)
	case "tool_execution_update":
		r.report(adapters.CallOutput{ID: event.Get("toolCallId").String(), Text: event.Get("partialResult.content").Text()})
	case "tool_execution_end":
		r.callEnded(event)
	case "auto_retry_start":
		r.report(adapters.Notice{Text: "Trying again after: " + event.Get("errorMessage").String()})
	case "extension_ui_request":
		r.request(event)
	case "extension_error":
		isBridges := strings.HasPrefix(event.Get("extensionPath").String(), "command:hookledger-")
		isPrompts := !r.hasStarted && event.Get("event").String() == "send_user_message"
		if isBridges || isPrompts {
			r.end(fmt.Errorf("pi: %s", event.Get("error").String()))
		}
	}
}

func (r *run) settled(event normalize.Value) {
	if r.failure == nil && event.Get("aborted").Bool() {
		r.failure = errors.New("the run was aborted")
	}
	if r.hasStarted {
		r.end(r.failure)
	}
}

func (r *run) text(update normalize.Value) {
	kind, step, _ := strings.Cut(update.Get("type").String(), "_")
	if kind != "text" && kind != "thinking" {
		return
	}
	var text string
	switch {
	case step == "start":
		r.streamed = false
	case step == "delta":
		text = update.Get("delta").String()
	case !r.streamed: // a provider may give a block only whole
		text = update.Get("content").String()
	}
	if text != "" {
		r.report(adapters.TextDelta{Text: text, Reasoning: kind == "thinking", NewBlock: !r.streamed})
		r.streamed = true
	}
}

func (r *run) answered(message normalize.Value) {
	if message.Get("role").String() != "assistant" {
		return
	}
	r.failure = nil
	if message.Get("stopReason").String() == "error" {
		r.failure = errors.New(cmp.Or(message.Get("errorMessage").String(), "the model gave an error"))
	}
	usage := common.Usage(message.Get("usage"))
	if usage.Tokens() > 0 {
		r.report(adapters.TokensUsed{Model: message.Get("provider").String() + "/" + message.Get("model").String(), Usage: usage})
	}
}

func (r *run) callStarted(event normalize.Value) {
	call := adapters.CallStarted{
		ID:    event.Get("toolCallId").String(),
		Tool:  event.Get("toolName").String(),
		Input: event.Get("args").JSON(),
	}
	clientsName := r.clientTools.Get(call.Tool).String()
	if clientsName == "" {
		r.report(call)
		return
	}
	call.Tool = clientsName
	r.held[call.ID] = call
}

func (r *run) callEnded(event normalize.Value) {
	id := event.Get("toolCallId").String()
	if refused, ok := r.held[id]; ok {
		delete(r.held, id)
		r.report(refused)
	}
	result := adapters.CallResult{Text: event.Get("result.content").Text(), Failed: event.Get("isError").Bool()}
	for part := range event.Get("result.content").Elements() {
		if part.Get("type").String() == "image" {
			result.Images = append(result.Images, adapters.Image{Data: part.Get("data").String(), MediaType: part.Get("mimeType").String()})
		}
	}
	r.report(adapters.CallEnded{ID: id, Result: result})
}

func isClientCall(request normalize.Value) bool {
	return request.Get("title").String() == "hookledger:call"
}

func (r *run) request(request normalize.Value) {
	switch {
	case request.Get("method").String() == "notify":
		r.report(adapters.Notice{Text: request.Get("message").String()})
	case request.Get("statusKey").String() == "hookledger:tools":
		r.clientTools = request.Get("statusText").Unwrap()
	case isClientCall(request):
		asked := request.Get("placeholder").Unwrap()
		id := asked.Get("id").String()
		r.dialogs.Store(id, request.Get("id").String())
		r.report(adapters.CallStarted{ID: id, Tool: r.held[id].Tool, Input: asked.Get("input").JSON(), ByClient: true})
		delete(r.held, id)
	}
}
