package edits

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/taxonomy"
)

// summary gives each file's change, path and added lines.
func summary(files []*File) string {
	var parts []string
	for _, f := range files {
		parts = append(parts, fmt.Sprintf("%s %s %s", f.Change, f.Path, strings.Join(strings.Fields(f.AddedText()), ",")))
	}
	return strings.Join(parts, "; ")
}

var shellCases = []struct{ script, want string }{
	{"cat > a <<'E'\n$one\ntwo\nE", "written a $one,two"},
	{"cat <<-E >>a\n\tone\n\tE", "edited a one"},
	{"cd src && cat <<E | tee a b >/dev/null\none\nE", "written src/a one; written src/b one"},
	{"sudo tee -a /etc/a <<E\none\nE", "edited /etc/a one"},
	{"bash -lc \"cat > a <<'E'\none\nE\"", "written a one"},
	{"cat > \"$DIR/a\" <<E\none $x\nE", "written */a one,…"},
	{`printf 'one\ntwo\n' > a; echo three >> b`, "written a one,two; edited b three"},
	{"apply_patch <<'E'\n*** Begin Patch\n*** Add File: a\n+one\n*** Update File: b\n@@\n-old\n+two\n*** End Patch\nE", "created a one; edited b two"},
	{"patch -p1 <<'E'\n--- a/a\n+++ b/a\n@@ -1 +1 @@\n-old\n+one\nE", "edited a one"},
	{"@'\none\n'@ | Set-Content -Encoding utf8 a", "written a one"},
	{"git apply --check <<'E'\n--- a/a\n+++ b/a\n@@ -1 +1 @@\n-old\n+one\nE", ""},
	{"python3 - > a <<E\nprint(1)\nE", ""},
	{"cat <<E | sort > a\none\nE", ""},
	{"git commit -m \"$(cat <<E\none\nE\n)\"", ""},
	{"echo one >&2; echo two > /dev/null", ""},
}

func TestWhatAShellCommandWrites(t *testing.T) {
	for _, c := range shellCases {
		if got := summary(Of(&envelope.Tool{Class: taxonomy.ClassShell, Command: c.script})); got != c.want {
			t.Errorf("%q writes %q; want %q", c.script, got, c.want)
		}
	}
}

func TestWhatEachHostsToolsWrite(t *testing.T) {
	const patch = `"*** Begin Patch\n*** Update File: a\n@@\n-old\n+one\n*** End Patch"`
	for _, c := range []struct{ tool, arguments, want string }{
		{"MultiEdit", `{"file_path":"a","edits":[{"old_string":"x","new_string":"one"},{"old_string":"y","new_string":"y\ntwo"}]}`, "edited a one,two"},
		{"NotebookEdit", `{"notebook_path":"a","new_source":"one"}`, "edited a one"},
		{"apply_patch", `{"command":` + patch + `}`, "edited a one"},
		{"apply_patch", `{"patchText":` + patch + `}`, "edited a one"},
		{"apply_patch", `{"input":` + patch + `}`, "edited a one"},
		{"apply_patch", patch, "edited a one"},
		{"patch", `{"mode":"patch","patch":` + patch + `}`, "edited a one"},
		{"patch", `{"mode":"replace","path":"a","old_string":"x","new_string":"one"}`, "edited a one"},
		{"replace", `{"file_path":"a","old_string":"x","new_string":"one"}`, "edited a one"},
		{"StrReplace", `{"path":"a","old_string":"x","new_string":"one"}`, "edited a one"},
		{"edit", `{"filePath":"a","oldString":"x","newString":"one"}`, "edited a one"},
		{"edit", `{"path":"a","edits":[{"oldText":"x","newText":"one"}]}`, "edited a one"},
		{"Write", `{"path":"a","contents":"one"}`, "written a one"},
		{"create", `{"path":"a","file_text":"one"}`, "written a one"},
		{"str_replace_editor", `{"command":"create","path":"a","file_text":"one"}`, "written a one"},
		{"str_replace_editor", `{"command":"str_replace","path":"a","old_str":"x","new_str":"one"}`, "edited a one"},
		{"str_replace_editor", `{"command":"view","path":"a"}`, ""},
		{"mcp__files__write_file", `{"path":"a","content":"one"}`, "written a one"},
		{"mcp__files__edit_file", `{"path":"a","edits":[{"oldText":"x","newText":"one"}]}`, "edited a one"},
		{"mcp__files__edit_file", `{"path":"a","dryRun":true,"edits":[{"oldText":"x","newText":"one"}]}`, ""},
	} {
		payload, err := normalize.Decode([]byte(`{"input":` + c.arguments + `}`))
		if err != nil {
			t.Fatal(err)
		}
		call := adapters.Tool(c.tool, "", payload.Get("input"))
		if got := summary(Of(&call)); got != c.want {
			t.Errorf("%s %s writes %q; want %q", c.tool, c.arguments, got, c.want)
		}
	}
}

func TestWhatAShellCommandCommits(t *testing.T) {
	for _, c := range []struct {
		script, output string
		failed         bool
		want           string
	}{
		{script: "git commit -m One", output: "[main (root-commit) 1a2b3c4] One\n 1 file changed", want: "[{1a2b3c4 One main commit}]"},
		{script: "git commit -m \"$(cat <<'E'\nOne\n\nWhy\nE\n)\" -q", want: "[{ One  commit}]"},
		{script: "git commit -qm One && git log --oneline -2", output: "1a2b3c4 One\n5d6e7f8 Old", want: "[{1a2b3c4 One  commit}]"},
		{script: "git commit --amend --no-edit", output: "[detached HEAD 1a2b3c4] One", want: "[{1a2b3c4 One  amend}]"},
		{script: "git commit -m One && git push", output: "[main 1a2b3c4] One\nrejected", failed: true, want: "[{1a2b3c4 One main commit}]"},
		{script: "git cherry-pick a..b", output: "[x 1a2b3c4] One\n[x 5d6e7f8] Two", want: "[{1a2b3c4 One x cherry-pick} {5d6e7f8 Two x cherry-pick}]"},
		{script: "git merge topic", output: "Merge made by the 'ort' strategy.", want: "[{   merge}]"},
		{script: "git merge topic", output: "Updating 1a2b3c4..5d6e7f8\nFast-forward", want: "[]"},
		{script: "git commit -m One | tail -1", output: "nothing to commit, working tree clean", want: "[]"},
		{script: "git commit -m One", output: "lint failed", failed: true, want: "[]"},
		{script: "git commit -m One >/dev/null 2>&1 || true", want: "[]"},
		{script: "git commit -qm One &>/dev/null; git push -q", want: "[]"},
		{script: "git diff --cached --quiet || git commit -qm One", want: "[]"},
		{script: "if ! git diff --quiet; then\n git add .\n git commit -m One\nfi", want: "[]"},
		{script: "git commit -m One 2>&1 | tail -1", output: "lint failed", want: "[]"},
		{script: "git commit -m One; git status -s", output: "nichts zu committen", want: "[]"},
		{script: "git commit -m One 2>&1 | tail -1", output: " 2 files changed, 1 insertion(+)", want: "[{ One  commit}]"},
		{script: "git diff --quiet || git commit -qam One; git log --oneline -1", output: "1a2b3c4 One", want: "[{1a2b3c4 One  commit}]"},
		{script: "make || true\ngit commit -m One >/dev/null && git push -q", want: "[{ One  commit}]"},
		{script: "git commit -qm One; git push", output: "To origin", want: "[{ One  commit}]"},
		{script: "git commit -m One; git push", want: "[{ One  commit}]"}, // the host recorded no output
		{script: "git commit --dry-run -m One", want: "[]"},
		{script: "grep 'git commit' log.txt", output: "[main 1a2b3c4] One", want: "[]"},
	} {
		if got := fmt.Sprint(Commits(Attempts(c.script), ReadGitOutput(c.output), !c.failed)); got != c.want {
			t.Errorf("%q commits %s; want %s", c.script, got, c.want)
		}
	}
}

// FuzzReplay takes a script through all that blame does with it.
func FuzzReplay(f *testing.F) {
	for _, c := range shellCases {
		f.Add(c.script, "one\ntwo\n")
	}
	f.Fuzz(func(t *testing.T, script, content string) {
		Commits(Attempts(script), ReadGitOutput(content), true)
		files := append(Of(&envelope.Tool{Class: taxonomy.ClassShell, Command: script}), OfGitDiff(script)...)
		files = append(files, Of(&envelope.Tool{Class: taxonomy.ClassEdit, Edits: []envelope.Edit{{Old: script, New: content}}})...)
		var revisions []Revision
		for _, file := range files {
			revisions = append(revisions, Revision{Outline: file.Outline(), Change: file.Change})
		}
		text := NewText(strings.Split(content, "\n"))
		CompleteFragments(revisions, text, func(Fingerprint) bool { return true })
		writers := NewHistory(revisions).Writers(Question{text.Fingerprints, text.Weights, Telling, func(int, int) bool { return false }})
		for i, writer := range writers {
			if writer != Nobody && !revisions[writer].Outline.Adds(text.Fingerprints[i]) {
				t.Errorf("%q goes to a revision that did not add it", text.Line(i))
			}
		}
	})
}
