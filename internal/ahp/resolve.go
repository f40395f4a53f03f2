package ahp

import (
	"errors"

	"github.com/hookledger/hookledger/internal/ahp/protocol"
	"github.com/hookledger/hookledger/projector/sessions"
)

// A channelName is a client's address for a session or its chat: one that the host publishes, or that of an export.
type channelName struct {
	sessionURI string
	key        sessionKey // its agent is the URI's scheme
	anyAgent   bool
	toChat     bool
}

func parseChannel(uri string) channelName {
	sessionURI, toChat := protocol.SessionOfChat(uri)
	if !toChat {
		sessionURI = uri
	}
	scheme, id := protocol.SplitURI(sessionURI)
	return channelName{
		sessionURI: sessionURI, key: sessionKey{scheme, id},
		anyAgent: scheme == sessionScheme || scheme == chatScheme,
		toChat:   toChat || scheme == chatScheme,
	}
}

// matches reports whether it names the session with a key and a published address.
func (n channelName) matches(key sessionKey, address string) bool {
	agentFits := n.anyAgent || key.agent == n.key.agent || address == n.sessionURI
	return key.id == n.key.id && agentFits
}

// resolve returns the session that has a channel, and whether that is its chat.
func (h *Host) resolve(ix *index, uri string) (s *session, toChat bool, err error) {
	name := parseChannel(uri)
	s = h.findLive(name)
	if s != nil {
		return s, name.toChat, nil
	}
	heading, err := h.findRecorded(ix, name)
	if err != nil {
		return nil, false, err
	}
	if heading == nil {
		return nil, false, notFound(uri)
	}
	return h.openRecorded(ix, heading), name.toChat, nil
}

func (h *Host) findLive(name channelName) *session {
	h.mu.Lock()
	defer h.mu.Unlock()
	for key, s := range h.sessions {
		if s.live != nil && name.matches(key, s.summary.Resource) {
			return s
		}
	}
	return nil
}

// findRecorded returns nil if the ledger has no such session.
func (h *Host) findRecorded(ix *index, name channelName) (*sessions.Heading, error) {
	headings, err := ix.headingsNamed(name.key.id)
	if err != nil {
		return nil, err
	}
	for i := range headings {
		key := keyOf(&headings[i])
		address, _ := h.address(key)
		if name.matches(key, address) {
			return &headings[i], nil
		}
	}
	return nil, nil
}

func notFound(uri string) error {
	return protocol.Errorf(protocol.CodeSessionNotFound, "there is no session or chat at %s", quoted(uri))
}

func isNotFound(err error) bool {
	refusal, ok := errors.AsType[*protocol.Error](err)
	return ok && refusal.Code == protocol.CodeSessionNotFound
}
