package export

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/projector/sessions"
	"github.com/hookledger/hookledger/taxonomy"
)

func render(d Diff) string {
	var b strings.Builder
	for _, f := range d.Files {
		fmt.Fprintf(&b, "[%s +%d -%d]", strings.Join(strings.Fields(string(f.Change)+" "+f.From+" "+f.Path), " "), f.Added, f.Removed)
		for _, line := range f.Lines {
			b.WriteString("|" + line.Sign() + line.Text)
		}
	}
	return b.String()
}

var calls = []struct{ name, tool, input, want string }{
	{"write", "Write", `{"file_path":"a","content":"x\r\ny\n"}`, "[written a +2 -0]|+x|+y"},
	{"delete", "Delete", `{"path":"a"}`, "[deleted a +0 -0]"},
	{"read", "Read", `{"file_path":"a"}`, ""},
	{"replace", "replace", `{"file_path":"a","old_string":"x\ny","new_string":"x\ny\nz"}`, "[edited a +1 -0]| x| y|+z"},
	{"removal", "edit", `{"filePath":"a","oldString":"x\u001b[2J","newString":""}`, "[edited a +0 -1]|-x␛[2J"},
	{
		"several", "edit", `{"path":"a","edits":[{"oldText":"1","newText":"2"},{"oldText":"3","newText":"4"}]}`,
		"[edited a +2 -2]|-1|+2|@@|-3|+4",
	},
	{
		"apply_patch", "apply_patch",
		`{"command":"*** Begin Patch\n*** Add File: a\n+x\n*** Update File: b\n*** Move to: c\n@@ func f\n k\n\n-1\n+2\n*** End of File\n*** Delete File: d\n*** End Patch\n"}`,
		"[created a +1 -0]|+x[edited b c +1 -1]|@@ func f| k| |-1|+2[deleted d +0 -0]",
	},
	{
		"Copilot's diff", "edit",
		`{"path":"/p/a","diff":"\ndiff --git a/p/a b/p/a\ncreate file mode 100644\n--- a/dev/null\n+++ b/p/a\n@@ -1,0 +1,2 @@\n+x\n+\n\n"}`,
		"[created /p/a +2 -0]|@@ -1,0 +1,2 @@|+x|+",
	},
	{
		"lines that look like a header", "patch",
		`{"patch":"--- a.sql\t2026-01-01\n+++ a.sql\n@@ -1,2 +1,2 @@\n--- x\n+++ y\n k\n--- b\n+++ /dev/null\n@@ -1 +0,0 @@\n-z\n\\ No newline at end of file\n"}`,
		"[edited a.sql +1 -1]|@@ -1,2 +1,2 @@|--- x|+++ y| k[deleted b +0 -1]|@@ -1 +0,0 @@|-z",
	},
	{
		"wrong counts", "patch", `{"patch":"--- a/a\n+++ b/a\n@@ -1,9 +1,9 @@\n-x\n--- \"a/\\303\\251\"\n+++ \"b/\\303\\251\"\n@@ -1 +1 @@\n+y\n+z"}`,
		"[edited a +0 -1]|@@ -1,9 +1,9 @@|-x[edited é +2 -0]|@@ -1 +1 @@|+y|+z",
	},
	{"rename", "patch", `{"patch":"diff --git a/a b/b\nrename from a\nrename to b\n"}`, "[edited a b +0 -0]"},
	{"bare hunk", "patch", `{"path":"a","patch":"@@\n-x\n+y\n"}`, "[edited a +1 -1]|-x|+y"},
}

func call(t testing.TB, tool, input string) envelope.Tool {
	t.Helper()
	v, err := normalize.Decode([]byte(input))
	if err != nil {
		t.Fatal(err)
	}
	return adapters.Tool(tool, "", v)
}

func TestOf(t *testing.T) {
	for _, c := range calls {
		tool := call(t, c.tool, c.input)
		if diff := cmp.Diff(c.want, render(DiffOf(&tool, wholeDiff))); diff != "" {
			t.Errorf("%s (-want +got):\n%s", c.name, diff)
		}
	}
}

func TestWhatIsLeftOutIsCounted(t *testing.T) {
	size := diffOfLines(3)
	maxFiles, maxLineBytes := size.Files, size.LineBytes
	file := "*** Add File: a\n+" + strings.Repeat("é", maxLineBytes) + "\n+y\n"
	d := DiffOf(&envelope.Tool{Patch: strings.Repeat(file, maxFiles+2)}, size)
	got := []int{len(d.Files), d.OmittedFiles, d.Added, len(d.Files[1].Lines), d.Files[1].OmittedLines, len(d.Files[0].Lines[0].Text)}
	if diff := cmp.Diff([]int{maxFiles, 2, 2*maxFiles + 4, 1, 1, maxLineBytes + len("…")}, got); diff != "" {
		t.Error(diff)
	}
}

func TestChangesInALongLineAreKeptAndMarked(t *testing.T) {
	filler := strings.Repeat("some wörds, ", 200)
	line := func(words ...string) string { return filler + strings.Join(words, " "+filler) }
	for name, c := range map[string]struct{ old, updated, want string }{
		"at the end":       {line("old"), line("new"), "-old +new"},
		"in three places":  {line("a", "b", "c", "end"), line("x", "y", "z", "end"), "-a -b -c +x +y +z"},
		"only added":       {line("a", "end"), line("a b", "end"), "+b"},
		"after a new line": {line("old", "end"), "// a comment\n" + line("new", "end"), "-old +new"},
		"in one long word": {strings.Repeat("0", 3200) + "a" + strings.Repeat("0", 3231), strings.Repeat("0", 3200) + "b" + strings.Repeat("0", 3231), "-a +b"},
		"in a short line":  {"return a + 1", "return a + 2", "-1 +2"},
		"all of it":        {"one thing", "another matter", ""},
	} {
		d := DiffOf(&envelope.Tool{Class: taxonomy.ClassEdit, Edits: []envelope.Edit{{Old: c.old, New: c.updated}}}, diffOfLines(10))
		var marked []string
		for _, line := range d.Files[0].Lines {
			if len(strings.ReplaceAll(line.Text, ellipsis, "")) > 400 {
				t.Errorf("%s: a line has %d bytes", name, len(line.Text))
			}
			for _, part := range line.Parts {
				if part.Marked && part.Text != "" {
					marked = append(marked, line.Sign()+strings.Trim(part.Text, " 0"))
				}
			}
		}
		if got := strings.Join(marked, " "); got != c.want {
			t.Errorf("%s: marked %q, want %q", name, got, c.want)
		}
	}
}

func TestAnEditGetsItsOwnFile(t *testing.T) {
	tool := envelope.Tool{Class: taxonomy.ClassShell, Command: "cat >a/x.go <<E\n1\nE\ncat >b/x.go <<E\n2\nE\ncat >>b/x.go <<E\n3\n4\nE"}
	for want, e := range map[string]sessions.Edit{
		"|+1": {Path: "/w/a/x.go", Added: 1}, "|+2": {Path: "/w/b/x.go", Added: 1}, "|+3|+4": {Path: "/w/b/x.go", Added: 2},
	} {
		if got := render(DiffOfEdit(&tool, &e, wholeDiff)); !strings.HasSuffix(got, "]"+want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func FuzzOf(f *testing.F) {
	for _, c := range calls {
		f.Add(call(f, c.tool, c.input).Patch, "x\ny", "x\nz\n")
	}
	f.Fuzz(func(t *testing.T, patch, old, updated string) {
		d := DiffOf(&envelope.Tool{Class: taxonomy.ClassEdit, Patch: patch, Edits: []envelope.Edit{{Old: old, New: updated}}}, diffOfLines(5))
		lines := 0
		for _, file := range d.Files {
			for _, line := range file.Lines {
				lines++
				if lines > 5 || strings.Contains(line.Text, "\n") || line.Text != textx.Printable(line.Text) {
					t.Fatalf("line %d is %q", lines, line.Text)
				}
			}
		}
		growth := len(slices.Collect(strings.Lines(updated))) - len(slices.Collect(strings.Lines(old)))
		if patch == "" && d.Added-d.Removed != growth {
			t.Fatalf("+%d -%d, but the text grew by %d lines", d.Added, d.Removed, growth)
		}
	})
}
