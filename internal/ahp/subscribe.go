package ahp

import (
	"slices"

	"github.com/hookledger/hookledger/internal/ahp/protocol"
)

// A snapshot's state is the root's, a session's or a chat's.
type snapshot = protocol.Snapshot[any]

// An opening is a subscription whose turns have been read, and that has yet to be attached.
type opening struct {
	uri     string
	session *session // nil for the root
	toChat  bool
	size    pageSize
	page    turnPage // of a recorded chat
}

type subscribeParams struct {
	Channel string `json:"channel"`
	View    struct {
		Turns *int `json:"turns"`
	} `json:"view"`
}

type subscribeResult struct {
	Snapshot snapshot `json:"snapshot"`
}

var errTooManySubscriptions = protocol.Errorf(protocol.CodeInvalidRequest,
	"a client may have at most %d subscriptions; unsubscribe from some", MaxSubscriptions)

func (h *Host) subscribe(r *request, p subscribeParams) error {
	size := wholeChat
	if p.View.Turns != nil {
		size.turns = max(*p.View.Turns, 1) // the last turn may yet go on
	}
	drafts := h.readDrafts([]string{p.Channel}, size)
	return h.refresh(func(ix *index) error {
		o, err := h.open(ix, p.Channel, size, drafts)
		if err != nil {
			return err
		}
		h.mu.Lock()
		defer h.mu.Unlock()
		isNew := o.session != nil && r.client.subscriptions[o.uri] == nil
		if isNew && len(r.client.subscriptions) >= MaxSubscriptions {
			return errTooManySubscriptions
		}
		return r.reply(subscribeResult{h.attach(r.client, o)})
	})
}

// openAll leaves out the channels that do not exist.
func (h *Host) openAll(ix *index, channels []string, size pageSize, drafts drafts) (openings []opening, err error) {
	for i, uri := range channels {
		if slices.Contains(channels[:i], uri) {
			continue
		}
		o, err := h.open(ix, uri, size, drafts)
		if isNotFound(err) {
			continue
		}
		if err != nil {
			return nil, err
		}
		openings = append(openings, o)
	}
	return openings, nil
}

func (h *Host) open(ix *index, uri string, size pageSize, drafts drafts) (opening, error) {
	o := opening{uri: uri, size: size}
	if uri == protocol.RootURI {
		return o, nil
	}
	var err error
	o.session, o.toChat, err = h.resolve(ix, uri)
	if err == nil && o.toChat && o.session.live == nil {
		o.page, err = h.latestTurns(ix, o.session, size, drafts[o.session.key])
	}
	return o, err
}

// attach subscribes a client, and returns the state that its next action follows. It needs both locks.
func (h *Host) attach(c *client, o opening) snapshot {
	snap := snapshot{Resource: o.uri, FromSeq: h.seq}
	s := o.session
	if s == nil {
		c.watchesRoot = true
		snap.State = protocol.RootState{Agents: h.agents}
		return snap
	}
	if earlier := c.subscriptions[o.uri]; earlier != nil {
		earlier.end()
	}
	sub := &subscription{client: c, uri: o.uri, session: s, toChat: o.toChat, firstTurn: o.page.first}
	c.subscriptions[o.uri] = sub
	s.subscriptions = append(s.subscriptions, sub)
	switch {
	case !o.toChat:
		snap.State = s.state.For(c.version)
	case s.live != nil:
		state := s.live.state
		page := s.live.page(s.live.nextTurn(), o.size)
		state.Turns, state.TurnsNextCursor = page.turns, turnCursor(page.first)
		sub.firstTurn = page.first
		snap.State = state.For(c.version)
	default:
		snap.State = o.page.chatState(*s.chat()).For(c.version)
	}
	return snap
}

func (h *Host) unsubscribe(r *request, p channelParams) error {
	h.mu.Lock()
	if p.Channel == protocol.RootURI {
		r.client.watchesRoot = false
	}
	sub := r.client.subscriptions[p.Channel]
	if sub != nil {
		sub.end()
	}
	h.mu.Unlock()
	if sub != nil && !sub.toChat && h.runner != nil {
		h.runner.unsubscribed(r.client.id, sub.session.key)
	}
	return r.reply(nil)
}

type fetchTurnsParams struct {
	Channel string `json:"channel"`
	Cursor  string `json:"cursor"`
}

// fetchTurns sends the older turns to the one client, since each has its own window on a chat.
func (h *Host) fetchTurns(r *request, p fetchTurnsParams) error {
	return h.refresh(func(ix *index) error {
		h.mu.Lock()
		sub := r.client.subscriptions[p.Channel]
		h.mu.Unlock()
		if sub == nil || !sub.toChat {
			return protocol.Errorf(protocol.CodeSessionNotFound, "this client is subscribed to no chat at %s", quoted(p.Channel))
		}
		if p.Cursor != "" && p.Cursor != turnCursor(sub.firstTurn) {
			return protocol.Errorf(protocol.CodeInvalidParams, "the cursor %s is not the chat's turnsNextCursor", quoted(p.Cursor))
		}
		if sub.firstTurn > 1 {
			page, err := h.olderTurns(ix, sub.session, sub.firstTurn)
			if err != nil {
				return err
			}
			sub.firstTurn = page.first
			h.send([]*subscription{sub}, page.loadedAction())
		}
		return r.reply(struct{}{})
	})
}
