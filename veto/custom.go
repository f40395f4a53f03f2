package veto

import (
	"slices"
	"strings"

	"github.com/hookledger/hookledger/veto/internal/argv"
	"github.com/hookledger/hookledger/veto/internal/shell"
)

// A CustomRule denies a command, or the use of a path, of the user's choosing. It
// sees through the same chains, wrappers and nested shells as the built-in rules.
// Asking for help, and a dry run of git, never match.
type CustomRule struct {
	// Name is required: letters, digits, '-', '_' and '.', unlike any other rule's.
	Name string `toml:"name" json:"name"`

	// Program is a base name, such as "terraform", or several with "|" between them.
	// A rule has either a Program or Paths.
	Program string `toml:"program,omitempty" json:"program"`

	// Subcommand is empty for any, or one or more words, such as "state rm". Options
	// may stand before and between them. "|" separates alternatives, "*" stands for
	// any text within a word, and "**" for any number of words.
	Subcommand string `toml:"subcommand,omitempty" json:"subcommand,omitempty"`

	// Flags, unless empty, limits the rule to calls that have one of them, such as
	// "--force". A cluster such as "-rf" needs each of its letters, and "--name=value"
	// that value. They are read as the program reads them.
	Flags []string `toml:"flags,omitempty" json:"flags,omitempty"`

	// SQL, unless empty, limits the rule to calls that run a statement which starts
	// like one of these, such as "DROP TABLE" or "DELETE without WHERE".
	SQL []string `toml:"sql,omitempty" json:"sql,omitempty"`

	// Unless lists flags and subcommands, any of which lets a call through.
	Unless []string `toml:"unless,omitempty" json:"unless,omitempty"`

	// Paths are patterns of the files and folders to guard. One that starts with "!"
	// is an exception.
	Paths []string `toml:"paths,omitempty" json:"paths,omitempty"`

	// Access says which use of Paths is denied. The default is [AnyAccess].
	Access Access `toml:"access,omitempty" json:"access,omitempty"`

	// Message tells the agent why, and what to do instead.
	Message string `toml:"message" json:"message"`
}

func (r CustomRule) rule() Rule {
	return Rule{Name: r.Name, Group: GroupCustom, Denies: r.denies(), Suggestion: r.Message}
}

// denies describes what breaks the rule.
func (r CustomRule) denies() string {
	list := func(items []string) string { return "`" + strings.Join(items, "` or `") + "`" }
	text, exceptions := "`"+strings.TrimSpace(r.Program+" "+r.Subcommand)+"`", r.Unless
	if len(r.Paths) > 0 {
		var guarded []string
		guarded, exceptions = splitExceptions(r.Paths)
		text = r.Access.verb() + " " + list(guarded)
	}
	if len(r.Flags) > 0 {
		text += " with " + list(r.Flags)
	}
	if len(r.SQL) > 0 {
		text += " running " + list(r.SQL)
	}
	if len(exceptions) > 0 {
		text += ", but not " + list(exceptions)
	}
	return text
}

// alternatives splits a text at each "|".
func alternatives(text string) []string {
	parts := strings.Split(text, "|")
	for i := range parts {
		parts[i] = strings.TrimSpace(parts[i])
	}
	return parts
}

// namesProgram reports whether program is among the alternatives in names.
func namesProgram(names, program string) bool {
	return names != "" && slices.ContainsFunc(alternatives(names), func(name string) bool { return argv.Word(name).Program() == program })
}

func (r CustomRule) matches(c shell.Command) bool {
	if !namesProgram(r.Program, c.Program) {
		return len(r.SQL) > 0 && r.matchesInContainer(c)
	}
	if c.Git != nil {
		return !c.Git.IsDryRun() && r.selects(gitArguments{c.Git, r.Subcommand == ""})
	}
	call := argv.Read(c.Program, c.Args)
	if call.AsksForHelp() || !r.selects(programArguments{call}) {
		return false
	}
	return len(r.SQL) == 0 || runsSQL(append(call.Texts(), argv.Word(c.Stdin())), r.SQL)
}

// selects reports whether a call has the rule's subcommand and one of its flags, and none of its exceptions.
func (r CustomRule) selects(args arguments) bool {
	has := func(spelling string) bool {
		if strings.HasPrefix(spelling, "-") {
			return args.hasFlag(spelling)
		}
		return slices.ContainsFunc(alternatives(spelling), args.hasSubcommand)
	}
	hasFlag := len(r.Flags) == 0 || slices.ContainsFunc(r.Flags, has)
	return hasFlag && has(r.Subcommand) && !slices.ContainsFunc(r.Unless, has)
}

// arguments are those of one call, as a rule asks about them.
type arguments interface {
	hasFlag(spelling string) bool
	hasSubcommand(phrase string) bool
}

type programArguments struct{ call argv.Invocation }

func (a programArguments) hasFlag(spelling string) bool { return a.call.Has(spelling) }

func (a programArguments) hasSubcommand(phrase string) bool {
	return argv.StartsWith(a.call.Operands, phrase)
}

type gitArguments struct {
	call        *argv.GitCall
	withGlobals bool // the options before the subcommand count too
}

func (a gitArguments) hasFlag(spelling string) bool {
	return a.call.HasFlag(spelling) || a.withGlobals && a.call.Globals.Has(spelling)
}

func (a gitArguments) hasSubcommand(phrase string) bool {
	first, rest, _ := strings.Cut(phrase, " ")
	// Paths after "--" select no action.
	operands := a.call.Operands[:len(a.call.Operands)-len(a.call.Separated)]
	words := slices.Concat([]argv.Word{argv.Word(a.call.Subcommand)}, operands)
	return argv.StartsWith(argv.AsOperands(words), argv.CanonicalSubcommand(first)+" "+rest)
}
