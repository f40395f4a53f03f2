package ahp

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/internal/ahp/protocol"
	"github.com/hookledger/hookledger/internal/textx"
)

// checkActiveClient also gives a client with no tools the empty list that the protocol requires.
func checkActiveClient(c *protocol.ActiveClient, sender string) error {
	if c.ClientID != sender {
		return errors.New("a client can make only itself active")
	}
	if c.Tools == nil {
		c.Tools = []protocol.ToolDefinition{}
	}
	names := map[string]bool{}
	for _, tool := range c.Tools {
		if tool.Name == "" || names[tool.Name] {
			return fmt.Errorf("tool %q needs a name that no other tool of the client has", tool.Name)
		}
		names[tool.Name] = true
		if !isAbsent(tool.InputSchema) && !bytes.HasPrefix(tool.InputSchema, []byte("{")) {
			return fmt.Errorf("the inputSchema of tool %q is not an object", tool.Name)
		}
	}
	return nil
}

// offerTools gives a turn the active clients' tools. Of two with one name it takes
// that of the client that started the turn, or else that of the earlier client.
func (t *drivenTurn) offerTools(clients []protocol.ActiveClient, starter *protocol.Origin) {
	i := slices.IndexFunc(clients, func(c protocol.ActiveClient) bool { return starter != nil && c.ClientID == starter.ClientID })
	if i > 0 {
		clients = slices.Concat(clients[i:i+1], clients[:i], clients[i+1:])
	}
	t.tools = map[string]offeredTool{}
	for _, client := range clients {
		for _, tool := range client.Tools {
			_, isTaken := t.tools[tool.Name]
			if isTaken {
				continue
			}
			t.tools[tool.Name] = offeredTool{owner: client.ClientID, title: tool.Title}
			offered := adapters.ClientTool{Name: tool.Name, Description: cmp.Or(tool.Description, tool.Title), InputSchema: string(tool.InputSchema)}
			t.input.Tools = append(t.input.Tools, offered)
		}
	}
}

func (s *drivenSession) isActive(clientID string) (active bool) {
	s.inspect(func(session *protocol.SessionState, _ *protocol.ChatState) {
		active = slices.ContainsFunc(session.ActiveClients, func(c protocol.ActiveClient) bool { return c.ClientID == clientID })
	})
	return active
}

func (s *drivenSession) setClient(a protocol.Action, origin *protocol.Origin) error {
	err := checkActiveClient(a.ActiveClient, origin.ClientID)
	if err != nil {
		return err
	}
	s.publish(a, origin)
	return nil
}

// removeClient fails the calls that wait for the client.
func (s *drivenSession) removeClient(a protocol.Action, origin *protocol.Origin) {
	s.publish(a, origin)
	if s.turn == nil {
		return
	}
	for id, call := range s.turn.calls {
		if call.byClient && call.owner == a.ClientID {
			s.abandonCall(id)
		}
	}
}

func (s *drivenSession) abandonCall(id string) {
	s.failCall(id, "The client that has this tool has left the session.")
}

// failCall ends a client's call, for the clients and for the agent.
func (s *drivenSession) failCall(id, reason string) {
	result := adapters.CallResult{Text: reason, Failed: true}
	s.endCall(adapters.CallEnded{ID: id, Result: result})
	s.agent.Answer(id, result)
}

// updateCall takes a call's output so far, its result or a refusal from the client that has its tool.
func (s *drivenSession) updateCall(a protocol.Action, origin *protocol.Origin) error {
	t, err := s.activeTurn(a.TurnID)
	if err != nil {
		return err
	}
	call := t.calls[a.ToolCallID]
	switch {
	case call == nil:
		return fmt.Errorf("call %q is not running", a.ToolCallID)
	case !call.byClient || call.owner != origin.ClientID:
		return fmt.Errorf("call %q is not of this client's tool", a.ToolCallID)
	case a.Type == protocol.ChatToolCallContentChanged:
		s.publish(a, origin)
		return nil
	case a.Type == protocol.ChatToolCallConfirmed:
		s.publish(a, origin) // which acknowledges it, but does not end a call that is running
		s.failCall(a.ToolCallID, refusalText(&a))
		return nil
	case a.RequiresResultConfirmation:
		return errors.New("this host cannot hold a result for confirmation; ask the user first, then send it")
	case a.Result.Success == nil:
		return errors.New(`a result needs "success"`)
	}
	a.Result.PastTenseMessage = cmp.Or(a.Result.PastTenseMessage, call.pastTense())
	delete(t.calls, a.ToolCallID)
	s.publish(a, origin)
	s.agent.Answer(a.ToolCallID, resultForAgent(a.Result))
	return nil
}

func refusalText(denial *protocol.Action) string {
	text := textx.Join(" ", "The client refused the call.", denial.ReasonMessage.String())
	if denial.UserSuggestion != nil {
		text += " The user suggests: " + denial.UserSuggestion.Text
	}
	return text
}

func resultForAgent(r *protocol.ToolResult) adapters.CallResult {
	var content modelContent
	for _, block := range r.Content {
		switch {
		case block.Text != nil:
			content.addText("", *block.Text)
		case block.Data != "":
			content.addData("", block.ContentType, block.Data)
		default:
			content.addText(block.Title, cmp.Or(block.URI, block.Resource))
		}
	}
	text := cmp.Or(content.text, string(r.StructuredContent))
	if r.Error != nil {
		text = textx.Join("\n", r.Error.Message, text)
	}
	// A model's API may refuse an empty result.
	return adapters.CallResult{Text: cmp.Or(text, r.PastTenseMessage.String()), Images: content.images, Failed: !r.Succeeded()}
}
