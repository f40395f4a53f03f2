package rpc

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hookledger/hookledger/adapters"
)

// abortTimeout is how long Pi has to stop a run, before it is killed.
var abortTimeout = 10 * time.Second

// A conversation is an adapters.Conversation.
type conversation struct {
	*process
	launch     adapters.Launch
	transcript string
	dialogs    sync.Map // the id of the dialog that each of the client's calls waits on
	killed     atomic.Bool
}

// A block is a piece of a message or of a tool's result.
type block struct {
	Type     string `json:"type"`
	Text     string `json:"text,omitempty"`
	Data     string `json:"data,omitempty"`
	MimeType string `json:"mimeType,omitempty"`
}

func blocks(text string, images []adapters.Image) []block {
	all := []block{}
	if text != "" {
		all = append(all, block{Type: "text", Text: text})
	}
	for _, image := range images {
		all = append(all, block{Type: "image", Data: image.Data, MimeType: image.MediaType})
	}
	return all
}

// bridgeCommand calls one of the commands in bridge.js.
func bridgeCommand(name string, argument any) command {
	text, _ := json.Marshal(argument) // strings, and JSON that the caller has decoded
	return command{Type: "prompt", Message: new("/hookledger-" + name + " " + string(text))}
}

func (c *conversation) Run(ctx context.Context, t adapters.Turn, report func(adapters.Progress)) error {
	r := newRun(&c.dialogs, report)
	c.listen(r.handle)
	defer c.dialogs.Clear()
	defer c.listen(nil)

	err := c.useModel(ctx, t.Model)
	if err != nil {
		return err
	}
	_, err = c.call(ctx, prepareCommand(t))
	if err != nil {
		return err
	}
	select {
	case err := <-r.ended: // the bridge has refused the tools
		return err
	default:
	}
	err = c.await(ctx, r, t)
	if c.hasExited() && r.running && !c.killed.Load() {
		c.recordCutOff(t.ID, ctx.Err() != nil)
	}
	return err
}

func prepareCommand(t adapters.Turn) command {
	type tool struct {
		Name        string          `json:"name"`
		Description string          `json:"description"`
		InputSchema json.RawMessage `json:"inputSchema,omitempty"`
	}
	var tools []tool
	for _, given := range t.Tools {
		tools = append(tools, tool{given.Name, given.Description, json.RawMessage(given.InputSchema)})
	}
	return bridgeCommand("prepare", map[string]any{"id": t.ID, "attached": t.Attached, "tools": tools})
}

// await sends the prompt, and waits for the run to end.
func (c *conversation) await(ctx context.Context, r *run, t adapters.Turn) error {
	prompt := command{Type: "prompt", Message: &t.Prompt, Images: blocks("", t.Images)}
	looksLikeCommand := strings.HasPrefix(t.Prompt, "/")
	if looksLikeCommand {
		prompt = bridgeCommand("say", blocks(t.Prompt, t.Images))
	}
	accepted := c.send(prompt)
	started := r.started
	cancelled := ctx.Done()
	var neverStarted, neverStopped <-chan time.Time
	for {
		select {
		case response := <-accepted:
			err := failureOf(response)
			if err != nil {
				return err
			}
			isHandled := response.Get("data.disposition").String() == "handled"
			if isHandled && !looksLikeCommand {
				return nil // by an extension, with no run
			}
			if isHandled && started != nil {
				neverStarted = time.After(answerTimeout) // the bridge is not told if an extension takes it
			}
		case <-neverStarted:
			neverStarted = c.whileBusy(ctx)
			if neverStarted == nil {
				return errors.New("pi started no run for the prompt; one of its extensions may have taken it")
			}
		case <-started:
			started, neverStarted = nil, nil
			if ctx.Err() != nil { // an abort that came before the run did nothing
				c.write(command{Type: "abort"})
			}
		case <-cancelled:
			cancelled, neverStopped = nil, time.After(abortTimeout)
			c.write(command{Type: "abort"})
		case <-neverStopped:
			c.kill()
		case err := <-r.ended:
			return err
		case <-c.done:
			return c.exitErr
		}
	}
}

// whileBusy returns when to ask again if Pi is preparing a run, as by compacting, and otherwise nil.
func (c *conversation) whileBusy(ctx context.Context) <-chan time.Time {
	state, _ := c.call(context.WithoutCancel(ctx), command{Type: "get_state"}) // a Pi that has gone is not busy
	if state.Get("isStreaming").Bool() || state.Get("isCompacting").Bool() {
		return time.After(answerTimeout)
	}
	return nil
}

func (c *conversation) Kill() {
	c.killed.Store(true)
	c.kill()
	<-c.done
}

func (c *conversation) hasExited() bool {
	select {
	case <-c.done:
		return true
	default:
		return false
	}
}

// recordCutOff tells the hook of a turn's end, as the shim would have if Pi had lived.
func (c *conversation) recordCutOff(turnID string, cancelled bool) {
	type object = map[string]any
	answer := object{"role": "assistant", "stopReason": "error", "errorMessage": c.exitErr.Error()}
	if cancelled {
		answer["stopReason"] = "aborted"
	}
	payload, _ := json.Marshal(object{ // only strings
		"event": object{"type": "agent_end", "messages": []object{answer}},
		"ctx":   object{"mode": "rpc", "cwd": c.launch.Folder, "sessionId": c.launch.SessionID, "sessionFile": c.transcript, "turnId": turnID},
	})
	const hookTimeout = 5 * time.Second // as in the shim
	ctx, cancel := context.WithTimeout(context.Background(), hookTimeout)
	defer cancel()
	hook := exec.CommandContext(ctx, c.launch.Hook[0], slices.Concat(c.launch.Hook[1:], []string{agent, "agent_end"})...)
	hook.Env, hook.Stdin = c.launch.Env, bytes.NewReader(payload)
	_ = hook.Run() // the hook logs its own failures
}

func (c *conversation) Answer(callID string, r adapters.CallResult) {
	dialog, waits := c.dialogs.LoadAndDelete(callID)
	if !waits {
		return
	}
	result, _ := json.Marshal(map[string]any{"content": blocks(r.Text, r.Images), "isError": r.Failed}) // only strings
	c.write(command{Type: "extension_ui_response", ID: dialog.(string), Value: string(result)})
}
