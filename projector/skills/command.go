package skills

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/cespare/xxhash/v2"
	"mvdan.cc/sh/v3/syntax"

	"github.com/hookledger/hookledger/internal/textx"
)

var (
	readOnlyPrograms = strings.Fields(`[ awk cat cd date df diff du echo env file find grep head hookledger jq less ls nl printf ps pwd
		rg sed sleep sort stat tail test tree true type uniq wc which whoami`)
	readOnlyGitCommands = strings.Fields("blame branch diff grep log ls-files remote rev-parse show status")

	// varying matches what differs between two runs of one step: a message, a version, a hash.
	varying = textx.LazyRegexp(`"[^"]*\s[^"]*"|'[^']*\s[^']*'|\b[0-9a-f]{7,40}\b|\d+`)
	// trimming matches what only shortens a command's output.
	trimming = textx.LazyRegexp(`\s*2>&1|\s*\|\s*(?:head|tail)\b[^|&;)]*`)
)

// parsers are used again, since making one costs more than parsing a short command.
var parsers = sync.Pool{New: func() any { return syntax.NewParser() }}

// workingCalls returns the first words of each program in a command that does more than
// look around, such as "make test". It has none for a command that does not parse.
func workingCalls(command string) (calls []string) {
	parser := parsers.Get().(*syntax.Parser)
	defer parsers.Put(parser)
	file, err := parser.Parse(strings.NewReader(command), "")
	if err != nil {
		return nil
	}
	for node := range syntax.Preorder(file) {
		call, ok := node.(*syntax.CallExpr)
		if !ok || len(call.Args) == 0 {
			continue
		}
		words := []string{path.Base(call.Args[0].Lit())}
		for _, arg := range call.Args[1:min(len(call.Args), 3)] {
			takesSubcommand := len(words) == 1 || words[1] == "run"
			if word := arg.Lit(); takesSubcommand && plainWord().MatchString(word) {
				words = append(words, word)
			}
		}
		if !isReadOnly(words) {
			calls = append(calls, strings.Join(words, " "))
		}
	}
	return calls
}

// isReadOnly reports whether a program and its subcommands only inspect things.
func isReadOnly(words []string) bool {
	if words[0] == "git" {
		return len(words) == 1 || slices.Contains(readOnlyGitCommands, words[1])
	}
	return slices.Contains(readOnlyPrograms, words[0])
}

var plainWord = textx.LazyRegexp(`^[a-z][a-z:_-]*$`)

// shapeOf is the same for two runs of one step, and holds none of its text.
func shapeOf(command string) string {
	command = varying().ReplaceAllString(trimming().ReplaceAllString(command, ""), "_")
	return shortHash(strings.Join(strings.Fields(command), " "))
}

func shortHash(text string) string { return fmt.Sprintf("%016x", xxhash.Sum64String(text))[:10] }
