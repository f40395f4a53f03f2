package veto

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hookledger/hookledger/internal/testenv"
)

// These tests only judge. Those in test/accidents run their commands too.

// siteFiles are relative to the repository, ~/code/shop.
var siteFiles = []string{
	"../../notes/plan.md", "../../.bashrc", "../other/x.txt", ".env", ".git/HEAD",
	"scratch/a.txt", "scratch/deep/b.md", "src/a.js", "src/todo.txt", "todo.txt",
}

func lossSite(tb testing.TB) Site {
	tb.Helper()
	if runtime.GOOS == "windows" {
		tb.Skip("the commands name Unix's paths")
	}
	top, err := filepath.EvalSymlinks(tb.TempDir())
	if err != nil {
		tb.Fatal(err)
	}
	home := filepath.Join(top, "dev")
	repo := filepath.Join(home, "code", "shop")
	for _, file := range siteFiles {
		path := filepath.Join(repo, file)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			tb.Fatal(err)
		}
		if err := os.WriteFile(path, []byte("text"), 0o600); err != nil {
			tb.Fatal(err)
		}
	}
	if err := os.Symlink(home, filepath.Join(repo, "home-link")); err != nil {
		tb.Fatal(err)
	}
	env := map[string]string{"HOME": home, "USER": "dev", "OUT": "scratch"}
	return Site{Dir: repo, Home: home, Repos: []string{repo}, Local: true, Getenv: func(name string) string { return env[name] }}
}

// atRisk lists the site's files that a call's losses reach. Those of unknown targets are marked with "?".
func atRisk(c Call) string {
	losses := Policy{}.analyze(c, time.Now().Add(time.Hour)).losses
	var names []string
	for _, name := range siteFiles {
		path := filepath.Join(c.Dir, name)
		isCertain := func(l Loss) bool {
			return !l.Unknown && (l.Path == path || l.Recursive && strings.HasPrefix(path, l.Path+"/")) && l.Covers(path)
		}
		isPossible := func(l Loss) bool {
			return l.Unknown && strings.HasPrefix(l.Path, c.Dir) && !strings.HasPrefix(name, "../") && l.Covers(path)
		}
		switch {
		case name == ".git/HEAD":
		case slices.ContainsFunc(losses, isCertain):
			names = append(names, name)
		case slices.ContainsFunc(losses, isPossible):
			names = append(names, name+"?")
		}
	}
	return strings.Join(names, " ")
}

const anyOfTheRepository = ".env? scratch/a.txt? scratch/deep/b.md? src/a.js? src/todo.txt? todo.txt?"

var lossCases = []struct{ command, want string }{
	{"rm -rf $OUT", "scratch/a.txt scratch/deep/b.md"},
	{"sudo -u dev rm todo.txt", "todo.txt"},
	{"rm ~dev/.bashrc", "../../.bashrc"},
	{"npx rimraf 'src/*.js'", "src/a.js"},
	{"npx shx rm -rf src", "src/a.js src/todo.txt"},
	{"rm **/*.md", "scratch/deep/b.md"},
	{"mv todo.txt /dev/null", "todo.txt"},
	{"mv todo.txt /tmp/a", ""},
	{"sed -i '' s/a/b/ todo.txt", "todo.txt"},
	{"sed -i .bak s/a/b/ todo.txt", "todo.txt"},
	{"yq -i '.a = 1' todo.txt", "todo.txt"},
	{"wget -qO todo.txt https://example.com", "todo.txt"},
	{"scp example.com:todo.txt src", "src/todo.txt"},
	{"scp src/todo.txt example.com:", ""},
	{"rsync -a --delete example.com:site/ src/", "src/a.js src/todo.txt"},
	{"rsync -a --delete src/ example.com:scratch/", ""},
	{"ssh example.com rm -rf scratch", ""},
	{"docker exec web rm -rf scratch", ""},
	{"apply_patch <<'E'\n*** Begin Patch\n*** Delete File: todo.txt\n*** End Patch\nE", "todo.txt"},
	{"Remove-Item -Recurse -Force scratch\\deep, todo.txt", "scratch/deep/b.md todo.txt"},
	{"Remove-Item scratch -Recurse -WhatIf", ""},
	{"pwsh -Command Set-Content todo.txt -Value a", "todo.txt"},
	{"cmd /c rd /s /q src", "src/a.js src/todo.txt"},

	{"rm -rf $(make print-dir)", anyOfTheRepository},
	{"fd -e js -x rm", anyOfTheRepository},
	{"parallel rm ::: $(cat list)", anyOfTheRepository},
	{`rm "$(pick)/todo.txt"`, "src/todo.txt? todo.txt?"},
	{`rm -r "$(pick)/deep/"`, "scratch/deep/b.md?"},
	{`rm "$(pick)"/*.js`, "src/a.js?"},
	{`rm "src/$(pick)"`, "src/a.js? src/todo.txt?"},
	{`rm "src/$(pick)/../../todo.txt"`, "src/todo.txt? todo.txt?"},
	{`echo a >"log-$(date +%s).txt"`, ""},
	{`rmdir "$(pick)"`, ""},
	{`python3 -c "import shutil; shutil.rmtree(d)"`, anyOfTheRepository},
	{`node -e "fs.writeFileSync('src/a.js', '')"`, "src/a.js?"},
	{`python3 -c "print(open('src/a.js').read())"`, ""},
}

func TestLosses(t *testing.T) {
	site := lossSite(t)
	for _, c := range lossCases {
		if got := atRisk(Call{Command: c.command, Site: site}); got != c.want {
			t.Errorf("%s\n got %s\nwant %s", c.command, got, c.want)
		}
	}
}

func TestAPersistentShellMayBeInAnyFolder(t *testing.T) {
	site := lossSite(t)
	site.PersistentShell = true
	for command, want := range map[string]string{
		"rm todo.txt":                   "src/todo.txt? todo.txt",
		"rm -rf deep":                   "scratch/deep/b.md?",
		"echo a >a.js":                  "src/a.js?",
		"cd ~/code/shop && rm todo.txt": "todo.txt",
		"rm -rf node_modules":           "",
	} {
		if got := atRisk(Call{Command: command, Site: site}); got != want {
			t.Errorf("%s\n got %s\nwant %s", command, got, want)
		}
	}
}

func TestWhatAPersistentShellMayDeleteElsewhereIsOnlyAGuess(t *testing.T) {
	site := lossSite(t)
	site.PersistentShell = true
	for command, isRequired := range map[string]bool{"rm -rf deep": false, "rm $(pick)": true} {
		_, losses := Policy{}.Judge(Call{Command: command, Site: site})
		if slices.ContainsFunc(losses, func(l Loss) bool { return l.Deleted }) != isRequired {
			t.Errorf("%s loses %+v", command, losses)
		}
	}
}

func TestLastFolder(t *testing.T) {
	site := lossSite(t)
	site.Entered = []string{site.Dir + "/scratch"}
	for command, want := range map[string]string{
		"cd deep && make":   site.Dir + "/scratch/deep",
		"cd; pushd notes":   site.Home + "/notes",
		"(cd deep && make)": "",
		"cd deep; cd ..":    "",
		`cd "$(pick)"`:      "",
		"echo cd deep":      "",
	} {
		if got, moves := (Call{Command: command, Site: site}).LastFolder(); moves != (want != "") || moves && got != want {
			t.Errorf("%s ends in %q, %v; want %q", command, got, moves, want)
		}
	}
}

// Past each of the tracer's bounds the targets become vaguer, and none is dropped.
func TestLossesPastTheBounds(t *testing.T) {
	testenv.Slow(t)
	site := lossSite(t)
	repeat := func(format string, n int) (text string) {
		for i := range n {
			text += fmt.Sprintf(format, i)
		}
		return text
	}
	for name, command := range map[string]string{
		"rounds":       "for f in {1..600} todo.txt; do rm $f; done",
		"steps":        "for a in {1..400}; do for b in {1..400}; do [[ a ]]; done; done; for f in a todo.txt; do rm $f; done",
		"alternatives": "rm {1..50}{1..50} {{1..3000},todo.txt}",
		"variables":    repeat("v%d=a; ", 300) + "f=todo.txt; rm $f",
		"states":       repeat("a && v%d=1; ", 30) + "a && f=todo.txt || f=b; rm $f",
		"moves":        repeat("mv a%d b; ", 300) + "mv todo.txt c; rm c",
		"items":        "echo {1..600} todo.txt | xargs rm",
	} {
		lost := strings.Fields(strings.ReplaceAll(atRisk(Call{Command: command, Site: site}), "?", ""))
		if !slices.Contains(lost, "todo.txt") {
			t.Errorf("%s: only %q are at risk", name, lost)
		}
	}
}

func TestInlineCodePutsOnlySmallFilesAtRisk(t *testing.T) {
	site := lossSite(t)
	testenv.Edge(t, "a file that inline code may destroy", 4<<20, func(t *testing.T, size int) bool {
		if err := os.Truncate(filepath.Join(site.Dir, "src", "a.js"), int64(size)); err != nil {
			t.Fatal(err)
		}
		return atRisk(Call{Command: `python3 -c "open('src/a.js', 'w')"`, Site: site}) == "src/a.js?"
	})
}

func TestPatchUses(t *testing.T) {
	for patch, want := range map[string][]Use{
		"*** Begin Patch\r\n*** Add File: a b\r\n+*** Delete File: c\r\n*** End Patch": {{Path: "a b", Action: Overwrite}},
		"*** Update File: a\n*** Move to: b\n@@\n *** Delete File: c\n":                {{Path: "a", Action: Overwrite}, {Path: "b", Action: Overwrite}},
		"***Move  File:a->b":                      {{Path: "a", Action: Overwrite}, {Path: "b", Action: Overwrite}},
		"  *** Begin Patch\n  *** Delete File: a": {{Path: "a", Action: Delete}},
		"*** Delete File:\n*** bold: text":        nil,
	} {
		if got := PatchUses(patch); !slices.Equal(got, want) {
			t.Errorf("%q: got %+v, want %+v", patch, got, want)
		}
	}
}
