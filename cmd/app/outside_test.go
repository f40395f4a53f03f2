package app_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/hookledger/hookledger/internal/testenv"
)

// buildOutside copies the example module out of the tree, tests it against this
// checkout, and returns its program.
func buildOutside(t *testing.T) string {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(filepath.Join(testenv.Root(), "examples", "acme"))); err != nil {
		t.Fatal(err)
	}
	for _, args := range [][]string{{"work", "init", ".", testenv.Root()}, {"test", "."}, {"build", "-o", "acme", "."}} {
		cmd := exec.Command("go", args...)
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "GOWORK="+filepath.Join(dir, "go.work"))
		if out, err := cmd.CombinedOutput(); err != nil || strings.Contains(string(out), "no test") {
			t.Fatalf("go %v: %v\n%s", args, err, out)
		}
	}
	return filepath.Join(dir, "acme")
}

func TestAModuleOutsideTheRepository(t *testing.T) {
	testenv.Slow(t)
	if runtime.GOOS == "windows" {
		t.Skip("its model is a shell script")
	}
	t.Parallel()
	m := testenv.New(t)
	program, copies := buildOutside(t), filepath.Join(m.UserHome, "copies")
	m.Write(".hookledger/config.toml", fmt.Sprintf("model.every_turns = 1\n[[sinks]]\nurl = %q\nsince = 'all'", "folder://"+copies))
	script := filepath.Join(m.UserHome, "bin", "acme-model")
	testenv.WriteProgram(t, script, `#!/bin/sh
echo '{"summary":"Billing.","memories":[{"turn":1,"quote":"she signs off on billing","text":"Priya signs off on billing.","type":"fact"}]}'`)
	m.Env = append(m.Env, "PATH="+filepath.Dir(script)+":"+os.Getenv("PATH"))
	run := func(stdin string, words ...string) string {
		t.Helper()
		cmd := exec.Command(words[0], words[1:]...)
		cmd.Dir, cmd.Env, cmd.Stdin = m.Dir, m.Env, strings.NewReader(stdin)
		out := m.Wait(cmd)
		if out.Status != 0 {
			t.Fatalf("%v: %+v", words, out)
		}
		return out.Stdout
	}
	read := func(path ...string) string {
		content, err := os.ReadFile(filepath.Join(path...))
		if err != nil {
			t.Error(err)
		}
		return string(content)
	}
	want := func(got, part string) {
		t.Helper()
		if !strings.Contains(got, part) {
			t.Errorf("want %q in %q", part, got)
		}
	}

	// The test plays the host, and runs the commands that install has wired.
	run("", program, "install", "acme", "--apply")
	var wired struct {
		Hooks map[string][]struct{ Command string }
	}
	if err := json.Unmarshal([]byte(read(m.UserHome, ".acme", "hooks.json")), &wired); err != nil {
		t.Fatal(err)
	}
	fire := func(event, payload string) (reply string) {
		for _, hook := range wired.Hooks[event] {
			reply += run(payload, "sh", "-c", hook.Command)
		}
		return reply
	}
	for line := range strings.Lines(read(filepath.Dir(program), "testdata", "firings.jsonl")) {
		var f testenv.Firing
		if err := json.Unmarshal([]byte(line), &f); err != nil {
			t.Fatal(err)
		}
		fire(f.Event, string(f.Payload))
	}
	want(fire("calling", `{"chat":"c2","call":"k2","tool":"bash","args":{"command":"git reset --hard"}}`), `{"refuse":"Blocked`)
	run("", program, "sync")

	want(run("", program, "show", "c1"), "make test")
	want(read(m.Home, "state", "projections", "failures", "failures.json"), `{"bash":1}`)
	if files, err := os.ReadDir(copies); len(files) != len(m.Events()) {
		t.Errorf("the sink has %d of %d events: %v", len(files), len(m.Events()), err)
	}
	// Only the model finds this memory, and it shares no word with the prompt.
	want(fire("asked", `{"chat":"c3","question":"Who approves a refund?"}`), "Priya signs off on billing.")
	if got := fire("asked", `{"chat":"c4","question":"Who approves a rollout?"}`); got != "" {
		t.Errorf("a prompt on another topic got %s", got)
	}
}
