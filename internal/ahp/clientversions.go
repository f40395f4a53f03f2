package ahp

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"sync"

	"github.com/hookledger/hookledger/internal/ahp/protocol"
	"github.com/hookledger/hookledger/internal/fsx"
)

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
