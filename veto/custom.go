package veto

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/hookledger/hookledger/veto/internal/argv"
	"github.com/hookledger/hookledger/veto/internal/shell"
)

// A CustomRule denies a command of the user's choosing. It sees through the same
// chains, wrappers and nested shells as the built-in rules. Asking for help, and
// a dry run of git, never match.
type CustomRule struct {
	// Name is required: letters, digits, '-', '_' and '.', unlike any other rule's.
	Name string

	// Program is required. It is a base name, such as "terraform".
	Program string

	// Subcommand is empty for any, or one or more words, such as "state rm".
	// Options may stand before and between them.
	Subcommand string

	// Flags, unless empty, limits the rule to calls that have one of them, such
	// as "-f" or "--force". A letter is also found in a bundle, and any flag with
	// "=value"; nothing after "--" counts. For git, every spelling of the same
	// option counts, and the value of another option does not.
	Flags []string

	// Message tells the agent why, and what to do instead.
	Message string
}

func (r CustomRule) validate() error {
	switch {
	case r.Name == "" || strings.ContainsFunc(r.Name, invalidInName):
		return errors.New("the name must consist of letters, digits, '-', '_' and '.'")
	case isBuiltin(r.Name):
		return errors.New("a built-in rule has that name")
	case r.Program == "" || strings.ContainsAny(r.Program, "/\\ \t\n"):
		return errors.New("the program must be one base name, such as \"terraform\"")
	}
	for part := range strings.FieldsSeq(r.Subcommand) {
		if part[0] == '-' {
			return fmt.Errorf("%q in the subcommand belongs among the flags", part)
		}
	}
	for _, flag := range r.Flags {
		if !strings.HasPrefix(flag, "-") || strings.Trim(flag, "-") == "" || strings.ContainsFunc(flag, unicode.IsSpace) {
			return fmt.Errorf("flag %q must be one option with its dashes, such as \"--force\"", flag)
		}
	}
	return nil
}

func invalidInName(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_.", r)
}

func (r CustomRule) rule() Rule {
	denies := "`" + strings.TrimSpace(r.Program+" "+r.Subcommand) + "`"
	if len(r.Flags) > 0 {
		denies += " with `" + strings.Join(r.Flags, "` or `") + "`"
	}
	return Rule{Name: r.Name, Group: GroupCustom, Denies: denies, Suggestion: r.Message}
}

func (r CustomRule) matches(c shell.Command) bool {
	if c.Program != argv.Word(r.Program).Program() {
		return false
	}
	if c.Git != nil {
		return r.matchesGit(c.Git)
	}
	if _, ok := argv.CutSubcommand(c.Args, r.Subcommand); !ok {
		return false
	}
	if argv.HasFlag(c.Args, "--help") {
		return false
	}
	return len(r.Flags) == 0 || slices.ContainsFunc(r.Flags, func(flag string) bool { return argv.HasFlag(c.Args, flag) })
}

func (r CustomRule) matchesGit(g *argv.GitCall) bool {
	if words := strings.Fields(r.Subcommand); len(words) > 0 {
		if g.Subcommand != argv.CanonicalSubcommand(words[0]) {
			return false
		}
		// Paths after "--" select no action.
		if _, ok := argv.CutSubcommand(g.Operands[:len(g.Operands)-len(g.Separated)], strings.Join(words[1:], " ")); !ok {
			return false
		}
	}
	if g.IsDryRun() {
		return false
	}
	return len(r.Flags) == 0 || slices.ContainsFunc(r.Flags, func(flag string) bool {
		return g.HasFlag(flag) || r.Subcommand == "" && g.Globals.Has(flag)
	})
}
