package veto

import (
	"path"
	"strings"

	"github.com/hookledger/hookledger/veto/internal/argv"
)

// newRefs holds the names that a call's commands so far may have made refs.
// [Policy.IsFile] answers before any of them has run, and cannot know of those.
type newRefs struct {
	names map[string]bool
	any   bool // the text does not tell which
}

func (r *newRefs) has(name string) bool { return r.any || r.names[name] }

func (r *newRefs) add(names ...argv.Word) {
	for _, name := range names {
		if r.names == nil {
			r.names = map[string]bool{}
		}
		r.names[string(name)] = true
		r.any = r.any || !name.IsLiteral() || name.Contains("*")
	}
}

func (r *newRefs) note(g *argv.GitCall) {
	operands := g.Operands
	switch g.Subcommand {
	case "branch", "tag":
		if g.Has("--move", "-M", "--copy", "-C") && len(operands) > 1 {
			operands = operands[1:]
		}
		if len(operands) > 0 && !g.Has("--delete", "-D", "--list", "--verify") {
			r.add(operands[0])
		}
	case "checkout", "switch", "worktree":
		for _, option := range [...]string{"-b", "-B", "--create", "--force-create", "--orphan"} {
			r.add(g.Values(option)...)
		}
		// Without those, the branch is named after the folder or the remote's branch.
		addsWorktree := g.Subcommand == "worktree" && g.Action() == "add"
		if addsWorktree && len(operands) == 2 && !g.Has("-b", "-B", "--detach") {
			r.add(argv.Word(path.Base(string(operands[1]))))
		} else if g.Has("--track") && len(operands) == 1 {
			_, name, _ := strings.Cut(string(operands[0]), "/")
			r.add(argv.Word(name))
		}
	case "stash":
		if g.Action() == "branch" && len(operands) > 1 {
			r.add(operands[1])
		}
	case "update-ref":
		r.addRefspecs(operands)
	case "fetch", "pull":
		takesUnnamedRefs := len(operands) < 2 || g.Has("--tags", "--multiple")
		if g.Subcommand == "fetch" && takesUnnamedRefs {
			r.any = true
		}
		r.addRefspecs(operands[min(1, len(operands)):])
	}
}

func (r *newRefs) addRefspecs(refspecs []argv.Word) {
	for _, refspec := range refspecs {
		name := string(refspec[strings.LastIndexByte(string(refspec), ':')+1:])
		for _, prefix := range [...]string{"+", "refs/heads/", "refs/tags/"} {
			name = strings.TrimPrefix(name, prefix)
		}
		r.add(argv.Word(name))
	}
}
