package shell

import (
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/hookledger/hookledger/veto/internal/argv"
)

// builtin traces a command that changes the shell or decides its way. It reports false for any other.
func (t *tracer) builtin(step Step, in state) (outcome, bool) {
	args := step.Args
	switch step.Program {
	case "cd", "chdir", "Set-Location":
		return t.cd(args, in), true
	case "pushd", "Push-Location":
		return t.pushd(args, in), true
	case "popd", "Pop-Location":
		return popd(args, in), true
	case "eval":
		return t.nested(evalScript(args), in.with(hiddenVariables, "on")), true
	case "source", ".":
		t.observer.Run(step)
		return either(t.runWritten(step, args, in.with(hiddenVariables, "on")).all()...), true
	case "exit":
		return outcome{}, true
	case "break", "continue", "return":
		t.jumped = union(t.jumped, []state{in})
		return outcome{}, true
	case "test", "[":
		return t.test(step).outcome(in), true
	case "set":
		in = set(args, in)
	case "shopt", "setopt":
		in = shopt(args, in)
	case "shift":
		in = shift(args, in)
	case "unset":
		in = withEach(in, args, "")
	case "read":
		in = t.read(args, in)
	case "mapfile", "readarray", "getopts":
		in = withEach(in, args, argv.Dynamic)
	case "printf":
		if len(args) < 2 || args[0] != "-v" {
			return outcome{}, false
		}
		in = in.with(string(args[1]), argv.Dynamic)
	default:
		return outcome{}, false
	}
	return either(in), true
}

// cd also fails unless its folder is known to exist, since the commands after it then run where it started.
func (t *tracer) cd(args []argv.Word, in state) outcome {
	opts, operands := flagsOnly.Leading(args)
	target := t.variable("HOME", in)
	if len(operands) > 0 {
		target = string(operands[0])
	}
	if target == "-" {
		target = t.variable("OLDPWD", in)
	}
	dir := argv.Dynamic
	path := Step{Dir: in[dirKey]}.absolute(argv.Word(target))
	switch {
	case len(path) > maxPath:
	case !argv.Word(path).IsLiteral():
		if filepath.IsAbs(path) {
			dir = filepath.Clean(path)
		}
	case opts.Has("-P"):
		dir = t.Disk.Follow(path)
	default:
		dir = filepath.Clean(path)
	}
	out := outcome{succeeded: []state{in.with("OLDPWD", in[dirKey]).with(dirKey, dir)}}
	mayFail := t.Disk.Local && argv.Word(dir).IsLiteral() && !t.Disk.IsDir(dir)
	if mayFail || len(operands) > 1 {
		out.failed = []state{in}
	}
	return out
}

func (t *tracer) pushd(args []argv.Word, in state) outcome {
	if len(args) != 1 || args[0].HasPrefix("+") {
		return either(in.with(dirKey, argv.Dynamic))
	}
	out := t.cd(args, in)
	out.succeeded[0] = out.succeeded[0].with(dirStackKey, in[dirKey]+elementEnd+in[dirStackKey])
	return out
}

func popd(args []argv.Word, in state) outcome {
	dir, rest, found := strings.Cut(in[dirStackKey], elementEnd)
	switch {
	case len(args) > 0 || dir == argv.Dynamic:
		return either(in.with(dirKey, argv.Dynamic))
	case !found:
		return outcome{failed: []state{in}}
	}
	return outcome{succeeded: []state{in.with(dirKey, dir).with(dirStackKey, rest)}}
}

func set(args []argv.Word, in state) state {
	for i, arg := range args {
		isOption := arg.HasPrefix("-") || arg.HasPrefix("+")
		followsO := i > 0 && args[i-1].HasSuffix("o")
		stopsAtUnset := arg.HasPrefix("-") && arg.Contains("u") || arg == "nounset"
		if stopsAtUnset {
			in = in.with(hiddenVariables, "on")
		}
		switch {
		case arg == "--":
			return in.withArray(argumentsKey, args[i+1:])
		case !isOption && !followsO:
			return in.withArray(argumentsKey, args[i:])
		case isOption && arg.Contains("e"):
			in = withOption(in, errexit, arg.HasPrefix("-"))
		case arg == "errexit":
			in = withOption(in, errexit, args[i-1].HasPrefix("-"))
		}
	}
	return in
}

func shopt(args []argv.Word, in state) state {
	for _, arg := range args {
		switch option := "." + string(arg); option {
		case dotglob, globstar, nocase:
			in = withOption(in, option, !slices.Contains(args, "-u"))
		}
	}
	return in
}

func withOption(in state, option string, on bool) state {
	if on {
		return in.with(option, "on")
	}
	return in.with(option, "")
}

func shift(args []argv.Word, in state) state {
	arguments := in.arguments()
	if len(args) > 0 || len(arguments) == 0 || !arguments[0].IsLiteral() {
		return in.with(argumentsKey, argv.Dynamic)
	}
	return in.withArray(argumentsKey, arguments[1:])
}

// withEach sets each variable that args name.
func withEach(in state, args []argv.Word, value string) state {
	for _, name := range args {
		if syntax.ValidName(string(name)) {
			in = in.with(string(name), value)
		}
	}
	return in
}

// read gives its variable all the lines of a known input at once, so that one round of a loop stands for all.
func (t *tracer) read(args []argv.Word, in state) state {
	_, names := argv.Grammar(`-d= -i= -N= -n= -p= -t= -u=`).Leading(args)
	if len(names) != 1 || t.stdin == argv.Dynamic {
		return withEach(in, names, argv.Dynamic)
	}
	var lines []argv.Word
	for line := range strings.FieldsFuncSeq(t.stdin, func(r rune) bool { return r == '\n' || r == 0 }) {
		lines = append(lines, argv.Word(line))
	}
	return withEach(in, names, string(t.anyOf(lines, in)))
}
