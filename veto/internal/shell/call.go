package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/hookledger/hookledger/veto/internal/argv"
)

// An invocation is a program with its arguments, and the setting it runs in.
type invocation struct {
	words  []argv.Word // the program, then its arguments
	source string
	stdin  input
	Scope

	placeholders int // how many times xargs has rewritten words
}

func (w *walker) call(c *syntax.CallExpr, stdin input, scope *Scope) {
	env := assign(scope.Env, c.Assigns)
	if len(c.Args) == 0 {
		scope.Env |= env & OtherRepository
		return
	}
	w.run(invocation{
		words:  resolveAll(c.Args),
		source: sourceOf(c, w.text),
		stdin:  stdin,
		Scope:  Scope{Dir: scope.Dir, Env: env},
	}, scope)
}

func assign(env Env, assigns []*syntax.Assign) Env {
	for _, a := range assigns {
		if a.Name != nil && !a.Naked {
			env = env.with(a.Name.Value, resolve(a.Value))
		}
	}
	return env
}

// run reports inv and whatever it starts. Builtins change the shell's scope.
func (w *walker) run(inv invocation, shell *Scope) {
	for len(inv.words) > 0 && !w.done {
		inner, ok := unwrap(inv)
		if !ok {
			w.runProgram(inv, shell)
			return
		}
		w.report(inv.command(inner.ownArgs))
		if inner.script != "" {
			w.nested(inner.script, &inner.Scope)
		}
		inv = inner.invocation
	}
}

func (inv invocation) command(args []argv.Word) Command {
	return Command{Program: inv.words[0].Program(), Args: args, Source: inv.source, Scope: inv.Scope, stdin: inv.stdin}
}

func (w *walker) report(c Command) {
	if w.done {
		return
	}
	abortAfter(w.of.parser.deadline)
	w.done = !w.visit(c)
}

func (w *walker) runProgram(inv invocation, shell *Scope) {
	c := inv.command(inv.words[1:])
	if c.Program == "git" {
		c.Git = argv.ParseGit(c.Args)
	}
	w.report(c)
	if w.done {
		return
	}

	if w.appended {
		mayRunFile := isShell(c.Program) || inv.words[0].Is("source", ".") || inv.words[0].Contains("/")
		w.of.MayDestroy = w.of.MayDestroy || mayRunFile
	}
	scope := inv.Scope
	switch c.Program {
	case "cd", "pushd", "popd":
		shell.Dir = shell.Dir.afterBuiltin(c.Program, c.Args)
	case "eval":
		w.nested(evalScript(c.Args), &scope)
		shell.Dir = scope.Dir
		shell.Env |= scope.Env & OtherRepository
	case "find", "gfind":
		w.find(inv)
	case "git":
		// These run in a submodule, or at the top of whichever tree git works on.
		for _, script := range c.Git.Scripts() {
			w.nested(script, &Scope{Dir: Dir{Unknown: true}, Env: inv.Env})
		}
	default:
		if isShell(c.Program) {
			w.nested(shellScript(c.Args, inv.stdin), &scope)
		}
	}
}

func isShell(program string) bool {
	switch program {
	case "sh", "bash", "zsh", "dash", "ash", "ksh", "mksh", "fish":
		return true
	}
	return false
}

// nested walks a script that a command of another script runs.
func (w *walker) nested(script string, scope *Scope) {
	if script != "" {
		w.descend(len(script), func() { w.script(script, scope) })
	}
}

// descend calls walk one level further down, for a script of size bytes.
func (w *walker) descend(size int, walk func()) {
	if w.done {
		return
	}
	if w.depth == maxDepth {
		panic(abort{ErrTooDeep})
	}
	w.nestedBytes += size
	if w.nestedBytes > maxNestedBytes {
		panic(abort{ErrTooMuchNested})
	}
	w.depth++
	walk()
	w.depth--
}

// find runs the commands of find's -exec and -execdir.
func (w *walker) find(inv invocation) {
	for args := inv.words[1:]; len(args) > 0; {
		primary := args[0]
		args = args[1:]
		switch primary {
		case "-name", "-iname", "-path", "-ipath", "-regex", "-iregex", "-printf":
			args = args[min(1, len(args)):]
		case "-exec", "-execdir":
			end := execEnd(args)
			if end < 0 {
				return
			}
			exec := invocation{words: replace(args[:end], "{}"), source: inv.source, Scope: inv.Scope}
			if primary == "-execdir" {
				exec.Dir = Dir{Unknown: true}
			}
			own := exec.Scope
			w.descend(len(argv.Join(exec.words)), func() { w.run(exec, &own) })
			args = args[end+1:]
		}
	}
}

// execEnd returns the index of the word that ends find's command. Without one,
// find runs nothing.
func execEnd(args []argv.Word) int {
	for i, arg := range args {
		followsPlaceholder := i > 0 && args[i-1] == "{}"
		if arg == ";" || arg == "+" && followsPlaceholder {
			return i
		}
	}
	return -1
}

// replace returns words with each placeholder made dynamic.
func replace(words []argv.Word, placeholder argv.Word) []argv.Word {
	words = slices.Clone(words)
	for i, w := range words {
		words[i] = argv.Word(strings.ReplaceAll(string(w), string(placeholder), argv.Dynamic))
	}
	return words
}
