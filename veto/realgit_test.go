package veto

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/veto/internal/argv"
)

// precious is the content that the work at risk consists of.
const precious = "irreplaceable"

// A scratch is a throw-away repository, with a home of its own. It
// has one commit of the file "a", on the branches "main" and "other".
type scratch struct {
	t    *testing.T
	root string
}

func newScratch(t *testing.T) scratch {
	t.Helper()
	if _, err := exec.LookPath("git"); err != nil || runtime.GOOS == "windows" {
		t.Skip("needs git and a POSIX shell")
	}
	s := scratch{t, t.TempDir()}
	if err := os.Mkdir(filepath.Join(s.root, "repo"), 0o700); err != nil {
		t.Fatal(err)
	}
	s.must("git init -q --template= -b main && echo old >a && git add a && git commit -qm first && git branch other")
	return s
}

func (s scratch) run(script string) (string, error) {
	cmd := exec.CommandContext(s.t.Context(), "sh", "-c", script)
	cmd.Dir = filepath.Join(s.root, "repo")
	cmd.Env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + s.root, "LC_ALL=C", "WORK=" + precious,
		"GIT_CONFIG_NOSYSTEM=1", "GIT_CEILING_DIRECTORIES=" + s.root, "GIT_EDITOR=true",
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=maintenance.auto", "GIT_CONFIG_VALUE_0=false",
		"GIT_AUTHOR_NAME=a", "GIT_AUTHOR_EMAIL=a@example.com", "GIT_COMMITTER_NAME=a", "GIT_COMMITTER_EMAIL=a@example.com",
	}
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func (s scratch) must(script string) string {
	s.t.Helper()
	out, err := s.run(script)
	if err != nil {
		s.t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return out
}

// holdsWork reports whether the work is in a file, or reachable from a ref.
func (s scratch) holdsWork() bool {
	found := false
	root := os.DirFS(s.root)
	err := fs.WalkDir(root, ".", func(path string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() {
			return err
		}
		data, err := fs.ReadFile(root, path)
		found = found || strings.Contains(string(data), precious)
		return err
	})
	if err != nil {
		s.t.Fatal(err)
	}
	history, _ := s.run("git log --all --patch -m") // fails if the repository is gone
	return found || strings.Contains(history, precious)
}

const (
	edited    = "echo $WORK >a"
	untracked = "echo $WORK >new"
	committed = edited + " && git commit -qam work"
)

// A risk is a state in which the spellings that a rule denies lose work, and its
// near misses and suggestions do not.
var risks = []struct {
	rule, setup string
	spellings   []string
}{
	{"reset-hard", edited, []string{"git reset --hard", "git reset -q --har", "git reset --soft --hard", "git reset --hard --soft", "git reset --m", "git reset --hard -h"}},
	{"reset-hard", edited + " && git add a", []string{"git reset --merge", "git reset --me"}},
	{"checkout-paths", edited, []string{"git checkout .", "git checkout -- a", "git checkout other a", "git checkout ':!b'", "git checkout other --"}},
	{"checkout-force", edited, []string{"git checkout -f other", "git checkout -qfb new other", "git checkout other --f", "git checkout -bf", "git checkout -f --no-force other"}},
	{"switch-discard", edited, []string{"git switch -f other", "git switch --disc other", "git switch --force-c other", "git switch --forc other", "git switch -cf"}},
	{"restore-worktree", edited, []string{"git restore a", "git restore -SW a", "git restore -S --w a", "git restore --sta a", "git restore -S --no-sta -W a"}},
	{"clean-force", untracked, []string{"git clean -f", "git clean -xdf", "git clean --f", "git clean -fe -n", "git clean -ef", "git clean -fn", "git clean -f --d", "git clean -fn --no-d"}},
	{"rm-force", edited, []string{"git rm -f a", "git rm -qrf a", "git rm a --fo", "git rm -f --ca a", "git rm -nf a"}},
	{"stash-drop", edited + " && git stash -q", []string{"git stash drop", "git stash clear", "git stash -q drop", "git stash push -m drop"}},
	{"branch-force-delete", "git switch -q other && " + committed + " && git switch -q main",
		[]string{"git branch -D other", "git branch -qdf other", "git branch --delete --forc other", "git branch -d --for other"}},
	{"worktree-force-remove", "git worktree add -q ../linked other && echo $WORK >../linked/a",
		[]string{"git worktree remove -f ../linked", "git worktree remove ../linked --f", "git worktree -f remove ../linked"}},
	{"delete-git-dir", committed + " && git rm -q a", []string{"rm -rf .git", "rm -fR .git/*", "rm -rf .git/objects", "rm -f .git"}},
}

func TestVerdictMatchesRealLoss(t *testing.T) {
	testenv.Slow(t)
	for _, r := range risks {
		for i, command := range r.spellings {
			t.Run(command, func(t *testing.T) {
				t.Parallel()
				s := newScratch(t)
				s.must(r.setup)
				if !s.holdsWork() {
					t.Fatal("the set-up made no work to lose")
				}
				out, _ := s.run(command) // git refuses some of the harmless spellings
				switch {
				case !s.holdsWork():
					expect(t, Policy{}, r.rule, command)
				case i == 0:
					t.Errorf("the plain spelling lost nothing:\n%s", out)
				default:
					expect(t, Policy{}, "", command)
				}
			})
		}
	}
}

func TestSuggestionsKeepWork(t *testing.T) {
	testenv.Slow(t)
	fill := strings.NewReplacer("<path>", "a", "<commit>", "HEAD", "<branch>", "other",
		"<worktree>", "../linked", "<url>", ".", "<new-directory>", "../fresh")
	for _, rule := range (Policy{}).Rules() {
		if rule.Group != GroupDiscard {
			continue
		}
		t.Run(rule.Name, func(t *testing.T) {
			t.Parallel()
			setup := ""
			for _, r := range risks {
				if r.rule == rule.Name && setup == "" {
					setup = r.setup
				}
			}
			for _, command := range suggestedCommands(rule) {
				s := newScratch(t)
				s.must(setup)
				// Refusing is a way to keep the work; not being understood is not.
				out, _ := s.run(fill.Replace(command))
				if !s.holdsWork() || strings.Contains(out, "usage:") || strings.ContainsAny(fill.Replace(command), "<>") {
					t.Errorf("%s lost the work or is malformed:\n%s", command, out)
				}
			}
		})
	}
}

func TestCommitOptionsMatchRealGit(t *testing.T) {
	const failingHook = `mkdir .git/hooks && printf '#!/bin/sh\nexit 1\n' >.git/hooks/pre-commit && chmod +x .git/hooks/pre-commit`
	for _, c := range []struct {
		rule, setup string
		options     []string // the first makes a commit
	}{
		{"commit-all", edited, []string{"-qam x", "-ma", "-m x .", "-m -a", "--mess -a", "-a --no-all -m x", "-a --dry -m x"}},
		{"no-verify", edited + " && git add a && " + failingHook, []string{"-nm x", "-mn", "-uno -m x", "--no-veri -m x", "--no-ver -m x", "-n --veri -m x"}},
	} {
		for i, options := range c.options {
			t.Run(options, func(t *testing.T) {
				t.Parallel()
				s := newScratch(t)
				s.must(c.setup)
				out, _ := s.run("git commit " + options)
				want := ""
				if strings.TrimSpace(s.must("git rev-list --count HEAD")) == "2" {
					want = c.rule
				} else if i == 0 {
					t.Fatalf("no commit was made:\n%s", out)
				}
				expect(t, Policy{}, want, "git commit "+options)
			})
		}
	}
}

// An option that takes a value but is missing from a table would turn its value
// into an operand, or into another option.
func TestOptionValuesMatchRealGit(t *testing.T) {
	s := newScratch(t)
	for subcommand := range strings.FieldsSeq("add am branch checkout clean commit gc merge prune pull push rebase reset restore rm switch") {
		listed := strings.Fields(s.must("git " + subcommand + " --git-completion-helper"))
		for _, entry := range listed {
			name, takesValue := strings.CutSuffix(entry, "=")
			if !takesValue {
				continue
			}
			call := argv.ParseGit([]argv.Word{argv.Word(subcommand), argv.Word(name), "value"})
			if got := call.Last(name).Value; got != "value" {
				t.Errorf("git %s %s: the value is not read; add the option to the table", subcommand, name)
			}
		}
	}
}
