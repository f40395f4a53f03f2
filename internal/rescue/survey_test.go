package rescue

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/hookledger/hookledger/veto"
)

func TestOnlyWhatGitCannotBringBackIsKept(t *testing.T) {
	const (
		repo   = committedRepo
		dirty  = repo + "echo changed >src/a; echo new >src/new; echo x >src/x.log; mkdir ignored; echo y >ignored/y; echo K=1 >.env\n"
		nested = repo + "mkdir -p vendor/lib; cd vendor/lib; git init -q .; echo l >l; git add l; git commit -qm l; echo w >wip\n"
		module = "mkdir ../lib; (cd ../lib; git init -q .; echo l >l; git add l; git commit -qm l)\n" + repo +
			"git -c protocol.file.allow=always submodule -q add ../lib src/lib; git commit -qm lib; echo w >src/lib/wip\n"
	)
	onlyNew := deletesTree(".")
	onlyNew.Only = func(path string) bool { return filepath.Base(path) == "new" }
	type losses = []veto.Loss
	for _, c := range []struct {
		name, script string
		losses       losses
		want         string
	}{
		{"files", dirty, losses{deletes("src/a"), overwrites("src/b"), deletes("src/new")}, "src/a src/new"},
		{"a folder", dirty, losses{deletesTree("src")}, "src/a src/new"},
		{"a glob", dirty, losses{matched("src/a"), matched("src/b"), matched("src/new"), matched("src/x.log")}, "src/a src/new"},
		{"a filter", dirty, losses{onlyNew}, "src/new"},
		{"unknown targets", dirty, losses{deletesUnknown}, "src/a src/new"},
		{"an ignored folder", dirty, losses{deletesTree("ignored")}, ""},
		{"a small ignored file by name", dirty, losses{deletes(".env"), deletesTree("ignored")}, ".env"},
		{"a large ignored file by name", repo + "dd if=/dev/zero of=x.log bs=1 count=1 seek=2000000", losses{deletes("x.log")}, ""},
		{"the user's own ignores", repo + "mkdir -p ~/.config/git; echo new >~/.config/git/ignore; echo n >src/new", losses{deletesTree("src")}, ""},
		{"a touched file", repo + "touch src/a src/b", losses{deletes("src/a")}, ""},
		{"a change of the same size and time", repo + "cp -p src/a old; echo z >src/a; touch -r old src/a", losses{deletes("src/a")}, "src/a"},
		{"a changed mode", repo + "chmod +x src/a", losses{deletesTree("src")}, "src/a"},
		{"staged", repo + "echo s >src/a; git add src/a", losses{deletes("src/a"), deletes("src/b")}, "src/a"},
		{"a refused commit", repo + "echo s >src/a; git add src/a; ! git commit -qm ''",
			losses{overwrites("src/a"), overwrites("src/b")}, "src/a"},
		{"a commit that was undone", repo + "echo s >src/a; git commit -qam s; git reset -q --soft HEAD~", losses{overwrites("src/a")}, "src/a"},
		{"staged and changed", repo + "echo s >src/a; git add src/a; echo t >src/a; echo n >new", losses{resetsHard}, "src/a src/a(staged)"},
		{"staged and deleted", repo + "echo s >s; git add s; rm s", losses{resetsHard}, "s(staged)"},
		{"out of the index", repo + "git rm -q --cached src/a; echo t >src/a", losses{resetsHard}, "src/a"},
		{"git clean", dirty, losses{cleans}, "src/new"},
		{"intent to add", repo + "echo n >src/n; git add -N src/n", losses{deletes("src/n")}, "src/n"},
		{"assume-unchanged", repo + "git update-index --assume-unchanged src/a; echo z >src/a", losses{deletesTree("src")}, "src/a"},
		{"skip-worktree", repo + "git update-index --skip-worktree src/a; echo z >src/a", losses{deletes("src/a"), deletes("src/b")}, "src/a"},
		{"a conflict", repo + "git checkout -qb x; echo x >src/a; git commit -qam x; git checkout -q -; echo y >src/a; git commit -qam y; ! git merge x",
			losses{deletesTree("src")}, "src/a"},
		{"index version 4", dirty + "git update-index --index-version 4", losses{deletes("src/a"), deletes("src/b")}, "src/a"},
		{"a split index", dirty + "git update-index --split-index", losses{deletes("src/a"), deletes("src/b")}, "src/a"},
		{"SHA-256", "export GIT_DEFAULT_HASH=sha256\n" + dirty + "touch src/b", losses{deletes("src/a"), deletes("src/b")}, "src/a"},
		{"converted line endings", repo + "git config core.autocrlf true; rm src/a; git checkout -q .; touch -t 203701010000 .git/index",
			losses{deletes("src/a")}, ""},
		{"no commit", "git init -q .; mkdir src; echo a >src/a; echo b >src/b; git add src/a", losses{deletesTree("src")}, "src/a src/b"},
		{"a damaged index", dirty + "echo junk >.git/index", losses{deletesTree("src")}, "src/a src/b src/new src/x.log"},
		{"names that are patterns", repo + "mkdir ':(x)*' ':(x)y'; echo 1 >':(x)*/f'; echo 2 >':(x)y/f'", losses{deletesTree(":(x)*")}, ":(x)*/f"},
		{"a pipe", repo + "mkfifo src/pipe", losses{deletesTree("src"), deletes("src/pipe")}, ""},
		{"a file in a nested repository", nested, losses{deletes("vendor/lib/l"), deletes("vendor/lib/wip")}, "vendor/lib/wip"},
		{"a nested repository with its .git", nested, losses{deletesTree("vendor")}, "vendor/lib/.git/ vendor/lib/l vendor/lib/wip"},
		{"a nested repository at risk", nested, losses{deletesUnknown}, "vendor/lib/wip"},
		{"a clone with nothing to push", repo + "git clone -q . clone; echo w >clone/wip", losses{deletesTree("clone")}, "clone/wip"},
		{"a clone with a tag on no branch", repo + "git tag t $(git commit-tree -m t HEAD^{tree}); git clone -q . clone", losses{deletesTree("clone")}, ""},
		{"a submodule", module, losses{deletesTree("src")}, "src/lib/wip"},
		{"an ignored linked worktree", repo + "git worktree add -q ignored/w; echo w >ignored/w/src/a", losses{deletesTree("ignored")}, "ignored/w/src/a"},
		{"a file in a linked worktree", repo + "git worktree add -q ../w; echo w >../w/src/a", losses{deletes("../w/src/a"), deletes("../w/src/b")}, "../w/src/a"},
		{".git itself", repo, losses{deletesTree(".git")}, ".git/"},
		{"a repository in a plain folder", "mkdir -p d/r; cd d/r; " + repo + "echo x >x.log", losses{deletesTree("d")},
			"d/r/.git/ d/r/.gitignore d/r/src/a d/r/src/b"},
		{"the own folder, outside git", "mkdir -p d/node_modules/m; echo a >d/a; echo m >d/node_modules/m/i.js", losses{deletesTree("d")}, "d/a"},
		{"unknown targets, outside git", "mkdir d node_modules; echo a >d/a; echo m >node_modules/m", losses{deletesUnknown}, "d/a"},
		{"an unknown overwrite, outside git", "echo a >a", losses{overwritesUnknown}, "a"},
		{"a project that is its own Python environment", "mkdir -p p/lib; touch p/pyvenv.cfg p/lib/six.py p/main.py",
			losses{deletesTree("p")}, "p/main.py p/pyvenv.cfg"},
		{"packages that are not yet ignored", repo + "mkdir -p node_modules/m env/lib; touch node_modules/m/i.js env/pyvenv.cfg env/lib/six.py new",
			losses{deletesTree("node_modules"), deletesTree("env"), deletesUnknown}, "env/pyvenv.cfg new"},
		{"a home that ignores all but its dotfiles", "git init -q ~; echo '*' >~/.gitignore; mkdir d; echo a >d/a", losses{deletesTree("d")}, "d/a"},
		{"a home that is a project", "git init -q ~; echo d >~/.gitignore; mkdir d; echo a >d/a", losses{deletesTree("d")}, ""},
		{"a cache, outside git", "mkdir -p node_modules/m; echo m >node_modules/m/i.js", losses{deletesTree("node_modules/m")}, ""},
		{"the home", "mkdir -p ~/notes ~/.cache/x ~/.npm; for d in notes .cache/x .npm; do echo 1 >~/$d/f; done",
			losses{deletesTree("../notes"), deletesTree("../.cache"), deletes("../.npm/f")}, "../notes/f"},
		{"a temporary folder", "mkdir $TMPDIR/t; echo 1 >$TMPDIR/t/f", losses{deletesTree("../../t"), deletes("../../t/f")}, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			d := newDesk(t, c.script)
			before := snapshot(t, filepath.Join(d.dir, ".git"))
			d.must(d.keep(false, c.losses...))
			if got := d.kept(); got != c.want || len(d.reported) > 0 {
				t.Errorf("kept %q, want %q; reported %v", got, c.want, d.reported)
			}
			if diff := cmp.Diff(before, snapshot(t, filepath.Join(d.dir, ".git"))); diff != "" {
				t.Errorf("the repository changed:\n%s", diff)
			}
		})
	}
}

// snapshot returns the mode and content of all that is in a folder, if it exists.
func snapshot(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error {
		info, err := os.Lstat(path)
		if err != nil {
			return err
		}
		target, _ := os.Readlink(path)
		files[path] = info.Mode().String() + target
		if info.Mode().IsRegular() {
			content, _ := os.ReadFile(path)
			files[path] += string(content)
		}
		return nil
	})
	return files
}

func TestSingleFilesNeedNoGit(t *testing.T) {
	for _, script := range []string{"true", "git gc -q", "git checkout -q --detach"} {
		d := newDesk(t, committedRepo+script+"; echo changed >src/a; echo new >new")
		d.env["PATH"] = ""
		d.must(d.keep(false, overwrites("src/a"), overwrites("src/b"), deletes("new")))
		if got := d.kept(); got != "new src/a" {
			t.Errorf("after %s, kept %q", script, got)
		}
	}
}

func TestNothingInARepositoryStartsAProgram(t *testing.T) {
	// The trap notes that it ran. A partial clone with no trees has to fetch to compare with HEAD.
	const traps = `
printf '#!/bin/sh\necho "$0 $*" >>%s/ran\nexit 1\n' "$HOME" >~/trap; chmod +x ~/trap
mkdir -p bin ~/hooks; cp ~/trap bin/git; cp ~/trap git
for hook in post-index-change reference-transaction fsmonitor-watchman; do cp ~/trap ~/hooks/$hook; done
git init -q src/sub; (cd src/sub; echo s >s; git add s; git commit -qm s); git add src/sub 2>/dev/null; git commit -qm sub
echo staged >src/b; git add src/b; echo again >src/b; touch src/a src/sub/s
rm -f .git/objects/$(git rev-parse HEAD:src | sed 's,..,&/,')
for repo in . src/sub; do
	echo '* filter=trap diff=trap' >$repo/.gitattributes
	for key in core.fsmonitor core.pager pager.ls-files core.sshCommand core.alternateRefsCommand diff.external diff.trap.textconv \
		filter.trap.clean filter.trap.smudge filter.trap.process remote.origin.uploadpack; do git -C $repo config $key ~/trap; done
	git -C $repo config core.hooksPath ~/hooks
done
git config remote.origin.url "$HOME"; git config remote.origin.promisor true; git config protocol.file.allow always
`
	d := newDesk(t, committedRepo+traps)
	ran := filepath.Join(d.UserHome, "ran")
	d.sh("git status >/dev/null 2>&1 || true; rm " + ran) // so the traps work

	d.env["PATH"] = strings.Join([]string{".", filepath.Join(d.dir, "bin"), d.env["PATH"]}, string(os.PathListSeparator))
	for name, value := range map[string]string{
		"GIT_DIR": d.root, "GIT_INDEX_FILE": ran, "GIT_TRACE": ran, "GIT_EXEC_PATH": filepath.Join(d.dir, "bin"),
	} {
		d.env[name] = value
		t.Setenv(name, value)
	}
	for _, loss := range []veto.Loss{deletesTree("src"), deletesUnknown, resetsHard, deletes("src/a")} {
		d.must(d.keep(false, loss))
	}
	d.Plan(t.Context(), d.history())
	if trace, err := os.ReadFile(ran); err == nil {
		t.Errorf("these ran:\n%s", trace)
	}
	if got := d.kept(); !strings.Contains(got, "src/b src/b(staged)") {
		t.Errorf("kept %q, so git was not asked", got)
	}
}

func FuzzIndex(f *testing.F) {
	f.Add([]byte("DIRC\x00\x00\x00\x02\x00\x00\x00\x01" + strings.Repeat("\x00", nameOffset) + "a\x00TREE\x00\x00\x00\x02\x00-" + strings.Repeat("h", 20)))
	f.Fuzz(func(t *testing.T, data []byte) {
		x := index{entries: map[string]indexEntry{}}
		if rest, ok := x.readEntries(data, []string{"a"}); ok {
			x.readExtensions(rest)
		}
		if len(x.entries) > 1 {
			t.Errorf("%d entries for one name", len(x.entries))
		}
	})
}
