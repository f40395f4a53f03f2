package veto

import (
	"strings"

	"github.com/hookledger/hookledger/veto/internal/argv"
)

// reads notes the files that a program without a table of its own may read. Only rules on paths care.
func (a *analysis) reads(words []argv.Word) {
	if !a.wantsUses {
		return
	}
	switch a.step.Program {
	case "echo", "printf", "ls", "stat", "du", "tree", "find", "gfind", "fd", "basename", "dirname", "realpath", "readlink",
		"which", "type", "true", "false", ":", "mktemp", "Test-Path", "Get-ChildItem":
		// They name a file without reading it.
	case "grep", "egrep", "fgrep", "ggrep", "rg", "ag", "ack":
		a.grep(words)
	case "jq":
		a.read(words[min(1, len(words)):]...)
	default:
		for _, word := range words {
			if _, value, hasValue := strings.Cut(string(word), "="); hasValue {
				a.read(argv.Word(value))
			}
			if !word.HasPrefix("-") {
				a.read(word)
			}
		}
	}
}

func (a *analysis) grep(words []argv.Word) {
	const grammar argv.Grammar = `-e/--regexp= -f/--file= -r/--recursive -R -A/--after-context= -B/--before-context= -C/--context=
		-m/--max-count= -g/--glob= -t/--type= --include= --exclude= --exclude-dir= --files`
	args := grammar.Parse(words)
	if args.Has("--files") {
		return
	}
	files := args.Operands
	if !args.Has("--regexp", "--file") && len(files) > 0 {
		files = files[1:]
	}
	isRecursive := args.Has("--recursive", "-R") || !strings.HasSuffix(a.step.Program, "grep")
	a.read(args.Values("--file")...)
	a.touch(effect{action: Read, recursive: isRecursive}, files...)
	if len(files) == 0 {
		files = []argv.Word{"."}
	}
	for _, glob := range append(args.Values("--include"), args.Values("--glob")...) {
		for _, folder := range files {
			if !glob.HasPrefix("!") {
				a.read(a.step.Glob(folder + "/" + glob)...)
			}
		}
	}
}
