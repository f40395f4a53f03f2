// Package config finds the home, and reads the user's settings and a
// repository's own file.
package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hookledger/hookledger"
	"github.com/hookledger/hookledger/internal/project"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/sinks/jsonl/store"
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
	Memory       Memory    `toml:"memory" json:"memory"`
	Model        Model     `toml:"model" json:"model"`
	Skills       Skills    `toml:"skills" json:"skills"`
	Retention    Retention `toml:"retention" json:"retention"`
	Sinks        []Sink    `toml:"sinks,omitempty" json:"sinks,omitempty"`
	Serve        Serve     `toml:"serve" json:"serve"`
	Trust        Trust     `toml:"trust" json:"trust"`

	redactor normalize.Redactor
	names    *project.Names // see WithHistory
	userHome string         // for ~ in patterns
	home     string         // whose pauses and marks apply
}

// Capture says what is recorded.
type Capture struct {
	Mode             hookledger.Capture `toml:"mode" json:"mode"`
	ExcludeProjects  []string           `toml:"exclude_projects" json:"exclude_projects,omitempty"`
	ExcludePaths     []string           `toml:"exclude_paths" json:"exclude_paths,omitempty"`
	MetadataProjects []string           `toml:"metadata_projects" json:"metadata_projects,omitempty"`
}

// Redact adds to the built-in redaction.
type Redact struct {
	Patterns []string `toml:"patterns" json:"patterns,omitempty"`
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
		Serve:        defaultServe(),
	}
}

// Redactor returns the built-in redaction together with the user's patterns.
func (c *Config) Redactor() normalize.Redactor { return c.redactor }

// Ledger returns the settings for the ledger. damaged may be nil.
func (c *Config) Ledger(damaged func(error)) store.Options {
	return store.Options{SyncAlways: c.Durability == "always", NoSessionIndex: !c.SessionIndex, Damaged: damaged}
}

// prepareRecording checks the values that recording depends on, and compiles the patterns.
func (c *Config) prepareRecording() (err error) {
	if c.redactor, err = normalize.NewRedactor(c.Redact.Patterns...); err != nil {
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

// checkServices checks the values of what does not run under a broken config.
func (c *Config) checkServices() error {
	_, err := c.Retention.Age()
	return errors.Join(err, checkSinks(c.Sinks), c.Serve.check(), c.Model.check())
}

func oneOf(key, value string, allowed ...string) error {
	if slices.Contains(allowed, value) {
		return nil
	}
	return fmt.Errorf("%s is %q; use one of %s", key, value, strings.Join(allowed, ", "))
}
