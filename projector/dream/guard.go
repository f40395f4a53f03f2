package dream

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/internal/config"
	"github.com/hookledger/hookledger/internal/home"
	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/projector/model"
)

// NewGuard returns the guard round the program's own model, or else the
// config's. It returns nil if there is neither.
func NewGuard(h home.Home, s *home.Settings, own model.Model, registry adapters.Registry) *model.Guard {
	c := &s.Model
	g := &model.Guard{
		State: stateOf(h), DailyTokens: c.DailyTokens, MaxTokens: c.MaxTokens, Deadline: c.Deadline(), Now: time.Now,
		Allowed: func() bool { return Allowed(h, h.Load()) },
	}
	var key string
	switch {
	case own != nil:
		g.Model, g.Label = own, "the program's own"
	case c.Provider == "":
		return nil
	case c.Provider == config.ProviderHost:
		hosts := NewHosts(h, c, registry)
		g.Model, g.Broken = hosts, hosts.Check()
		g.Label = textx.Join(" through ", c.Name, cmp.Or(c.Host, "your own agents"))
	default:
		g.Label = fmt.Sprintf("%s at %s", c.Name, c.URL())
		g.Model, key, g.Broken = openModel(h, c)
	}
	g.Redact = func(text string) string { return s.Redactor().Text(withoutKey(text, key)) }
	return g
}

// NewHosts returns the user's own agents as a model, under a config.
func NewHosts(h home.Home, c *config.Model, registry adapters.Registry) *model.Hosts {
	return &model.Hosts{
		Adapters: registry, Only: c.Host, Name: c.Name,
		User:  adapters.User{Home: h.UserHome(), Getenv: h.Getenv},
		State: stateOf(h),
	}
}

// Allowed reports whether a model may be asked now.
func Allowed(h home.Home, s *home.Settings) bool {
	_, paused := h.Paused(time.Now())
	nested := h.Getenv(adapters.NestedVariable) != ""
	configAllows := s.Err == nil && s.Memory.Mode == config.MemoryFull
	return configAllows && !paused && !nested
}

// stateOf is in data/, so that deleting state/ neither lifts the daily cap nor sends anything again.
func stateOf(h home.Home) model.State { return model.State(h.Path("data", "model")) }

// withoutKey takes out the key, whatever it looks like. A very short one is a
// local server's placeholder, such as "ollama", and an ordinary word.
func withoutKey(text, key string) string {
	if len(key) < 8 {
		return text
	}
	return strings.ReplaceAll(text, key, "[REDACTED:api_key]")
}

// openModel returns the client for a config that names a provider, and the key that
// it sends. No variable is read but the one that the config names.
func openModel(h home.Home, c *config.Model) (m model.Model, key string, err error) {
	key, err = h.ReadSecret("api_key", c.APIKeyEnv, h.Resolve(c.APIKeyFile))
	if err != nil {
		return nil, "", err
	}
	open := model.OpenAI
	if c.Provider == config.ProviderAnthropic {
		open = model.Anthropic
	}
	m, err = open(model.Endpoint{BaseURL: c.URL().Reveal(), Name: c.Name, Key: key, Insecure: c.Insecure, Effort: c.Effort})
	return m, key, err
}
