package veto

import (
	"slices"
	"strings"

	"github.com/hookledger/hookledger/veto/internal/argv"
	"github.com/hookledger/hookledger/veto/internal/shell"
)

func addsAll(c command) bool {
	g := c.Git
	switch {
	case g.Has("--patch", "--interactive", "--intent-to-add"):
		return false
	case len(g.Operands) > 0 || g.Has("--pathspec-from-file"):
		return argv.WholeTree(g.Operands)
	}
	// Git has --ignore-removal as another name for --no-all.
	all := false
	for _, o := range g.Options {
		if o.Name == "--all" || o.Name == "--ignore-removal" {
			all = (o.Name == "--all") != o.Negated
		}
	}
	return all || g.Has("--update")
}

func commitsAll(c command) bool {
	return c.Git.Has("--all") || argv.WholeTree(c.Git.Operands)
}

func resetsHard(c command) bool {
	mode := c.Git.Last("--soft", "--mixed", "--keep", "--hard", "--merge").Name
	return mode == "--hard" || mode == "--merge"
}

// choosesChanges reports whether checkout or restore asks about each change, or
// picks one side of a conflict in named files.
func choosesChanges(g *argv.GitCall) bool {
	return g.Has("--patch") || g.Has("--ours", "--theirs") && !argv.WholeTree(g.Operands)
}

func checksOutPaths(c command) bool {
	g := c.Git
	switch {
	case choosesChanges(g):
		return false
	case g.Has("--pathspec-from-file"):
		return true
	case g.HasSeparator:
		return len(g.Separated) > 0
	case len(g.Operands) != 1:
		return len(g.Operands) > 1 && !g.Has("-b", "-B", "--orphan")
	}
	operand := g.Operands[0]
	if argv.MustBePath(operand) {
		return true
	}
	isExpanded := !operand.IsLiteral() || operand.HasPrefix("~")
	mayBeFile := !isExpanded && operand != "" && operand != "-"
	takesBranch := g.Has("-b", "-B", "--orphan", "--detach", "--track")
	if c.isFile == nil || !mayBeFile || takesBranch {
		return false
	}
	dir := c.gitDir()
	return !dir.Unknown && c.isFile(dir.Path, string(operand))
}

func restoresWorktree(c command) bool {
	return (c.Git.Has("--worktree") || !c.Git.Has("--staged")) && !choosesChanges(c.Git)
}

func deletesGitDir(c command) bool {
	args := rmGrammar.Parse(c.Args)
	return args.Has("--recursive", "-R") && !onlyPrints(args) && slices.ContainsFunc(args.Operands, isGitDir)
}

func isGitDir(path argv.Word) bool {
	components := strings.FieldsFunc(string(path), func(r rune) bool { return r == '/' || r == '\\' })
	for i, component := range slices.Backward(components) {
		switch {
		case component == ".git":
			return true
		case i < len(components)-1, component != "*" && component != "objects" && component != "refs":
			return false
		}
	}
	return false
}

func pushesByForce(c command) bool {
	return c.Git.Has("--force") ||
		slices.ContainsFunc(c.Git.Operands, func(refspec argv.Word) bool { return refspec.HasPrefix("+") })
}

func pushesDeletion(c command) bool {
	return c.Git.Has("--delete", "--prune") || slices.ContainsFunc(c.Git.Operands, func(refspec argv.Word) bool {
		// A lone colon pushes the matching branches.
		ref, ok := strings.CutPrefix(strings.TrimPrefix(string(refspec), "+"), ":")
		return ok && ref != ""
	})
}

func prunesNow(c command) bool {
	age := c.Git.Last("--prune").Value
	return c.Git.Subcommand == "prune" || age == "now" || age == "all"
}

func divertsHooks(c command) bool {
	const key = "core.hooksPath"
	g := c.Git
	for _, setting := range g.Globals.Values("-c") {
		if name, _, ok := strings.Cut(string(setting), "="); ok && strings.EqualFold(name, key) {
			return true
		}
	}
	if g.Subcommand != "config" || g.Has("--get", "--get-all", "--get-regexp", "--get-urlmatch", "--get-color",
		"--get-colorbool", "--list", "--unset", "--unset-all", "--rename-section", "--remove-section") {
		return false
	}
	operands := g.Operands
	if len(operands) > 0 && operands[0] == "set" {
		operands = operands[1:]
	}
	setsKey := len(operands) >= 2 && strings.EqualFold(string(operands[0]), key)
	return setsKey && (operands[1] == "" || operands[1] == "/dev/null")
}

func switchesHooksOff(c command) bool {
	return c.Env&(shell.HuskyOff|shell.LefthookOff) != 0
}
