package veto

import (
	"regexp"
	"strings"

	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/veto/internal/argv"
)

var (
	// awkOutput matches print > "FILE", and not the >> that appends.
	awkOutput = textx.LazyRegexp(`\bprintf?\b[^;}]*[^>]> *"([^"]+)"`)
	// sedOutput matches the w command, and the w flag of the s command.
	sedOutput = textx.LazyRegexp(`(?m)(?:^|[;{/|$0-9gpI]) *w +(\S.*)$`)
)

// writtenWithoutOption returns the files that a filter overwrites although no option says so.
func writtenWithoutOption(program string, words []argv.Word) []argv.Word {
	switch program {
	case "uniq", "guniq":
		return secondOperand(`-f/--skip-fields= -s/--skip-chars= -w/--check-chars=`, words)
	case "xxd":
		return secondOperand(`-c= -g= -l= -n= -o= -s=`, words)
	case "awk", "gawk":
		return namedInScripts(words, ">", awkOutput)
	case "sed", "gsed":
		return namedInScripts(words, "w ", sedOutput)
	}
	return nil
}

func secondOperand(grammar argv.Grammar, words []argv.Word) []argv.Word {
	operands := grammar.Parse(words).Operands
	if len(operands) != 2 || operands[1] == "-" {
		return nil
	}
	return operands[1:]
}

// namedInScripts returns what a pattern's group matches. Looking for cue first spares most calls the compiling.
func namedInScripts(words []argv.Word, cue string, pattern func() *regexp.Regexp) (files []argv.Word) {
	for _, word := range words {
		if !strings.Contains(string(word), cue) {
			continue
		}
		for _, match := range pattern().FindAllStringSubmatch(string(word), -1) {
			files = append(files, argv.Word(match[1]))
		}
	}
	return files
}
