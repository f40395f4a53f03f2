package memory

import (
	"slices"
	"strings"

	"github.com/hookledger/hookledger/projector/memory/recall"
)

// A complaint is what the error of a failed call says of the call itself. It holds only the command's own words.
type complaint struct {
	// Missing are the programs that could not be started.
	Missing []string `json:"missing,omitempty"`
	// Unknown are the arguments that a program did not know.
	Unknown []string `json:"unknown,omitempty"`
	// Environment says that a program did not find its libraries.
	Environment bool `json:"environment,omitempty"`
}

// complaintOf reads a call's output, which is in lower case.
func complaintOf(steps []recall.Step, output string) (c complaint) {
	c.Environment = strings.Contains(output, "no module named") || strings.Contains(output, "(loaderror)")
	var named []string
	for line := range strings.Lines(output) {
		if recall.IsUsageError(line) {
			named = append(named, strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(" \t\r\n'\"`‘’,=", r) })...)
		}
	}
	for _, step := range steps {
		if isReportedMissing(strings.ToLower(step.Args[0]), output) {
			c.Missing = append(c.Missing, step.Args[0])
		}
		for _, arg := range step.Args[1:] {
			name, _ := splitOption(strings.ToLower(arg))
			namesIt := func(word string) bool { return strings.Trim(word, "-.:") == strings.Trim(name, "-.:") }
			if slices.ContainsFunc(named, namesIt) {
				c.Unknown = append(c.Unknown, arg)
			}
		}
	}
	return c
}

func isReportedMissing(program, output string) bool {
	return slices.ContainsFunc([]string{
		program + ": command not found", "command not found: " + program, program + ": not found", program + "' is not recognized",
		program + ": no such file", program + ": permission denied", "permission denied: " + program,
	}, func(message string) bool { return strings.Contains(output, message) })
}

// changeBetween returns the words by which a step that worked differs from one that failed.
// It returns none unless that is a lesson.
func changeBetween(failed, fixed *recall.Step, c complaint) []string {
	setup, keepsSetup := addedWords(failed.Setup, fixed.Setup)
	vars, keepsVars := addedWords(slices.Sorted(slices.Values(failed.Vars)), slices.Sorted(slices.Values(fixed.Vars)))
	options, onlyAdds := addedOptions(failed, fixed)
	var replaced []string
	if !onlyAdds {
		replaced, options = replacement(failed, fixed, c)
		if replaced == nil {
			return nil
		}
	}
	options = slices.Concat(vars, options)
	const mostOptions = 3
	weakens := func(option string) bool { return !isHarmless(fixed.Program(), option) }
	keepsEnvironment := keepsSetup && keepsVars
	if !keepsEnvironment || len(options) > mostOptions || slices.ContainsFunc(options, weakens) {
		return nil
	}
	options = slices.DeleteFunc(options, func(option string) bool { return option == "--" })
	slices.Sort(options)
	return slices.Concat(setup, replaced, options)
}

// addedWords returns what a list has beyond another, and whether it has all of that one, in order.
func addedWords(before, after []string) (added []string, hasAll bool) {
	for _, word := range after {
		if len(before) > 0 && before[0] == word {
			before = before[1:]
		} else {
			added = append(added, word)
		}
	}
	return added, len(before) == 0
}

// addedOptions returns the flags that a step has beyond another, each with its value,
// and whether the two differ in nothing else.
func addedOptions(failed, fixed *recall.Step) (options []string, onlyAdds bool) {
	before, after := failed.EssentialArgs(), fixed.EssentialArgs()
	if before[0] != after[0] {
		return nil, false
	}
	afterFlag := false
	for _, word := range after {
		switch {
		case len(before) > 0 && before[0] == word:
			before, afterFlag = before[1:], false
		case isFlag(word) || recall.IsAssignment(word) && !afterFlag:
			options = append(options, word)
			afterFlag = word != "--" && !strings.Contains(word, "=")
		case afterFlag && takesValue(options[len(options)-1], word):
			options[len(options)-1] += " " + word
			afterFlag = false
		default:
			return nil, false
		}
	}
	return options, len(before) == 0
}

// valueFlags are words in the flags that take a name or a path.
var valueFlags = setOf(`config configuration cwd dir directory driver encoding engine env environment f features file group extra
	host i import l loader m mode path platform pool prefix profile python r require settings tags target toolchain tsconfig with x`)

// takesValue reports whether the word after a flag is its value. Otherwise it may name one test among many.
func takesValue(flag, word string) bool {
	isNumber := strings.Trim(word, "0123456789.") == ""
	return isNumber || valueFlags.hasAny(partsOf(flag))
}

// replacement returns the word or two that changed after an error about those very words, or nil.
// The flags among the new words are also returned as options.
func replacement(failed, fixed *recall.Step, c complaint) (change, options []string) {
	removed, inserted, atStart := difference(failed.EssentialArgs(), fixed.EssentialArgs())
	if len(removed) > 2 || isTypo(removed, inserted) {
		return nil, nil
	}
	isFix := isArgumentFix(removed, inserted, c)
	if atStart {
		isFix = isLauncherFix(failed, removed, inserted, c)
	}
	if !isFix {
		return nil, nil
	}
	for _, word := range inserted {
		isModule := atStart && word == "-m"
		switch {
		case !isPlainValue(word):
			return nil, nil
		case isFlag(word) && !isModule, !isFlag(word) && skippingWords.hasAny(partsOf(word)):
			options = append(options, word)
		}
	}
	return slices.Concat(removed, []string{"→"}, inserted), options
}

// difference returns what is left of two lists without their common start and end.
func difference(before, after []string) (removed, inserted []string, atStart bool) {
	atStart = true
	for len(before) > 0 && len(after) > 0 && before[0] == after[0] {
		before, after, atStart = before[1:], after[1:], false
	}
	for len(before) > 0 && len(after) > 0 && before[len(before)-1] == after[len(after)-1] {
		before, after = before[:len(before)-1], after[:len(after)-1]
	}
	return before, after, atStart
}

// isTypo reports whether the same letters were only put in another order.
func isTypo(removed, inserted []string) bool {
	letters := func(words []string) []rune { return slices.Sorted(slices.Values([]rune(strings.Join(words, " ")))) }
	return slices.Equal(letters(removed), letters(inserted))
}

// isLauncherFix reports whether a program that could not run was started in another way, or
// another put in its place: "pytest" by "uv run pytest", or "python" by "python3".
func isLauncherFix(failed *recall.Step, removed, inserted []string, c complaint) bool {
	const longestLauncher = 3 // as in "python3 -m pip"
	if len(inserted) == 0 || len(inserted) > longestLauncher || slices.ContainsFunc(removed, recall.IsPath) {
		return false
	}
	if !slices.Contains(c.Missing, failed.Args[0]) && !c.Environment && len(c.Unknown) == 0 {
		return false
	}
	isAlike := len(removed) == 0 || strings.Contains(strings.Join(inserted, " "), strings.TrimRight(removed[0], "0123456789."))
	keepsArguments := len(removed) == 1 && slices.ContainsFunc(failed.Args[1:], isOperand)
	return isAlike || keepsArguments || hasSamePurpose(removed, inserted)
}

// isArgumentFix reports whether a flag or subcommand that a program did not know was put right.
func isArgumentFix(removed, inserted []string, c complaint) bool {
	wasUnknown := slices.ContainsFunc(removed, func(word string) bool { return slices.Contains(c.Unknown, word) })
	if !wasUnknown || len(inserted) > 2 || slices.ContainsFunc(slices.Concat(removed, inserted), recall.IsPath) {
		return false
	}
	if isFlag(removed[0]) {
		dropsCheck := len(inserted) == 0 && checkWords.hasAny(partsOf(strings.Join(removed, " ")))
		return !dropsCheck && (len(inserted) == 0 || isFlag(inserted[0]))
	}
	// The agent may have given up, and gone on to something else.
	isOtherWork := len(purposesOf(removed)) > 0 && len(purposesOf(inserted)) > 0 && !hasSamePurpose(removed, inserted)
	isSubcommand := len(inserted) > 0 && isOperand(inserted[0])
	return isSubcommand && !isOtherWork && !idleWords.hasAny(inserted)
}

func hasSamePurpose(a, b []string) bool {
	purposes := purposesOf(a)
	return len(purposes) > 0 && slices.Equal(purposes, purposesOf(b))
}
