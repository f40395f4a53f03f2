package veto

import (
	"path/filepath"
	"slices"

	"github.com/hookledger/hookledger/veto/internal/shell"
)

// anyFile is a name that no filter asks for. A delete that reaches a file of that name reaches every file.
const anyFile = "\ufdd2"

// guard denies a recursive delete that reaches the whole of the root, the home folder or the repository.
func (a *analysis) guard(reaches func(path string) shell.Truth) {
	surely := func(elements ...string) bool { return reaches(filepath.Join(elements...)) == shell.Yes }
	if surely(shell.Absolute(a.site.Dir, "/"), anyFile, anyFile) {
		a.denyEverything("everything on this disk")
	}
	for _, home := range a.homes() {
		if surely(home, anyFile, anyFile) {
			a.denyEverything("the user's whole home folder")
		}
	}
	for _, top := range a.site.Repos {
		reachesGit := top != "" && (surely(top, ".git", "HEAD") || surely(top, ".git", "objects", anyFile, anyFile))
		switch {
		case reachesGit && surely(top, anyFile):
			a.denyEverything(wholeRepository)
		case reachesGit:
			a.denyGitDir()
		}
	}
}

const wholeRepository = "the repository that you are working in, with every commit, branch and stash that was not pushed"

// guardSweep is guard for a glob, such as "~/*", once all its matches are deleted.
func (a *analysis) guardSweep(e effect, target shell.Target) {
	if target.Sweep.Folder == "" || e.partial || e.selects != nil {
		return
	}
	path, takesWholeFolders := target.Path, e.recursive
	if set := target.Set; set != nil {
		path = set.Root
		takesWholeFolders = set.Has(&a.disk, filepath.Join(set.Root, anyFile, anyFile), false, e.recursive) == shell.Yes
	}
	if !takesWholeFolders || !a.completesSweep(target.Sweep, path) {
		return
	}
	folder := a.disk.Follow(target.Sweep.Folder)
	isRepository := slices.Contains(a.site.Repos, folder)
	isRootOrHome := folder == filepath.Dir(folder) || slices.Contains(a.homes(), folder)
	switch {
	case isRootOrHome || !a.site.Local && !isRepository: // elsewhere the matches themselves are checked
		a.guard(func(path string) shell.Truth {
			_, isInside := shell.Below(folder, path)
			return shell.TruthOf(isInside)
		})
	case isRepository && a.swept[target.Sweep][".git"]:
		a.denyEverything(wholeRepository)
	}
}

// completesSweep notes that one match of a glob is deleted, and reports whether it is the last.
func (a *analysis) completesSweep(sweep shell.Sweep, path string) bool {
	if a.swept == nil {
		a.swept = map[shell.Sweep]map[string]bool{}
	}
	if a.swept[sweep] == nil {
		a.swept[sweep] = map[string]bool{}
	}
	name, _ := filepath.Rel(sweep.Folder, path) // both are absolute
	a.swept[sweep][name] = true
	return len(a.swept[sweep]) == sweep.Matches
}

// homes returns the home folder, and where it leads if it is a link.
func (a *analysis) homes() []string {
	if a.resolvedHomes == nil {
		a.resolvedHomes = []string{a.disk.FollowParent(a.site.Home), a.disk.Follow(a.site.Home)}
	}
	return a.resolvedHomes
}

func (a *analysis) denyEverything(what string) {
	rule := Rule{
		Name:       DeleteEverything,
		Loses:      "It would delete " + what + ", which is never allowed.",
		Suggestion: "Check the path, and name only the files or folders that you mean.",
	}
	if a.unset != "" {
		rule.Loses = "$" + a.unset + " is not set, so it would delete " + what + "."
		rule.Suggestion = "Set the variable in the same call, or write `${" + a.unset + ":?}`, which stops the shell if it is empty."
	}
	a.noteVerdict(Policy{}.verdict(rule, a.step.Source)) // under no preset is it only a warning
}

// denyGitDir applies the built-in rule to the spellings that its text alone does not show.
func (a *analysis) denyGitDir() {
	i := slices.IndexFunc(builtins[:], func(b builtin) bool { return b.Name == "delete-git-dir" })
	if rule := builtins[i].Rule; a.policy.enables(rule.Name, rule.Group) {
		a.noteVerdict(a.policy.verdict(rule, a.step.Source))
	}
}
