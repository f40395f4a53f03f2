package shell

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/hookledger/hookledger/veto/internal/argv"
)

// A call may write a script and then run it. The tracer remembers the text of
// each file that the call writes, with Dynamic for what is unknown.

// An outputFile is a file that a command writes to.
type outputFile struct {
	name    argv.Word
	appends bool
}

func (t *tracer) noteWritten(dir string, file outputFile, text string) {
	if file.name == "" {
		return
	}
	path := filepath.Clean(Step{Dir: dir}.absolute(file.name))
	if file.appends {
		if len(t.written[path]) > maxValue {
			return // which bounds the copying in a loop
		}
		text = t.written[path] + text
	}
	if t.written == nil {
		t.written = map[string]string{}
	}
	t.written[path] = text
}

func (t *tracer) tee(step Step) {
	args := argv.Grammar(`-a/--append`).Parse(step.Args)
	for _, name := range args.Operands {
		t.noteWritten(step.Dir, outputFile{name, args.Has("--append")}, step.Stdin)
	}
}

// Written returns what the call has written to a file so far, or "".
func (s Step) Written(name argv.Word) string {
	if len(s.tracer.written) == 0 {
		return ""
	}
	return s.tracer.written[filepath.Clean(s.absolute(name))]
}

// runWritten traces a file that the call has written, given as the first of
// some words, with the others as its arguments. Any other file does nothing.
func (t *tracer) runWritten(step Step, words []argv.Word, in state) outcome {
	if len(words) == 0 {
		return either(in)
	}
	text := step.Written(words[0])
	if text == "" || slices.Contains(t.running, text) {
		return either(in)
	}
	if len(words) > 1 {
		in = in.withArray(argumentsKey, words[1:])
	}
	jumped := t.jumped
	t.jumped, t.running = nil, append(t.running, text)
	out := t.nested(text, in)
	returned := either(t.jumped...)
	t.jumped, t.running, t.stdout = jumped, t.running[:len(t.running)-1], argv.Dynamic
	return out.or(returned)
}

// withInterpreter puts the program that runs a written file before a command that starts it by its path.
func (t *tracer) withInterpreter(words []argv.Word, in state) []argv.Word {
	text := Step{Dir: in[dirKey], tracer: t}.Written(words[0])
	if text == "" || !words[0].Contains("/") {
		return words
	}
	firstLine, _, _ := strings.Cut(text, "\n")
	line, hasInterpreter := strings.CutPrefix(firstLine, "#!")
	if !hasInterpreter {
		line = "sh"
	}
	var interpreter []argv.Word
	for word := range strings.FieldsSeq(line) {
		interpreter = append(interpreter, argv.Word(word))
	}
	return append(interpreter, words...)
}
