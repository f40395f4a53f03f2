package veto

import (
	"slices"
	"strings"

	"github.com/hookledger/hookledger/veto/internal/argv"
	"github.com/hookledger/hookledger/veto/internal/shell"
)

// A program's trigger is the letters of which one must occur in an option for it to destroy anything.
const (
	always = ""
	never  = "\x00"
)

// effectsOf returns the method that knows what a program does to files, or nil if it only reads them.
func effectsOf(program string) (follow func(*analysis, []argv.Word), trigger string) {
	switch program {
	case "rm", "grm", "srm", "unlink":
		return (*analysis).rm, always
	case "rimraf", "del-cli", "premove":
		return (*analysis).rimraf, always
	case "shred", "gshred":
		return (*analysis).shred, always
	case "mv", "gmv":
		return (*analysis).mv, always
	case "cp", "gcp":
		return (*analysis).cp, always
	case "install", "ginstall":
		return (*analysis).install, always
	case "ln", "gln":
		return (*analysis).ln, "fF"
	case "rsync":
		return (*analysis).rsync, always
	case "scp":
		return (*analysis).scp, always
	case "tee", "gtee", "sponge":
		return (*analysis).tee, always
	case "truncate", "gtruncate":
		return (*analysis).truncate, always
	case "dd", "gdd":
		return (*analysis).dd, always
	case "sed", "gsed":
		return (*analysis).sed, "iI"
	case "perl", "ruby":
		return (*analysis).perl, "i"
	case "awk", "gawk":
		return (*analysis).awk, "i"
	case "yq":
		return (*analysis).yq, "i"
	case "sort", "gsort", "shuf", "iconv", "pandoc", "base64":
		return (*analysis).outputOption, "o"
	case "openssl":
		return (*analysis).openssl, "o"
	case "curl":
		return (*analysis).curl, "oO"
	case "wget":
		return (*analysis).wget, "oO"
	case "tar", "gtar", "bsdtar":
		return (*analysis).tar, always
	case "unzip":
		return (*analysis).unzip, "o"
	case "gzip", "gunzip", "bzip2", "bunzip2", "xz", "unxz", "zstd", "unzstd":
		return (*analysis).compressor, "f"
	case "patch":
		return (*analysis).patch, "Rro"
	case "ed", "ex":
		return (*analysis).lineEditor, always
	case "apply_patch", "applypatch":
		return (*analysis).applyPatch, always
	case "git":
		return (*analysis).git, never // see gitMayDestroy
	case "mkdir":
		return (*analysis).mkdir, never
	case "touch", "chmod", "chown", "chgrp":
		return (*analysis).changeMetadata, never
	}
	if shell.IsWindowsCommand(program) {
		return (*analysis).windowsCommand, always
	}
	return nil, never
}

// mayDestroy reports whether a command's text calls for a closer look. It is asked
// of every command, so it looks at no file.
func mayDestroy(c shell.Command) bool {
	switch {
	case c.Git != nil:
		return gitMayDestroy(c.Git)
	case c.Program == "find" || c.Program == "gfind":
		return slices.Contains(c.Args, "-delete")
	case !argv.Word(c.Program).IsLiteral():
		return true // a variable that the call may have set
	case isInterpreter(c.Program) && actionOfCode(argv.Join(c.Args)+c.Stdin()) != Read:
		return true
	case len(writtenWithoutOption(c.Program, c.Args)) > 0:
		return true
	}
	_, trigger := effectsOf(c.Program)
	triggers := func(arg argv.Word) bool { return arg.HasPrefix("-") && strings.ContainsAny(string(arg), trigger) }
	return trigger == always || trigger != never && slices.ContainsFunc(c.Args, triggers)
}

func onlyPrints(args argv.Args) bool { return args.Has("--help", "--version") }

func (a *analysis) rm(words []argv.Word) {
	args := rmGrammar.Parse(words)
	if !onlyPrints(args) {
		a.touch(effect{action: Delete, recursive: args.Has("--recursive", "-R"), onLink: true}, args.Operands...)
	}
}

const rmGrammar argv.Grammar = `-r/--recursive -R -f/--force -d/--dir -v/--verbose --interactive?
	--one-file-system --preserve-root? --help --version`

// rimraf is for the npm programs that delete recursively, and expand globs themselves.
func (a *analysis) rimraf(words []argv.Word) {
	args := argv.Grammar(`-h/--help --dry-run`).Parse(words)
	if onlyPrints(args) || args.Has("--dry-run") {
		return
	}
	for _, operand := range args.Operands {
		a.touch(effect{action: Delete, recursive: true, onLink: true}, a.step.Glob(operand)...)
	}
}

func (a *analysis) shred(words []argv.Word) {
	args := argv.Grammar(`-n/--iterations= -s/--size= -u --remove? --random-source=`).Parse(words)
	action := Overwrite
	if args.Has("-u", "--remove") {
		action = Delete
	}
	a.touch(effect{action: action}, args.Operands...)
}

func (a *analysis) mkdir(words []argv.Word) {
	operands := argv.Grammar(`-m/--mode= -p/--parents`).Parse(words).Operands
	a.touch(effect{action: Write}, operands...)
	for _, operand := range operands {
		if path, ok := a.pathOf(operand); ok {
			a.disk.MakeDir(path)
		}
	}
}

// pathOf returns the one path that an argument names, if that is known.
func (a *analysis) pathOf(arg argv.Word) (string, bool) {
	targets := a.step.Targets(arg)
	if len(targets) != 1 || targets[0].Set != nil {
		return "", false
	}
	return targets[0].Path, argv.Word(targets[0].Path).IsLiteral()
}

func (a *analysis) changeMetadata(words []argv.Word) {
	args := argv.Grammar(`-R/--recursive --date= --reference=`).Parse(words)
	a.touch(effect{action: Write, recursive: args.Has("--recursive")}, args.Operands...)
}

// applyPatch is Codex's patch tool, which models also call through the shell.
func (a *analysis) applyPatch(words []argv.Word) {
	patch := a.step.Stdin
	if len(words) > 0 {
		patch = string(words[0])
	}
	if patch == argv.Dynamic {
		a.touch(effect{action: Overwrite}, argv.Dynamic)
	}
	for _, use := range PatchUses(patch) {
		a.touch(effect{action: use.Action, onLink: use.Action == Delete}, argv.Word(use.Path))
	}
}
