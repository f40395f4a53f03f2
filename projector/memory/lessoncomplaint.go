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
	// Unknown are the flags and subcommands that a program did not know.
	Unknown []string `json:"unknown,omitempty"`
	// Environment says that a program did not find its libraries.
	Environment bool `json:"environment,omitempty"`
}

// subcommandTerms are what an error calls a subcommand. Any other operand that it names is a path or the like.
var subcommandTerms = setOf(`choice command recipe script subcommand target task`)

// complaintOf reads a call's output, which is in lower case.
func complaintOf(steps []recall.Step, output string) (c complaint) {
	c.Environment = strings.Contains(output, "no module named") || strings.Contains(output, "(loaderror)")
	usageErrors := slices.DeleteFunc(strings.Split(output, "\n"), func(line string) bool { return !recall.IsUsageError(line) })
	for _, step := range steps {
		if recall.IsReportedMissing(step.Args[0], output) {
			c.Missing = append(c.Missing, step.Args[0])
		}
		for _, arg := range step.Args[1:] {
			if slices.ContainsFunc(usageErrors, func(line string) bool { return rejects(line, arg) }) {
				c.Unknown = append(c.Unknown, arg)
			}
		}
	}
	return c
}

// rejects reports whether a usage error names an argument as an unknown flag or subcommand.
func rejects(line, arg string) bool {
	const punctuation = "-.:"
	name, _ := splitOption(strings.ToLower(arg))
	words := strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(" \t\r'\"`‘’,=", r) })
	isNamed := slices.ContainsFunc(words, func(word string) bool {
		return strings.Trim(word, punctuation) == strings.Trim(name, punctuation)
	})
	return isNamed && (isFlag(arg) || subcommandTerms.hasAny(partsOf(line)))
}

func (c *complaint) isMissing(step *recall.Step) bool {
	return slices.Contains(c.Missing, step.Args[0])
}

func (c *complaint) isUnknown(arg string) bool { return slices.Contains(c.Unknown, arg) }
