package ahp

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/hookledger/hookledger/internal/ahp/protocol"
)

// This file takes the requests that would change a session to the runner, or refuses them.

var (
	errWatchOnly = protocol.Errorf(protocol.CodePermissionDenied,
		"this host is read-only; to run sessions, start hookledger ahp with --allow-run")
	errRecorded = protocol.Errorf(protocol.CodePermissionDenied,
		"this is a recorded session, which is read-only; to erase it, run hookledger purge")
)

func (h *Host) createSession(r *request, p protocol.CreateSessionParams) error {
	if h.runner == nil {
		return errWatchOnly
	}
	err := h.runner.createSession(r.client.id, &p)
	if err != nil {
		return err
	}
	return r.reply(nil)
}

func (h *Host) disposeSession(r *request, p channelParams) error {
	target, err := h.target(r.client, p.Channel)
	if err != nil {
		return err
	}
	if target.toChat {
		return protocol.Errorf(protocol.CodeInvalidParams, "%s is a chat; dispose its session", quoted(p.Channel))
	}
	err = h.mayDrive(target.key)
	if err == nil {
		err = h.runner.disposeSession(target.key)
	}
	if err != nil {
		return err
	}
	return r.reply(nil)
}

// A target is the session or chat at which a client aims a request.
type target struct {
	key    sessionKey
	toChat bool
}

func (h *Host) target(c *client, uri string) (t target, err error) {
	h.mu.Lock()
	sub := c.subscriptions[uri]
	h.mu.Unlock()
	if sub != nil {
		return target{sub.session.key, sub.toChat}, nil
	}
	err = h.refresh(func(ix *index) error {
		s, toChat, err := h.resolve(ix, uri)
		if err == nil {
			t = target{s.key, toChat}
		}
		return err
	})
	return t, err
}

func (h *Host) mayDrive(key sessionKey) error {
	if h.runner == nil {
		return errWatchOnly
	}
	_, resumable := h.address(key)
	if !h.isLive(key) && !resumable {
		return errRecorded
	}
	return nil
}

type dispatchParams struct {
	Channel   string          `json:"channel"`
	ClientSeq int64           `json:"clientSeq"`
	Action    json.RawMessage `json:"action"`
}

// dispatchAction gives an action that is refused back to its sender, with the reason.
func (h *Host) dispatchAction(r *request, p dispatchParams) error {
	origin := protocol.Origin{ClientID: r.client.id, ClientSeq: p.ClientSeq}
	err := h.dispatch(r.client, p, origin)
	if isNotFound(err) { // for which the protocol wants no echo
		return err
	}
	if err != nil {
		h.mu.Lock()
		defer h.mu.Unlock()
		r.client.outbox.put(h.encode(protocol.Notify(protocol.MethodAction, protocol.Envelope[json.RawMessage]{
			Channel: p.Channel, Action: p.Action, ServerSeq: h.nextSeq(), Origin: &origin, RejectionReason: err.Error(),
		})))
	}
	return r.reply(nil)
}

func (h *Host) dispatch(c *client, p dispatchParams, origin protocol.Origin) error {
	if p.Channel == protocol.RootURI {
		return errors.New("this host has no settings that a client can change")
	}
	target, err := h.target(c, p.Channel)
	if err != nil {
		return err
	}
	err = h.mayDrive(target.key)
	if err != nil {
		return err
	}
	action, err := decodeAction(p.Action)
	if err != nil {
		return err
	}
	if !c.version.Has(action.Type) {
		return fmt.Errorf("protocol version %s has no %s", c.version, action.Type)
	}
	if action.Type.OnChat() != target.toChat {
		return errors.New(quoted(string(action.Type)) + " does not belong on this channel")
	}
	err = action.Validate()
	if err != nil {
		return err
	}
	return h.runner.dispatch(target.key, action, origin)
}

// decodeAction takes any number as a duration, since a client's clock may count fractions of a millisecond.
func decodeAction(data json.RawMessage) (protocol.Action, error) {
	var sent struct {
		protocol.Action
		Duration *float64 `json:"duration"`
	}
	err := json.Unmarshal(data, &sent)
	if err != nil {
		return protocol.Action{}, errors.New("the action cannot be read: " + describeMismatch(err))
	}
	if sent.Duration != nil {
		// Every client adds it to the turn's start, and fails if the sum is no date.
		const longest = float64(math.MaxInt64 / time.Millisecond)
		sent.Action.Duration = new(int64(min(max(*sent.Duration, 0), longest)))
	}
	return sent.Action, nil
}
