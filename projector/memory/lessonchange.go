package memory

import (
	"slices"
	"strings"

	"github.com/hookledger/hookledger/projector/memory/recall"
)

// changeBetween returns the words by which a step that worked differs from one that failed.
// It returns none unless that is a lesson.
func changeBetween(failed, fixed *recall.Step, c complaint) []string {
	const mostOptions = 3
	setup, keepsSetup := addedWords(failed.Setup, fixed.Setup)
	vars, keepsVars := addedWords(slices.Sorted(slices.Values(failed.Vars)), slices.Sorted(slices.Values(fixed.Vars)))
	flags, onlyAdds := addedOptions(failed, fixed)
	options := slices.Concat(vars, flags)
	isUnsafe := func(option string) bool { return !isSafeToAdd(fixed, option) }
	if !keepsSetup || !keepsVars || len(options) > mostOptions || slices.ContainsFunc(options, isUnsafe) {
		return nil
	}
	change := slices.Concat(setup, canonical(options))
	if onlyAdds {
		return change
	}
	r := replacementOf(failed, fixed)
	if !r.answers(c) {
		return nil
	}
	return slices.Concat(change, []string{"→"}, r.inserted)
}

// canonical spells and orders options in one way, so that the same change is known again.
func canonical(options []string) (spelled []string) {
	for _, option := range options {
		if option != "--" {
			name, value := splitOption(option)
			spelled = append(spelled, name+"="+value)
		}
	}
	slices.Sort(spelled)
	return spelled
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
	if len(before) > 0 {
		return nil, false
	}
	return options, true
}

// valueFlags are words in the flags that take a name or a path.
var valueFlags = setOf(`config configuration cwd dir directory driver encoding engine env environment f features file group extra
	host i import l loader m mode path platform pool prefix profile python r require settings tags target toolchain tsconfig with x`)

// takesValue reports whether the word after a flag is its value. Otherwise it may name one test among many.
func takesValue(flag, word string) bool {
	isNumber := strings.Trim(word, "0123456789.") == ""
	return isNumber || valueFlags.hasAny(partsOf(flag))
}
