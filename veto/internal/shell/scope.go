package shell

import (
	"path"
	"strings"

	"github.com/hookledger/hookledger/veto/internal/argv"
)

// A Scope is what a command inherits from the text before and around it.
type Scope struct {
	Dir Dir
	Env Env
}

// maxPath keeps an endless run of cd commands from building an endless path.
const maxPath = 1024

// A Dir is a working directory. The zero value is the one the script starts in.
type Dir struct {
	Path    string // slash-separated; relative to the starting directory, or absolute
	Unknown bool
}

// Enter returns the directory reached by changing from d to target.
func (d Dir) Enter(target argv.Word) Dir {
	to := string(target)
	switch {
	case !target.IsLiteral() || target.HasPrefix("~") || strings.ContainsAny(to, `*?[{`),
		len(d.Path)+len(to) > maxPath:
		return Dir{Unknown: true}
	case hasDrive(to):
		return Dir{Path: path.Clean(strings.ReplaceAll(to, `\`, "/"))}
	case path.IsAbs(to):
		return Dir{Path: path.Clean(to)}
	case d.Unknown || target.Contains(`\`):
		return Dir{Unknown: true}
	}
	to = path.Join(d.Path, to)
	if to == "." {
		return Dir{}
	}
	return Dir{Path: to}
}

// IsLocal reports whether d is known to be the starting directory or below it.
func (d Dir) IsLocal() bool {
	isAbsolute := path.IsAbs(d.Path) || hasDrive(d.Path)
	isAbove := d.Path == ".." || strings.HasPrefix(d.Path, "../")
	return !d.Unknown && !isAbsolute && !isAbove
}

func hasDrive(p string) bool {
	return len(p) >= 2 && p[1] == ':' && isLetter(p[0])
}

func isLetter(c byte) bool {
	lower := c | 0x20
	return 'a' <= lower && lower <= 'z'
}

// afterBuiltin returns the directory after cd, pushd or popd.
func (d Dir) afterBuiltin(builtin string, args []argv.Word) Dir {
	opts, operands := flagsOnly.Leading(args)
	if builtin == "popd" || len(operands) != 1 || opts.Has("-n") {
		return Dir{Unknown: true}
	}
	namesEarlierDir := operands[0] == "-" || operands[0].HasPrefix("+")
	if namesEarlierDir {
		return Dir{Unknown: true}
	}
	return d.Enter(operands[0])
}

// An Env is a set of facts about the environment variables that change what git does.
type Env uint8

// The facts that an Env can hold.
const (
	HuskyOff    Env = 1 << iota // HUSKY=0
	LefthookOff                 // LEFTHOOK=0
	GitDirSet                   // GIT_DIR has a value
	WorkTreeSet                 // GIT_WORK_TREE has a value

	// OtherRepository holds the facts that point git away from its directory.
	OtherRepository = GitDirSet | WorkTreeSet
)

// with returns e after a variable is set, or unset by an empty value.
func (e Env) with(name string, value argv.Word) Env {
	var fact Env
	holds := value == "0"
	switch name {
	case "HUSKY":
		fact = HuskyOff
	case "LEFTHOOK":
		fact = LefthookOff
	case "GIT_DIR":
		fact, holds = GitDirSet, value != ""
	case "GIT_WORK_TREE":
		fact, holds = WorkTreeSet, value != ""
	}
	if holds {
		return e | fact
	}
	return e &^ fact
}
