// Package config parses and checks the user's config.toml, and a repository's own
// .hookledger.toml. Package home puts them into effect.
package config

import (
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hookledger/hookledger"
	"github.com/hookledger/hookledger/normalize"
)

// Config is the user's config.toml.
type Config struct {
	User         string    `toml:"user" json:"user"`
	Durability   string    `toml:"durability" json:"durability"`
	SessionIndex bool      `toml:"session_index" json:"session_index"`
	Capture      Capture   `toml:"capture" json:"capture"`
	Redact       Redact    `toml:"redact" json:"redact"`
	Aliases      Aliases   `toml:"aliases" json:"aliases"`
	Veto         Veto      `toml:"veto" json:"veto"`
	Rescue       Rescue    `toml:"rescue" json:"rescue"`
	Memory       Memory    `toml:"memory" json:"memory"`
	Model        Model     `toml:"model" json:"model"`
	Skills       Skills    `toml:"skills" json:"skills"`
	Prices       Prices    `toml:"prices,omitempty" json:"prices,omitempty"`
	Retention    Retention `toml:"retention" json:"retention"`
	Sinks        []Sink    `toml:"sinks,omitempty" json:"sinks,omitempty"`
	Serve        Serve     `toml:"serve" json:"serve"`
	Trust        Trust     `toml:"trust" json:"trust"`

	redactor normalize.Redactor
}

// Capture says what is recorded.
type Capture struct {
	Mode             hookledger.Capture `toml:"mode" json:"mode"`
	ExcludeProjects  []string           `toml:"exclude_projects" json:"exclude_projects,omitempty"`
	ExcludePaths     []string           `toml:"exclude_paths" json:"exclude_paths,omitempty"`
	MetadataProjects []string           `toml:"metadata_projects" json:"metadata_projects,omitempty"`
}

// Rescue says whether the files that a call would destroy are copied first.
type Rescue struct {
	Keep bool `toml:"keep" json:"keep"`
}

// Redact adds to the built-in redaction.
type Redact struct {
	Patterns []string `toml:"patterns" json:"patterns,omitempty"`
}

// Aliases give projects and chat senders other names.
type Aliases struct {
	Projects map[string]string `toml:"projects" json:"projects,omitempty"`
	Users    map[string]string `toml:"users" json:"users,omitempty"`
}

// Default returns the settings of a home with no config.
func Default() *Config {
	return &Config{
		Durability:   "turn",
		SessionIndex: true,
		Capture:      Capture{Mode: hookledger.CaptureFull},
		Memory:       defaultMemory(),
		Skills:       defaultSkills(),
		Model:        defaultModel(),
		Veto:         Veto{Preset: "full"},
		Rescue:       Rescue{Keep: true},
		Retention:    Retention{CompressAfter: defaultCompressAfter},
		Serve:        defaultServe(),
	}
}

// Decode reads the text of a config over the defaults. The warnings name the keys
// that it passed over. PrepareRecording and CheckServices check the values.
func Decode(path string, source []byte) (c *Config, warnings []string, err error) {
	c = Default()
	warnings, err = decode(path, source, c)
	return c, warnings, err
}

// Redactor returns the built-in redaction together with the user's patterns.
func (c *Config) Redactor() normalize.Redactor { return c.redactor }

// PrepareRecording checks the values that recording depends on, and compiles the patterns.
func (c *Config) PrepareRecording() (err error) {
	c.redactor, err = normalize.NewRedactor(c.Redact.Patterns...)
	if err != nil {
		err = fmt.Errorf("redact.patterns: %w", err)
	}
	return errors.Join(err,
		oneOf("durability", c.Durability, "turn", "always"),
		oneOf("capture.mode", string(c.Capture.Mode), "full", "metadata", "off"),
		checkGlobs("capture.exclude_projects", c.Capture.ExcludeProjects),
		checkGlobs("capture.exclude_paths", c.Capture.ExcludePaths),
		checkGlobs("capture.metadata_projects", c.Capture.MetadataProjects),
		c.Veto.check(),
		c.Trust.check(),
		c.Memory.check(),
		c.Skills.check(),
	)
}

// CheckServices checks the values of what does not run under a broken config.
func (c *Config) CheckServices() error {
	return errors.Join(c.Retention.check(), checkSinks(c.Sinks), c.Serve.check(), c.Model.check(), c.Prices.check())
}

func oneOf(key, value string, allowed ...string) error {
	if slices.Contains(allowed, value) {
		return nil
	}
	return fmt.Errorf("%s is %q; use one of %s", key, value, strings.Join(allowed, ", "))
}

func checkGlobs(key string, patterns []string) error {
	for _, pattern := range patterns {
		if _, err := path.Match(filepath.ToSlash(pattern), ""); err != nil || strings.TrimSpace(pattern) == "" {
			return fmt.Errorf("%s: %q is not a valid pattern", key, pattern)
		}
	}
	return nil
}
