package argv

import "strings"

// A GitCall is one invocation of git.
type GitCall struct {
	// Globals are the options before the subcommand.
	Globals Options

	// Subcommand is empty if there is none, it is dynamic, or git only prints
	// help or its version.
	Subcommand string

	Args
	words []Word // what follows the subcommand, unread
}

// ParseGit reads the arguments that follow the program name.
func ParseGit(args []Word) *GitCall {
	c := new(GitCall)
	c.Globals, args = readGlobals(args)
	if len(args) == 0 || !args[0].IsLiteral() {
		return c
	}
	onlyPrints := args[0] == "help" || c.Globals.Has("-h", "--help", "-v", "--version")
	if onlyPrints {
		return c
	}
	subcommand := CanonicalSubcommand(string(args[0]))
	c.words = args[1:]
	own, _ := cutForeach(subcommand, c.words)
	c.Args = grammar(subcommand).Parse(own)
	if !c.Has("-h", "--help", "--help-all") {
		c.Subcommand = subcommand
	}
	return c
}

// CanonicalSubcommand resolves git's built-in synonym for a subcommand.
func CanonicalSubcommand(subcommand string) string {
	if subcommand == "stage" {
		return "add"
	}
	return subcommand
}

// readGlobals reads the options of git itself, which are neither bundled nor abbreviated.
func readGlobals(args []Word) (globals Options, rest []Word) {
	for len(args) > 0 && args[0].HasPrefix("-") {
		name, value, attached := strings.Cut(string(args[0]), "=")
		o := Option{Name: name, Value: Word(value)}
		args = args[1:]
		switch name {
		case "-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env",
			"--super-prefix", "--attr-source", "--shallow-file":
			if !attached && len(args) > 0 {
				o.Value, args = args[0], args[1:]
			}
		}
		globals = append(globals, o)
	}
	return globals, args
}

// Action returns the word that selects what stash, worktree or reflog does.
// Git looks for it directly after the subcommand only.
func (c *GitCall) Action() Word {
	if len(c.words) == 0 {
		return ""
	}
	return c.words[0]
}

// IsDryRun reports whether the call only shows what it would do.
func (c *GitCall) IsDryRun() bool {
	switch c.Subcommand {
	case "add", "commit", "clean", "rm", "push", "prune", "reflog", "filter-repo":
		return c.Has("--dry-run")
	}
	return false
}

// HasFlag reports whether the call sets the option that flag is one spelling
// of. A flag written with a value, such as "--prune=now", needs that value.
func (c *GitCall) HasFlag(flag string) bool {
	wanted := grammar(c.Subcommand).Parse([]Word{Word(flag)}).Options
	for _, want := range wanted {
		var got Option
		for _, o := range c.Options {
			if o.Name == want.Name && (want.Value == "" || o.Value == want.Value) {
				got = o
			}
		}
		if got.Name == "" || got.Negated != want.Negated {
			return false
		}
	}
	return len(wanted) > 0
}

// Scripts returns the shell commands that the call runs.
func (c *GitCall) Scripts() []string {
	var scripts []string
	if c.Subcommand == "rebase" {
		for _, script := range c.Values("--exec") {
			scripts = append(scripts, script.Text())
		}
	}
	// Git gives the first word to a shell, and the others to that as arguments.
	if _, command := cutForeach(c.Subcommand, c.words); len(command) > 0 {
		scripts = append(scripts, Append(command[0], command[1:]))
	}
	return scripts
}

// cutForeach splits a subcommand's arguments into git's own and, for
// "submodule foreach", the command to run.
func cutForeach(subcommand string, words []Word) (own, command []Word) {
	if subcommand != "submodule" {
		return words, nil
	}
	const flagsOnly Grammar = ""
	_, rest := flagsOnly.Leading(words)
	if len(rest) == 0 || rest[0] != "foreach" {
		return words, nil
	}
	_, command = flagsOnly.Leading(rest[1:])
	return words[:len(words)-len(command)], command
}
