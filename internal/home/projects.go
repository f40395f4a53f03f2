package home

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/config"
	"github.com/hookledger/hookledger/internal/project"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/projector/memory/recall"
)

// WithHistory returns a copy of the config that also knows how projects were
// renamed. A config without it goes by the aliases alone.
func (s *Settings) WithHistory(history project.History) *Settings {
	with := *s
	with.names = project.NewNames(s.projectAlias, history)
	return &with
}

// Names returns what gives a stored event its project of today.
func (s *Settings) Names() *project.Names {
	if s.names == nil {
		return project.NewNames(s.projectAlias, project.History{})
	}
	return s.names
}

// RenamesProjects reports whether any stored event may have another project today.
func (s *Settings) RenamesProjects() bool {
	return len(s.Aliases.Projects) > 0 || s.names != nil && len(s.names.Moves) > 0
}

// Rename gives a stored event today's names for its project and its sender.
func (s *Settings) Rename(e *envelope.HookEventEnvelope) {
	names := s.Names()
	if trail := names.Trail(e); trail != nil {
		last := len(trail) - 1
		e.Project, e.FormerProjects = trail[last], trail[:last]
	}
	// Who owns another's home is for that home's config to say.
	if e.Routing.Sender != "" && slices.Contains(names.Owners, e.Author()) {
		s.aliasSender(&e.Routing)
	}
}

// RenameVersion returns a text that changes with what Rename does. It is "" if that is nothing.
func (s *Settings) RenameVersion() (version string) {
	history := s.Names().History
	if len(s.Aliases.Projects) > 0 {
		version += fmt.Sprintf("%q %q", s.Aliases.Projects, s.userHome)
	}
	if len(s.Aliases.Users) > 0 {
		version += fmt.Sprintf("%q %q %q", s.Aliases.Users, s.User, history.Owners)
	}
	if len(history.Moves) > 0 {
		version += fmt.Sprint(history)
	}
	return version
}

// projectNames returns every name that an event's project has or has had, for the
// rules that keep a project private.
func (s *Settings) projectNames(e *envelope.HookEventEnvelope) []string {
	chain := followAliases(e.Project, s.projectAlias)
	if s.names == nil {
		return chain
	}
	return slices.Concat(chain, s.names.Trail(e), s.names.Former(s.names.Of(e)))
}

// HasProjectRules reports whether a project's former names can matter to a hook.
func (s *Settings) HasProjectRules() bool { return s.hasCaptureRules() || len(s.Veto.Projects) > 0 }

func (s *Settings) hasCaptureRules() bool {
	return len(s.Capture.ExcludeProjects)+len(s.Capture.MetadataProjects) > 0
}

// isListed reports whether a sink's patterns cover an event's project.
func (s *Settings) isListed(patterns []string, e *envelope.HookEventEnvelope) bool {
	names := s.Names()
	return s.matchesAny(patterns, append(names.Trail(e), e.Project, e.Git.Worktree)...) || s.wasListed(patterns, names.Of(e))
}

// wasListed reports whether a name that a project has given up is listed exactly.
// A wider pattern does not count: what leaves an organization is no longer its own.
func (s *Settings) wasListed(patterns []string, name string) bool {
	former := s.Names().Former(name)
	return slices.ContainsFunc(patterns, func(pattern string) bool { return slices.Contains(former, expandTilde(pattern, s.userHome)) })
}

// ListedByRenaming returns the names whose events a filter lets through only
// because their projects have been renamed.
func (s *Settings) ListedByRenaming(f *config.Filter) (listed []string) {
	if len(f.Projects) == 0 {
		return nil
	}
	leadsToListed := func(name string) bool {
		chain := followAliases(name, s.projectAlias)
		isListed := func(next string) bool { return slices.Contains(listed, next) }
		return s.matchesAny(f.Projects, chain...) || slices.ContainsFunc(chain, isListed)
	}
	for _, m := range slices.Backward(s.Names().Moves) {
		if !m.Shared && leadsToListed(m.To) {
			listed = append(listed, m.From)
		}
	}
	for _, m := range s.Names().Moves {
		if s.wasListed(f.Projects, s.Project(m.To)) {
			listed = append(listed, m.To)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.Aliases.Projects)) {
		if leadsToListed(name) {
			listed = append(listed, name)
		}
	}
	listed = slices.DeleteFunc(listed, func(name string) bool { return s.matchesAny(f.Projects, name) })
	slices.Sort(listed)
	return slices.Compact(listed)
}

// knownNames returns the names and folders that this home has seen a place under,
// each with its aliases. Where no rule could ask for them it reads nothing.
func (s *Settings) knownNames(place normalize.Place) (names []string) {
	if s.home == "" || !s.HasProjectRules() {
		return nil
	}
	for _, name := range project.CheckoutsIn(s.home).Former(place) {
		chain := followAliases(name, s.projectAlias)
		names = append(names, chain...)
	}
	return names
}

// ExcludedAs returns the names, of today or of before, by which exclude_projects covers a place.
func (s *Settings) ExcludedAs(place normalize.Place) []string {
	if len(s.Capture.ExcludeProjects) == 0 {
		return nil
	}
	chain := followAliases(place.Project, s.projectAlias)
	names := slices.Concat(chain, []string{project.Top(place)}, s.knownNames(place))
	return slices.DeleteFunc(names, func(name string) bool { return !s.matchesAny(s.Capture.ExcludeProjects, name) })
}

// ForgetCheckouts erases a home's notes on the checkouts of a purged project, or on
// those whose names hold a purged text. Either may be empty.
func (s *Settings) ForgetCheckouts(h Home, purgedProject, purgedText string) error {
	checkouts, purged := project.CheckoutsIn(h.Dir), map[string]bool{}
	for _, checkout := range checkouts.All() {
		purged[checkout.ID] = s.Project(checkout.Name) == purgedProject
	}
	picks := func(checkout *project.Checkout) bool {
		holdsText := func(name string) bool { return purgedText != "" && strings.Contains(name, purgedText) }
		return purgedProject != "" && purged[checkout.ID] || slices.ContainsFunc(checkout.Names(), holdsText)
	}
	isRuled := func(name string) bool {
		chain := followAliases(name, s.projectAlias)
		for key := range s.Veto.Projects {
			if slices.Contains(chain, expandTilde(key, s.userHome)) {
				return true
			}
		}
		return s.matchesAny(slices.Concat(s.Capture.ExcludeProjects, s.Capture.MetadataProjects), chain...)
	}
	return checkouts.Forget(picks, isRuled)
}

// Tracker returns the tracker of a home's checkouts. store appends an event to its ledger.
func (s *Settings) Tracker(h Home, store func(context.Context, *envelope.HookEventEnvelope) error) *project.Tracker {
	record := func(ctx context.Context, move *project.Move) error {
		options, event := s.Options(func(error) {}), move.Event() // with no Review, nothing is reported
		options.Review, options.Now = nil, func() time.Time { return move.At }
		if err := store(ctx, options.Wrap(&event, normalize.Place{})); err != nil {
			return fmt.Errorf("record a project's new name: %w", err)
		}
		return s.handOverRecall(h, move)
	}
	return &project.Tracker{Home: h.Dir, UserHome: s.userHome, Aliased: s.Project, Record: record}
}

// handOverRecall lets the very next prompt recall under the new name, before any sync.
func (s *Settings) handOverRecall(h Home, move *project.Move) error {
	to := s.Project(move.To)
	takesAll := !move.Shared && move.Until.IsZero()
	if !takesAll || move.From == to {
		return nil
	}
	return errors.Join(recall.HandOver(h.MemoryIndex(), move.From, to), recall.HandOver(h.skillsIndex(), move.From, to))
}
