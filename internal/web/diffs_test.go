package web_test

import (
	"fmt"
	"regexp"
	"slices"
	"testing"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/taxonomy"
)

func TestDiffsShowWhatBecameOfAWrite(t *testing.T) {
	m := testenv.New(t)
	fire := func(event, id, rest string) {
		m.Hook(`{"session_id":"s","prompt_id":"p","cwd":"/w","tool_name":"Write","tool_use_id":"`+id+
			`","tool_input":{"file_path":"/w/`+id+`.txt","content":"new\n"}`+rest+`}`, "claude", event)
	}
	fire("PreToolUse", "done", "")
	fire("PostToolUse", "done", `,"tool_response":{"originalFile":"one\ntwo\n"}`)
	fire("PreToolUse", "failed", "")
	fire("PostToolUseFailure", "failed", `,"error":"EACCES"`)
	s := start(m, "ui")
	const overwritten = `<span class="tag">overwritten</span><span class="diffstat"><ins>+1</ins><del>−2</del></span>`
	const notApplied = `<span class="tag">not applied</span><span class="diffstat"></span>`
	s.page("/sessions/claude/s", overwritten, notApplied, "Changed: done.txt")
	s.page("/sessions/claude/s?step=1", overwritten)
	s.page("/sessions/claude/s?step=2", notApplied)
}

func TestAHeredocShowsItsCommandAndItsFile(t *testing.T) {
	m := testenv.New(t)
	fire(m, "s", "PostToolUse", shell("1", "cat > notes.md <<E\nfirst note\nE\nmake docs", ""))
	s := start(m, "ui")
	step := s.page("/sessions/claude/s?step=1", "make docs", "!not applied")
	s.page(s.find(step, `href="([^"]*)">History of notes.md`), "first note")
}

// An import may know a session's repository, and not where its checkout began.
func TestAFileInNoKnownCheckoutHasAHistory(t *testing.T) {
	r := &recorder{Machine: testenv.New(t)}
	for _, kind := range []taxonomy.Kind{taxonomy.PromptSubmit, taxonomy.ToolAfter} {
		e := r.add("codex", "s", kind)
		e.Project, e.Cwd = "example.com/shop", `C:\work\shop`
		if kind == taxonomy.ToolAfter {
			e.Data.Tool = envelope.Tool{
				Name: "Write", Class: taxonomy.ClassWrite, Paths: []string{`src\tax.go`}, Edits: []envelope.Edit{{New: "the rate"}}, Outcome: envelope.OK,
			}
		}
	}
	r.write()
	s := start(r.Machine, "ui")
	for _, list := range []string{"/files", "/digest"} {
		s.page(s.find(s.page(list, ">src/tax.go<"), `href="(/files/history[^"]*)"`), "the rate", "<h1>src/tax.go</h1>")
	}
}

func TestEveryEditedFileIsListedOnce(t *testing.T) {
	r := &recorder{Machine: testenv.New(t)}
	const files, perSession = 120, 4
	var want []string
	for i := range 2 * files { // each is edited twice
		name := fmt.Sprint("file", i%files)
		e := r.add("claude", fmt.Sprint("s", i/perSession), taxonomy.ToolAfter)
		e.Project, e.Cwd = "/w", "/w"
		e.Data.Tool = envelope.Tool{
			Name: "Write", Class: taxonomy.ClassWrite, CallID: name, Paths: []string{name}, Edits: []envelope.Edit{{New: "x"}}, Outcome: envelope.OK,
		}
		want = slices.Insert(want, 0, name)
	}
	r.write()
	s := start(r.Machine, "ui")
	var got []string
	for _, from := range []string{"0", "50", "100"} {
		for _, match := range regexp.MustCompile(`>(file\d+)</a>`).FindAllStringSubmatch(s.page("/files?from="+from).body, -1) {
			got = append(got, match[1])
		}
	}
	if !slices.Equal(got, want[:files]) {
		t.Errorf("the files are %q", got)
	}
}
