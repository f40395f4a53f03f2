package bench

import (
	"flag"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

var hookBefore = flag.String("hook-before", "", "a hookledger-hook that keeps no files, as a baseline")

// newRescueRig returns a repository with 1,000 committed files, which ignores node_modules.
func newRescueRig(b *testing.B) *hookRig {
	r := newHookRig(b)
	for i := range 1000 {
		r.Write(fmt.Sprintf("shop/src/part%d/file%d.js", i/20, i%20), fmt.Sprintln("// file", i))
	}
	r.Write("shop/.gitignore", "node_modules/\n")
	r.Git("shop", "add", ".")
	r.Git("shop", "commit", "-qm", "First")
	return r
}

// call prepares the hook for one use of a tool, whose input is JSON.
func (r *hookRig) call(tool, input string) *exec.Cmd {
	head, _, _ := strings.Cut(r.payload("s"), `"tool_name"`)
	payload := fmt.Sprintf(`%s"tool_name":%q,"tool_use_id":"toolu_%024d","tool_input":%s}`, head, tool, r.calls, input)
	return r.feedText(r.Command("hookledger-hook", "claude", "PreToolUse"), payload)
}

// kept makes sure that so many copies were made, and that no call was denied.
func (r *hookRig) kept(want int) {
	if got := strings.Count(r.Run("restore", "--json"), "\n"); got != want {
		r.T.Fatalf("%d copies were kept, want %d", got, want)
	}
	if strings.Contains(r.Run("events", "--json"), `"veto"`) {
		r.T.Fatal("a call was denied")
	}
}

// BenchmarkKeepingNothing times a call that destroys nothing.
func BenchmarkKeepingNothing(b *testing.B) {
	if *hookBefore == "" {
		b.Skip("it needs -hook-before")
	}
	r := newRescueRig(b)
	subject, baseline := Pair(b, hookRuns,
		func(int) *exec.Cmd { return r.hook("s") },
		func(int) *exec.Cmd { return r.feed(exec.Command(*hookBefore, "claude", "PreToolUse"), "before") })
	Report(b, subject, baseline)
	r.recorded("before", hookRuns)
	r.kept(0)
}

// BenchmarkKeepingOneFile destroys a tracked file of 8 KB, which has new content each time.
func BenchmarkKeepingOneFile(b *testing.B) {
	const name = "src/part25/file0.js"
	for _, tool := range []string{"Bash", "Edit"} {
		b.Run(tool, func(b *testing.B) {
			r := newRescueRig(b)
			input := `{"command":"rm ` + name + `"}`
			if tool == "Edit" {
				input = fmt.Sprintf(`{"file_path":%q,"old_string":"// 0","new_string":"// 1"}`, filepath.Join(r.Dir, name))
			}
			destroy := func(run int) *exec.Cmd {
				r.Write("shop/"+name, strings.Repeat(fmt.Sprintf("// %04d\n", run), 1000))
				return r.call(tool, input)
			}
			subject, baseline := Pair(b, hookRuns, destroy, func(int) *exec.Cmd { return r.hook("s") })
			Report(b, subject, baseline)
			r.kept(hookRuns)
		})
	}
}

// BenchmarkKeepingAnIgnoredFolder has git status as its baseline.
func BenchmarkKeepingAnIgnoredFolder(b *testing.B) {
	const runs = 200
	r := newRescueRig(b)
	for i := range 50_000 {
		r.Write(fmt.Sprintf("shop/node_modules/package%d/file%d.js", i/50, i%50), "")
	}
	r.Git("shop", "status") // which refreshes the index, as any later one need not
	subject, baseline := Pair(b, runs,
		func(int) *exec.Cmd { return r.call("Bash", `{"command":"rm -rf node_modules"}`) },
		func(int) *exec.Cmd { return r.feedText(exec.Command("git", "status"), "") })
	Report(b, subject, baseline)
	r.recorded("s", runs)
	r.kept(0)
}
