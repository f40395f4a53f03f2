package ahp

import (
	"slices"
	"time"

	"github.com/hookledger/hookledger/internal/ahp/protocol"
	"github.com/hookledger/hookledger/projector/sessions"
)

// This file keeps the state of live sessions, which the runner changes.

// A liveChat is one that the runner feeds, in the place of the ledger.
type liveChat struct {
	state protocol.ChatState // guarded by Host.mu
	// firstTurn is the number of the oldest recorded turn in state.
	firstTurn    int
	purgedEvents int // when it became live
}

// nextTurn returns the number of the first turn that has not ended. It needs Host.mu.
func (l *liveChat) nextTurn() int { return l.firstTurn + len(l.state.Turns) }

// page is recording.page, for the turns that the host holds. It needs Host.mu.
func (l *liveChat) page(before int, size pageSize) turnPage {
	end := min(before, l.nextTurn()) - l.firstTurn
	start := end
	for start > 0 && end-start < size.turns {
		encoded, _ := protocol.Encode(l.state.Turns[start-1]) // any error comes again when it is sent
		size.bytes -= len(encoded)
		if size.bytes < 0 && start < end {
			break
		}
		start--
	}
	return turnPage{first: l.firstTurn + start, turns: l.state.Turns[start:end]}
}

func errExists(uri string) error {
	return protocol.Errorf(protocol.CodeSessionExists, "the session %s exists already", quoted(uri))
}

// addLive announces a new session, whose lifecycle is Creating.
func (h *Host) addLive(key sessionKey, uri, folder string) error {
	return h.refresh(func(ix *index) error {
		purgedEvents, err := ix.purgedEvents(key)
		if err != nil {
			return err
		}
		h.mu.Lock()
		defer h.mu.Unlock()
		if _, exists := h.listed[key]; exists {
			return errExists(uri)
		}
		now := protocol.Stamp(time.Now())
		s := newSession(key, protocol.SessionSummary{
			Resource: uri, Provider: key.agent, Title: untitled, Status: protocol.StatusIdle, CreatedAt: now, ModifiedAt: now,
			Folders: protocol.FoldersAt(folder), DefaultChat: protocol.DefaultChatURI(uri),
		}, false)
		s.state.Lifecycle = protocol.Creating
		s.live = &liveChat{protocol.ChatState{ChatSummary: *s.chat(), Turns: []protocol.Turn{}}, 1, purgedEvents}
		h.sessions[key] = s
		h.announce(key, s.summary)
		return nil
	})
}

// takeOver makes a recorded session live, unless it is already. A turn that has no end is cancelled.
func (h *Host) takeOver(key sessionKey) error {
	return h.refresh(func(ix *index) error {
		if s := h.sessions[key]; s != nil && s.live != nil {
			return nil
		}
		heading, err := ix.heading(key)
		if err != nil {
			return err
		}
		if heading == nil {
			return notFound(protocol.SessionURI(key.agent, key.id))
		}
		purgedEvents, err := ix.purgedEvents(key)
		if err != nil {
			return err
		}
		s := h.openRecorded(ix, heading)
		page, err := h.latestTurns(ix, s, wholeChat, nil)
		if err != nil {
			return err
		}
		h.mu.Lock()
		defer h.mu.Unlock()
		s.feed, s.live = nil, &liveChat{page.chatState(*s.chat()), page.first, purgedEvents}
		if turn := s.live.state.ActiveTurn; turn != nil {
			h.changeLive(s, protocol.Action{Type: protocol.ChatTurnCancelled, TurnID: turn.ID, Duration: new(int64(0))}, nil)
		}
		return nil
	})
}

// publish applies an action to a live session or its chat, and sends it. It never waits for a client.
func (h *Host) publish(key sessionKey, action protocol.Action, origin *protocol.Origin) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if s := h.sessions[key]; s != nil && s.live != nil {
		h.changeLive(s, action, origin)
	}
}

// changeLive needs mu.
func (h *Host) changeLive(s *session, action protocol.Action, origin *protocol.Origin) {
	chat := &s.live.state
	if action.Type.OnChat() {
		chat.Apply(&action)
		h.broadcast(s.subscribers(true), action, origin)
		h.listClientCalls(s, &action)
	} else {
		h.changeSession(s, action, origin)
	}
	chat.Title = s.state.Title
	summary := s.summary
	summary.Title, summary.Status, summary.ModifiedAt = chat.Title, s.state.Status.WithActivity(chat.Status), chat.ModifiedAt
	unchanged := summary.Title == s.summary.Title && summary.Status == s.summary.Status && summary.ModifiedAt == s.summary.ModifiedAt
	if !unchanged || chat.Status != s.chat().Status {
		h.summarize(s, summary)
		h.announce(s.key, summary)
	}
}

// listClientCalls keeps the calls that wait for a client in the session's own
// state, which is where VS Code looks for those that it is to carry out. It needs mu.
func (h *Host) listClientCalls(s *session, applied *protocol.Action) {
	turn := s.live.state.ActiveTurn
	for _, request := range slices.Clone(s.state.InputNeeded) {
		isAnswered := applied.Type == protocol.ChatToolCallComplete && applied.ToolCallID == request.ToolCall.ID
		if isAnswered || turn == nil {
			h.changeSession(s, protocol.Action{Type: protocol.SessionInputNeededRemoved, ID: request.ID}, nil)
		}
	}
	if applied.Type != protocol.ChatToolCallReady {
		return
	}
	call := turn.Call(applied.ToolCallID)
	if call.Contributor != nil {
		request := protocol.ClientExecution(s.chat().Resource, turn.ID, *call)
		h.changeSession(s, protocol.Action{Type: protocol.SessionInputNeededSet, Request: &request}, nil)
	}
}

// inspect reads the state of a session, and reports whether it is live. read must not call the host.
func (h *Host) inspect(key sessionKey, read func(*protocol.SessionState, *protocol.ChatState)) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	s := h.sessions[key]
	isLive := s != nil && s.live != nil
	if isLive {
		read(&s.state, &s.live.state)
	}
	return isLive
}

func (h *Host) isLive(key sessionKey) bool {
	return h.inspect(key, func(*protocol.SessionState, *protocol.ChatState) {})
}

// adoptTitle gives a live session that has no title the ledger's, if there is one.
func (h *Host) adoptTitle(s *session, heading *sessions.Heading) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if heading != nil && heading.Title != "" && s.state.Title == untitled {
		h.changeLive(s, protocol.Action{Type: protocol.SessionTitleChanged, Title: &heading.Title}, nil)
	}
}

// release leaves a live session to the ledger, and reports whether it has. It keeps
// one that a client has open, or that the ledger does not have.
func (h *Host) release(key sessionKey) (released bool, err error) {
	err = h.refresh(func(ix *index) error {
		s := h.sessions[key]
		heading, err := ix.heading(key)
		if s == nil || s.live == nil || heading == nil {
			return err
		}
		h.mu.Lock()
		isOpen := len(s.subscriptions) > 0
		h.mu.Unlock()
		if isOpen {
			return nil
		}
		h.handBack(s)
		released = true
		return h.update(ix, key, ix.now)
	})
	return released, err
}

// handBack ends a session's being live. Its subscribers get the ledger's view of it. It needs reading.
func (h *Host) handBack(s *session) {
	h.mu.Lock()
	defer h.mu.Unlock()
	chat := &s.live.state
	var leftovers []protocol.Action
	for _, message := range chat.QueuedMessages {
		leftovers = append(leftovers, protocol.Action{Type: protocol.ChatPendingMessageRemoved, Kind: protocol.Queued, ID: message.ID})
	}
	if message := chat.SteeringMessage; message != nil {
		leftovers = append(leftovers, protocol.Action{Type: protocol.ChatPendingMessageRemoved, Kind: protocol.Steering, ID: message.ID})
	}
	if chat.Status&protocol.StatusRead != 0 {
		leftovers = append(leftovers, protocol.Action{Type: protocol.ChatIsReadChanged, IsRead: new(false)})
	}
	for _, request := range s.state.InputNeeded {
		leftovers = append(leftovers, protocol.Action{Type: protocol.SessionInputNeededRemoved, ID: request.ID})
	}
	for _, client := range s.state.ActiveClients {
		leftovers = append(leftovers, protocol.Action{Type: protocol.SessionActiveClientRemoved, ClientID: client.ClientID})
	}
	for _, action := range leftovers {
		h.changeLive(s, action, nil)
	}
	s.live, s.feed = nil, &feed{stale: true}
}

// releasePurged hands back the live sessions from which anything has been purged. It needs reading.
func (h *Host) releasePurged(ix *index) error {
	for key, s := range h.sessions {
		if s.live == nil {
			continue
		}
		purgedEvents, err := ix.purgedEvents(key)
		if err != nil {
			return err
		}
		if purgedEvents == s.live.purgedEvents {
			continue
		}
		heading, err := ix.heading(key)
		if err != nil {
			return err
		}
		h.handBack(s)
		h.workers.Go(func() { h.runner.purged(key, heading == nil) })
	}
	return nil
}

// remove ends a session's subscriptions and takes it off the list. What was recorded of it is listed anew.
func (h *Host) remove(key sessionKey) error {
	return h.refresh(func(ix *index) error {
		h.mu.Lock()
		defer h.mu.Unlock()
		if s := h.sessions[key]; s != nil {
			h.broadcast(s.subscribers(false), protocol.Action{Type: protocol.SessionChatRemoved, Chat: s.chat().Resource}, nil)
			h.closeSession(s)
		}
		h.announceRemoved(key)
		h.follower.note(key, ix.now)
		return nil
	})
}
