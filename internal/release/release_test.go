//go:build unix

package main

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/hookledger/hookledger/internal/testenv"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, path ...string) []byte {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	check(t, err)
	return content
}

func run(t *testing.T, dir string, env []string, stdin string, args ...string) string {
	t.Helper()
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdin = dir, env, strings.NewReader(stdin)
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %v\n%s", args, err, out)
	}
	return string(out)
}

func buildsThePrograms(t *testing.T) {
	t.Helper()
	testenv.Slow(t)
	if testing.Short() {
		t.Skip("it runs the built programs")
	}
	testenv.DependOnSources(t)
}

// tryAsANewUser runs the programs in bin from an empty home, far from the checkout.
func tryAsANewUser(t *testing.T, bin, version string) {
	user := t.TempDir()
	env := []string{"HOME=" + user, "USER=dev", "PATH=" + bin, "HOOKLEDGER_BACKGROUND=0"}
	want := func(text, stdin, program string, args ...string) {
		t.Helper()
		if out := run(t, user, env, stdin, append([]string{filepath.Join(bin, program)}, args...)...); !strings.Contains(out, text) {
			t.Errorf("%s %v does not say %q:\n%s", program, args, text, out)
		}
	}
	want(version, "", "hookledger", "version")
	want("codex", "", "hookledger", "demo")
	want("hookledger-hook", "", "hookledger", "install", "claude", "--apply", "--diff")
	if hook := filepath.Join(filepath.Base(bin), "hookledger-hook"); !bytes.Contains(read(t, user, ".claude", "settings.json"), []byte(hook)) {
		t.Errorf("%s is not wired", hook)
	}
	want("ok", "", "hookledger", "verify", "claude")
	want(`"deny"`, `{"session_id":"s","tool_name":"Bash","tool_input":{"command":"git reset --hard"}}`, "hookledger-hook", "claude", "PreToolUse")
	want("git reset --hard", "", "hookledger", "events", "--json")
}

func TestTheArchiveWorksAndIsReproducible(t *testing.T) {
	buildsThePrograms(t)
	folder := "hookledger_1.2.3-rc.1_" + runtime.GOOS + "_" + runtime.GOARCH
	first, second := t.TempDir(), t.TempDir()
	for _, out := range []string{first, second} {
		check(t, release([]string{"v1.2.3-rc.1"}, []string{runtime.GOOS + "/" + runtime.GOARCH}, out))
		t.Setenv("GOFLAGS", "-gcflags=-N") // the second machine is set up otherwise
	}
	sums := fmt.Sprintf("%x  %s.tar.gz\n", sha256.Sum256(read(t, first, folder+".tar.gz")), folder)
	if a, b := string(read(t, first, "checksums.txt")), string(read(t, second, "checksums.txt")); a != sums || b != sums {
		t.Errorf("the checksums are\n%s%swant\n%s", a, b, sums)
	}
	run(t, first, nil, "", "tar", "-xzf", folder+".tar.gz")
	for name, text := range map[string]string{
		"LICENSE": "Apache License", "THIRD_PARTY_LICENSES": "==== github.com/spf13/cobra", "completions/_hookledger": "#compdef hookledger",
		"completions/hookledger.bash": "complete -o", "completions/hookledger.fish": "complete -c", "completions/hookledger.ps1": "Register-ArgumentCompleter",
	} {
		if !bytes.Contains(read(t, first, folder, name), []byte(text)) {
			t.Errorf("%s lacks %q", name, text)
		}
	}
	if bytes.Contains(read(t, first, folder, "hookledger"), []byte(testenv.Root()+"/internal")) {
		t.Error("the program holds the path of the checkout")
	}
	tryAsANewUser(t, filepath.Join(first, folder), "hookledger v1.2.3-rc.1 ")
}

// The module comes from a commit of the working tree, and its dependencies from
// this machine's cache. Nothing is fetched, and nothing added to that cache.
func TestGoInstallFromGit(t *testing.T) {
	buildsThePrograms(t)
	dir := t.TempDir()
	repo, bin, config := filepath.Join(dir, "repo"), filepath.Join(dir, "bin"), filepath.Join(dir, "gitconfig")
	check(t, os.WriteFile(config, fmt.Appendf(nil,
		"[user]\nname = Dev\nemail = dev@example.com\n[url \"file://%s\"]\ninsteadOf = https://%s\n", repo, module), 0o600))
	cache := strings.TrimSpace(run(t, dir, nil, "", "go", "env", "GOMODCACHE"))
	env := append(os.Environ(), "GIT_CONFIG_GLOBAL="+config, "GIT_CONFIG_NOSYSTEM=1", "GIT_ALLOW_PROTOCOL=file",
		"GOBIN="+bin, "GOMODCACHE="+filepath.Join(dir, "modules"), "GOPROXY=file://"+cache+"/cache/download", "GONOPROXY="+module, "GOSUMDB=off",
		"GOFLAGS=-modcacherw -trimpath", "CGO_ENABLED=0") // as for the archive, so that both share what is compiled
	git := func(args ...string) string {
		return run(t, testenv.Root(), env, "", append([]string{"git", "--git-dir", repo, "--work-tree", "."}, args...)...)
	}
	run(t, dir, env, "", "git", "init", "--bare", repo)
	git("add", "--all")
	git("commit", "--message", "The working tree")
	commit := strings.TrimSpace(git("rev-parse", "HEAD"))
	run(t, dir, env, "", "go", "install", module+"/cmd/...@"+commit)
	tryAsANewUser(t, bin, "-"+commit[:12]+" ")
}

func TestAZipHoldsItsFiles(t *testing.T) {
	archive, err := packZip("top", []file{{"completions/a.ps1", 0o644, []byte("text")}})
	check(t, err)
	r, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
	check(t, err)
	if content, err := fs.ReadFile(r, "top/completions/a.ps1"); string(content) != "text" || !r.File[0].Modified.Equal(modified) {
		t.Errorf("got %q of %v, %v", content, r.File[0].Modified, err)
	}
}

func TestMistakesAreNamed(t *testing.T) {
	for want, err := range map[string]error{
		"give the version": release([]string{"1.0"}, allTargets, t.TempDir()),
		"unknown target":   release([]string{"v1.0.0"}, []string{"linux"}, t.TempDir()),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
