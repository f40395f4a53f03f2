package config

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/when"
	"github.com/hookledger/hookledger/normalize"
)

// Serve is the [serve] table: how hookledger serve listens, and what it puts up with.
type Serve struct {
	Listen     string `toml:"listen" json:"listen"`
	NATSListen string `toml:"nats_listen,omitempty" json:"nats_listen,omitempty"`
	TLSCert    string `toml:"tls_cert,omitempty" json:"tls_cert,omitempty"`
	TLSKey     string `toml:"tls_key,omitempty" json:"tls_key,omitempty"`
	// Insecure lets tokens reach an address other than loopback without TLS.
	Insecure bool `toml:"insecure,omitempty" json:"insecure,omitempty"`
	// AllowHosts are further names that the page answers to, as behind a proxy.
	AllowHosts []string `toml:"allow_hosts,omitempty" json:"allow_hosts,omitempty"`

	MaxBodyBytes int64 `toml:"max_body_bytes" json:"max_body_bytes"`
	// Rate is how many requests a second one user may make on one route.
	Rate          int    `toml:"requests_per_second" json:"requests_per_second"`
	HeaderTimeout string `toml:"header_timeout" json:"header_timeout"`
	BodyTimeout   string `toml:"body_timeout" json:"body_timeout"`

	NATS ServeNATS `toml:"nats,omitempty" json:"nats,omitzero"`
}

// ServeNATS is the stream behind the gateway. With no URL the server is embedded.
type ServeNATS struct {
	URL URL `toml:"url,omitempty" json:"url,omitzero"`
	Credentials
	Stream Stream `toml:"stream,omitempty" json:"stream,omitzero"`
}

func defaultServe() Serve {
	return Serve{Listen: "127.0.0.1:7480", MaxBodyBytes: 8 << 20, Rate: 100, HeaderTimeout: "5s", BodyTimeout: "5s"}
}

// Timeouts returns HeaderTimeout and BodyTimeout.
func (s *Serve) Timeouts() (header, body time.Duration, err error) {
	header, err = when.Duration(s.HeaderTimeout)
	if err != nil {
		return 0, 0, fmt.Errorf("serve.header_timeout: %w", err)
	}
	body, err = when.Duration(s.BodyTimeout)
	if err != nil {
		return 0, 0, fmt.Errorf("serve.body_timeout: %w", err)
	}
	return header, body, nil
}

func (s *Serve) check() error {
	// Below that, the largest events could never come in.
	if s.MaxBodyBytes < envelope.MaxLine || s.MaxBodyBytes > normalize.MaxPayload {
		return fmt.Errorf("serve.max_body_bytes must be from %d to %d", envelope.MaxLine, normalize.MaxPayload)
	}
	if s.Rate < 1 || s.Rate > 1e6 {
		return errors.New("serve.requests_per_second must be from 1 to 1000000")
	}
	_, _, badLimit := s.NATS.Stream.Durations()
	if err := cmp.Or(badLimit, s.NATS.Check()); err != nil {
		return fmt.Errorf("serve.nats: %w", err)
	}
	_, _, err := s.Timeouts()
	return err
}
