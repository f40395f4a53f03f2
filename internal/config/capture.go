package config

import (
	"slices"

	"github.com/hookledger/hookledger"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/normalize"
)

// Keep says how much of an event is stored. dirs are other names for its folder.
func (c *Config) Keep(e *envelope.HookEventEnvelope, dirs ...string) hookledger.Capture {
	return c.keep(e, nil, dirs...)
}

// KeepIn says how much is stored of what happens in a place on this machine.
func (c *Config) KeepIn(place normalize.Place) hookledger.Capture {
	return c.keep(&envelope.HookEventEnvelope{Project: place.Project, Cwd: place.Dir}, c.knownNames(place), place.Worktree, place.Main)
}

// keep is Keep for a project that is also known by some former names.
func (c *Config) keep(e *envelope.HookEventEnvelope, former []string, dirs ...string) hookledger.Capture {
	var projects []string
	if c.hasCaptureRules() {
		projects = slices.Concat(c.projectNames(e), []string{e.Git.Worktree}, dirs, former)
	}
	switch {
	case c.matchesAny(c.Capture.ExcludeProjects, projects...),
		c.matchesAny(c.Capture.ExcludePaths, append(dirs, e.Cwd, callDir(e))...),
		len(c.Capture.ExcludePaths) > 0 && c.touchesExcluded(e):
		return hookledger.CaptureOff
	case c.Capture.Mode == hookledger.CaptureFull && c.matchesAny(c.Capture.MetadataProjects, projects...):
		return hookledger.CaptureMetadata
	}
	return c.Capture.Mode
}

// touchesExcluded reports whether an event names an excluded path.
func (c *Config) touchesExcluded(e *envelope.HookEventEnvelope) bool {
	for path := range c.namedPaths(e) {
		if c.matchesAny(c.Capture.ExcludePaths, path) {
			return true
		}
	}
	return false
}
