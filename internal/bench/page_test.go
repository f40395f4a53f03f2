package bench

import (
	"bufio"
	"encoding/json"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hookledger/hookledger"
	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/projector/memory"
	"github.com/hookledger/hookledger/projector/sessions"
	"github.com/hookledger/hookledger/sinks/jsonl"
	"github.com/hookledger/hookledger/taxonomy"
)

// A page's path may name SESSION, MIDDLE (its middle step), TURN (its middle turn), DAY (its last),
// PROJECT, MEMORY and HISTORY (of the file that was edited last).
type pageCase struct{ name, path string }

var (
	ledgerPages = []pageCase{
		{"overview", "/"}, {"overview-90-days", "/?days=90"},
		{"sessions", "/sessions"}, {"sessions-by-agent", "/sessions?agent=codex"}, {"sessions-by-project", "/sessions?project=PROJECT"},
		{"sessions-by-platform", "/sessions?platform=cli"}, {"sessions-by-time", "/sessions?since=2025-06-01&until=2026-01-01"},
		{"session", "SESSION"}, {"memory-list", "/memory"}, {"memory-by-type", "/memory?type=fact&project=PROJECT"}, {"memory-one", "/memory/MEMORY"},
		{"memory-review", "/memory/review"}, {"memory-dreams", "/dreams"}, {"memory-skills", "/skills"}, {"memory-skill", "/skills/5c111"},
		{"work-files", "/files"}, {"work-history", "HISTORY"}, {"work-digest", "/digest?since=DAY&until=DAY"},
	}
	sessionPages = []pageCase{
		{"first", "SESSION"}, {"middle", "SESSION?from=MIDDLE"}, {"end", "SESSION?from=end"}, {"turn", "SESSION?turn=TURN"},
		{"step", "SESSION?step=MIDDLE"}, {"envelope", "SESSION?step=MIDDLE&show=envelope"},
		{"overview", "/"}, {"sessions", "/sessions"}, {"search", "/search?q=invoice"},
	}
)

// BenchmarkPages has as each page's baseline the same page on a ledger a hundredth
// the size. A request's time includes its redirect, catching up and health checks.
func BenchmarkPages(b *testing.B) {
	b.Run("ledger", func(b *testing.B) {
		pages := slices.Clone(ledgerPages)
		for _, s := range searches {
			pages = append(pages, pageCase{"search-" + s.name, "/search?q=" + url.QueryEscape(s.query)})
		}
		comparePages(b, pages, LedgerOptions{Events: *ledgerEvents}, LedgerOptions{Events: *ledgerEvents / 100})
	})
	long, short := LedgerOptions{Events: 50_000, Sessions: 1}, LedgerOptions{Events: 500, Sessions: 1}
	b.Run("session", func(b *testing.B) { comparePages(b, sessionPages, long, short) })
	b.Run("only", func(b *testing.B) {
		comparePages(b, []pageCase{{"failed", "SESSION?only=failed"}, {"edits", "SESSION?only=edits"}}, long, short)
	})
}

func comparePages(b *testing.B, pages []pageCase, large, small LedgerOptions) {
	sites := [2]*site{openSite(b, large), openSite(b, small)}
	for _, c := range pages {
		b.Run(c.name, func(b *testing.B) {
			var samples [2][]Sample
			var sizes [2]int
			for run := range 41 {
				for i := range 2 {
					side, began := (run+i)%2, time.Now()
					sizes[side] = len(sites[side].get(b, c.path))
					samples[side] = append(samples[side], Sample{Wall: time.Since(began)})
				}
			}
			subject, baseline := median(samples[0]).Wall, median(samples[1]).Wall
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(subject.Seconds()*1000, "ms")
			b.ReportMetric(baseline.Seconds()*1000, "baseline-ms")
			b.ReportMetric(float64(subject)/float64(baseline), "ratio")
			b.ReportMetric(float64(sizes[0])/1000, "KB")
		})
	}
}

// A site is a running ui.
type site struct {
	base, token string
	names       *strings.Replacer
}

// openSite serves a generated ledger, with memories in proportion and a sink that has had none of it.
func openSite(b *testing.B, o LedgerOptions) *site {
	m := testenv.New(b)
	if err := WriteLedger(b.Context(), m.Home, o); err != nil {
		b.Fatal(err)
	}
	// The latest session with a full page of steps, or else the longest.
	var shown sessions.Session
	for line := range strings.Lines(m.Run("sessions", "--json", "--limit", "100")) {
		if s := (sessions.Session{}); json.Unmarshal([]byte(line), &s) == nil && shown.Steps < 100 && s.Steps > shown.Steps {
			shown = s
		}
	}
	addMemories(b, m, shown.Project, max(o.Events/200, 4))
	m.Write(".hookledger/config.toml", fmt.Sprintf("[[sinks]]\nurl = %q\nsince = \"all\"\n", "file://"+filepath.ToSlash(m.UserHome)+"/copy"))

	cmd := m.Command("hookledger", "ui", "--listen", "127.0.0.1:0")
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
	line, _ := bufio.NewReader(out).ReadString('\n') // without it, the first request fails
	s := &site{names: strings.NewReplacer()}
	s.base, s.token, _ = strings.Cut(strings.TrimSpace(line), "/?token=")
	id := regexp.MustCompile(`/memory/([0-9a-f]{12})`).FindStringSubmatch(s.get(b, "/memory"))
	history := regexp.MustCompile(`/files/history[^"]*`).FindString(s.get(b, "/files"))
	s.names = strings.NewReplacer("SESSION", "/sessions/"+shown.Agent+"/"+url.PathEscape(shown.ID), "MIDDLE", fmt.Sprint(shown.Steps/2),
		"TURN", fmt.Sprint(shown.Turns/2), "PROJECT", url.QueryEscape(shown.Project), "MEMORY", id[1],
		"DAY", shown.ActiveAt.UTC().Format(time.DateOnly), "HISTORY", html.UnescapeString(history))
	return s
}

// addMemories adds n, of which some replace another and some wait for review,
// twice as many injections of one of them, and a skill.
func addMemories(b *testing.B, m *testenv.Machine, project string, n int) {
	var events []envelope.HookEventEnvelope
	add := func(o adapters.Occurrence) {
		events = append(events, *new(hookledger.Options).Wrap(&o, normalize.Place{}))
	}
	flush := func() {
		ledger, err := jsonl.Open(m.Home, jsonl.Options{})
		if err == nil {
			_, err = ledger.Append(b.Context(), events)
		}
		events = nil
		if err != nil {
			b.Fatal(err)
		}
	}
	for i := range n {
		add(memory.Add(memory.Proposal{
			Text: fmt.Sprintf("The worker%d service runs on port %d.", i/2, 1000+i), Type: memory.Fact, Project: project,
			By: [...]memory.Author{memory.ByUser, memory.ByUser, memory.ByUser, memory.ByAgent}[i%4], At: LastSessionStart.Add(time.Duration(i) * time.Second),
		}))
	}
	add(adapters.Occurrence{Agent: taxonomy.Product, Kind: taxonomy.SkillDraft, SessionID: "skill", Project: project, Data: envelope.Data{
		Skill: envelope.Skill{ID: "5c111", By: "rules", Text: "---\nname: deploy\ndescription: Deploys.\n---\n\nRun make deploy.\n"},
	}})
	flush()
	var latest memory.Memory
	if err := json.Unmarshal([]byte(m.Run("memory", "list", "--json", "--limit", "1")), &latest); err != nil {
		b.Fatal(err)
	}
	for i := range 2 * n {
		add(adapters.Occurrence{
			Agent: taxonomy.Product, Kind: taxonomy.MemoryInject, SessionID: "injected", EventID: fmt.Sprint(i),
			Data: envelope.Data{Memory: envelope.Memory{IDs: []string{latest.ID}}},
		})
	}
	flush()
}

func (s *site) get(b *testing.B, path string) string {
	r, err := http.NewRequestWithContext(b.Context(), http.MethodGet, s.base+s.names.Replace(path), nil)
	if err != nil {
		b.Fatal(err)
	}
	r.Header.Set("Authorization", "Bearer "+s.token)
	response, err := http.DefaultClient.Do(r)
	if err != nil {
		b.Fatal(err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != http.StatusOK {
		b.Fatalf("%s: status %d, %v", path, response.StatusCode, err)
	}
	return string(body)
}
