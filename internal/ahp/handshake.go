package ahp

import (
	"github.com/coder/websocket"

	"github.com/hookledger/hookledger/internal/ahp/protocol"
)

const maxClientIDBytes = 256

type initializeParams struct {
	ProtocolVersions     []string `json:"protocolVersions"`
	ClientID             string   `json:"clientId"`
	InitialSubscriptions []string `json:"initialSubscriptions"`
}

type initializeResult struct {
	ProtocolVersion  string     `json:"protocolVersion"`
	ServerSeq        int64      `json:"serverSeq"`
	ServerInfo       serverInfo `json:"serverInfo"`
	Snapshots        []snapshot `json:"snapshots"`
	DefaultDirectory string     `json:"defaultDirectory,omitempty"`
}

type serverInfo struct {
	Name    string `json:"name"`
	Version string `json:"version,omitempty"`
}

func (h *Host) initialize(r *request, p initializeParams) error {
	chosen, version, err := protocol.Negotiate(p.ProtocolVersions)
	if err != nil && r.client.id == "" {
		r.refuse(err)
		r.client.outbox.finish(websocket.StatusPolicyViolation, "no protocol version in common")
		return nil
	}
	return h.greet(r, p.ClientID, version, p.InitialSubscriptions, func(snapshots []snapshot) any {
		return initializeResult{chosen, h.seq, serverInfo{"hookledger", h.options.Version}, snapshots, h.defaultDirectory()}
	})
}

type reconnectParams struct {
	ClientID      string   `json:"clientId"`
	Subscriptions []string `json:"subscriptions"`
}

type reconnectResult struct {
	Type      string     `json:"type"`
	Snapshots []snapshot `json:"snapshots"`
}

// reconnect always answers with snapshots, which the protocol allows.
func (h *Host) reconnect(r *request, p reconnectParams) error {
	return h.greet(r, p.ClientID, h.versions.of(p.ClientID), p.Subscriptions, func(snapshots []snapshot) any {
		return reconnectResult{"snapshot", snapshots}
	})
}

// greet names a client, and subscribes it to those of the channels that exist.
func (h *Host) greet(r *request, id string, version protocol.Version, channels []string, result func([]snapshot) any) error {
	if r.client.id != "" {
		return protocol.Errorf(protocol.CodeInvalidRequest, "this connection has had its handshake")
	}
	if id == "" || len(id) > maxClientIDBytes {
		return protocol.Errorf(protocol.CodeInvalidParams, "clientId needs 1 to %d bytes", maxClientIDBytes)
	}
	if len(channels) > MaxSubscriptions {
		return errTooManySubscriptions
	}
	err := h.versions.remember(id, version)
	if err != nil {
		h.options.Warn(err)
	}
	size := wholeChat // the chats share the bytes of a few pages
	size.bytes = min(size.bytes, MaxBacklogBytes/max(len(channels), 1))
	drafts := h.readDrafts(channels, size)
	return h.refresh(func(ix *index) error {
		openings, err := h.openAll(ix, channels, size, drafts)
		if err != nil {
			return err
		}
		h.mu.Lock()
		defer h.mu.Unlock()
		r.client.id, r.client.version = id, version
		snapshots := []snapshot{}
		for _, o := range openings {
			snapshots = append(snapshots, h.attach(r.client, o))
		}
		return r.reply(result(snapshots))
	})
}
