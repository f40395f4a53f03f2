package shell

import (
	"slices"
	"strings"

	"github.com/hookledger/hookledger/veto/internal/argv"
)

// A launcher is a wrapper that needs no code of its own, only a description of
// where its command stands.
type launcher struct {
	subcommands string       // the words, any one of which selects running a command; empty if none is needed
	grammar     argv.Grammar // its options; --command holds a script, and --chdir a folder
	operands    int          // how many operands stand before the command
	form        commandForm
}

// A commandForm says how a launcher takes the command.
type commandForm uint8

const (
	asWords     commandForm = iota
	asScript                // the words are joined and given to a shell
	asPackage               // the first word may end in @version
	afterDashes             // the words after "--"
	onlyOption              // only the value of --command
)

func launcherOf(program string) (l launcher, ok bool) {
	switch program {
	case "busybox", "chronic", "entr", "noglob", "nocorrect", "setsid", "shx", "torsocks", "unbuffer", "winpty":
	case "caffeinate":
		l.grammar = `-t= -w=`
	case "chrt", "taskset":
		l.operands = 1
	case "doas":
		l.grammar = `-a= -C= -u=`
	case "flock":
		l = launcher{grammar: `-c/--command= -E/--conflict-exit-code= -w/--timeout= --wait=`, operands: 1}
	case "ionice":
		l.grammar = `-c/--class= -n/--classdata= -p/--pid= -P/--pgid= -u/--uid=`
	case "ltrace", "strace":
		l.grammar = `-a= -E= -e= -I= -o/--output= -P= -p= -s= -u=`
	case "stdbuf":
		l.grammar = `-e/--error= -i/--input= -o/--output=`
	case "watch":
		l = launcher{grammar: `-d/--differences? -n/--interval= -q/--equexit= -x/--exec`, form: asScript}
	case "wsl":
		l.grammar = `-d/--distribution= -u/--user= --cd= --shell-type=`
	case "runuser", "script", "su":
		l = launcher{grammar: `-c/--command= -g/--group= -s/--shell= -u/--user=`, form: onlyOption}
	case "npx", "bunx", "pnpx":
		l = launcher{grammar: `-c/--command= -p/--package= -w/--workspace=`, form: asPackage}
	case "npm", "pnpm", "yarn":
		l = launcher{subcommands: "exec dlx x", grammar: `-C/--chdir= -F/--filter= -p/--package= -w/--workspace?`, form: asPackage}
	case "uv", "poetry", "pipenv", "pdm":
		l = launcher{subcommands: "run", grammar: `--env-file= --extra= --group= --package= --project= -p/--python= --with=`}
	case "conda", "mamba", "micromamba":
		l = launcher{subcommands: "run", grammar: `-n/--name= -p/--prefix=`}
	case "bundle", "asdf":
		l.subcommands = "exec"
	case "direnv":
		l = launcher{subcommands: "exec", operands: 1}
	case "aws-vault", "mise":
		l = launcher{subcommands: "exec x", form: afterDashes}
	case "doppler", "infisical", "op":
		l = launcher{subcommands: "run", form: afterDashes}
	case "dotenv", "dotenvx":
		l.form = afterDashes
	default:
		return l, false
	}
	return l, true
}

// launch returns what a launcher runs. It reports false for any other program.
func launch(inv invocation) (wrapped, bool) {
	args := inv.words[1:]
	in := wrapped{invocation: inv, ownArgs: args} // all of them, for a rule such as "npx prisma migrate"
	in.words = nil
	switch program := inv.words[0].Program(); program {
	case "pwsh", "powershell":
		in.script = scriptAfter(args, "-command", "-c")
	case "cmd":
		in.script = scriptAfter(args, "/c", "//c", "/k")
	case "fd", "fdfind":
		in.words = fdCommand(args)
	case "tmux":
		in.script = tmuxScript(args)
	case "trap":
		if len(args) > 1 && !args[0].HasPrefix("-") {
			in.script = args[0].Text()
		}
	default:
		if l, ok := launcherOf(program); ok {
			l.read(&in, args)
		}
	}
	return in, in.script != "" || len(in.words) > 0
}

func (l launcher) read(in *wrapped, args []argv.Word) {
	opts, rest := l.grammar.Leading(args)
	if l.subcommands != "" {
		if len(rest) == 0 || !slices.Contains(strings.Fields(l.subcommands), string(rest[0])) {
			return
		}
		rest = rest[1:]
	}
	switch l.form {
	case afterDashes:
		rest = l.grammar.Parse(args).Separated
	case onlyOption:
		parsed := l.grammar.Parse(args)
		opts, rest = parsed.Options, parsed.Separated
	case asWords, asScript, asPackage:
		var before, after argv.Options
		before, rest = l.grammar.Leading(rest)
		after, rest = l.grammar.Leading(rest[min(l.operands, len(rest)):])
		opts = slices.Concat(opts, before, after)
	}
	if opts.Has("--help", "--version") {
		return
	}
	in.chdir(opts)
	switch {
	case opts.Has("--command"):
		in.script = opts.Last("--command").Value.Text()
	case l.form == asScript && !opts.Has("--exec"):
		in.script = argv.Join(rest)
	case l.form == asPackage && len(rest) > 0:
		name, _, _ := strings.Cut(rest[0].Program(), "@")
		in.words = slices.Concat([]argv.Word{argv.Word(name)}, rest[1:])
	default:
		in.words = rest
	}
}

// scriptAfter joins the words after the first of some options, which Windows reads in any letter case.
func scriptAfter(args []argv.Word, options ...string) string {
	for i, arg := range args {
		if slices.Contains(options, strings.ToLower(string(arg))) {
			return argv.Join(args[i+1:])
		}
	}
	return ""
}

// fdCommand returns the command that fd runs on what it finds.
func fdCommand(args []argv.Word) []argv.Word {
	start := slices.IndexFunc(args, func(arg argv.Word) bool { return arg.Is("-x", "-X", "--exec", "--exec-batch") })
	if start < 0 || start == len(args)-1 {
		return nil
	}
	command := args[start+1:]
	if end := slices.Index(command, ";"); end >= 0 {
		command = command[:end]
	}
	if strings.Contains(argv.Join(command), "{}") {
		return replace(command, "{}")
	}
	return append(slices.Clone(command), argv.Dynamic)
}

// tmuxScript returns what tmux starts in a new pane, or types into one.
func tmuxScript(args []argv.Word) string {
	_, rest := argv.Grammar(`-f= -L= -S=`).Leading(args)
	if len(rest) == 0 {
		return ""
	}
	_, words := argv.Grammar(`-c= -e= -F= -N= -n= -s= -t= -x= -y=`).Leading(rest[1:])
	switch rest[0] {
	case "new", "new-session", "neww", "new-window", "splitw", "split-window":
		return argv.Join(words)
	case "send", "send-keys":
		var typed strings.Builder
		for _, key := range words {
			switch key {
			case "Enter", "C-m", "C-c":
				key = "\n"
			case "Space":
				key = " "
			}
			typed.WriteString(key.Text())
		}
		return typed.String()
	}
	return ""
}
