package ahp

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"sync"

	"github.com/coder/websocket"

	"github.com/hookledger/hookledger/internal/ahp/protocol"
	"github.com/hookledger/hookledger/internal/fsx"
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
	err := h.versions.remember(id, version)
	if err != nil {
		h.options.Warn(err)
	}
	return h.refresh(func(ix *index) error {
		openings, err := h.openAll(ix, channels)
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

// clientVersions remembers which version the latest clients agreed on, even
// across a restart, because reconnect does not say.
type clientVersions struct {
	path string

	mu      sync.Mutex
	clients []clientVersion // the latest last
}

type clientVersion struct {
	ID      string           `json:"client_id"`
	Version protocol.Version `json:"version"`
}

const rememberedClients = 4 * MaxClients

func loadClientVersions(stateDir string) *clientVersions {
	v := &clientVersions{path: filepath.Join(stateDir, "clients.json")}
	data, err := fsx.ReadSmall(v.path, 1<<20)
	if err == nil {
		_ = json.Unmarshal(data, &v.clients) // the next handshake replaces a damaged file
	}
	return v
}

// of returns the newest version for a client that is not known.
func (v *clientVersions) of(id string) protocol.Version {
	v.mu.Lock()
	defer v.mu.Unlock()
	for _, c := range v.clients {
		if c.ID == id && slices.Contains(protocol.Versions(), c.Version) {
			return c.Version
		}
	}
	return protocol.Versions()[0]
}

func (v *clientVersions) remember(id string, version protocol.Version) error {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.clients = slices.DeleteFunc(v.clients, func(c clientVersion) bool { return c.ID == id })
	v.clients = append(v.clients, clientVersion{id, version})
	v.clients = v.clients[max(len(v.clients)-rememberedClients, 0):]
	data, err := json.Marshal(v.clients)
	if err != nil {
		return err
	}
	return fsx.Update(v.path, data)
}
