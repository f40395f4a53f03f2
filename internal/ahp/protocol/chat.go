package protocol

import (
	"encoding/json"
	"slices"
	"time"
)

// ReadOnly is the Interactivity of a chat that takes no message.
const ReadOnly = "read-only"

// A ChatSummary is a chat in its session's list.
type ChatSummary struct {
	Resource      string          `json:"resource"`
	Title         string          `json:"title"`
	Status        Status          `json:"status"`
	Activity      string          `json:"activity,omitempty"`
	ModifiedAt    string          `json:"modifiedAt"`
	Origin        json.RawMessage `json:"origin,omitempty"`
	Interactivity string          `json:"interactivity,omitempty"`
}

// ChatChanges are new values for a ChatSummary. Nil leaves a field as it is.
type ChatChanges struct {
	Title      *string `json:"title,omitempty"`
	Status     *Status `json:"status,omitempty"`
	Activity   *string `json:"activity,omitempty"`
	ModifiedAt *string `json:"modifiedAt,omitempty"`
}

// ChatState is the state of a chat's channel.
type ChatState struct {
	ChatSummary
	// Turns are the latest that have ended. TurnsNextCursor asks for those before them.
	Turns           []Turn           `json:"turns"`
	TurnsNextCursor string           `json:"turnsNextCursor,omitempty"`
	ActiveTurn      *Turn            `json:"activeTurn,omitempty"`
	SteeringMessage *PendingMessage  `json:"steeringMessage,omitempty"`
	QueuedMessages  []PendingMessage `json:"queuedMessages,omitempty"`
	Draft           *Message         `json:"draft,omitempty"`
}

// A PendingMessage waits for the agent to take it.
type PendingMessage struct {
	ID      string  `json:"id"`
	Message Message `json:"message"`
}

// The kinds of pending message.
const (
	Steering = "steering"
	Queued   = "queued"
)

// Apply is the reducer of a chat. It ignores an action that does not fit the state.
func (c *ChatState) Apply(a *Action) {
	if a.Validate() != nil {
		return
	}
	switch a.Type {
	case ChatTurnStarted:
		c.startTurn(a)
	case ChatTruncated:
		c.truncate(a.TurnID)
	case ChatTurnsLoaded:
		c.load(a.Turns)
		c.TurnsNextCursor = a.TurnsNextCursor
	case ChatDraftChanged:
		c.Draft = a.Draft
	case ChatIsReadChanged:
		c.Status = c.Status.with(StatusRead, *a.IsRead)
	case ChatPendingMessageSet:
		c.setPending(a.Kind, PendingMessage{ID: a.ID, Message: *a.Message})
	case ChatPendingMessageRemoved:
		c.removePending(a.Kind, a.ID)
	case ChatQueuedMessagesReordered:
		c.reorderQueue(a.Order)
	default:
		c.applyToTurn(a)
	}
}

func (c *ChatState) startTurn(a *Action) {
	c.ActiveTurn = NewTurn(a)
	c.ModifiedAt = a.StartedAt
	c.Status = c.Status.WithActivity(StatusInProgress) &^ StatusRead
	if a.QueuedMessageID != "" {
		c.removePending(Steering, a.QueuedMessageID)
		c.removePending(Queued, a.QueuedMessageID)
	}
}

func (c *ChatState) applyToTurn(a *Action) {
	turn := c.ActiveTurn
	if turn == nil || turn.ID != a.TurnID {
		return
	}
	turn.Apply(a)
	switch a.Type {
	case ChatToolCallReady, ChatToolCallConfirmed, ChatToolCallComplete:
		c.Status = c.Status.WithActivity(turn.Status())
	case ChatTurnComplete, ChatTurnCancelled, ChatError:
		c.Status = c.Status.WithActivity(turn.Status())
		c.Turns, c.ActiveTurn = append(c.Turns, *turn), nil
		started, err := time.Parse(time.RFC3339, turn.StartedAt)
		if err == nil {
			c.ModifiedAt = Stamp(started.Add(time.Duration(*turn.Duration) * time.Millisecond))
		}
	}
}

// truncate drops every turn after the given one, or all if none is given.
func (c *ChatState) truncate(lastKept string) {
	kept := 0
	if lastKept == "" {
		c.TurnsNextCursor = ""
	} else {
		kept = 1 + slices.IndexFunc(c.Turns, func(t Turn) bool { return t.ID == lastKept })
		if kept == 0 {
			return
		}
	}
	c.Turns, c.ActiveTurn = slices.Delete(c.Turns, kept, len(c.Turns)), nil
	c.Status = c.Status.WithActivity(StatusIdle)
}

func (c *ChatState) load(older []Turn) {
	held := map[string]bool{}
	for i := range c.Turns {
		held[c.Turns[i].ID] = true
	}
	missing := slices.DeleteFunc(slices.Clone(older), func(t Turn) bool { return held[t.ID] })
	c.Turns = slices.Insert(c.Turns, 0, missing...)
}

func (c *ChatState) setPending(kind string, message PendingMessage) {
	if kind == Steering {
		c.SteeringMessage = &message
		return
	}
	c.QueuedMessages = upsert(c.QueuedMessages, message, func(m PendingMessage) bool { return m.ID == message.ID })
}

func (c *ChatState) removePending(kind, id string) {
	if kind != Steering {
		c.QueuedMessages = slices.DeleteFunc(c.QueuedMessages, func(m PendingMessage) bool { return m.ID == id })
	} else if c.SteeringMessage != nil && c.SteeringMessage.ID == id {
		c.SteeringMessage = nil
	}
}

// reorderQueue leaves the messages that the order omits at the end.
func (c *ChatState) reorderQueue(order []string) {
	place := func(m PendingMessage) int {
		i := slices.Index(order, m.ID)
		if i < 0 {
			return len(order)
		}
		return i
	}
	slices.SortStableFunc(c.QueuedMessages, func(a, b PendingMessage) int { return place(a) - place(b) })
}
