package importer_test

import (
	"strings"
	"testing"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/taxonomy"
)

func TestStoredCountsGainWhatDecidesTheirPrice(t *testing.T) {
	const transcript = `{"type":"session","version":3,"id":"s","timestamp":"2026-01-05T10:00:00Z","cwd":"/work"}
{"type":"message","id":"1","timestamp":"2026-01-05T10:00:01Z","message":{"role":"user","content":"Go."}}
{"type":"message","id":"2","parentId":"1","timestamp":"2026-01-05T10:00:02Z","message":{"role":"assistant","model":"m",` +
		`"stopReason":"stop","content":[{"type":"text","text":"Done."}],"usage":{"input":5,"cacheWrite":9 MORE}}}
`
	for name, config := range map[string]string{"whole": "", "metadata only": "[capture]\nmode = \"metadata\"\n"} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.configure(config)
			w.load(w.write("before.jsonl", strings.Replace(transcript, "MORE", "", 1)))
			after := w.write("after.jsonl", strings.Replace(transcript, "MORE", `,"cacheWrite1h":4,"cost":{"total":0.25}`, 1))
			w.load(after)
			w.loadsNothing(after)

			if n := w.count(taxonomy.TurnUsage); n != 1 {
				t.Fatalf("%d token counts, want 1", n)
			}
			want := envelope.Usage{InputTokens: 5, CacheWriteTokens: 9, CacheWrite1hTokens: 4, CostUSD: 0.25}
			for _, e := range w.events() {
				if e.Kind == taxonomy.TurnUsage && (e.Data.Usage != want || e.Partial != (config != "")) {
					t.Errorf("usage = %+v, partial = %v; want %+v", e.Data.Usage, e.Partial, want)
				}
			}
		})
	}
}

func TestAHooksCountOfATurnGainsTheCostOfItsRequests(t *testing.T) {
	w := newWorld(t)
	w.replay("openclaw", 1, len(testenv.Capture(t, "openclaw")))
	w.later()
	path := w.write(".openclaw/agents/main/sessions/s.jsonl",
		strings.ReplaceAll(capture(t, "openclaw", "transcript.jsonl"), `"total":0`, `"total":0.25`))
	w.load(path)
	w.loadsNothing(path)
	for _, e := range w.events() {
		if e.Data.Usage.Tokens() > 0 {
			want := envelope.Usage{InputTokens: 600, OutputTokens: 60, Summed: true, CostUSD: 1.5}
			if e.Data.Usage != want || e.Via != "" {
				t.Errorf("usage = %+v via %q, want %+v from the hook", e.Data.Usage, e.Via, want)
			}
			return
		}
	}
	t.Error("no tokens were counted")
}
