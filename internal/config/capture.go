package config

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/hookledger/hookledger"
	"github.com/hookledger/hookledger/envelope"
)

// Keep says how much of an event is stored. dirs are other names for its folder.
func (c *Config) Keep(e *envelope.HookEventEnvelope, dirs ...string) hookledger.Capture {
	projects := append([]string{e.Project, c.Project(e.Project), e.Git.Worktree}, dirs...)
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

// Project returns the name under which a project is recorded.
func (c *Config) Project(project string) string {
	if alias, ok := c.Aliases.Projects[project]; ok || c.userHome == "" {
		return cmp.Or(alias, project)
	}
	if rest, ok := strings.CutPrefix(project, c.userHome); ok {
		return cmp.Or(c.Aliases.Projects["~"+filepath.ToSlash(rest)], project)
	}
	return project
}

// alias renames an event's project and sender. A sender is looked up as
// "platform:sender", then alone.
func (c *Config) alias(e *envelope.HookEventEnvelope) {
	e.Project = c.Project(e.Project)
	if r := &e.Routing; r.Sender != "" {
		if name := cmp.Or(c.Aliases.Users[r.Platform+":"+r.Sender], c.Aliases.Users[r.Sender]); name != "" {
			r.Sender, r.Owner = name, name == c.User
		}
	}
}
