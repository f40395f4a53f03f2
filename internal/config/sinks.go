package config

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hookledger/hookledger/internal/when"
	"github.com/hookledger/hookledger/taxonomy"
)

// A Sink is one [[sinks]] table: somewhere that sync forwards events to.
type Sink struct {
	// Name tells apart sinks with one URL, and keeps a sink's place if its URL changes.
	Name string `toml:"name,omitempty" json:"name,omitempty"`
	URL  URL    `toml:"url" json:"url"`
	// Since is a string, or one of TOML's unquoted dates.
	Since any `toml:"since" json:"since"`
	Filter
	Credentials
	HTTP
	Stream Stream `toml:"stream,omitempty" json:"stream,omitzero"`
}

// Start returns the sink's since, however it was written.
func (s *Sink) Start() Since { return sinceOf(s.Since) }

// A Filter says which events a sink gets, and how much of them. An empty list
// stands for all.
type Filter struct {
	Projects     []string `toml:"projects,omitempty" json:"projects,omitempty"`
	Agents       []string `toml:"agents,omitempty" json:"agents,omitempty"`
	Kinds        []string `toml:"kinds,omitempty" json:"kinds,omitempty"`
	MetadataOnly bool     `toml:"metadata_only,omitempty" json:"metadata_only,omitempty"`
	// NoRelay keeps back whatever came from any stream.
	NoRelay bool `toml:"no_relay,omitempty" json:"no_relay,omitempty"`
}

// Credentials say where the secrets for a server are, and hold none.
type Credentials struct {
	TokenEnv     string `toml:"token_env,omitempty" json:"token_env,omitempty"`
	TokenFile    string `toml:"token_file,omitempty" json:"token_file,omitempty"`
	User         string `toml:"user,omitempty" json:"user,omitempty"`
	PasswordEnv  string `toml:"password_env,omitempty" json:"password_env,omitempty"`
	PasswordFile string `toml:"password_file,omitempty" json:"password_file,omitempty"`
	NkeyFile     string `toml:"nkey_file,omitempty" json:"nkey_file,omitempty"`
	CredsFile    string `toml:"creds_file,omitempty" json:"creds_file,omitempty"`
	TLSCA        string `toml:"tls_ca,omitempty" json:"tls_ca,omitempty"`
	TLSCert      string `toml:"tls_cert,omitempty" json:"tls_cert,omitempty"`
	TLSKey       string `toml:"tls_key,omitempty" json:"tls_key,omitempty"`
}

// Check reports credentials that cannot work together.
func (c *Credentials) Check() error {
	for _, name := range [...]string{c.TokenEnv, c.PasswordEnv} {
		if !isVariable(name) {
			return errors.New("token_env and password_env take the name of an environment variable, in capitals")
		}
	}
	switch {
	case c.TokenEnv != "" && c.TokenFile != "", c.PasswordEnv != "" && c.PasswordFile != "":
		return errors.New("a secret is given both by variable and by file; keep one")
	case c.User == "" && c.PasswordEnv+c.PasswordFile != "":
		return errors.New("a password needs a user")
	case (c.TLSCert == "") != (c.TLSKey == ""):
		return errors.New("tls_cert and tls_key go together")
	}
	return nil
}

// isVariable reports whether name is empty or like an environment variable's.
// Whoever put the secret itself there must not see it printed.
func isVariable(name string) bool {
	return strings.Trim(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") == ""
}

// Stream holds the settings for a JetStream stream that has to be created.
type Stream struct {
	Name            string `toml:"name,omitempty" json:"name,omitempty"`
	Replicas        int    `toml:"replicas,omitempty" json:"replicas,omitempty"`
	MaxAge          string `toml:"max_age,omitempty" json:"max_age,omitempty"`
	MaxBytes        int64  `toml:"max_bytes,omitempty" json:"max_bytes,omitempty"`
	MaxEvents       int64  `toml:"max_events,omitempty" json:"max_events,omitempty"`
	DuplicateWindow string `toml:"duplicate_window,omitempty" json:"duplicate_window,omitempty"`
}

// Durations returns MaxAge and DuplicateWindow, with 0 for one that is not set.
func (s *Stream) Durations() (maxAge, window time.Duration, err error) {
	if s.MaxAge != "" {
		maxAge, err = when.Duration(s.MaxAge)
		if err != nil {
			return 0, 0, fmt.Errorf("stream.max_age: %w", err)
		}
	}
	if s.DuplicateWindow != "" {
		window, err = when.Duration(s.DuplicateWindow)
		if err != nil {
			return 0, 0, fmt.Errorf("stream.duplicate_window: %w", err)
		}
	}
	return maxAge, window, nil
}

// Label names a sink to people, and to its cursor. It holds no secret.
func (s *Sink) Label() string { return cmp.Or(s.Name, s.URL.String()) }

func checkSinks(all []Sink) (problems error) {
	for i := range all {
		err := all[i].check()
		if err == nil && slices.ContainsFunc(all[:i], func(s Sink) bool { return s.Label() == all[i].Label() }) {
			err = fmt.Errorf("another sink is called %s too; give each a name of its own", all[i].Label())
		}
		if err != nil {
			problems = errors.Join(problems, fmt.Errorf("sink %d: %w", i+1, err))
		}
	}
	return problems
}

func (s *Sink) check() error {
	if s.URL.Scheme() == "" {
		return errors.New(`url must be like "nats://127.0.0.1:4222" or "file:///mnt/backup"`)
	}
	if s.Start().Text == "" {
		return errors.New(`since is missing; write "all" to send the whole ledger, or "now" or a date to leave out the past`)
	}
	if _, err := s.Start().Time(time.Now().UTC()); err != nil { // UTC: loading the local zone would slow the hook
		return fmt.Errorf(`since: %w, or "all"`, err)
	}
	for _, kind := range s.Kinds {
		family := strings.TrimSuffix(kind, ".*")
		inFamily := func(k taxonomy.Kind) bool { return strings.HasPrefix(string(k)+".", family+".") }
		if !taxonomy.Kind(family).IsProduct() && !slices.ContainsFunc(taxonomy.Kinds(), inFamily) {
			return fmt.Errorf("kinds: %q is not a kind of event, or a family of them such as \"tool\"", kind)
		}
	}
	hasNegativeLimit := s.Stream.MaxBytes < 0 || s.Stream.MaxEvents < 0
	if s.Stream.Replicas < 0 || s.Stream.Replicas > 5 || hasNegativeLimit {
		return errors.New("stream.replicas must be 1 to 5, and no limit can be negative")
	}
	_, _, err := s.Stream.Durations()
	return cmp.Or(err, s.Check(), s.HTTP.check(s.URL.Scheme()), checkGlobs("projects", s.Projects))
}
