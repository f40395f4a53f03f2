package veto

import (
	"path"
	"strings"

	"github.com/hookledger/hookledger/veto/internal/argv"
	"github.com/hookledger/hookledger/veto/internal/shell"
)

const ownProgram = "hookledger"

// permitsItself reports whether c runs "hookledger veto allow-once".
func permitsItself(c shell.Command) bool {
	args := c.Args
	switch c.Program {
	case ownProgram:
	case "go":
		args = argsThroughGo(c)
	default:
		return false
	}
	if _, ok := argv.CutSubcommand(args, "veto allow-once"); !ok {
		return false
	}
	help := argv.Grammar("-h/--help").Parse(args).Last("--help")
	return help.Name == "" || help.Value != ""
}

// argsThroughGo returns the arguments that "go run" or "go tool" passes to
// hookledger, or nil if it runs something else.
func argsThroughGo(c shell.Command) []argv.Word {
	args, ok := argv.CutSubcommand(c.Args, "run")
	if !ok {
		args, _ = argv.CutSubcommand(c.Args, "tool")
	}
	for i, arg := range args {
		if arg.HasPrefix("-") {
			continue
		}
		pkg, _, _ := strings.Cut(path.Join(c.Dir.Path, string(arg)), "@")
		if strings.HasSuffix(pkg, ".go") {
			pkg = path.Dir(pkg)
		}
		if argv.Word(pkg).Program() == ownProgram {
			return args[i+1:]
		}
		if i == 0 || !args[i-1].HasPrefix("-") {
			break // neither hookledger nor the value of a build flag
		}
	}
	return nil
}
