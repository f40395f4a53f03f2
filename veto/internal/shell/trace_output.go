package shell

import (
	"path/filepath"
	"slices"
	"strconv"

	"github.com/hookledger/hookledger/veto/internal/argv"
)

// printed returns the output of the programs that scripts use to name paths, and Dynamic for any other.
func (t *tracer) printed(step Step) string {
	_, operands := flagsOnly.Leading(step.Args)
	var operand argv.Word = argv.Dynamic
	if len(operands) == 1 {
		operand = operands[0]
	}
	switch step.Program {
	case "echo":
		return echo(step.Args) + "\n"
	case "printf":
		return printf(step.Args)
	case "pwd":
		return step.Dir
	case "which":
		return "/usr/bin/" + string(operand)
	case "mktemp":
		return t.mktemp(step.Args)
	case "cat", "sort", "uniq":
		if len(operands) == 0 {
			return step.Stdin
		}
	case "ls":
		return t.ls(step)
	case "grep", "egrep", "fgrep", "rg":
		return t.grep(step)
	case "head", "tail":
		return t.headOrTail(step)
	case "dirname":
		if operand.IsLiteral() {
			return filepath.Dir(filepath.Clean(string(operand)))
		}
	case "basename":
		if operand.IsLiteral() {
			return filepath.Base(string(operand))
		}
	case "realpath", "readlink":
		resolves := step.Program == "realpath" || len(step.Args) > 1
		if path := step.absolute(operand); resolves && argv.Word(path).IsLiteral() {
			return t.Disk.Follow(path)
		}
	case "git":
		if slices.Equal(step.Args, []argv.Word{"rev-parse", "--show-toplevel"}) {
			return t.Disk.Top(step.Dir)
		}
	}
	return argv.Dynamic
}

// freshName stands for a name that no file has yet. It is a Unicode noncharacter.
const freshName = "\ufdd2"

func (t *tracer) mktemp(args []argv.Word) string {
	path := filepath.FromSlash("/tmp/" + freshName + strconv.Itoa(t.steps))
	if argv.Grammar(`-d/--directory`).Parse(args).Has("--directory") {
		path = Absolute(t.Dir, path)
		t.Disk.MakeDir(path)
	}
	return path
}

// The output of ls and "grep -l" is not known, but their arguments say where the files that it names are.

func (t *tracer) ls(step Step) string {
	args := argv.Grammar(`-d/--directory -I/--ignore=`).Parse(step.Args)
	targets := step.allTargets(args.Operands)
	// Of a folder it prints bare names.
	isListed := func(target Target) bool { return target.Set != nil || t.Disk.IsDir(target.Path) }
	if !args.Has("--directory") && slices.ContainsFunc(targets, isListed) {
		return argv.Dynamic
	}
	return t.someOf(step, targets)
}

func (t *tracer) grep(step Step) string {
	const grammar argv.Grammar = `-e/--regexp= -f/--file= -m/--max-count= -g/--glob= -t/--type= --include= --exclude= --exclude-dir=
		-l/--files-with-matches -L/--files-without-match --files -o/--only-matching -r/--recursive -R`
	args := grammar.Parse(step.Args)
	files := args.Operands
	if !args.Has("--regexp", "--file", "--files") && len(files) > 0 {
		files = files[1:]
	}
	switch {
	case args.Has("--files-with-matches", "--files-without-match", "--files"):
		return t.someOf(step, step.allTargets(files))
	case len(files) == 0 && !args.Has("--only-matching", "--recursive", "-R"):
		return t.someLines(step)
	}
	return argv.Dynamic
}

func (t *tracer) headOrTail(step Step) string {
	if len(argv.Grammar(`-n/--lines=`).Parse(step.Args).Operands) > 0 {
		return argv.Dynamic
	}
	return t.someLines(step)
}

// someLines returns the output of a filter that passes on some lines of its input.
func (t *tracer) someLines(step Step) string {
	input := argv.Word(step.Stdin)
	if _, isGroup := t.words.group(input); !isGroup {
		return argv.Dynamic
	}
	return t.someOf(step, step.Targets(input))
}

// someOf returns a word that stands for some of the targets, or of the files below them.
func (t *tracer) someOf(step Step, targets []Target) string {
	if len(targets) == 0 || len(targets) > maxMatches {
		return argv.Dynamic
	}
	some := make([]Target, len(targets))
	for i, target := range targets {
		switch {
		case target.Set != nil:
			some[i].Path = filepath.Join(target.Set.Root, argv.Dynamic)
		case t.Disk.IsDir(target.Path):
			some[i].Path = Absolute(target.Path, argv.Dynamic)
		default:
			some[i] = Target{Path: target.Path, Matched: target.Matched}
		}
	}
	return string(t.words.add(step.Dir, some...))
}

func (s Step) allTargets(words []argv.Word) (targets []Target) {
	for _, w := range words {
		targets = append(targets, s.Targets(w)...)
	}
	return targets
}
