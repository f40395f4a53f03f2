package config

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/hookledger/hookledger/veto"
)

// Veto is the user's policy for the git-safety veto.
type Veto struct {
	Preset           veto.Preset            `toml:"preset" json:"preset"`
	Disabled         []string               `toml:"disabled" json:"disabled,omitempty"`
	RelaxInWorktrees bool                   `toml:"relax_in_worktrees" json:"relax_in_worktrees"`
	Rules            []Rule                 `toml:"rules,omitempty" json:"rules,omitempty"`
	Projects         map[string]ProjectVeto `toml:"projects" json:"projects,omitempty"`
}

// ProjectVeto changes the policy for one project.
type ProjectVeto struct {
	Preset   veto.Preset `toml:"preset,omitempty" json:"preset,omitempty"`
	Disabled []string    `toml:"disabled" json:"disabled,omitempty"`
}

// A Rule denies a command of the user's choosing.
type Rule struct {
	Name       string   `toml:"name" json:"name"`
	Program    string   `toml:"program" json:"program"`
	Subcommand string   `toml:"subcommand,omitempty" json:"subcommand,omitempty"`
	Flags      []string `toml:"flags,omitempty" json:"flags,omitempty"`
	Message    string   `toml:"message" json:"message"`
}

// CustomRules returns rules as the veto takes them.
func CustomRules(rules []Rule) (custom []veto.CustomRule) {
	for _, r := range rules {
		custom = append(custom, veto.CustomRule(r))
	}
	return custom
}

func (v *Veto) check() error {
	policy := veto.Policy{Preset: v.Preset, Disabled: v.Disabled, Custom: CustomRules(v.Rules)}
	if err := policy.Validate(); err != nil {
		return fmt.Errorf("veto: %w", err)
	}
	var problems error
	for _, name := range slices.Sorted(maps.Keys(v.Projects)) {
		policy.Preset, policy.Disabled = v.Projects[name].Preset, v.Projects[name].Disabled
		if err := policy.Validate(); err != nil {
			problems = errors.Join(problems, fmt.Errorf("veto.projects.%q: %w", name, err))
		}
	}
	return problems
}
