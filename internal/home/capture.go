package home

import (
	"slices"
	"strings"

	"github.com/hookledger/hookledger"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/config"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/taxonomy"
)

// Keep says how much of an event is stored. dirs are other names for its folder.
func (s *Settings) Keep(e *envelope.HookEventEnvelope, dirs ...string) hookledger.Capture {
	return s.keep(e, nil, dirs...)
}

// KeepIn says how much is stored of what happens in a place on this machine.
func (s *Settings) KeepIn(place normalize.Place) hookledger.Capture {
	return s.keep(&envelope.HookEventEnvelope{Project: place.Project, Cwd: place.Dir}, s.knownNames(place), place.Worktree, place.Main)
}

// keep is Keep for a project that is also known by some former names.
func (s *Settings) keep(e *envelope.HookEventEnvelope, former []string, dirs ...string) hookledger.Capture {
	var projects []string
	if s.hasCaptureRules() {
		projects = slices.Concat(s.projectNames(e), []string{e.Git.Worktree}, dirs, former)
	}
	switch {
	case s.matchesAny(s.Capture.ExcludeProjects, projects...),
		s.matchesAny(s.Capture.ExcludePaths, append(dirs, e.Cwd, callDir(e))...),
		len(s.Capture.ExcludePaths) > 0 && s.touchesExcluded(e):
		return hookledger.CaptureOff
	case s.Capture.Mode == hookledger.CaptureFull && s.matchesAny(s.Capture.MetadataProjects, projects...):
		return hookledger.CaptureMetadata
	}
	return s.Capture.Mode
}

// touchesExcluded reports whether an event names an excluded path.
func (s *Settings) touchesExcluded(e *envelope.HookEventEnvelope) bool {
	for path := range s.namedPaths(e, nil) {
		if s.matchesAny(s.Capture.ExcludePaths, path) {
			return true
		}
	}
	return false
}

// Passes reports whether a filter's lists let an event through. Projects are
// patterns, as in [capture], and a kind may be a family such as "tool".
func (s *Settings) Passes(f *config.Filter, e *envelope.HookEventEnvelope) bool {
	isKind := func(kind string) bool { return e.Kind.In(taxonomy.Kind(strings.TrimSuffix(kind, ".*"))) }
	if len(f.Agents) > 0 && !slices.Contains(f.Agents, e.Agent) {
		return false
	}
	if len(f.Kinds) > 0 && !slices.ContainsFunc(f.Kinds, isKind) {
		return false
	}
	return len(f.Projects) == 0 || s.isListed(f.Projects, e)
}
