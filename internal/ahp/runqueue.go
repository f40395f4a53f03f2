package ahp

import (
	"crypto/rand"
	"fmt"
	"slices"

	"github.com/hookledger/hookledger/internal/ahp/protocol"
)

// A waitingMessage is a pending message with its kind.
type waitingMessage struct {
	kind string
	protocol.PendingMessage
}

// waiting lists the pending messages in the order in which they get their turns: one that steers is first.
func (s *drivenSession) waiting() (messages []waitingMessage) {
	s.inspect(func(_ *protocol.SessionState, chat *protocol.ChatState) {
		if chat.SteeringMessage != nil {
			messages = append(messages, waitingMessage{protocol.Steering, *chat.SteeringMessage})
		}
		for _, queued := range chat.QueuedMessages {
			messages = append(messages, waitingMessage{protocol.Queued, queued})
		}
	})
	return messages
}

func (s *drivenSession) isWaiting(a *protocol.Action) bool {
	return slices.ContainsFunc(s.waiting(), func(m waitingMessage) bool { return m.kind == a.Kind && m.ID == a.ID })
}

// queueMessage refuses now whatever would stop the message's turn from starting.
func (s *drivenSession) queueMessage(a protocol.Action, origin *protocol.Origin) error {
	isKnownKind := a.Kind == protocol.Queued || a.Kind == protocol.Steering
	if !isKnownKind || a.ID == "" {
		return fmt.Errorf("a pending message needs an id, and the kind %q or %q", protocol.Queued, protocol.Steering)
	}
	if len(s.waiting()) >= MaxQueued && !s.isWaiting(&a) {
		return fmt.Errorf("%d messages are waiting, which is the limit", MaxQueued)
	}
	_, err := turnInput(a.Message)
	if err != nil {
		return err
	}
	err = s.takeSlot()
	if err != nil {
		return err
	}
	s.publish(a, origin)
	s.startQueued()
	return nil
}

func (s *drivenSession) unqueueMessage(a protocol.Action, origin *protocol.Origin) error {
	if !s.isWaiting(&a) {
		return fmt.Errorf("no %s message has the id %s", quoted(a.Kind), quoted(a.ID))
	}
	s.publish(a, origin)
	return nil
}

// startQueued gives the first pending message its turn, if none is running.
func (s *drivenSession) startQueued() {
	messages := s.waiting()
	if len(messages) == 0 || s.turn != nil || s.ctx.Err() != nil {
		return
	}
	next := messages[0]
	s.publish(protocol.Action{Type: protocol.ChatPendingMessageRemoved, Kind: next.kind, ID: next.ID}, nil)
	start := protocol.Action{Type: protocol.ChatTurnStarted, TurnID: rand.Text(), Message: &next.Message, QueuedMessageID: next.ID}
	_ = s.startTurn(start, nil) // queueMessage has checked it, and the session has its slot
}
