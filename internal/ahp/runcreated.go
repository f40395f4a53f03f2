package ahp

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"path/filepath"
	"sync"

	"github.com/hookledger/hookledger/internal/ahp/protocol"
	"github.com/hookledger/hookledger/internal/fsx"
)

// createdSessions are those that clients created and have not disposed of. Only
// they can be resumed, since any other may be open in a terminal.
//
// Each has a file, named by a hash of its key, that holds the scheme of its URI.
// The rest comes from the ledger, so a purge has nothing to erase here.
type createdSessions struct {
	dir string

	mu      sync.Mutex
	schemes map[string]string // by file name
}

func loadCreatedSessions(dir string) (*createdSessions, error) {
	entries, err := fsx.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	c := &createdSessions{dir: dir, schemes: map[string]string{}}
	for _, entry := range entries {
		const maxScheme = 64
		scheme, err := fsx.ReadSmall(filepath.Join(dir, entry.Name()), maxScheme)
		if err == nil && len(scheme) > 0 { // a damaged file leaves its session read-only
			c.schemes[entry.Name()] = string(scheme)
		}
	}
	return c, nil
}

func createdName(key sessionKey) string {
	sum := sha256.Sum256([]byte(key.agent + "\x00" + key.id))
	return hex.EncodeToString(sum[:16])
}

func (c *createdSessions) uri(key sessionKey) (uri string, found bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	scheme, found := c.schemes[createdName(key)]
	if !found {
		return "", false
	}
	return protocol.SessionURI(scheme, key.id), true
}

func (c *createdSessions) add(key sessionKey, uri string) error {
	name := createdName(key)
	scheme, _ := protocol.SplitURI(uri)
	err := fsx.WriteFile(filepath.Join(c.dir, name), []byte(scheme))
	if err != nil {
		return fmt.Errorf("save the session: %w", err)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.schemes[name] = scheme
	return nil
}

func (c *createdSessions) remove(key sessionKey) error {
	name := createdName(key)
	c.mu.Lock()
	delete(c.schemes, name)
	c.mu.Unlock()
	return fsx.Remove(filepath.Join(c.dir, name))
}
