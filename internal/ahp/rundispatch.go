package ahp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/hookledger/hookledger/internal/ahp/protocol"
)

// dispatch holds the rules for what a client may do. The methods in this file run with s.mu held.
func (s *drivenSession) dispatch(a protocol.Action, origin *protocol.Origin) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ctx.Err() != nil || !s.runner.host.isLive(s.key) {
		return errWorkerStopping
	}
	switch a.Type {
	case protocol.ChatTurnStarted:
		return s.startTurn(a, origin)
	case protocol.ChatTurnCancelled:
		return s.cancelTurn(a, origin)
	case protocol.ChatPendingMessageSet:
		return s.queueMessage(a, origin)
	case protocol.ChatPendingMessageRemoved:
		return s.unqueueMessage(a, origin)
	case protocol.SessionActiveClientSet:
		return s.setClient(a, origin)
	case protocol.SessionActiveClientRemoved:
		if a.ClientID != origin.ClientID {
			return errors.New("a client can remove only itself")
		}
		s.removeClient(a, origin)
		return nil
	case protocol.ChatToolCallComplete, protocol.ChatToolCallContentChanged:
		return s.updateCall(a, origin)
	case protocol.ChatToolCallConfirmed:
		if *a.Approved {
			return errors.New("no call waits for confirmation")
		}
		return s.updateCall(a, origin)
	case protocol.ChatTruncated:
		return errors.New("this host cannot take back turns; send a new message, or create a session")
	case protocol.ChatDraftChanged:
		return s.setDraft(a, origin)
	case protocol.SessionTitleChanged, protocol.SessionIsReadChanged, protocol.SessionIsArchivedChanged,
		protocol.ChatIsReadChanged, protocol.ChatQueuedMessagesReordered:
		s.publish(a, origin)
		return nil
	default:
		return fmt.Errorf("this host does not take %s from a client", quoted(string(a.Type)))
	}
}

func (s *drivenSession) setDraft(a protocol.Action, origin *protocol.Origin) error {
	if a.Draft != nil {
		err := checkOrigin(a.Draft)
		if err != nil {
			return err
		}
	}
	s.publish(a, origin)
	return nil
}

// startTurn has no origin for a message that was queued.
func (s *drivenSession) startTurn(a protocol.Action, origin *protocol.Origin) error {
	if s.turn != nil {
		return fmt.Errorf("turn %q is running; cancel it, or queue the message with %s", s.turn.input.ID, protocol.ChatPendingMessageSet)
	}
	var isTaken bool
	var clients []protocol.ActiveClient
	s.inspect(func(session *protocol.SessionState, chat *protocol.ChatState) {
		isTaken = slices.ContainsFunc(chat.Turns, func(t protocol.Turn) bool { return t.ID == a.TurnID })
		clients = slices.Clone(session.ActiveClients)
	})
	if a.TurnID == "" || len(a.TurnID) > MaxTurnIDBytes || isTaken {
		return fmt.Errorf("a turn needs a turnId of 1 to %d bytes that no other turn of the chat has", MaxTurnIDBytes)
	}
	input, err := turnInput(a.Message)
	if err != nil {
		return err
	}
	err = s.takeSlot()
	if err != nil {
		return err
	}

	t := &drivenTurn{input: input, startedAt: time.Now(), calls: map[string]*runningCall{}, openPart: map[protocol.PartKind]string{}}
	t.input.ID = a.TurnID
	t.ctx, t.abort = context.WithCancel(s.ctx)
	t.offerTools(clients, origin)
	s.turn = t
	_, err = time.Parse(time.RFC3339, a.StartedAt)
	if err != nil {
		a.StartedAt = protocol.Stamp(t.startedAt)
	}
	s.publish(a, origin)
	signal(s.wake)
	return nil
}

// cancelTurn ends the turn for the clients at once. The worker holds the next one back until the agent has stopped.
func (s *drivenSession) cancelTurn(a protocol.Action, origin *protocol.Origin) error {
	t, err := s.activeTurn(a.TurnID)
	if err != nil {
		return err
	}
	s.finish(t, a, origin)
	return nil
}

func (s *drivenSession) activeTurn(id string) (*drivenTurn, error) {
	if s.turn == nil || s.turn.input.ID != id {
		return nil, fmt.Errorf("turn %s is not running", quoted(id))
	}
	return s.turn, nil
}

// endTurn ends a turn as its run did, unless a client has ended it already.
func (s *drivenSession) endTurn(t *drivenTurn, failure error) {
	if t == nil || t != s.turn {
		return
	}
	end := protocol.Action{Type: protocol.ChatTurnComplete, TurnID: t.input.ID}
	switch {
	case t.ctx.Err() != nil:
		end.Type = protocol.ChatTurnCancelled
	case failure != nil:
		end.Type, end.Part = protocol.ChatError, protocol.ErrorPart("error", failure.Error())
	}
	s.finish(t, end, nil)
}

// finish goes on with the queue only after a turn that is complete, so that cancelling stops the work.
func (s *drivenSession) finish(t *drivenTurn, end protocol.Action, origin *protocol.Origin) {
	t.abort()
	s.turn = nil
	end.Duration = cmp.Or(end.Duration, new(time.Since(t.startedAt).Milliseconds()))
	s.publish(end, origin)
	if end.Type == protocol.ChatTurnComplete {
		s.startQueued()
	}
}
