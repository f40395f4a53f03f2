package memory

import (
	"slices"
	"strings"

	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/projector/memory/recall"
)

// This file tells what a failed command was for, and whether a later one has done the same work.

var launcherWords = setOf(`-m bun bundle bunx dlx exec npm npx pdm pipenv pnpm poetry python python3 py run sudo uv uvx yarn`)

// withoutLauncher returns a step without what only starts its program, such as "uv run" or "./node_modules/.bin/".
func withoutLauncher(step *recall.Step) recall.Step {
	bare := *step
	for len(bare.Args) > 1 && launcherWords(bare.Program()) {
		bare.Args = bare.Args[1:]
	}
	bare.Args = slices.Concat([]string{bare.Program()}, bare.Args[1:])
	return bare
}

func isInlineScript(step *recall.Step) bool {
	isInline := func(arg string) bool { return slices.Contains([]string{"-", "-c", "-e", "--eval", "-Command"}, arg) }
	startsScript := step.IsInterpreter() || launcherWords(step.Program())
	return step.Heredoc || startsScript && slices.ContainsFunc(step.Args, isInline)
}

var (
	// programName leaves out what is left of a PowerShell line when it is read as a POSIX one.
	programName = textx.LazyRegexp(`^["']?[\w./\\~][^=]*$`)
	cmdlet      = textx.LazyRegexp(`^[A-Z][a-z]+-[A-Z]\w+$`)
)

// onlyTriesOut reports whether a step is a script written on the spot, or a question to a program.
func onlyTriesOut(step *recall.Step) bool {
	program := step.Args[0]
	asks := idleWords.hasAny(subcommandsOf(step)) || slices.ContainsFunc(step.Args, setOf(`-h --help --version status view`))
	isScratch := slices.ContainsFunc(step.Args, func(arg string) bool { return strings.HasPrefix(arg, "/tmp/") })
	isPowerShell := !programName().MatchString(program) || cmdlet().MatchString(program)
	if isInlineScript(step) || isPowerShell {
		return true
	}
	return (asks || isScratch) && !isCheck(step)
}

// checkPurposes returns what a step is for, if it is a check.
func checkPurposes(step *recall.Step) []string {
	bare := withoutLauncher(step)
	if bare.Program() == "git" || writingPrograms(bare.Program()) || isInlineScript(step) {
		return nil
	}
	const commandWords = 2 // the program, and its subcommand or script
	words := slices.DeleteFunc(slices.Clone(bare.Args), isFlag)
	found := purposesOf(words[:min(len(words), commandWords)])
	return slices.DeleteFunc(found, func(purpose string) bool { return purpose == "start" })
}

func isCheck(step *recall.Step) bool { return len(checkPurposes(step)) > 0 }

// isCoveredBy reports whether a step that worked has done all that the failed one was to do.
// A check must have run on the same files or more. Any other command only needs to have worked.
func (f *Failure) isCoveredBy(worked *recall.Step) bool {
	wide, narrow := withoutLauncher(worked), withoutLauncher(&f.step)
	if !f.IsCheck {
		return wide.Program() == narrow.Program() && firstOf(subcommandsOf(&wide)) == firstOf(subcommandsOf(&narrow))
	}
	isAbove := worked.Dir == "" || strings.HasPrefix(f.step.Dir+"/", worked.Dir+"/")
	return isAbove && slices.Equal(f.purposes, checkPurposes(worked)) && selectsAllOf(&wide, &narrow)
}

func firstOf(words []string) string { return strings.Join(words[:min(len(words), 1)], "") }

// selectsAllOf reports whether one check is run on all that another is, as far as their arguments tell.
func selectsAllOf(wide, narrow *recall.Step) bool {
	var widePaths []string
	for _, arg := range wide.Args[1:] {
		name, _ := splitOption(arg)
		picksTests := name == "-k" || name == "-t"
		narrows := picksTests || narrowingWords.hasAny(partsOf(name)) || skippingWords.hasAny(partsOf(name))
		switch {
		case isFlag(arg) && narrows && !harmlessOptions().MatchString(arg):
			if !slices.Contains(narrow.Args, arg) {
				return false
			}
		case !isFlag(arg) && recall.IsPath(arg):
			widePaths = append(widePaths, arg)
		}
	}
	isWithin := func(path string) bool {
		return slices.ContainsFunc(widePaths, func(folder string) bool {
			return strings.HasPrefix(strings.TrimPrefix(path, "./"), strings.TrimRight(strings.TrimPrefix(folder, "./"), "./"))
		})
	}
	narrowPaths := slices.DeleteFunc(slices.Clone(narrow.Args[1:]), func(arg string) bool { return isFlag(arg) || !recall.IsPath(arg) })
	if len(narrowPaths) == 0 {
		return len(widePaths) == 0 || isWithin(".")
	}
	return len(widePaths) == 0 || !slices.ContainsFunc(narrowPaths, func(path string) bool { return !isWithin(path) })
}
