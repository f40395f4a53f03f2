package argv

import (
	"path"
	"slices"
	"strings"
)

// StartsWith reports whether operands begin with the words of a phrase. A word of
// it may hold the wildcards of [path.Match], and "**" stands for any number of words.
func StartsWith(operands []Operand, phrase string) bool {
	// next[i] says that the words so far can end just before operands[i].
	next := make([]bool, len(operands)+1)
	next[0] = true
	skipsAny := false
	for pattern := range strings.FieldsSeq(phrase) {
		if pattern == "**" {
			skipsAny = true
			continue
		}
		reached, ends := false, make([]bool, len(next))
		for i, operand := range operands {
			reached = reached || next[i]
			// After "**" a possible value does not count, or "list --name delete" would be a delete.
			isCandidate := reached && (!skipsAny || !operand.MayBeValue)
			ends[i+1] = isCandidate && matchWord(pattern, operand.Word)
			reached = reached && (skipsAny || operand.MayBeValue)
		}
		next, skipsAny = ends, false
	}
	return slices.Contains(next, true)
}

// matchWord is [path.Match] with no special meaning for a slash.
func matchWord(pattern string, word Word) bool {
	if pattern == string(word) {
		return true
	}
	// A bad pattern matches nothing.
	matched, _ := path.Match(strings.ReplaceAll(pattern, "/", "\x00"), strings.ReplaceAll(string(word), "/", "\x00"))
	return matched
}

// AsOperands returns words as operands, none of which is an option's value.
func AsOperands(words []Word) []Operand {
	operands := make([]Operand, len(words))
	for i, word := range words {
		operands[i].Word = word
	}
	return operands
}

// CutSubcommand reports whether args select subcommand, which may be several
// words, in a program whose grammar is unknown. It returns what follows. Options
// may come before and between the words, each with or without a value.
func CutSubcommand(args []Word, subcommand string) (rest []Word, ok bool) {
	for want := range strings.FieldsSeq(subcommand) {
		for mayBeValue := false; ; args = args[1:] {
			if len(args) == 0 {
				return nil, false
			}
			arg := args[0]
			if string(arg) == want {
				break
			}
			// A toolchain, as in "cargo +nightly", stands where an option does.
			if !mayBeValue && !arg.HasPrefix("-") && !arg.HasPrefix("+") {
				return nil, false
			}
			mayBeValue = arg.HasPrefix("-") && arg != "--" && !arg.Contains("=")
		}
		args = args[1:]
	}
	return args, true
}
