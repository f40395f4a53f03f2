package config

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/hookledger/hookledger"
	"github.com/hookledger/hookledger/internal/base/fsx"
)

const maxFile = 1 << 20

// Settings are the config in force, and how that came about.
type Settings struct {
	*Config
	// Err says why config.toml cannot be used. Config is then the last one that
	// could be or, with none, the defaults with only metadata kept.
	Err error
	// Warnings name keys that were passed over.
	Warnings []string

	source []byte // of a good config.toml
}

// ConfigPath returns the path of the user's config.
func (h Home) ConfigPath() string { return h.Path("config.toml") }

// LastGoodPath returns the path of the copy that Remember keeps.
func (h Home) LastGoodPath() string { return h.Path("data", "config.last-good.toml") }

// Load reads the config. It always gives settings that are safe to record with.
func (h Home) Load() Settings {
	s := h.load(h.ConfigPath())
	if errors.Is(s.Err, fs.ErrNotExist) {
		s = Settings{Config: Default()}
	} else if err := s.Err; err != nil {
		if s = h.load(h.LastGoodPath()); s.Err == nil {
			s = Settings{Config: s.Config, Err: fmt.Errorf("%w; until it is fixed, hooks use the last config that worked", err)}
		} else {
			s = Settings{Config: Default(), Err: fmt.Errorf("%w; until it is fixed, hooks keep metadata only", err)}
			s.Capture.Mode = hookledger.CaptureMetadata
		}
	}
	if s.userHome = h.UserHome(); s.User == "" {
		s.User = h.loginName()
	}
	return s
}

func (h Home) load(path string) (s Settings) {
	if s.source, s.Err = fsx.ReadSmall(path, maxFile); s.Err != nil {
		return s
	}
	s.Config = Default()
	if s.Warnings, s.Err = decode(path, s.source, s.Config); s.Err != nil {
		return s
	}
	if err := s.prepare(); err != nil {
		s.Err = fmt.Errorf("%s: %s", path, strings.ReplaceAll(err.Error(), "\n", "; "))
	}
	return s
}

// Remember keeps a copy of a good config, to fall back on. It writes only if
// the config has changed and mayWrite agrees.
func (h Home) Remember(s Settings, mayWrite func() bool) error {
	if s.source == nil {
		return nil
	}
	if last, err := fsx.ReadSmall(h.LastGoodPath(), maxFile); err == nil && bytes.Equal(last, s.source) || !mayWrite() {
		return nil
	}
	return fsx.WriteFile(h.LastGoodPath(), s.source)
}
