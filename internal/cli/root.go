package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/hbollon/go-edlib"
	"github.com/spf13/cobra"
)

// Commands returns the tree of commands, from which the reference is generated. Use Run to run one.
func Commands(parts Parts) *cobra.Command { return (&app{Parts: parts}).rootCommand() }

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "hookledger",
		Short: "One ledger of everything that your coding agents do",
		Long: `hookledger records what your coding agents do in one ledger on your own disk, so
that you can search it and see what it cost. It also stops dangerous commands, keeps
copies of the files that agents delete, and shares what you tell one agent with the rest.

A session is one conversation with an agent. A turn is one prompt, with all that the
agent did in answer. The home is the folder that holds the ledger and config.toml:
~/.hookledger, or else $HOOKLEDGER_HOME.

New here? Start with demo, and then install.`,
		Example: `  hookledger demo
  hookledger install
  hookledger import
  hookledger search that migration last month`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetVersionTemplate("hookledger {{.Version}}\n")
	root.SetFlagErrorFunc(usageError)
	root.AddCommand(
		a.ahpCommand(),
		a.blameCommand(),
		a.checkCommand(),
		a.compressCommand(),
		a.configCommand(),
		a.consumeCommand(),
		a.continueCommand(),
		a.demoCommand(),
		a.digestCommand(),
		a.doctorCommand(),
		a.dreamCommand(),
		a.eventsCommand(),
		a.exportCommand(),
		a.handoffCommand(),
		a.hookCommand(),
		a.importCommand(),
		a.installCommand(),
		a.mcpCommand(),
		a.memoryCommand(),
		a.pauseCommand(),
		a.purgeCommand(),
		a.recallCommand(),
		a.replayCommand(),
		a.rebuildCommand(),
		a.restoreCommand(),
		a.resumeCommand(),
		a.searchCommand(),
		a.serveCommand(),
		a.sessionsCommand(),
		a.showCommand(),
		a.skillsCommand(),
		a.sqlCommand(),
		a.statsCommand(),
		a.syncCommand(),
		a.tokenCommand(),
		a.uiCommand(),
		a.uninstallCommand(),
		a.verifyCommand(),
		a.versionCommand(),
		a.vetoCommand(),
	)
	// Cobra would add these two as it runs, and they would take any argument.
	root.SetOut(a.stdout)
	root.InitDefaultCompletionCmd()
	root.InitDefaultHelpCmd()
	if help, _, err := root.Find([]string{"help"}); err == nil {
		help.Args = namesACommand
	}
	checkArguments(root)
	arrangeHelp(root)
	return root
}

// checkArguments makes a wrong argument or subcommand a usage error, anywhere.
// A command that says nothing of arguments takes none.
func checkArguments(cmd *cobra.Command) {
	check := cmd.Args
	cmd.Args = func(cmd *cobra.Command, args []string) (err error) {
		switch {
		case check != nil:
			err = check(cmd, args)
		case len(args) > 0 && cmd.HasSubCommands():
			err = unknownCommand(cmd, args[0])
		case len(args) > 0:
			err = errors.New("it takes no arguments")
		}
		if err != nil {
			return usageError(cmd, err)
		}
		return nil
	}
	if !cmd.Runnable() {
		cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
	}
	if check == nil && !cmd.HasSubCommands() {
		cmd.ValidArgsFunction = cobra.NoFileCompletions
	}
	for _, child := range cmd.Commands() {
		checkArguments(child)
	}
}

func namesACommand(help *cobra.Command, args []string) error {
	found, rest, err := help.Root().Find(args)
	if err == nil && len(rest) > 0 && found.HasSubCommands() {
		return unknownCommand(found, rest[0])
	}
	return err
}

// someArgs requires at least one argument. what says what to give.
func someArgs(what string) cobra.PositionalArgs {
	return func(_ *cobra.Command, args []string) error {
		if len(args) == 0 {
			return errors.New("give " + what)
		}
		return nil
	}
}

// oneArg requires exactly one argument. what says what to give.
func oneArg(what string) cobra.PositionalArgs {
	return cobra.MatchAll(someArgs(what), atMostOneArg)
}

func atMostOneArg(_ *cobra.Command, args []string) error {
	if len(args) > 1 {
		return fmt.Errorf("it takes one argument, not %d", len(args))
	}
	return nil
}

// commandSynonyms are what other tools call our top-level commands.
var commandSynonyms = map[string]string{
	"init": "install", "setup": "install", "status": "doctor", "list": "sessions", "ls": "sessions", "history": "sessions",
	"log": "events", "logs": "events", "cost": "stats", "costs": "stats", "usage": "stats", "undo": "restore", "web": "ui",
}

func unknownCommand(parent *cobra.Command, name string) error {
	meant := commandSynonyms[strings.ToLower(name)]
	if meant != "" && !parent.HasParent() {
		return fmt.Errorf("unknown command %q (did you mean %q?)", name, meant)
	}
	return unknownName("command", name, commandNames(parent))
}

func commandNames(cmd *cobra.Command) (names []string) {
	for _, child := range cmd.Commands() {
		names = append(names, child.Name())
	}
	return names
}

func unknownName(what, name string, known []string) error {
	const minSimilarity = 0.6
	// Its only error is for an unknown algorithm.
	nearest, _ := edlib.FuzzySearchThreshold(strings.ToLower(name), known, minSimilarity, edlib.OSADamerauLevenshtein)
	if nearest != "" {
		return fmt.Errorf("unknown %s %q (did you mean %q?)", what, name, nearest)
	}
	return fmt.Errorf("unknown %s %q", what, name)
}

// complete offers fixed choices for a flag.
func complete(cmd *cobra.Command, flag string, choices ...string) {
	if err := cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)); err != nil {
		panic(err) // there is no such flag
	}
}
