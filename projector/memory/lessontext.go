package memory

import (
	"slices"
	"strings"

	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/projector/memory/recall"
)

func commandLine(step *recall.Step, args []string) string {
	command := strings.Join(slices.Concat(step.Vars, args), " ")
	return strings.Join(append(slices.Clone(step.Setup), command), " && ")
}

// lessonText words a lesson. It leaves out the texts in the commands, such as a commit's message.
func lessonText(dir string, failed, fixed *recall.Step) string {
	quote := func(step *recall.Step) string {
		args := slices.Clone(step.Args)
		for i, arg := range args {
			if !isPlainValue(arg) {
				args[i] = "…"
			}
		}
		return "`" + commandLine(step, args) + "`"
	}
	return Tidy("Observed" + textx.Labelled(" in ", dir) + ": " + quote(failed) + " failed, and then " + quote(fixed) + " worked.")
}

var (
	// vagueWords are in many commands, or in many prompts that mean no command.
	vagueWords   = setOf(`all bin exec go just m make run scripts src use x`)
	firstCommand = textx.LazyRegexp("`[^`]+`")
)

// lessonKeywords returns the words by which a prompt finds a lesson: those of its failing command, and what that is for.
func lessonKeywords(text string) string {
	steps, _ := recall.Steps(strings.Trim(firstCommand().FindString(text), "`"))
	if len(steps) == 0 {
		return text // the user has put it in their own words
	}
	shape := steps[len(steps)-1].Shape()
	shape[0] = steps[len(steps)-1].Program()
	words := slices.DeleteFunc(partsOf(strings.Join(shape, " ")), vagueWords)
	return strings.Join(slices.Concat(words, purposesOf(shape)), " ")
}
