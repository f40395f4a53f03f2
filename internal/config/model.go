package config

import (
	"errors"
	"fmt"
	"time"

	"github.com/hookledger/hookledger/internal/when"
)

// The providers.
const (
	ProviderOpenAI    = "openai" // or any server with the same API
	ProviderAnthropic = "anthropic"
	ProviderHost      = "host" // the user's own agents
)

// Model says which model the workers may ask, and how much. With no provider
// none is called, and the limits are for a program's own.
type Model struct {
	Provider string `toml:"provider,omitempty" json:"provider,omitempty"`
	// Host, with ProviderHost, names the one agent that is asked about every agent's turns.
	Host       string `toml:"host,omitempty" json:"host,omitempty"`
	BaseURL    URL    `toml:"base_url" json:"base_url,omitzero"`
	Name       string `toml:"name,omitempty" json:"name,omitempty"`
	APIKeyEnv  string `toml:"api_key_env,omitempty" json:"api_key_env,omitempty"`
	APIKeyFile string `toml:"api_key_file,omitempty" json:"api_key_file,omitempty"`
	// Insecure lets the key cross the network over plain http.
	Insecure bool `toml:"insecure,omitempty" json:"insecure,omitempty"`
	// MaxTokens fixes the cap on a reply, thinking included. With zero it is raised as needed.
	MaxTokens int `toml:"max_tokens,omitzero" json:"max_tokens,omitempty"`
	// Effort says how much the model may think. Empty asks for the least.
	Effort string `toml:"effort,omitempty" json:"effort,omitempty"`

	// Since is a string, or one of TOML's unquoted dates.
	Since       any    `toml:"since,omitempty" json:"since,omitempty"`
	EveryTurns  int    `toml:"every_turns" json:"every_turns"`
	DailyTokens int    `toml:"daily_tokens" json:"daily_tokens"`
	Timeout     string `toml:"timeout" json:"timeout"`
}

// longestCall leaves a background sync the time to end by itself.
const longestCall = 3 * time.Minute

func defaultModel() Model { return Model{EveryTurns: 5, DailyTokens: 200_000, Timeout: "60s"} }

// URL returns the API's root. Only Anthropic has a default, since "openai" names
// a dialect: a line left out must not send anything to a company.
func (m *Model) URL() URL {
	if m.Provider == ProviderAnthropic && m.BaseURL.Reveal() == "" {
		return NewURL("https://api.anthropic.com")
	}
	return m.BaseURL
}

// Start returns how far back turns are sent. Empty means a day before the model's first use.
func (m *Model) Start() Since { return sinceOf(m.Since) }

// Deadline returns how long one call may take.
func (m *Model) Deadline() time.Duration {
	d, _ := when.Duration(m.Timeout) // check has seen it
	return d
}

func (m *Model) check() (problems error) {
	if d := m.Deadline(); d <= 0 || d > longestCall {
		problems = fmt.Errorf(`model.timeout is %q; use a time like "60s", of at most %v`, m.Timeout, longestCall)
	}
	if m.Start().Text != "" {
		if _, err := m.Start().Time(time.Now().UTC()); err != nil { // UTC: loading the local zone would slow the hook
			problems = errors.Join(problems, fmt.Errorf(`model.since: %w, or "all"`, err))
		}
	}
	return errors.Join(problems, m.checkEndpoint(), m.checkEffort(),
		between("model.max_tokens", m.MaxTokens, 0, 1_000_000),
		between("model.every_turns", m.EveryTurns, 1, 100),
		between("model.daily_tokens", m.DailyTokens, 0, 1_000_000_000),
	)
}

func (m *Model) checkEffort() error {
	switch {
	case m.Effort == "":
		return nil
	case m.Provider == ProviderHost:
		return errors.New(`model.effort has no effect with provider = "host"; remove it`)
	}
	return oneOf("model.effort", m.Effort, "none", "minimal", "low", "medium", "high", "default")
}

func (m *Model) checkEndpoint() error {
	hasEndpoint := m.BaseURL.Reveal()+m.APIKeyEnv+m.APIKeyFile != ""
	switch {
	case m.Provider == ProviderHost && hasEndpoint:
		return errors.New(`model.provider "host" uses your agents' own logins; remove base_url, api_key_env and api_key_file`)
	case m.Provider == ProviderHost:
		return nil
	case m.Host != "":
		return errors.New(`model.host works only with provider = "host"`)
	case m.Provider+m.Name == "" && !hasEndpoint:
		return nil
	}
	switch scheme := m.URL().Scheme(); {
	case m.Provider != ProviderOpenAI && m.Provider != ProviderAnthropic:
		return oneOf("model.provider", m.Provider, ProviderOpenAI, ProviderAnthropic, ProviderHost)
	case scheme != "http" && scheme != "https":
		return errors.New(`model.base_url must be like "http://127.0.0.1:11434/v1" or "https://api.openai.com/v1"`)
	case m.Name == "":
		return errors.New("model.name is missing; give the model's name at that provider")
	case !isVariable(m.APIKeyEnv):
		return errors.New("model.api_key_env takes the name of an environment variable, in capitals")
	case m.APIKeyEnv != "" && m.APIKeyFile != "":
		return errors.New("model has both api_key_env and api_key_file; keep one")
	}
	return nil
}
