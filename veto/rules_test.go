package veto

import (
	"regexp"
	"strings"
	"testing"
)

// ruleExamples lists, for each rule, what it denies and the near misses it allows.
var ruleExamples = []struct {
	rule        string
	deny, allow []string
}{
	{"add-all",
		[]string{"git add .", "git stage -A", "git add --all", "git add -u", "git add --update --", "git add a.go .", "git add -fA", "git add --no-ignore-removal", "git add --u", "git add --chmod +x ."},
		[]string{"git add", "git add -A src", "git add -u a.go", "git add -f out.bin", "git add -p .", "git add -i .", "git add -N .", "git add -AN", "git add -A --no-all", "git add -A --pathspec-from-file=list", "git add -- -A"}},
	{"commit-all",
		[]string{"git commit -a", "git commit --all -m x", "git commit -m x .", "git commit -m x -- :/", "git commit -va"},
		[]string{"git commit", "git commit a.go -m x", "git commit --amend", "git commit --allow-empty -m x", "git commit --author a -m .", "git commit -a --no-all", "git commit -Sabc", "git commit -C HEAD"}},
	{"reset-hard",
		[]string{"git reset --hard", "git reset --merge", "git reset HEAD~ --hard", "git reset --soft --hard"},
		[]string{"git reset --soft HEAD~", "git reset --mixed", "git reset --keep HEAD~", "git reset HEAD~", "git reset -- .", "git reset -- --hard", "git reset --hard --soft", "git reset --m"}},
	{"checkout-paths",
		[]string{"git checkout -- a", "git checkout main -- a", "git checkout main a", "git checkout --pathspec-from-file list", "git checkout .", "git checkout :/", "git checkout .env", "git checkout /srv/a", "git checkout src/", "git checkout 'src/*.go'", "git checkout --ours .", "git checkout --theirs -- '*'", "git checkout ':!a'", `git checkout "$A" "$B"`, `git checkout "$D/"`},
		[]string{"git checkout main", "git checkout -", "git checkout -b a origin/a", "git checkout -B a b", "git checkout --orphan a b", "git checkout main --", "git checkout -p .", "git checkout --ours a b", "git checkout --theirs -- src/", "git checkout -2 ./a", "git checkout README.md", "git checkout --conflict diff3 main", `git checkout --conflict="$S" main`}},
	{"checkout-force",
		[]string{"git checkout -f", "git checkout main --force", "git checkout -fb a", "git checkout -qf main"},
		[]string{"git checkout -bf", "git checkout --detach HEAD~", "git checkout --track origin/a", "git checkout -t origin/a"}},
	{"switch-discard",
		[]string{"git switch --discard-changes a", "git switch -f a", "git switch a --force", "git switch -fc a"},
		[]string{"git switch -c a", "git switch -C a", "git switch --force-create a", "git switch --force-c a", "git switch --merge a", "git switch --detach a", "git switch -cf"}},
	{"restore-worktree",
		[]string{"git restore a", "git restore -W a", "git restore -SW a", "git restore --staged --worktree a", "git restore -s HEAD~ a", "git restore -sS a", "git restore --ours .", "git restore --staged --no-staged a"},
		[]string{"git restore --staged .", "git restore -S -s HEAD~ a", "git restore -p .", "git restore --ours a", "git restore --theirs -- src/"}},
	{"clean-force",
		[]string{"git clean -f", "git clean --force a", "git clean -dxff", "git clean -f -e -n", "git clean -fn --no-dry-run"},
		[]string{"git clean", "git clean -dx", "git clean -i", "git clean -fi", "git clean -e -f", "git clean -ef"}},
	{"rm-force",
		[]string{"git rm -f a", "git rm a --force", "git rm -rf src"},
		[]string{"git rm a", "git rm -r src", "git rm -f --cached a", "git rm -r .git"}},
	{"stash-drop",
		[]string{"git stash drop", "git stash drop -q stash@{1}", "git stash clear"},
		[]string{"git stash", "git stash pop", "git stash apply", "git stash branch drop", "git stash -m drop", "git stash -- clear"}},
	{"branch-force-delete",
		[]string{"git branch -D a", "git branch -d -f a", "git branch --force --delete a", "git branch -rD origin/a", "git branch --del --forc a"},
		[]string{"git branch -d a", "git branch -f a HEAD", "git branch -m a b", "git branch -M main", "git branch -uD", "git branch --format -D"}},
	{"worktree-force-remove",
		[]string{"git worktree remove -f a", "git worktree remove a --force", "git worktree remove -ff a", "git worktree remove --f a"},
		[]string{"git worktree remove a", "git worktree prune", "git worktree add --force remove"}},
	{"delete-git-dir",
		[]string{"rm -r .git", "rm -Rf a/.git/", "rm .git --recursive", "rm --rec .git", "rm -rf .git/*", "rm -rf x .git/objects/", "rm -rf -- ../.git/refs", `rm -rf "$D"/.git`, "rm -rf ~/a/.git"},
		[]string{"rm -f .git", "rm -rf .git/index.lock", "rm -rf .github", "rm -rf mirror.git", "rm -rf build", "rm -rf .git/hooks", "rm -rf objects", "rm -rf .git/refs/original", `rm -rf "$NAME.git"`, "rm -- -r .git", "rm -r --help .git"}},
	{"push-force",
		[]string{"git push -f", "git push o a --force", "git push o +a", "git push o a +b:c", "git push --force-with-lease o +a", "git push --force-with-lease -f", "git push -uf o a", "git push o -- +a"},
		[]string{"git push --force-with-lease", "git push --force-with-lease=a:b o a", "git push --force-if-includes", "git fetch -f o +a:a", "git push -o +x o a", "git push -of", "git push -f --no-force"}},
	{"push-mirror",
		[]string{"git push --mirror", "git push o --mir"},
		[]string{"git push --all", "git push --tags", "git clone --mirror a"}},
	{"push-delete",
		[]string{"git push -d o a", "git push o --delete a", "git push --prune o", "git push o :a", `git push o ":$B"`},
		[]string{"git push o a:b", "git push o :", "git fetch --prune", "git remote prune o", `git push o "$A:b"`}},
	{"history-filter",
		[]string{"git filter-branch", "git filter-repo --path a", "git filter-repo --path --analyze", "git filter-branch --msg-filter -h"},
		[]string{"git filter-repo --analyze", "git rebase -i HEAD~3", "git revert HEAD"}},
	{"reflog-expire",
		[]string{"git reflog expire --all", "git reflog delete HEAD@{1}", "git reflog drop --all"},
		[]string{"git reflog", "git reflog show expire", "git reflog -n 5", "git reflog exists delete"}},
	{"prune-now",
		[]string{"git gc --prune=now", "git gc --aggressive --prune=all", "git prune", "git gc --pru=now"},
		[]string{"git gc", "git gc --prune", "git gc --prune=never", "git gc --prune=now --no-prune", "git prune-packed", `git gc --prune="$AGE"`}},
	{"no-verify",
		[]string{"git commit --no-verify", "git push --no-verify", "git merge --no-verify a", "git pull --no-verify", "git rebase --no-verify a", "git am --no-verify a", "git commit -nm x", "git push --no-veri"},
		[]string{"git merge -n a", "git pull -n", "git rebase -n a", "git am -n a", "git merge --no-verify-signatures a", "git commit --no-edit", "git commit --no-gpg-sign", "git commit -n --verify", "git merge --no-verif a"}},
	{"hooks-path",
		[]string{"git -c core.hooksPath=x commit", "git -c CORE.HOOKSPATH= status", `git -c core.hooksPath="$D" push`, "git config core.hooksPath /dev/null", "git config --global core.hookspath ''", "git config set core.hooksPath /dev/null", "git config -f x --add core.hooksPath /dev/null"},
		[]string{"git config core.hooksPath", "git config get core.hooksPath", "git config --unset core.hooksPath /dev/null", "git config core.hooksPath .githooks", `git config core.hooksPath "$D"`, "git commit -c core.hooksPath=x", "git -c a=core.hooksPath=x log"}},
	{"hooks-env",
		[]string{"HUSKY=0 git commit", "A=1 LEFTHOOK='0' git push", "env HUSKY=0 git push", "HUSKY=0 nice git commit", "sudo LEFTHOOK=0 git commit", "HUSKY=0 sh -c 'git commit'"},
		[]string{"HUSKY=0 npm ci", "HUSKY=0 git status", "HUSKY=1 git commit", "SKIP=lint git commit", "HUSKY=0 true; git commit", "HUSKY=0 env -u HUSKY git commit", "HUSKY=0 env -i git commit", "HUSKY=$X git commit", "git commit -m HUSKY=0"}},
}

func TestRules(t *testing.T) {
	rules := Policy{}.Rules()
	if len(rules) != 22 || len(ruleExamples) != len(rules) {
		t.Fatalf("%d rules and examples for %d; want 22 of each", len(rules), len(ruleExamples))
	}
	for i, e := range ruleExamples {
		t.Run(e.rule, func(t *testing.T) {
			if r := rules[i]; r.Name != e.rule || r.Group == "" || r.Denies == "" || r.Loses == "" || r.Suggestion == "" {
				t.Errorf("rule is misplaced or incomplete: %+v", r)
			}
			expect(t, Policy{}, e.rule, e.deny...)
			expect(t, Policy{}, "", e.allow...)
		})
	}
}

func TestWholeTreePaths(t *testing.T) {
	for _, path := range []string{
		".", "./", "..", "../..", "./../", "*", "'*'", "./*", `"./*"`, ":/", "':(top)'",
		"$PWD", `"${PWD}"`, "$(pwd)", "\"`pwd`\"", `"$(git rev-parse --show-toplevel)"`,
		"a . b", ". :!a", ":^a", "':(exclude)a' ':!b'", "':(top,exclude)a'",
	} {
		expect(t, Policy{}, "add-all", "git add "+path)
	}
	for _, path := range []string{
		"src/", "./main.go", ".gitignore", "'*.md'", ":/docs", "':(top)a'", "...", "../a", "/", "src :!src/a",
		"'$PWD'", "$PWD/a", "$OLDPWD", "${PWD%/*}", "$(ls)", `".$X"`,
	} {
		expect(t, Policy{}, "", "git add "+path)
	}
}

func TestGitArguments(t *testing.T) {
	expect(t, Policy{}, "reset-hard",
		`\git reset --hard`, `"git" reset --hard`, "./bin/git reset --hard", `"$HOME/bin/git" reset --hard`,
		"git.exe reset --hard", `"C:\Program Files\Git\cmd\GIT.EXE" reset --hard`, `C:\Git\git.exe reset --hard`,
		"/c/Git/bin/git.exe reset --hard", "git reset --har", "git reset --h",
		"git -C a -c b=c --git-dir d --work-tree=e --no-pager -P --namespace f --exec-path=g reset --hard",
		"git -C help reset --hard", "git reset --hard -- -h",
	)
	expect(t, Policy{}, "commit-all", "git commit -am x", "git commit -am -h", "git commit -a -m --dry-run", `git commit -am"$M"`)
	expect(t, Policy{}, "",
		"git-lfs prune", "legit reset --hard", "hg add .", "git", "git -C", "git -C reset --hard",
		"git commit -ma", "git commit -uno", `git commit -m "-a"`, "git commit --mess -a", "git commit -- -a",
		"git add --dry-run .", "git commit -an --dry-run", "git clean -f --dry-run", "git rm -f --dry-run a",
		"git push -f --dry-run", "git prune --dry-run", "git reflog delete --dry-run a", "git filter-repo --dry-run",
		"git add -nA", "git clean -nf", "git rm -nf a", "git push -nf", "git prune -n", "git reflog expire -n",
		"HUSKY=0 git -c core.hooksPath= push -n",
		"git reset --hard -h", "git clean -f --help", "git help prune", "git --help prune", "git stash drop -h",
		"git filter-branch --help", "git nuke", "git config alias.nuke '!git reset --hard'", "alias x='git add .'",
		"git merge --abort", "git rebase --abort", "git tag -d v1",
	)
}

var (
	backquoted  = regexp.MustCompile("`([^`]+)`")
	placeholder = regexp.MustCompile(`<[a-z-]+>`)
)

// suggestedCommands returns the commands in a rule's suggestion, with placeholders.
func suggestedCommands(r Rule) []string {
	var commands []string
	for _, m := range backquoted.FindAllStringSubmatch(r.Suggestion, -1) {
		commands = append(commands, m[1])
	}
	return commands
}

func TestSuggestionsAreAllowed(t *testing.T) {
	count := 0
	for _, r := range append(Policy{}.Rules(), selfPermit) {
		for _, command := range suggestedCommands(r) {
			command = placeholder.ReplaceAllString(command, "name")
			expect(t, Policy{}, "", command)
			// Unparseable text is allowed too, so show that this was read.
			expect(t, Policy{}, "stash-drop", command+"; git stash clear")
			count++
		}
	}
	if count < 20 {
		t.Errorf("found only %d suggested commands", count)
	}
}

// Each case is a mistake that a guard of this kind has been reported to make.
func TestKnownPitfalls(t *testing.T) {
	for _, c := range []struct{ lesson, command, rule string }{
		{"the short spelling counts", "git checkout .", "checkout-paths"},
		{"no word search after a parse error", "cat <<EOF\nnever git reset --hard\nEOF\necho 'git clean -f", ""},
		{"quoted angle brackets open no heredoc", `echo "1 << 4"`, ""},
		{"nor do they hide the next line", "echo \"1 << EOF\"\ngit stash clear\nEOF", "stash-drop"},
		{"arguments are data", `gh issue create --body "it ran git push --force"`, ""},
		{"words of two commands do not add up", "git commit -F - <<EOF\nrestore the cache\nEOF", ""},
		{"messages hold any text", "git commit -F - <<'EOF'\nIt's a 3\" Remove-Item -Force `\nEOF", ""},
		{"moving a branch is not deleting it", "git branch -f topic HEAD~", ""},
		{"a failed rebase has a way out", "git checkout --theirs a.go && git add a.go && git rebase --continue || git rebase --abort", ""},
		{"whole words are compared", "git add .gitignore .env.example", ""},
		{"a flag stays with its command", "git commit -m x && git log -n 1", ""},
		{"bundles are split", "git commit -nm x", "no-verify"},
		{"a value is not an option", `git commit -m "support -n"`, ""},
	} {
		t.Run(c.lesson, func(t *testing.T) { expect(t, Policy{}, c.rule, c.command) })
	}
	t.Run("a denial offers a safe way", func(t *testing.T) {
		if reason := (Policy{}).Check("git reset --hard HEAD~").Reason; !strings.Contains(reason, "git reset --keep") {
			t.Errorf("reason = %q", reason)
		}
	})
}
