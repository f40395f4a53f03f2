package rescue

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/veto"
)

// A desk is a scratch user, who works in ~/repo.
type desk struct {
	*testing.T
	*Keeper
	root, dir string
	env       map[string]string
	reported  []error
}

// committedRepo is a script that leaves a repository with a commit, and with no other change.
const committedRepo = `git init -q .; mkdir src; echo a >src/a; echo b >src/b; printf 'ignored/\n.env\n*.log\n' >.gitignore
git add .; git commit -qm first
`

func newDesk(t *testing.T, script string) *desk {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("the scripts need sh")
	}
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	user := filepath.Join(root, "user")
	d := &desk{T: t, root: root, dir: filepath.Join(user, "repo"), env: map[string]string{
		"HOME": user, "TMPDIR": root, "PATH": os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM": "1",
		"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": "maintenance.auto", "GIT_CONFIG_VALUE_0": "false",
		"GIT_AUTHOR_NAME": "dev", "GIT_AUTHOR_EMAIL": "dev@example.com", "GIT_COMMITTER_NAME": "dev", "GIT_COMMITTER_EMAIL": "dev@example.com",
	}}
	getenv := func(name string) string { return d.env[name] }
	d.Keeper = &Keeper{Store: Find(getenv, user), UserHome: user, Getenv: getenv}
	d.Report = func(err error) { d.reported = append(d.reported, err) }
	d.must(os.MkdirAll(d.dir, 0o700))
	d.sh(script)
	return d
}

func (d *desk) must(err error) {
	d.Helper()
	if err != nil {
		d.Fatal(err)
	}
}

func (d *desk) sh(script string) string {
	d.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = d.dir
	for name, value := range d.env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	out, err := cmd.CombinedOutput()
	if err != nil {
		d.Fatalf("%s: %v\n%s", script, err, out)
	}
	return string(out)
}

func deletes(path string) veto.Loss    { return veto.Loss{Path: path, Deleted: true, Named: true} }
func overwrites(path string) veto.Loss { return veto.Loss{Path: path, Named: true} }
func matched(path string) veto.Loss    { return veto.Loss{Path: path, Deleted: true} }
func deletesTree(path string) veto.Loss {
	return veto.Loss{Path: path, Deleted: true, Recursive: true, Named: true}
}

var (
	deletesUnknown    = veto.Loss{Path: ".", Deleted: true, Unknown: true}
	overwritesUnknown = veto.Loss{Path: ".", Unknown: true}
	resetsHard        = veto.Loss{Path: ".", Recursive: true, Git: veto.TrackedFiles}
	cleans            = veto.Loss{Path: ".", Deleted: true, Recursive: true, Git: veto.UntrackedFiles}
)

// keep takes losses whose paths start from the repository.
func (d *desk) keep(permitted bool, losses ...veto.Loss) error {
	losses = slices.Clone(losses)
	for i := range losses {
		losses[i].Path = filepath.Join(d.dir, losses[i].Path)
	}
	call := &adapters.Occurrence{Agent: "claude", SessionID: "s1", Cwd: d.dir}
	call.Data.Tool.CallID = randomName()
	keeper := *d.Keeper
	return keeper.Keep(call, normalize.Locate(normalize.LocalFiles{}, d.dir), losses, permitted)
}

func (d *desk) history() History {
	d.Helper()
	calls, err := d.Store.Calls(time.Now())
	d.must(err)
	return HistoryOf(calls)
}

// kept names the copies, sorted. All that is in a .git is named by that folder.
func (d *desk) kept() string {
	d.Helper()
	var names []string
	for _, v := range d.history().Copies() {
		name, err := filepath.Rel(d.dir, v.Path)
		d.must(err)
		if before, _, inGit := strings.Cut(name, ".git/"); inGit {
			name = before + ".git/"
		}
		if v.Staged {
			name += "(staged)"
		}
		names = append(names, name)
	}
	slices.Sort(names)
	return strings.Join(slices.Compact(names), " ")
}

func (d *desk) restore(versions History) []Step {
	d.Helper()
	steps := d.Plan(d.Context(), versions)
	d.must(d.Restore(d.Context(), steps, time.Now()))
	return steps
}

func (d *desk) objects() int {
	entries, _ := os.ReadDir(filepath.Join(d.Store.Dir(), "objects"))
	return len(entries)
}
