package shell

import (
	"strings"

	"github.com/hookledger/hookledger/veto/internal/argv"
)

const (
	flagsOnly argv.Grammar = ""

	// maxPlaceholders bounds the copying that a tower of "xargs -I" can cause.
	maxPlaceholders = 4
)

// wrapperGrammar returns the options, GNU and BSD, of a program that runs the
// rest of its arguments as a command.
func wrapperGrammar(program string) (argv.Grammar, bool) {
	switch program {
	case "builtin", "command", "nohup":
		return flagsOnly, true
	case "env":
		return `-i/--ignore-environment -0/--null -u/--unset= -C/--chdir= -S/--split-string= -a/--argv0=
			-v/--debug -P= --block-signal? --default-signal? --ignore-signal? --list-signal-handling`, true
	case "exec":
		return `-a= -c -l`, true
	case "nice":
		return `-n/--adjustment=`, true
	case "parallel", "env_parallel", "sem":
		return parallelGrammar, true
	case "sudo":
		return `-A/--askpass -a/--auth-type= -B/--bell -b/--background -C/--close-from= -c/--login-class=
			-D/--chdir= -E --preserve-env? -e/--edit -g/--group= -H/--set-home -h/--host= -i/--login
			-K/--remove-timestamp -k/--reset-timestamp -l/--list -n/--non-interactive -P/--preserve-groups
			-p/--prompt= -R/--chroot= -r/--role= -S/--stdin -s/--shell -T/--command-timeout= -t/--type=
			-U/--other-user= -u/--user= -V/--version -v/--validate`, true
	case "time":
		return `-a/--append -f/--format= -o/--output= -p/--portability -q/--quiet -v/--verbose -V/--version`, true
	case "timeout":
		return `-f/--foreground -k/--kill-after= -p/--preserve-status -s/--signal= -v/--verbose`, true
	case "xargs":
		return `-0/--null -a/--arg-file= -d/--delimiter= -E= -e/--eof? -I= -i/--replace? -J= -L=
			-l/--max-lines? -n/--max-args= -o/--open-tty -P/--max-procs= -p/--interactive
			--process-slot-var= -R= -r/--no-run-if-empty -S= -s/--max-chars= --show-limits
			-t/--verbose -x/--exit`, true
	}
	return "", false
}

// wrapped is what a wrapper runs: words, a script, or nothing.
type wrapped struct {
	invocation
	script  string
	ownArgs []argv.Word // the wrapper's arguments, up to the wrapped program's name
}

// unwrap peels one wrapper off inv. It reports false if there is none.
func unwrap(inv invocation) (wrapped, bool) {
	program, args := inv.words[0].Program(), inv.words[1:]
	switch program {
	case "genv", "gnice", "gnohup", "gtime", "gtimeout", "gxargs": // GNU's, as Homebrew names them
		program = program[1:]
	}
	grammar, ok := wrapperGrammar(program)
	if !ok {
		return launch(inv)
	}
	in := wrapped{invocation: inv}
	opts, rest := grammar.Leading(args, "--split-string") // env reads on inside that value
	in.words = rest
	switch program {
	case "env":
		in.env(opts)
	case "sudo":
		in.sudo(opts)
	case "timeout":
		in.words = rest[min(1, len(rest)):] // the duration
	case "command":
		if opts.Has("-v", "-V") {
			in.words = nil
		}
	case "builtin":
		if len(rest) > 0 && !isFollowedBuiltin(rest[0]) {
			in.words = nil
		}
	}
	in.ownArgs = args[:min(len(args), len(args)-len(in.words)+1)]
	switch {
	case opts.Has("--help", "--version"):
		in.words, in.script = nil, ""
	case program == "xargs" && len(in.words) > 0:
		in.xargs(opts)
	case grammar == parallelGrammar:
		in.ownArgs = args
		in.parallel(opts)
	}
	return in, true
}

func isFollowedBuiltin(name argv.Word) bool {
	switch name {
	case "builtin", "cd", "command", "echo", "eval", "exec", "popd", "printf", "pushd":
		return true
	}
	return false
}

func (in *wrapped) env(opts argv.Options) {
	if len(in.words) > 0 && in.words[0] == "-" {
		in.words, in.Env = in.words[1:], 0
	}
	if opts.Has("--ignore-environment") {
		in.Env = 0
	}
	for _, name := range opts.Values("--unset") {
		in.Env = in.Env.with(string(name), "")
	}
	in.chdir(opts)
	if split := opts.Last("--split-string"); split.Name != "" {
		in.script, in.words = argv.Append("env "+split.Value, in.words), nil
	}
	in.takeAssignments()
}

func (in *wrapped) sudo(opts argv.Options) {
	in.chdir(opts)
	if opts.Has("--login", "--chroot") {
		in.Dir = Dir{Unknown: true}
	}
	in.takeAssignments()
	if opts.Has("--edit", "--list", "--validate", "--remove-timestamp") {
		in.words = nil
	}
}

func (in *wrapped) xargs(opts argv.Options) {
	in.stdin = input{}
	switch o := opts.Last("-I", "-J", "--replace"); {
	case o.Name == "":
		in.words = append(in.words, argv.Dynamic)
	case in.placeholders < maxPlaceholders:
		if o.Value == "" {
			o.Value = "{}"
		}
		in.words = replace(in.words, o.Value)
		in.placeholders++
	}
}

func (in *wrapped) chdir(opts argv.Options) {
	if o := opts.Last("--chdir"); o.Name != "" {
		in.Dir = in.Dir.Enter(o.Value)
	}
}

func (in *wrapped) takeAssignments() {
	for len(in.words) > 0 {
		name, value, ok := strings.Cut(string(in.words[0]), "=")
		if !ok {
			return
		}
		in.words, in.Env = in.words[1:], in.Env.with(name, argv.Word(value))
	}
}
