package ahp

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/internal/ahp/protocol"
	"github.com/hookledger/hookledger/normalize"
)

// A drivenTurn is what is needed to tell clients of an agent's progress. Its session's lock guards it.
type drivenTurn struct {
	input     adapters.Turn
	ctx       context.Context
	abort     context.CancelFunc
	startedAt time.Time

	tools    map[string]offeredTool  // the clients', by name
	calls    map[string]*runningCall // by id
	parts    int
	openPart map[protocol.PartKind]string // the id of the part that the next delta continues
	usage    protocol.Usage
}

// An offeredTool is a client's.
type offeredTool struct {
	owner, title string
}

type runningCall struct {
	offeredTool
	byClient bool
	subject  string // such as "bash: ls"
}

func (c *runningCall) pastTense() *protocol.Text { return protocol.Plain("Ran " + c.subject) }

// report publishes an agent's progress. What comes after a client has cancelled the turn is dropped.
func (s *drivenSession) report(t *drivenTurn, progress adapters.Progress) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if t != s.turn {
		return
	}
	switch p := progress.(type) {
	case adapters.TextDelta:
		s.addText(p)
	case adapters.CallStarted:
		s.startCall(p)
	case adapters.CallOutput:
		if p.Text != "" {
			output := &protocol.Content{Blocks: protocol.TextBlocks(p.Text)}
			s.publishInTurn(protocol.Action{Type: protocol.ChatToolCallContentChanged, ToolCallID: p.ID, Content: output})
		}
	case adapters.CallEnded:
		s.endCall(p)
	case adapters.TokensUsed:
		// The protocol's usage replaces the last, so it is the sum.
		t.usage.InputTokens += p.Usage.InputTokens
		t.usage.OutputTokens += p.Usage.OutputTokens
		t.usage.CacheReadTokens += p.Usage.CacheReadTokens
		t.usage.Model = p.Model
		s.publishInTurn(protocol.Action{Type: protocol.ChatUsage, Usage: new(t.usage)})
	case adapters.Notice:
		notice := &protocol.Part{Kind: protocol.PartNotification, Content: protocol.Plain(p.Text)}
		s.publishInTurn(protocol.Action{Type: protocol.ChatResponsePart, Part: notice})
	}
}

func (s *drivenSession) publishInTurn(a protocol.Action) {
	a.TurnID = s.turn.input.ID
	s.publish(a, nil)
}

func (s *drivenSession) addText(delta adapters.TextDelta) {
	t := s.turn
	kind, actionType := protocol.PartMarkdown, protocol.ChatDelta
	if delta.Reasoning {
		kind, actionType = protocol.PartReasoning, protocol.ChatReasoning
	}
	if delta.NewBlock || t.openPart[kind] == "" {
		t.parts++
		t.openPart[kind] = fmt.Sprintf("%s-part-%d", t.input.ID, t.parts)
		part := &protocol.Part{Kind: kind, ID: t.openPart[kind], Content: protocol.Plain("")}
		s.publishInTurn(protocol.Action{Type: protocol.ChatResponsePart, Part: part})
	}
	s.publishInTurn(protocol.Action{Type: actionType, PartID: t.openPart[kind], Content: &protocol.Content{Text: delta.Text}})
}

func (s *drivenSession) startCall(started adapters.CallStarted) {
	call := &runningCall{byClient: started.ByClient}
	start := protocol.Action{Type: protocol.ChatToolCallStart, ToolCallID: started.ID, ToolName: &started.Tool}
	if call.byClient {
		call.offeredTool = s.turn.tools[started.Tool]
		start.Contributor = protocol.ByClient(call.owner)
	}
	start.DisplayName = cmp.Or(call.title, started.Tool)
	input, _ := normalize.Decode([]byte(started.Input)) // a call may have none
	call.subject = callSubject(start.DisplayName, new(adapters.Tool(started.Tool, started.ID, input)))
	s.turn.calls[started.ID] = call
	s.publishInTurn(start)
	s.publishInTurn(protocol.Action{
		Type: protocol.ChatToolCallReady, ToolCallID: started.ID, ToolInput: started.Input,
		InvocationMessage: protocol.Plain("Running " + call.subject), Confirmed: protocol.NotNeeded,
	})
	if call.byClient && !s.isActive(call.owner) {
		s.abandonCall(started.ID)
	}
}

func (s *drivenSession) endCall(ended adapters.CallEnded) {
	call := s.turn.calls[ended.ID]
	if call == nil { // its client has completed it
		return
	}
	delete(s.turn.calls, ended.ID)
	result := &protocol.ToolResult{
		Success: new(!ended.Result.Failed), PastTenseMessage: call.pastTense(), Content: protocol.TextBlocks(ended.Result.Text),
	}
	for _, image := range ended.Result.Images {
		result.Content = append(result.Content, protocol.Block{Type: "embeddedResource", Data: image.Data, ContentType: image.MediaType})
	}
	if ended.Result.Failed {
		result.Error = &protocol.ErrorInfo{Message: cmp.Or(ended.Result.Text, "failed")}
	}
	s.publishInTurn(protocol.Action{Type: protocol.ChatToolCallComplete, ToolCallID: ended.ID, Result: result})
}
