package config

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/project"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/projector/memory/recall"
)

// WithHistory returns a copy of the config that also knows how projects were
// renamed. A config without it goes by the aliases alone.
func (c *Config) WithHistory(history project.History) *Config {
	with := *c
	with.names = project.NewNames(c.projectAlias, history)
	return &with
}

// Names returns what gives a stored event its project of today.
func (c *Config) Names() *project.Names {
	if c.names == nil {
		return project.NewNames(c.projectAlias, project.History{})
	}
	return c.names
}

// RenamesProjects reports whether any stored event may have another project today.
func (c *Config) RenamesProjects() bool {
	return len(c.Aliases.Projects) > 0 || c.names != nil && len(c.names.Moves) > 0
}

// Rename gives a stored event today's names for its project and its sender.
func (c *Config) Rename(e *envelope.HookEventEnvelope) {
	names := c.Names()
	if trail := names.Trail(e); trail != nil {
		last := len(trail) - 1
		e.Project, e.FormerProjects = trail[last], trail[:last]
	}
	// Who owns another's home is for that home's config to say.
	if e.Routing.Sender != "" && slices.Contains(names.Owners, e.Author()) {
		c.aliasSender(&e.Routing)
	}
}

// RenameVersion returns a text that changes with what Rename does. It is "" if that is nothing.
func (c *Config) RenameVersion() (version string) {
	history := c.Names().History
	if len(c.Aliases.Projects) > 0 {
		version += fmt.Sprintf("%q %q", c.Aliases.Projects, c.userHome)
	}
	if len(c.Aliases.Users) > 0 {
		version += fmt.Sprintf("%q %q %q", c.Aliases.Users, c.User, history.Owners)
	}
	if len(history.Moves) > 0 {
		version += fmt.Sprint(history)
	}
	return version
}

// projectNames returns every name that an event's project has or has had, for the
// rules that keep a project private.
func (c *Config) projectNames(e *envelope.HookEventEnvelope) []string {
	chain := followAliases(e.Project, c.projectAlias)
	if c.names == nil {
		return chain
	}
	return slices.Concat(chain, c.names.Trail(e), c.names.Former(c.names.Of(e)))
}

// HasProjectRules reports whether a project's former names can matter to a hook.
func (c *Config) HasProjectRules() bool { return c.hasCaptureRules() || len(c.Veto.Projects) > 0 }

func (c *Config) hasCaptureRules() bool {
	return len(c.Capture.ExcludeProjects)+len(c.Capture.MetadataProjects) > 0
}

// isListed reports whether a sink's patterns cover an event's project.
func (c *Config) isListed(patterns []string, e *envelope.HookEventEnvelope) bool {
	names := c.Names()
	return c.matchesAny(patterns, append(names.Trail(e), e.Project, e.Git.Worktree)...) || c.wasListed(patterns, names.Of(e))
}

// wasListed reports whether a name that a project has given up is listed exactly.
// A wider pattern does not count: what leaves an organization is no longer its own.
func (c *Config) wasListed(patterns []string, name string) bool {
	former := c.Names().Former(name)
	return slices.ContainsFunc(patterns, func(pattern string) bool { return slices.Contains(former, expandTilde(pattern, c.userHome)) })
}

// ListedByRenaming returns the names whose events a filter lets through only
// because their projects have been renamed.
func (c *Config) ListedByRenaming(f *Filter) (listed []string) {
	if len(f.Projects) == 0 {
		return nil
	}
	leadsToListed := func(name string) bool {
		chain := followAliases(name, c.projectAlias)
		return c.matchesAny(f.Projects, chain...) || slices.ContainsFunc(chain, func(next string) bool { return slices.Contains(listed, next) })
	}
	for _, m := range slices.Backward(c.Names().Moves) {
		if !m.Shared && leadsToListed(m.To) {
			listed = append(listed, m.From)
		}
	}
	for _, m := range c.Names().Moves {
		if c.wasListed(f.Projects, c.Project(m.To)) {
			listed = append(listed, m.To)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.Aliases.Projects)) {
		if leadsToListed(name) {
			listed = append(listed, name)
		}
	}
	listed = slices.DeleteFunc(listed, func(name string) bool { return c.matchesAny(f.Projects, name) })
	slices.Sort(listed)
	return slices.Compact(listed)
}

// knownNames returns the names and folders that this home has seen a place under,
// each with its aliases. Where no rule could ask for them it reads nothing.
func (c *Config) knownNames(place normalize.Place) (names []string) {
	if c.home == "" || !c.HasProjectRules() {
		return nil
	}
	for _, name := range project.CheckoutsIn(c.home).Former(place) {
		chain := followAliases(name, c.projectAlias)
		names = append(names, chain...)
	}
	return names
}

// ExcludedAs returns the names, of today or of before, by which exclude_projects covers a place.
func (c *Config) ExcludedAs(place normalize.Place) []string {
	if len(c.Capture.ExcludeProjects) == 0 {
		return nil
	}
	chain := followAliases(place.Project, c.projectAlias)
	names := slices.Concat(chain, []string{project.Top(place)}, c.knownNames(place))
	return slices.DeleteFunc(names, func(name string) bool { return !c.matchesAny(c.Capture.ExcludeProjects, name) })
}

// ForgetCheckouts erases a home's notes on the checkouts of a purged project, or on
// those whose names hold a purged text. Either may be empty.
func (c *Config) ForgetCheckouts(h Home, purgedProject, purgedText string) error {
	checkouts, purged := project.CheckoutsIn(h.Dir), map[string]bool{}
	for _, checkout := range checkouts.All() {
		purged[checkout.ID] = c.Project(checkout.Name) == purgedProject
	}
	picks := func(checkout *project.Checkout) bool {
		holdsText := func(name string) bool { return purgedText != "" && strings.Contains(name, purgedText) }
		return purgedProject != "" && purged[checkout.ID] || slices.ContainsFunc(checkout.Names(), holdsText)
	}
	isRuled := func(name string) bool {
		chain := followAliases(name, c.projectAlias)
		for key := range c.Veto.Projects {
			if slices.Contains(chain, expandTilde(key, c.userHome)) {
				return true
			}
		}
		return c.matchesAny(slices.Concat(c.Capture.ExcludeProjects, c.Capture.MetadataProjects), chain...)
	}
	return checkouts.Forget(picks, isRuled)
}

// Tracker returns the tracker of a home's checkouts. store appends an event to its ledger.
func (c *Config) Tracker(h Home, store func(context.Context, *envelope.HookEventEnvelope) error) *project.Tracker {
	record := func(ctx context.Context, move *project.Move) error {
		options, event := c.Options(func(error) {}), move.Event() // with no Review, nothing is reported
		options.Review, options.Now = nil, func() time.Time { return move.At }
		if err := store(ctx, options.Wrap(&event, normalize.Place{})); err != nil {
			return fmt.Errorf("record a project's new name: %w", err)
		}
		return c.handOverRecall(h, move)
	}
	return &project.Tracker{Home: h.Dir, UserHome: c.userHome, Aliased: c.Project, Record: record}
}

// handOverRecall lets the very next prompt recall under the new name, before any sync.
func (c *Config) handOverRecall(h Home, move *project.Move) error {
	to := c.Project(move.To)
	takesAll := !move.Shared && move.Until.IsZero()
	if !takesAll || move.From == to {
		return nil
	}
	return errors.Join(recall.HandOver(h.MemoryIndex(), move.From, to), recall.HandOver(h.skillsIndex(), move.From, to))
}
