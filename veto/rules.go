package veto

// A Group is the kind of harm that a rule guards against.
type Group string

// The groups. [Destructive] leaves out GroupStaging and GroupChecks. Each [RuleSet] is a group too.
const (
	GroupStaging Group = "staging" // staging or committing everything at once
	GroupDiscard Group = "discard" // discarding work
	GroupHistory Group = "history" // rewriting shared history, or the means to recover it
	GroupChecks  Group = "checks"  // skipping the repository's hooks
	GroupCustom  Group = "custom"  // a [CustomRule]
)

// A Rule describes one rule. In its texts, commands stand between backquotes.
type Rule struct {
	Name       string
	Group      Group
	Denies     string // the commands that break it, as a phrase
	Loses      string // what they would cost, in sentences; empty for a custom rule
	Suggestion string // the safer way, in sentences; a custom rule's Message
	Enabled    bool   // whether it applies under the policy that listed it
}

type builtin struct {
	Rule
	program      string   // empty for git
	subcommands  []string // nil for all
	ownFilesOnly bool     // it guards only one worktree's uncommitted files
	matches      func(command) bool
}

const (
	losesChanges  = "It overwrites uncommitted changes, and git keeps no copy of them."
	losesOnSwitch = "It throws away the uncommitted changes in the working tree, and git keeps no copy of them."
	saveThenMove  = "Commit the changes or save them with `git stash push`, then run `git switch <branch>`."
	fixTheHook    = "Fix what the hook reports, or tell the user why it fails."
)

var selfPermit = Rule{
	Name:       SelfPermit,
	Loses:      "It would lift a denial, and only the user may do that.",
	Suggestion: "Tell the user which command you need and why; they can permit it from their own terminal.",
}

// builtins is laid out by the compiler. It must hold nothing that needs code to
// run at start-up.
var builtins = [...]builtin{
	{
		Rule: Rule{
			Name: "add-all", Group: GroupStaging,
			Denies:     "`git add` of the whole tree, or with `-A` or `-u` and no path",
			Loses:      "It also stages files you did not change, such as other people's edits, secrets and build output.",
			Suggestion: "See what changed with `git status --short`, then name your files: `git add <path>`.",
		},
		subcommands: []string{"add"}, matches: addsAll,
	},
	{
		Rule: Rule{
			Name: "commit-all", Group: GroupStaging,
			Denies:     "`git commit` with `-a` or of the whole tree",
			Loses:      "It commits every modified file, including changes that are not yours.",
			Suggestion: "Stage your files by name with `git add <path>`, then run `git commit -m <message>`.",
		},
		subcommands: []string{"commit"}, matches: commitsAll,
	},
	{
		Rule: Rule{
			Name: "reset-hard", Group: GroupDiscard,
			Denies:     "`git reset --hard` or `--merge`",
			Loses:      losesChanges,
			Suggestion: "Set the changes aside with `git stash push`, or move the branch and keep them with `git reset --keep <commit>`.",
		},
		subcommands: []string{"reset"}, ownFilesOnly: true, matches: resetsHard,
	},
	{
		Rule: Rule{
			Name: "checkout-paths", Group: GroupDiscard,
			Denies:     "`git checkout` of paths",
			Loses:      "It overwrites the uncommitted changes in those paths, and git keeps no copy of them.",
			Suggestion: "Set the changes aside with `git stash push -- <path>`, or read an old version with `git show <commit>:<path>`.",
		},
		subcommands: []string{"checkout"}, ownFilesOnly: true, matches: checksOutPaths,
	},
	{
		Rule: Rule{
			Name: "checkout-force", Group: GroupDiscard,
			Denies:     "`git checkout --force`",
			Loses:      losesOnSwitch,
			Suggestion: saveThenMove,
		},
		subcommands: []string{"checkout"}, ownFilesOnly: true,
		matches: func(c command) bool { return c.Git.Has("--force") },
	},
	{
		Rule: Rule{
			Name: "switch-discard", Group: GroupDiscard,
			Denies:     "`git switch --discard-changes` or `--force`",
			Loses:      losesOnSwitch,
			Suggestion: saveThenMove,
		},
		subcommands: []string{"switch"}, ownFilesOnly: true,
		matches: func(c command) bool { return c.Git.Has("--force", "--discard-changes") },
	},
	{
		Rule: Rule{
			Name: "restore-worktree", Group: GroupDiscard,
			Denies:     "`git restore` that writes the working tree",
			Loses:      "It overwrites the uncommitted changes in those paths, and git keeps no copy of them.",
			Suggestion: "Set the changes aside with `git stash push -- <path>`, or only unstage them with `git restore --staged <path>`.",
		},
		subcommands: []string{"restore"}, ownFilesOnly: true, matches: restoresWorktree,
	},
	{
		Rule: Rule{
			Name: "clean-force", Group: GroupDiscard,
			Denies:     "`git clean --force`",
			Loses:      "It deletes untracked files, of which git has no copy.",
			Suggestion: "List them with `git clean -n` and remove your own by name, or set them aside with `git stash push -u`.",
		},
		subcommands: []string{"clean"}, ownFilesOnly: true,
		matches: func(c command) bool { return c.Git.Has("--force") && !c.Git.Has("--interactive") },
	},
	{
		Rule: Rule{
			Name: "rm-force", Group: GroupDiscard,
			Denies:     "`git rm --force` without `--cached`",
			Loses:      "It deletes files even if they hold uncommitted changes.",
			Suggestion: "Use `git rm <path>`, which refuses to lose changes, or keep the file on disk with `git rm --cached <path>`.",
		},
		subcommands: []string{"rm"}, ownFilesOnly: true,
		matches: func(c command) bool { return c.Git.Has("--force") && !c.Git.Has("--cached") },
	},
	{
		Rule: Rule{
			Name: "stash-drop", Group: GroupDiscard,
			Denies:     "`git stash drop` and `git stash clear`",
			Loses:      "It deletes stashed changes, which may be the only copy of someone's work.",
			Suggestion: "Leave the entry where it is, or bring it back with `git stash pop`.",
		},
		subcommands: []string{"stash"},
		matches:     func(c command) bool { return dropsStash(c.Git) },
	},
	{
		Rule: Rule{
			Name: "branch-force-delete", Group: GroupDiscard,
			Denies:     "`git branch -D`, or `--delete` with `--force`",
			Loses:      "It deletes the branch even if no other branch has its commits.",
			Suggestion: "Use `git branch -d <branch>`, which refuses to lose commits; if it does refuse, ask the user.",
		},
		subcommands: []string{"branch"},
		matches:     func(c command) bool { return c.Git.Has("-D") || c.Git.Has("--delete") && c.Git.Has("--force") },
	},
	{
		Rule: Rule{
			Name: "worktree-force-remove", Group: GroupDiscard,
			Denies:     "`git worktree remove --force`",
			Loses:      "It deletes the worktree with its uncommitted changes and untracked files.",
			Suggestion: "Commit there or run `git -C <worktree> stash push -u`, then `git worktree remove <worktree>`.",
		},
		subcommands: []string{"worktree"},
		matches:     func(c command) bool { return c.Git.Action() == "remove" && c.Git.Has("--force") },
	},
	{
		Rule: Rule{
			Name: "delete-git-dir", Group: GroupDiscard,
			Denies:     "recursive `rm` of `.git`, its contents, its objects or its refs",
			Loses:      "It destroys the repository, with every commit, branch and stash that was not pushed.",
			Suggestion: "Ask the user. For a fresh start, use `git clone <url> <new-directory>`.",
		},
		program: "rm", matches: deletesGitDir,
	},
	{
		Rule: Rule{
			Name: "push-force", Group: GroupHistory,
			Denies:     "`git push --force`, or a refspec that starts with `+`",
			Loses:      "It overwrites the remote branch, including commits that others pushed since you last fetched.",
			Suggestion: "Use `git push --force-with-lease`, with no other force option and no + before the refspec.",
		},
		subcommands: []string{"push"}, matches: pushesByForce,
	},
	{
		Rule: Rule{
			Name: "push-mirror", Group: GroupHistory,
			Denies:     "`git push --mirror`",
			Loses:      "It overwrites every ref on the remote, and deletes those that do not exist here.",
			Suggestion: "Push the branches by name: `git push <remote> <branch>`.",
		},
		subcommands: []string{"push"},
		matches:     func(c command) bool { return c.Git.Has("--mirror") },
	},
	{
		Rule: Rule{
			Name: "push-delete", Group: GroupHistory,
			Denies:     "`git push --delete` or `--prune`, or a refspec `:<ref>`",
			Loses:      "It deletes branches or tags on the remote, which others may depend on.",
			Suggestion: "Ask the user to delete the remote ref.",
		},
		subcommands: []string{"push"}, matches: pushesDeletion,
	},
	{
		Rule: Rule{
			Name: "history-filter", Group: GroupHistory,
			Denies:     "`git filter-branch` and `git filter-repo`",
			Loses:      "It replaces the commits it touches, so the history no longer matches anyone else's clone.",
			Suggestion: "Ask the user. To undo a commit use `git revert <commit>`; to stop tracking a file, `git rm --cached <path>`.",
		},
		subcommands: []string{"filter-branch", "filter-repo"},
		matches: func(c command) bool {
			return c.Git.Subcommand == "filter-branch" || !c.Git.Has("--analyze", "--version")
		},
	},
	{
		Rule: Rule{
			Name: "reflog-expire", Group: GroupHistory,
			Denies:     "`git reflog expire`, `delete` and `drop`",
			Loses:      "It erases the record by which lost commits are found again.",
			Suggestion: "Leave the reflog alone; git expires old entries in time.",
		},
		subcommands: []string{"reflog"},
		matches:     func(c command) bool { return c.Git.Action().Is("expire", "delete", "drop") },
	},
	{
		Rule: Rule{
			Name: "prune-now", Group: GroupHistory,
			Denies:     "`git gc --prune=now` or `--prune=all`, and `git prune`",
			Loses:      "It erases unreachable objects, which are the last copy of dropped commits and stashes.",
			Suggestion: "Use plain `git gc`, which keeps the recent ones.",
		},
		subcommands: []string{"gc", "prune"}, matches: prunesNow,
	},
	{
		Rule: Rule{
			Name: "no-verify", Group: GroupChecks,
			Denies:     "`--no-verify` on commit, push, merge, pull, rebase or am, and `git commit -n`",
			Loses:      "It skips the repository's hooks, so whatever they would catch gets through.",
			Suggestion: fixTheHook,
		},
		subcommands: []string{"commit", "push", "merge", "pull", "rebase", "am"},
		matches:     func(c command) bool { return c.Git.Has("--no-verify") },
	},
	{
		Rule: Rule{
			Name: "hooks-path", Group: GroupChecks,
			Denies:     "`git -c core.hooksPath=…`, and `git config` setting it to `/dev/null` or to nothing",
			Loses:      "It points git away from the repository's hooks, so whatever they would catch gets through.",
			Suggestion: fixTheHook,
		},
		matches: divertsHooks,
	},
	{
		Rule: Rule{
			Name: "hooks-env", Group: GroupChecks,
			Denies:     "`HUSKY=0` or `LEFTHOOK=0` on `git commit` or `git push`",
			Loses:      "It switches the repository's hooks off, so whatever they would catch gets through.",
			Suggestion: fixTheHook,
		},
		subcommands: []string{"commit", "push"}, matches: switchesHooksOff,
	},
}
