package shell

import (
	"slices"
	"strings"

	"github.com/hookledger/hookledger/veto/internal/argv"
)

// evalScript returns the text that eval runs.
func evalScript(args []argv.Word) string {
	if len(args) > 0 && args[0] == "--" {
		args = args[1:]
	}
	// Parsing plain words again changes nothing, so a tower of evals is one eval.
	if len(args) > 0 && args[0] == "eval" && !slices.ContainsFunc(args, hasShellSyntax) {
		for len(args) > 1 && args[0] == "eval" && args[1] != "--" {
			args = args[1:]
		}
	}
	return argv.Join(args)
}

func hasShellSyntax(w argv.Word) bool {
	return strings.ContainsAny(string(w), "\\'\"`$")
}

// shellScript returns the text that a shell started with args runs, or "" if
// that is a file, is out of sight or is only checked.
func shellScript(args []argv.Word, stdin input) string {
	flags, operands := readShellFlags(args)
	switch {
	case flags.runsNothing:
		return ""
	case flags.command && len(operands) > 0:
		return operands[0].Text()
	case !flags.command && (flags.stdin || len(operands) == 0):
		return stdin.text()
	}
	return ""
}

type shellFlags struct {
	command     bool // -c
	stdin       bool // -s
	runsNothing bool // -n
}

// readShellFlags reads a shell's options, which do not follow getopt: "+" turns
// one off, and an "o" anywhere in a bundle takes the next word.
func readShellFlags(args []argv.Word) (flags shellFlags, operands []argv.Word) {
	next := func() (arg argv.Word) {
		if len(args) > 0 {
			arg, args = args[0], args[1:]
		}
		return arg
	}
	for len(args) > 0 && (args[0].HasPrefix("-") || args[0].HasPrefix("+")) {
		switch arg := next(); {
		case arg == "-" || arg == "--":
			return flags, args
		case arg == "--help" || arg == "--version":
			return shellFlags{runsNothing: true}, nil
		case arg == "--rcfile" || arg == "--init-file" || arg == "--emulate":
			next()
		case !arg.HasPrefix("--"):
			for _, letter := range arg[1:] {
				switch letter {
				case 'c':
					flags.command = true
				case 's':
					flags.stdin = true
				case 'n':
					flags.runsNothing = arg[0] == '-'
				case 'o', 'O':
					if next() == "noexec" {
						flags.runsNothing = arg[0] == '-'
					}
				}
			}
		}
	}
	return flags, args
}
