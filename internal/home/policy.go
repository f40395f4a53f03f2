package home

import (
	"cmp"
	"maps"
	"slices"

	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/veto"
)

// Policy returns the user's policy for a place, without the repository's own rules.
func (s *Settings) Policy(place normalize.Place) veto.Policy {
	policy := veto.Policy{
		Preset:       s.Veto.Preset,
		Disabled:     s.Veto.Disabled,
		Custom:       s.Veto.Rules,
		Sets:         s.Veto.Sets,
		RelaxDiscard: s.Veto.RelaxInWorktrees && place.Worktree != place.Main,
	}
	if len(s.Veto.Projects) == 0 {
		return policy
	}
	today := followAliases(place.Project, s.projectAlias)
	today = append(today, place.Main)
	former := slices.DeleteFunc(s.knownNames(place), func(name string) bool { return slices.Contains(today, name) })
	for _, names := range [...][]string{former, today} { // so the preset for today's name wins
		for _, key := range slices.Sorted(maps.Keys(s.Veto.Projects)) {
			if key != "" && slices.Contains(names, expandTilde(key, s.userHome)) {
				policy.Preset = cmp.Or(s.Veto.Projects[key].Preset, policy.Preset)
				policy.Disabled = slices.Concat(policy.Disabled, s.Veto.Projects[key].Disabled)
				policy.Sets = slices.Concat(policy.Sets, s.Veto.Projects[key].Sets)
			}
		}
	}
	return policy
}
