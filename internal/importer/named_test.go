package importer_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/hookledger/hookledger/internal/importer"
	"github.com/hookledger/hookledger/taxonomy"
)

func TestWithNoTranscriptEnrichingLeavesEarlierTurnsUnread(t *testing.T) {
	for name, lose := range map[string]func(p *pi) (hint string){
		"unnamed": func(*pi) string { return "" },
		"missing": func(p *pi) string { return p.dir + "/missing.jsonl" },
		"empty":   func(p *pi) string { return p.write("empty.jsonl", "") },
		"deleted": func(p *pi) string { p.must(os.Remove(p.path)); return p.path },
	} {
		t.Run(name, func(t *testing.T) {
			p := newPi(t)
			p.wired = true
			for i := range 3 {
				p.turn("Go.", fmt.Sprint("ls ", i), "Done.")
				p.enrich("pi", "s", lose(p))
			}
			path := p.home.Path("sessions", "pi", "s", "events.jsonl")
			text, err := os.ReadFile(path)
			p.must(err)
			// The world fails the test if a reader meets this damage.
			p.must(os.WriteFile(path, []byte(strings.Replace(string(text), `"ls 0"`, `"ls 0 `, 1)), 0o600))
			p.turn("Go.", "pwd", "Done.")
			if n := p.enrich("pi", "s", lose(p)); n != (importer.Counts{}) {
				t.Errorf("%+v", n)
			}
		})
	}
}

func TestATranscriptThatOnlyTheStartNamesIsReadOnceItAppears(t *testing.T) {
	p := newPi(t)
	p.wired = true
	late := p.dir + "/late.jsonl"
	p.fire("pi", "session_start", fmt.Sprintf(`{"event":{},"ctx":{"sessionId":"s","cwd":"/w","sessionFile":%q}}`, late))
	for range 3 {
		p.turn("Go.", "", "Done.")
		p.enrich("pi", "s", "")
	}
	p.write("late.jsonl", p.text)
	p.enrich("pi", "s", "")
	if n := p.count(taxonomy.TurnUsage); n != 3 {
		t.Errorf("%d token counts, want one for each turn", n)
	}
}
