package home

import (
	"bytes"
	"errors"
	"fmt"
	"os"

	"github.com/hookledger/hookledger"
	"github.com/hookledger/hookledger/internal/config"
	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/internal/project"
	"github.com/hookledger/hookledger/internal/textx"
)

const maxFile = 1 << 20

// Settings are the config in force, and how that came about.
type Settings struct {
	*config.Config
	// Err says why config.toml cannot be used. Config is then the last one that
	// could be, or else the defaults. Only metadata is kept with the defaults, and
	// if the privacy settings may have changed. The veto's valid rules hold all the same.
	Err error
	// Warnings name keys that were passed over.
	Warnings []string

	home     string         // whose pauses and marks apply
	userHome string         // for ~ in patterns
	names    *project.Names // see WithHistory
	source   []byte         // of a good config.toml
	// recordable says that Err, if any, is about nothing that recording depends on.
	recordable bool
	// onlyRulesAtFault says that Err is about veto rules, and that all else holds.
	onlyRulesAtFault bool
}

// ConfigPath returns the path of the user's config.
func (h Home) ConfigPath() string { return h.Path("config.toml") }

// LastGoodPath returns the path of the copy that Remember keeps.
func (h Home) LastGoodPath() string { return h.Path("data", "config.last-good.toml") }

// Load reads the config. It always gives settings that are safe to record with.
func (h Home) Load() *Settings {
	s := h.load(h.ConfigPath())
	hasNone := os.IsNotExist(s.Err) && !fsx.HasEntry(h.ConfigPath()) // a broken link may have led to exclusions
	if hasNone {
		s = &Settings{Config: config.Default()}
	} else if s.Err != nil {
		s = h.fallBack(s)
	}
	s.home, s.userHome = h.Dir, h.UserHome()
	if s.User == "" {
		s.User = h.LoginName()
	}
	return s
}

// fallBack returns the settings that stand in for a broken config.
func (h Home) fallBack(broken *Settings) *Settings {
	good, how := h.load(h.LastGoodPath()), "use the last config that worked"
	if broken.onlyRulesAtFault {
		broken.Veto.AddSoundRules(good.source, false)
		err := fmt.Errorf("%w; until it is fixed, hooks apply the other rules, and any earlier version of this one", broken.Err)
		return &Settings{Config: broken.Config, Err: err}
	}
	switch {
	case !good.recordable: // a sink's setting that an earlier release took must not cost the content
		good.Config, how = config.Default(), "keep metadata only"
		good.Capture.Mode = hookledger.CaptureMetadata
	case good.Capture.Mode == hookledger.CaptureFull && config.MayKeepOutMore(broken.source, good.source):
		good.Capture.Mode, how = hookledger.CaptureMetadata, how+", and keep metadata only"
	}
	good.Veto.AddSoundRules(broken.source, true)
	return &Settings{Config: good.Config, Err: fmt.Errorf("%w; until it is fixed, hooks %s", broken.Err, how)}
}

func (h Home) load(path string) *Settings {
	source, err := fsx.ReadSmall(path, maxFile)
	if err != nil {
		return &Settings{source: source, Err: err}
	}
	return h.parse(path, source)
}

// Parse returns the settings that a text would give as the home's config.
func (h Home) Parse(text string) (*Settings, error) {
	s := h.parse(h.ConfigPath(), []byte(text))
	return s, s.Err
}

func (h Home) parse(path string, source []byte) *Settings {
	s := &Settings{source: source}
	s.Config, s.Warnings, s.Err = config.Decode(path, source)
	if s.Err != nil {
		return s
	}
	if h.Getenv != nil {
		s.userHome = h.UserHome() // aliases are checked with ~ expanded
	}
	err := s.PrepareRecording()
	s.recordable = err == nil
	err = errors.Join(err, s.dropAliasCycles(), s.CheckServices())
	rulesErr := s.Veto.CheckRules()
	s.onlyRulesAtFault = err == nil && rulesErr != nil
	if err := errors.Join(err, rulesErr); err != nil {
		s.Err = fmt.Errorf("%s: %s", path, textx.Inline(err.Error()))
	}
	return s
}

// Remember keeps a copy of a good config, to fall back on. It writes only if
// the config has changed and mayWrite agrees.
func (h Home) Remember(s *Settings, mayWrite func() bool) error {
	if s.source == nil {
		return nil
	}
	last, err := fsx.ReadSmall(h.LastGoodPath(), maxFile)
	unchanged := err == nil && bytes.Equal(last, s.source)
	if unchanged || !mayWrite() {
		return nil
	}
	return fsx.WriteFile(h.LastGoodPath(), s.source)
}
