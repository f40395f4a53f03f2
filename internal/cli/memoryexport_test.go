package cli

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func (d *desk) exportTo(path string) string {
	d.Helper()
	d.run("memory", "export", "--project", "/work/shop", "--to", path)
	content, err := os.ReadFile(path)
	d.must(err)
	return string(content)
}

func TestExportLeavesOutWhatIsNotTheTeams(t *testing.T) {
	d := newDesk(t)
	for _, text := range []string{
		"Run `make lint && make test` before every commit", "Deploy to the EU region", "Never edit api/gen",
		"I prefer tabs", "Call me Sam", "Answer in German", "The SDK is in /home/sam/sdk", "Use DB_PASSWORD=hunter22x for staging",
	} {
		d.run("memory", "add", "--project", "/work/shop", text)
	}
	d.run("memory", "add", "--global", "Never force a push")
	d.run("memory", "add", "--project", "/work/blog", "Never publish drafts")
	d.tell("a", "Add a csv export. We always use tabs in csv files, by the way, so check that.")
	const want = "## Project memory\n\n- Deploy to the EU region\n- Never edit api/gen\n- Run `make lint && make test` before every commit\n"
	if got := d.run("memory", "export", "--project", "/work/shop"); got != want {
		t.Errorf("it prints\n%s\nwant\n%s", got, want)
	}
}

func TestTeammatesShareASection(t *testing.T) {
	path := filepath.Join(t.TempDir(), "AGENTS.md")
	mine, theirs := newDesk(t), newDesk(t)
	mine.tell("a", "Never push to main")
	mine.tell("b", "Always sign commits")
	theirs.tell("a", "Never edit api/gen")
	mine.exportTo(path)
	theirs.exportTo(path)
	if got := mine.exportTo(path); !strings.Contains(got, "- Always sign commits.\n- Never edit api/gen.\n- Never push to main.\n") {
		t.Errorf("the file has\n%s", got)
	}
	mine.run("memory", "forget", mine.live()[0].ID)
	mine.run("purge", "--session", "a", "--apply")
	if got := mine.exportTo(path); !strings.Contains(got, "\n\n- Never edit api/gen.\n<!--") {
		t.Errorf("after a forget and a purge the file has\n%s", got)
	}
}

func TestExportWritesThroughALinkAndOnlyAChange(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("it needs symbolic links and modes")
	}
	d := newDesk(t)
	file, link := filepath.Join(d.dir, "AGENTS.md"), filepath.Join(d.dir, "CLAUDE.md")
	d.must(os.WriteFile(file, []byte("# Shop\n"), 0o600))
	d.must(os.Symlink("AGENTS.md", link))
	d.tell("a", pnpmRule)
	d.exportTo(link)
	written, err := os.Stat(file)
	d.must(err)
	if written.Mode() != 0o600 || written.Size() < int64(len(pnpmRule)) {
		t.Errorf("the file has mode %v and %d bytes", written.Mode(), written.Size())
	}
	d.exportTo(link)
	again, err := os.Stat(link)
	d.must(err)
	if !os.SameFile(written, again) {
		t.Error("the file was replaced with nothing to change")
	}
}
