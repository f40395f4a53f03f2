package veto

import (
	"errors"
	"fmt"
	"slices"
)

// A Preset selects the built-in rules that apply, and whether they block.
type Preset string

// The presets. The empty Preset is Full.
const (
	Full        Preset = "full"        // every rule blocks
	Destructive Preset = "destructive" // of the built-in rules, only those that guard work or history
	Warn        Preset = "warn"        // every rule reports, and none blocks
)

// SelfPermit names the guard that denies "hookledger veto allow-once", which
// only the user may run. It is not listed by [Policy.Rules] and cannot be
// disabled, and a program that lets users lift denials must not lift this one.
// Under [Warn] it reports without blocking, like every rule.
const SelfPermit = "self-permit"

// Unreadable names the guard that denies a command which is past a limit of
// size, nesting or time, so that none passes unread. It is not listed by
// [Policy.Rules] and cannot be disabled.
const Unreadable = "unreadable"

// DeleteEverything names the guard that denies a recursive delete of the root,
// the home folder or all that is in it, the repository, or a folder above those.
// It is not listed by [Policy.Rules], cannot be disabled and blocks under every preset.
const DeleteEverything = "delete-everything"

// A Policy decides which commands are denied. The zero value applies every
// built-in rule. A Policy is safe for concurrent use if its IsFile is.
type Policy struct {
	// Preset defaults to [Full].
	Preset Preset

	// Disabled names built-in or custom rules that do not apply.
	Disabled []string

	// Custom rules apply under every preset, after the built-in ones.
	Custom []CustomRule

	// Sets names the rule sets that apply, under every preset and after Custom.
	Sets []string

	// RelaxDiscard allows discarding the uncommitted files of the worktree that
	// the call starts in; set it only where that is a disposable, linked one.
	// Stashes, branches, other worktrees and .git stay guarded. So does a command
	// that leaves the starting directory with cd or pushd, or points git
	// elsewhere with -C, --git-dir, --work-tree, GIT_DIR or GIT_WORK_TREE.
	RelaxDiscard bool

	// IsFile, if set, settles "git checkout X", whose text does not tell a branch
	// from a file. It should report whether operand is a file in dir and no
	// branch has that name; the command then breaks the checkout-paths rule.
	// The dir is slash-separated, and either absolute or relative to the
	// directory that the call starts in, which is "". IsFile is not asked if the
	// text leaves the operand or the directory open, or if an earlier command of
	// the call may have created a ref of that name.
	IsFile func(dir, operand string) bool
}

// Validate reports every mistake in p. [Policy.Check] works without it: it takes
// an unknown preset for [Full], and ignores unknown names and invalid custom rules.
func (p Policy) Validate() error { return errors.Join(p.ValidateChoices(), p.ValidateRules()) }

// ValidateChoices is the part of Validate that checks Preset and Disabled.
func (p Policy) ValidateChoices() error {
	var errs []error
	switch p.Preset {
	case "", Full, Destructive, Warn:
	default:
		errs = append(errs, fmt.Errorf("unknown preset %q; use %q, %q or %q", p.Preset, Full, Destructive, Warn))
	}
	for _, name := range p.Disabled {
		isKnown := isBuiltin(name) || hasCustom(p.Custom, name) || isInRuleSet(name)
		if isGuard(name) {
			errs = append(errs, fmt.Errorf("rule %q cannot be disabled", name))
		} else if !isKnown {
			errs = append(errs, fmt.Errorf("cannot disable unknown rule %q", name))
		}
	}
	return errors.Join(errs...)
}

// ValidateRules is the part of Validate that checks Custom and Sets.
func (p Policy) ValidateRules() error {
	var errs []error
	for i, c := range p.Custom {
		if err := c.Validate(); err != nil {
			errs = append(errs, fmt.Errorf("custom rule %d (%q): %w", i+1, c.Name, err))
		} else if hasCustom(p.Custom[:i], c.Name) {
			errs = append(errs, fmt.Errorf("custom rule %d (%q): an earlier rule has that name", i+1, c.Name))
		}
	}
	for _, name := range p.Sets {
		_, err := FindRuleSet(name)
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}

// validRules returns the custom rules that can apply.
func (p Policy) validRules() []CustomRule {
	return slices.DeleteFunc(slices.Clone(p.Custom), func(r CustomRule) bool { return r.Validate() != nil })
}

// Rules lists the built-in rules, the valid custom ones and those of p.Sets, enabled or not.
func (p Policy) Rules() []Rule {
	rules := make([]Rule, 0, len(builtins)+len(p.Custom))
	for i := range builtins {
		rules = append(rules, builtins[i].Rule)
	}
	for _, c := range p.validRules() {
		rules = append(rules, c.rule())
	}
	for _, set := range RuleSets() {
		if !slices.Contains(p.Sets, set.Name) {
			continue
		}
		for _, c := range set.Rules() {
			rule := c.rule()
			rule.Group = Group(set.Name)
			rules = append(rules, rule)
		}
	}
	for i, r := range rules {
		rules[i].Enabled = p.enables(r.Name, r.Group)
	}
	return rules
}

func (p Policy) enables(name string, group Group) bool {
	if p.Preset == Destructive && (group == GroupStaging || group == GroupChecks) {
		return false
	}
	return !slices.Contains(p.Disabled, name)
}

func isGuard(name string) bool {
	return slices.Contains([]string{SelfPermit, Unreadable, DeleteEverything, NotKept}, name)
}

func isBuiltin(name string) bool {
	return isGuard(name) || slices.ContainsFunc(builtins[:], func(b builtin) bool { return b.Name == name })
}

func hasCustom(rules []CustomRule, name string) bool {
	return slices.ContainsFunc(rules, func(c CustomRule) bool { return c.Name == name })
}
