package veto

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/hookledger/hookledger/veto/internal/argv"
	"github.com/hookledger/hookledger/veto/internal/shell"
)

// Validate reports why a rule is malformed or can never match.
func (r CustomRule) Validate() error {
	switch {
	case r.Name == "" || strings.ContainsFunc(r.Name, invalidInName):
		return errors.New("the name must consist of letters, digits, '-', '_' and '.'")
	case isBuiltin(r.Name):
		return errors.New("a built-in rule has that name")
	case len(r.Paths) > 0:
		return r.validatePaths()
	case r.Program == "":
		return errors.New(`it needs the program, such as "terraform", or some paths, such as [".env"]`)
	case r.Access != "":
		return errors.New("access belongs to a rule on paths, which has no program")
	}
	err := cmp.Or(
		firstError(alternatives(r.Program), checkProgram),
		r.checkSubcommand(),
		firstError(r.Flags, checkFlag),
		firstError(r.SQL, checkStatement),
		firstError(r.Unless, checkException),
	)
	if err != nil || r.matchesItsOwnWords() {
		return err
	}
	return errors.New("it can never match, since help, git's dry runs and whatever is in unless always pass")
}

func firstError(items []string, check func(string) error) error {
	for _, item := range items {
		if err := check(item); err != nil {
			return err
		}
	}
	return nil
}

func invalidInName(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_.", r)
}

func checkProgram(name string) error {
	if name == "" || strings.ContainsAny(name, "/\\ \t\n*?,;&<>()$'\"`^=") || name[0] == '-' {
		return fmt.Errorf(`the program must be one base name, such as "terraform", and %q is not; further words go in subcommand and flags`, name)
	}
	switch name {
	case "case", "declare", "do", "done", "elif", "else", "esac", "export", "fi", "for", "function", "if",
		"let", "local", "readonly", "select", "then", "typeset", "until", "while", "[[", "{", "!":
		return fmt.Errorf("it can never match, since %q is part of the shell's syntax and no program", name)
	}
	return nil
}

func (r CustomRule) checkSubcommand() error {
	if strings.TrimSpace(r.Subcommand) == "" {
		return nil
	}
	for _, phrase := range alternatives(r.Subcommand) {
		if first, _, _ := strings.Cut(phrase, " "); first == r.Program {
			return fmt.Errorf("the subcommand %q repeats the program; leave that word out", phrase)
		}
	}
	return firstError(alternatives(r.Subcommand), checkPhrase)
}

func checkPhrase(phrase string) error {
	if phrase == "" {
		return errors.New(`"|" must stand between two subcommands; a rule cannot describe a pipe`)
	}
	for word := range strings.FieldsSeq(phrase) {
		_, err := path.Match(word, "")
		switch {
		case word[0] == '-':
			return fmt.Errorf("%q in the subcommand belongs among the flags", word)
		case strings.Trim(word, "&;<>") == "", word[0] == '$':
			return fmt.Errorf("it can never match, since the shell does not pass %q on to the program", word)
		case err != nil:
			return fmt.Errorf("%q is not a valid pattern", word)
		}
	}
	return nil
}

func checkFlag(flag string) error {
	name, _, _ := strings.Cut(flag, "=")
	isOption := strings.HasPrefix(name, "-") && strings.Trim(name, "-") != ""
	if !isOption || strings.ContainsFunc(flag, unicode.IsSpace) || strings.ContainsAny(name, ",|*") {
		return fmt.Errorf(`flag %q must be one option with its dashes, such as "--force", "-rf" or "--namespace=prod"`, flag)
	}
	return nil
}

func checkException(exception string) error {
	switch {
	case strings.TrimSpace(exception) == "":
		return errors.New("unless has an empty entry")
	case strings.HasPrefix(exception, "-"):
		return checkFlag(exception)
	}
	return firstError(alternatives(exception), checkPhrase)
}

// matchesItsOwnWords reports whether the rule denies one of the plainest calls that it describes.
func (r CustomRule) matchesItsOwnWords() bool {
	r.SQL = nil
	flags := r.Flags
	if len(flags) == 0 {
		flags = []string{""}
	}
	program := argv.Word(alternatives(r.Program)[0]).Program()
	for _, phrase := range alternatives(r.Subcommand) {
		matches := slices.ContainsFunc(flags, func(flag string) bool {
			c := shell.Command{Program: program}
			if program == "git" {
				phrase = cmp.Or(phrase, "any")
			}
			for word := range strings.FieldsSeq(phrase + " " + flag) {
				c.Args = append(c.Args, argv.Word(word))
			}
			if program == "git" {
				c.Git = argv.ParseGit(c.Args)
			}
			onlyPrints := c.Git != nil && c.Git.Subcommand == ""
			return !onlyPrints && r.matches(c)
		})
		if matches {
			return true
		}
	}
	return false
}
