package config

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/pelletier/go-toml/v2"

	"github.com/hookledger/hookledger/veto"
)

// Veto is the user's policy for the veto.
type Veto struct {
	Preset           veto.Preset            `toml:"preset" json:"preset"`
	Disabled         []string               `toml:"disabled" json:"disabled,omitempty"`
	RelaxInWorktrees bool                   `toml:"relax_in_worktrees" json:"relax_in_worktrees"`
	Sets             []string               `toml:"sets" json:"sets,omitempty"`
	Rules            []veto.CustomRule      `toml:"rules,omitempty" json:"rules,omitempty"`
	Projects         map[string]ProjectVeto `toml:"projects" json:"projects,omitempty"`
}

// ProjectVeto changes the policy for one project.
type ProjectVeto struct {
	Preset   veto.Preset `toml:"preset,omitempty" json:"preset,omitempty"`
	Disabled []string    `toml:"disabled" json:"disabled,omitempty"`
	Sets     []string    `toml:"sets,omitempty" json:"sets,omitempty"`
}

// check checks the presets, and the names of the rules that are switched off.
func (v *Veto) check() error {
	policy := veto.Policy{Preset: v.Preset, Disabled: v.Disabled, Custom: v.Rules}
	if err := policy.ValidateChoices(); err != nil {
		return fmt.Errorf("veto: %w", err)
	}
	return v.checkProjects(func(project ProjectVeto) error {
		policy.Preset, policy.Disabled = project.Preset, project.Disabled
		return policy.ValidateChoices()
	})
}

// CheckRules checks the user's own rules and the names of rule sets. The veto
// passes over a faulty one, so the rest of the config stays safe to use.
func (v *Veto) CheckRules() error {
	if err := (veto.Policy{Custom: v.Rules, Sets: v.Sets}).ValidateRules(); err != nil {
		return fmt.Errorf("veto: %w", err)
	}
	return v.checkProjects(func(project ProjectVeto) error { return veto.Policy{Sets: project.Sets}.ValidateRules() })
}

func (v *Veto) checkProjects(check func(ProjectVeto) error) (problems error) {
	for _, name := range slices.Sorted(maps.Keys(v.Projects)) {
		if err := check(v.Projects[name]); err != nil {
			problems = errors.Join(problems, fmt.Errorf("veto.projects.%q: %w", name, err))
		}
	}
	return problems
}

// AllRules returns the user's own rules, and those of the sets that apply in any project.
func (v *Veto) AllRules() []veto.CustomRule {
	rules, sets := slices.Clone(v.Rules), slices.Clone(v.Sets)
	for _, project := range v.Projects {
		sets = append(sets, project.Sets...)
	}
	for _, set := range veto.RuleSets() {
		if slices.Contains(sets, set.Name) {
			rules = append(rules, set.Rules()...)
		}
	}
	return rules
}

// AddSoundRules adds the rule sets and the valid rules in the text of a config,
// whatever else is wrong with it. A rule takes the place of a faulty one of its
// name, or of any if it is newer.
func (v *Veto) AddSoundRules(source []byte, newer bool) {
	sets, rules := soundRules(source)
	if newer {
		v.Sets = append(v.Sets, sets...)
	}
	for _, rule := range rules {
		i := slices.IndexFunc(v.Rules, func(r veto.CustomRule) bool { return r.Name == rule.Name })
		switch {
		case i >= 0 && (newer || v.Rules[i].Validate() != nil):
			v.Rules[i] = rule
		case i < 0 && newer:
			v.Rules = append(v.Rules, rule)
		}
	}
}

// soundRules reads each rule by itself. One with a misspelt key is left out, since
// without that key it would deny more than was meant.
func soundRules(source []byte) (sets []string, rules []veto.CustomRule) {
	var file struct {
		Veto struct {
			Rules []map[string]any
			Sets  any
		}
	}
	_ = toml.Unmarshal([]byte(textOf(source)), &file) // the fault has been reported, and what precedes it holds
	names, _ := file.Veto.Sets.([]any)
	for _, name := range names {
		sets = append(sets, fmt.Sprint(name))
	}
	for _, table := range file.Veto.Rules {
		text, _ := json.Marshal(table) // what cannot be encoded does not decode
		decoder := json.NewDecoder(bytes.NewReader(text))
		decoder.DisallowUnknownFields()
		var rule veto.CustomRule
		if decoder.Decode(&rule) == nil && rule.Validate() == nil {
			rules = append(rules, rule)
		}
	}
	return sets, rules
}
