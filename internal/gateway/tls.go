package gateway

import (
	"crypto/tls"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/hookledger/hookledger/internal/remote"
)

// A certificate is read again whenever its files change, so that renewing it
// needs no restart.
type certificate struct {
	certFile, keyFile string

	mu      sync.Mutex
	pair    *tls.Certificate
	changed [2]time.Time
}

// loadTLS returns the settings for both listeners, or nil with no certificate.
func loadTLS(certFile, keyFile string, report func(error)) (*tls.Config, error) {
	if certFile == "" {
		return nil, nil
	}
	c := &certificate{certFile: certFile, keyFile: keyFile}
	if _, err := c.current(); err != nil {
		return nil, err
	}
	return &tls.Config{MinVersion: tls.VersionTLS12, GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
		pair, err := c.current()
		if err != nil { // as when only one of the two files is new yet
			report(fmt.Errorf("%w; the last good certificate is still in use", err))
		}
		return pair, nil
	}}, nil
}

// current returns the last good pair, even with an error.
func (c *certificate) current() (*tls.Certificate, error) {
	var changed [2]time.Time
	for i, path := range [...]string{c.certFile, c.keyFile} {
		if info, err := os.Stat(path); err == nil {
			changed[i] = info.ModTime()
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.pair != nil && changed == c.changed {
		return c.pair, nil
	}
	pair, err := remote.LoadKeyPair(c.certFile, c.keyFile)
	if err != nil {
		return c.pair, fmt.Errorf("read the TLS certificate and key: %w", err)
	}
	c.pair, c.changed = &pair, changed
	return c.pair, nil
}
