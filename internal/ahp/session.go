package ahp

import (
	"slices"

	"github.com/hookledger/hookledger/internal/ahp/protocol"
)

// A sessionKey names a session as the ledger does.
type sessionKey struct{ agent, id string }

// A session is one that a client is subscribed to, or that is live. It has two
// channels, its own and that of its one chat.
type session struct {
	key sessionKey

	// Host.mu guards these.
	summary       protocol.SessionSummary
	state         protocol.SessionState
	subscriptions []*subscription

	// live is set while the runner drives the session. It is replaced only under both locks.
	live *liveChat
	// feed follows the recorded chat, while that has subscribers. Host.reading guards it.
	feed *feed
}

// A subscription is a client's, to one of a session's channels.
type subscription struct {
	client  *client
	uri     string // as the client spells it
	session *session
	toChat  bool
	// firstTurn is the number of the oldest recorded turn that it has been sent. Host.reading guards it.
	firstTurn int
}

// end needs Host.mu.
func (sub *subscription) end() {
	delete(sub.client.subscriptions, sub.uri)
	s := sub.session
	s.subscriptions = slices.DeleteFunc(s.subscriptions, func(other *subscription) bool { return other == sub })
}

func newSession(key sessionKey, summary protocol.SessionSummary, readOnly bool) *session {
	chat := chatSummaryOf(&summary)
	if readOnly {
		chat.Interactivity = protocol.ReadOnly
	}
	return &session{key: key, summary: summary, state: protocol.SessionState{
		Provider: summary.Provider, Title: summary.Title, Status: summary.Status, Folders: summary.Folders,
		Lifecycle: protocol.Ready, ActiveClients: []protocol.ActiveClient{},
		Chats: []protocol.ChatSummary{chat}, DefaultChat: chat.Resource, Meta: summary.Meta,
	}}
}

func chatSummaryOf(s *protocol.SessionSummary) protocol.ChatSummary {
	return protocol.ChatSummary{Resource: s.DefaultChat, Title: s.Title, Status: s.Status, ModifiedAt: s.ModifiedAt}
}

// chat returns the summary of the session's chat. It needs Host.mu.
func (s *session) chat() *protocol.ChatSummary { return &s.state.Chats[0] }

// subscribers returns those of the chat, or of the session itself. It needs Host.mu.
func (s *session) subscribers(toChat bool) []*subscription {
	return slices.DeleteFunc(slices.Clone(s.subscriptions), func(sub *subscription) bool { return sub.toChat != toChat })
}

// broadcast numbers an action, and sends it to each subscriber in its version. It needs mu.
func (h *Host) broadcast(to []*subscription, action protocol.Action, origin *protocol.Origin) {
	type form struct {
		uri     string
		version protocol.Version
	}
	frames, reached := map[form][]byte{}, map[*client]bool{}
	seq := h.nextSeq()
	for _, sub := range to {
		if sub.client.subscriptions[sub.uri] != sub { // it has ended since it was picked
			continue
		}
		if !sub.client.version.Has(action.Type) {
			continue
		}
		if reached[sub.client] { // it has the channel under two addresses, and may ignore a number that it has seen
			seq = h.nextSeq()
			clear(frames)
		}
		reached[sub.client] = true
		f := form{sub.uri, sub.client.version}
		if frames[f] == nil {
			envelope := protocol.Envelope[protocol.Action]{Channel: f.uri, Action: action.For(f.version), ServerSeq: seq, Origin: origin}
			frames[f] = h.encode(protocol.Notify(protocol.MethodAction, envelope))
		}
		sub.client.outbox.put(frames[f])
	}
}

// changeSession applies an action to a session's own state, and sends it. It needs mu.
func (h *Host) changeSession(s *session, action protocol.Action, origin *protocol.Origin) {
	s.state.Apply(&action)
	h.broadcast(s.subscribers(false), action, origin)
}

// summarize brings a session's state in line with a new summary. It needs mu.
func (h *Host) summarize(s *session, summary protocol.SessionSummary) {
	s.summary = summary
	s.state.Status, s.state.Folders = summary.Status, summary.Folders // no action sets these
	if s.state.Title != summary.Title {
		h.changeSession(s, protocol.Action{Type: protocol.SessionTitleChanged, Title: &summary.Title}, nil)
	}
	chat := s.chat()
	flags := chat.Status
	if s.live != nil { // a chat is marked as read apart from its session
		flags = s.live.state.Status
	}
	changes := protocol.ChatChanges{
		Title:      ifChanged(chat.Title, summary.Title),
		Status:     ifChanged(chat.Status, flags.WithActivity(summary.Status)),
		ModifiedAt: ifChanged(chat.ModifiedAt, summary.ModifiedAt),
	}
	if changes != (protocol.ChatChanges{}) {
		h.changeSession(s, protocol.Action{Type: protocol.SessionChatUpdated, Chat: chat.Resource, Changes: &changes}, nil)
	}
}

func ifChanged[T comparable](old, value T) *T {
	if old == value {
		return nil
	}
	return &value
}

// closeSession ends a session's subscriptions. It needs both locks.
func (h *Host) closeSession(s *session) {
	for _, sub := range slices.Clone(s.subscriptions) {
		sub.end()
	}
	delete(h.sessions, s.key)
}
