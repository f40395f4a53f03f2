package memory

import (
	"slices"
	"strings"

	"github.com/hookledger/hookledger/projector/memory/recall"
)

// After an error about the call itself, an agent either makes the same call in another way or
// goes on to something else. Only a replacement that is known to be the former is a lesson.

// A replacement is the word or two in which a step that worked differs from one that failed.
type replacement struct {
	failed, fixed     *recall.Step
	removed, inserted []string
	// atStart says that the program is among them.
	atStart bool
}

func replacementOf(failed, fixed *recall.Step) *replacement {
	before, after, atStart := failed.EssentialArgs(), fixed.EssentialArgs(), true
	for len(before) > 0 && len(after) > 0 && before[0] == after[0] {
		before, after, atStart = before[1:], after[1:], false
	}
	for len(before) > 0 && len(after) > 0 && before[len(before)-1] == after[len(after)-1] {
		before, after = before[:len(before)-1], after[:len(after)-1]
	}
	if len(before) > 1 && before[0] == "--" { // it only led up to the flag after it
		before = before[1:]
	}
	return &replacement{failed: failed, fixed: fixed, removed: before, inserted: after, atStart: atStart}
}

// answers reports whether the replacement puts right what the error was about, and asks no less.
func (r *replacement) answers(c complaint) bool {
	const mostRemoved, mostInserted = 2, 3 // as in "python3 -m pip"
	switch {
	case len(r.removed) > mostRemoved, len(r.inserted) > mostInserted, !allPlain(r.inserted):
		return false
	case slices.ContainsFunc(r.removed, recall.IsPath):
		return false // it may have been mistyped
	case r.atStart:
		return r.fixesProgram(c)
	case len(r.removed) == 0, !c.isUnknown(r.removed[0]), slices.ContainsFunc(r.inserted, recall.IsPath):
		return false
	case isFlag(r.removed[0]):
		return r.fixesFlag()
	default:
		return r.fixesSubcommand()
	}
}

// unknownFlag returns the flag that was taken out because the program did not know it, or "".
func (r *replacement) unknownFlag(c complaint) string {
	if len(r.removed) > 0 && isFlag(r.removed[0]) && c.isUnknown(r.removed[0]) {
		return r.removed[0]
	}
	return ""
}

// fixesProgram reports whether a program that could not run was started in another way.
func (r *replacement) fixesProgram(c complaint) bool {
	isMissing := c.isMissing(r.failed)
	if len(r.inserted) == 0 { // what only wrapped it was left out
		onlyWraps := isLauncher(r.failed.Args[0]) || r.failed.Args[0] == "timeout"
		return isMissing && onlyWraps || c.isUnknown(r.fixed.Args[0])
	}
	if !isMissing && !c.Environment {
		return false
	}
	launcher, last := r.inserted[:len(r.inserted)-1], r.inserted[len(r.inserted)-1]
	switch {
	case len(r.removed) == 0: // "uv run pytest" for "pytest"
		return endsInLauncher(r.inserted)
	case letters(r.removed...) == letters(r.inserted...): // "docker compose" for "docker-compose"
		return true
	case strings.Contains(letters(last), letters(r.removed...)): // "python3" for "python"
		return len(launcher) == 0 || endsInLauncher(launcher)
	default: // "pnpm test" for "npm test"
		keepsOperand := slices.ContainsFunc(r.fixed.EssentialArgs()[len(r.inserted):], isOperand)
		return keepsOperand && endsInLauncher(r.removed) && endsInLauncher(r.inserted)
	}
}

// fixesFlag reports whether an unknown flag was left out or replaced.
func (r *replacement) fixesFlag() bool {
	if len(r.inserted) == 0 {
		return isDispensable(r.failed, r.removed[0])
	}
	oldName, _ := splitOption(r.removed[0])
	newName, _ := splitOption(r.inserted[0])
	if !isFlag(newName) || newName == oldName { // only its value changed, which may have been mistyped
		return false
	}
	isSafe := onlyReads(r.fixed) || isSafeToAdd(r.fixed, strings.Join(r.inserted, " "))
	return isSafe && isDispensable(r.failed, r.removed[0])
}

// fixesSubcommand reports whether an unknown subcommand or script was replaced by one for the same work.
func (r *replacement) fixesSubcommand() bool {
	if len(r.removed) > 1 || len(r.inserted) == 0 || slices.ContainsFunc(r.inserted, isFlag) {
		return false
	}
	before, after := r.removed[0], r.inserted[len(r.inserted)-1] // after a "run", if there is one
	if letters(before) == letters(after) {
		return true
	}
	newParts := slices.DeleteFunc(partsOf(after), func(part string) bool { return slices.Contains(partsOf(before), part) })
	if changesState(r.fixed) || slices.ContainsFunc(newParts, namesLesserScript) {
		return false
	}
	oldPurposes, newPurposes := purposesOf(r.removed), purposesOf(r.inserted)
	hasSamePurpose := len(oldPurposes) > 0 && (slices.Equal(oldPurposes, newPurposes) || after == "check")
	isAlike := strings.Contains(letters(after), letters(before)) || strings.Contains(letters(before), letters(after))
	return hasSamePurpose || isAlike
}

// launcherEndings may stand before the program that they start, as the launcherWords do.
var launcherEndings = setOf(`-- -c bash corepack docker node podman sh x`)

func isLauncher(word string) bool {
	name := word[strings.LastIndexAny(word, `/\`)+1:]
	return launcherWords(name) || launcherEndings(name)
}

// endsInLauncher tells "uv run" from "pip install", which may stand before the same word.
func endsInLauncher(words []string) bool { return isLauncher(words[len(words)-1]) }

// letters returns words without their punctuation, capitals and version.
func letters(words ...string) string {
	return strings.TrimRight(strings.Join(partsOf(strings.Join(words, " ")), ""), "0123456789")
}
