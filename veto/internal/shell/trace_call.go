package shell

import (
	"cmp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/hookledger/hookledger/veto/internal/argv"
)

// A Step is one program that a traced script would start. Wrappers are left out.
type Step struct {
	Program string
	Args    []argv.Word
	Stdin   string // with [argv.Dynamic] for what is unknown
	Source  string // the simple command as written
	Dir     string // absolute, or dynamic

	tracer *tracer
}

// A function is one that the script has defined.
type function struct {
	body    *syntax.Stmt
	source  string // what body was parsed from
	running bool
}

func (t *tracer) call(c *syntax.CallExpr, in state) outcome {
	words := t.commandFields(c.Args, in)
	assigned := in
	for _, a := range c.Assigns {
		assigned = t.assign(a, assigned)
	}
	t.stdout = argv.Dynamic
	if len(words) == 0 {
		return either(assigned)
	}
	if f := t.functions[string(words[0])]; f != nil && !f.running {
		return t.callFunction(f, words[1:], assigned)
	}
	return t.run(words, t.source(c), in, assigned)
}

func (t *tracer) callFunction(f *function, args []argv.Word, in state) outcome {
	jumped, locals := t.jumped, t.locals
	t.jumped, t.locals = nil, []string{argumentsKey}
	f.running = true
	out := t.descend(f.source, func() outcome { return t.statement(f.body, []state{in.withArray(argumentsKey, args)}) })
	f.running = false

	var after []state
	for _, st := range union(out.all(), t.jumped) {
		for _, name := range t.locals {
			st = st.with(name, t.variable(name, in))
		}
		after = append(after, st)
	}
	t.jumped, t.locals, t.stdout = jumped, locals, argv.Dynamic
	return either(after...)
}

// run traces a command and whatever it starts. A builtin changes shell, and a program inherits env.
func (t *tracer) run(words []argv.Word, source string, shell, env state) outcome {
	placeholders := 0
	for len(words) > 0 {
		abortAfter(t.script.parser.deadline)
		words = t.withInterpreter(words, env)
		inner, ok := unwrap(invocation{words: words, stdin: input{known: t.stdin}, placeholders: placeholders})
		if !ok {
			step := Step{Program: words[0].Program(), Args: words[1:], Stdin: t.stdin, Source: source, Dir: env[dirKey], tracer: t}
			return t.runProgram(step, shell, env)
		}
		env = env.with(hiddenVariables, "on") // as sudo and dotenv set some
		if inner.Dir.Unknown {
			env = env.with(dirKey, argv.Dynamic)
		} else if inner.Dir.Path != "" {
			env = env.with(dirKey, Absolute(env[dirKey], inner.Dir.Path))
		}
		if inner.script != "" {
			t.child(inner.script, env)
		}
		if words[0].Program() == "xargs" && t.xargs(words, inner.words, source, env) {
			break
		}
		words, placeholders = inner.words, inner.placeholders
	}
	return either(shell)
}

// child traces a script that another shell runs.
func (t *tracer) child(script string, env state) {
	jumped := t.jumped
	t.nested(script, env.with(errexit, ""))
	t.jumped, t.stdout = jumped, argv.Dynamic
}

func (t *tracer) runProgram(step Step, shell, env state) outcome {
	out, isBuiltin := t.builtin(step, shell)
	if isBuiltin {
		return out
	}
	t.observer.Run(step)
	switch {
	case isShell(step.Program):
		t.shell(step, env)
	case step.Program == "find" || step.Program == "gfind":
		t.find(step, env)
	case step.Program == "tee":
		t.tee(step)
	case step.Program == "git":
		for _, script := range argv.ParseGit(step.Args).Scripts() {
			t.child(script, env.with(dirKey, argv.Dynamic).with(hiddenVariables, "on"))
		}
		t.stdout = t.printed(step)
	default:
		t.stdout = t.printed(step)
	}
	return either(shell)
}

// shell traces "sh -c SCRIPT NAME ARGUMENT..." and its kin.
func (t *tracer) shell(step Step, env state) {
	script := shellScript(step.Args, input{known: step.Stdin})
	flags, operands := readShellFlags(step.Args)
	runsFile := flags == shellFlags{} && len(operands) > 0
	if runsFile {
		t.runWritten(step, operands, env.with("0", string(operands[0])).with(argumentsKey, "").with(errexit, ""))
		return
	}
	if flags.command && len(operands) > 1 {
		env = env.with("0", string(operands[1]))
		operands = operands[2:]
	} else if flags.command {
		operands = nil
	}
	t.child(script, env.withArray(argumentsKey, operands))
}

// xargs runs command on each item of a known input. It reports false if there are none.
func (t *tracer) xargs(whole, command []argv.Word, source string, env state) bool {
	grammar, _ := wrapperGrammar("xargs")
	opts, spelled := grammar.Leading(whole[1:])
	text := strings.ReplaceAll(t.stdin, "\x00", "\n")
	isKnown := text != argv.Dynamic && !strings.ContainsAny(text, `'"\`) && !opts.Has("--arg-file", "--delimiter")
	if !isKnown || len(command) == 0 {
		return false
	}
	placeholder := opts.Last("-I", "-J", "--replace")
	items := strings.Fields(text)
	if placeholder.Name != "" || opts.Has("--null") {
		items = strings.FieldsFunc(text, func(r rune) bool { return r == '\n' })
	}
	if len(items) > maxRounds || t.steps > maxSteps {
		return false
	}
	for _, item := range items {
		words := append(slices.Clone(spelled), argv.Word(item))
		if placeholder.Name != "" {
			words = fill(spelled, cmp.Or(placeholder.Value, "{}"), argv.Word(item))
		}
		t.start(words, source, env)
	}
	return true
}

// start traces a command that another program starts.
func (t *tracer) start(words []argv.Word, source string, env state) {
	t.steps++
	abortAfter(t.script.parser.deadline)
	stdin := t.stdin
	t.stdin = argv.Dynamic
	t.descend(t.text, func() outcome { return t.run(words, source, env, env) })
	t.stdin, t.stdout = stdin, argv.Dynamic
}

// fill returns words with each placeholder replaced.
func fill(words []argv.Word, placeholder, value argv.Word) []argv.Word {
	filled := make([]argv.Word, len(words))
	for i, w := range words {
		filled[i] = argv.Dynamic
		if strings.Count(string(w), string(placeholder))*len(value) <= maxValue {
			filled[i] = argv.Word(strings.ReplaceAll(string(w), string(placeholder), string(value)))
		}
	}
	return filled
}

func (t *tracer) assign(a *syntax.Assign, in state) state {
	switch {
	case a.Name == nil:
		t.substitutions(a, in)
		return in
	case a.Naked:
		return in
	case a.Index != nil:
		t.substitutions(a, in)
		return in.with(a.Name.Value, argv.Dynamic)
	}
	name, before := a.Name.Value, ""
	if a.Append {
		before = t.variable(name, in)
	}
	if a.Array == nil {
		return in.with(name, before+t.join(a.Value, in))
	}
	list := elements(before)
	for _, element := range a.Array.Elems {
		if element.Value != nil {
			list = append(list, t.fields([]*syntax.Word{element.Value}, in)...)
		}
	}
	return in.withArray(name, list)
}

// declare traces export, local and their kin.
func (t *tracer) declare(c *syntax.DeclClause, in state) state {
	for _, a := range c.Args {
		if a.Name != nil && c.Variant.Value == "local" {
			t.locals = append(t.locals, a.Name.Value)
		}
		in = t.assign(a, in)
	}
	return in
}
