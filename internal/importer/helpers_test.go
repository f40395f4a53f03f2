package importer_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/hookledger/hookledger"
	"github.com/hookledger/hookledger/adapters/builtin"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/home"
	"github.com/hookledger/hookledger/internal/importer"
	"github.com/hookledger/hookledger/internal/syncer"
	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/sinks/jsonl"
	"github.com/hookledger/hookledger/taxonomy"
)

func TestMain(m *testing.M) { testenv.Main(m) }

type event = envelope.HookEventEnvelope

// A world is a scratch user, whose clock stands still a while after the captures were made.
type world struct {
	t        *testing.T
	dir      string
	home     home.Home
	ledger   *jsonl.Ledger
	now      time.Time
	problems []string
}

func newWorld(t *testing.T) *world {
	t.Helper()
	w := &world{t: t, dir: t.TempDir(), now: time.Date(2026, 12, 25, 5, 0, 0, 0, time.UTC)}
	var err error
	w.home, err = home.Find(func(name string) string {
		return map[string]string{"HOME": w.dir, "USERPROFILE": w.dir, "USER": "dev"}[name]
	})
	w.must(err)
	w.ledger, err = jsonl.Open(w.home.Dir, jsonl.Options{Damaged: func(p error) { t.Error(p) }})
	w.must(err)
	return w
}

func (w *world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w *world) write(name, content string) string {
	w.t.Helper()
	path := filepath.Join(w.dir, filepath.FromSlash(name))
	w.must(errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600), os.Chtimes(path, w.now, w.now)))
	return path
}

func (w *world) configure(toml string) { w.write(".hookledger/config.toml", toml) }

func (w *world) importer() *importer.Importer {
	w.t.Helper()
	settings := w.home.Load()
	w.must(settings.Err)
	options := settings.Options(func(err error) { w.t.Error(err) })
	options.Adapters, options.Now = builtin.Adapters(), func() time.Time { return w.now }
	return &importer.Importer{
		Ledger: w.ledger, Settings: settings, Options: options, Home: w.home,
		Destination: syncer.Following(w.home.Dir, w.ledger).PurgeDestination(),
		Rewrite:     func(ctx context.Context, change func() error) error { return syncer.Rewrite(ctx, w.home.Dir, change) },
		Report: func(p jsonl.Problem) {
			w.problems = append(w.problems, strings.TrimPrefix(p.Error(), w.dir+string(filepath.Separator)))
		},
	}
}

func (w *world) load(paths ...string) importer.Counts {
	w.t.Helper()
	im := w.importer()
	w.must(im.Path(w.t.Context(), paths...))
	w.must(im.Flush(w.t.Context()))
	return im.Counts
}

// loadsNothing checks that files add nothing, whether or not offsets are remembered.
func (w *world) loadsNothing(paths ...string) {
	w.t.Helper()
	before := w.events()
	for range 2 {
		if n := w.load(paths...); n.Stored+n.Revised+n.Rejected > 0 {
			w.t.Errorf("importing again: %+v", n)
		}
		w.must(os.RemoveAll(w.home.Path("state", "import")))
	}
	for i, e := range w.events() {
		if i >= len(before) || e.ID != before[i].ID {
			w.t.Fatalf("importing again changed event %d, a %s", i, e.Kind)
		}
	}
}

func (w *world) enrich(agent, id, transcript string) importer.Counts {
	w.t.Helper()
	im := w.importer()
	w.must(im.Enrich(w.t.Context(), []importer.Session{{Agent: agent, ID: id, Transcript: transcript}}))
	return im.Counts
}

func (w *world) fire(agent, name, payload string) {
	w.t.Helper()
	options := w.importer().Options
	options.Ledger = w.ledger
	_, err := hookledger.Process(w.t.Context(), hookledger.Firing{Agent: agent, Event: name, Payload: []byte(payload), Reply: io.Discard}, options)
	w.must(err)
}

// replay fires the lines from first to last of a host's capture.
func (w *world) replay(host string, first, last int) {
	w.t.Helper()
	firings := testenv.Capture(w.t, host)
	for _, f := range firings[first-1 : min(last, len(firings))] {
		w.fire(host, f.Event, string(f.Payload))
	}
}

func (w *world) events() (events []event) {
	w.t.Helper()
	w.must(w.ledger.Events(w.t.Context(), jsonl.Query{}, func(e *event) error {
		events = append(events, *e)
		return nil
	}))
	return events
}

func (w *world) count(kind taxonomy.Kind) (n int) {
	for _, e := range w.events() {
		if e.Kind == kind {
			n++
		}
	}
	return n
}

// story tells the prompts, calls and replies in order. A + marks what came from
// a transcript, and a * a revised hook event.
func (w *world) story() (lines []string) {
	for _, e := range w.events() {
		d := &e.Data
		if e.Kind == taxonomy.TurnUsage || e.Kind == taxonomy.SessionStart || e.Kind == taxonomy.SessionEnd {
			continue
		}
		mark := ""
		if e.Via != "" {
			mark = "+"
		} else if e.Revision > 0 {
			mark = "*"
		}
		lines = append(lines, strings.TrimSpace(fmt.Sprint(mark, e.Kind, " ", cmp.Or(d.Prompt, d.Response, d.Tool.Command))))
	}
	return lines
}

func (w *world) tells(want ...string) {
	w.t.Helper()
	if diff := gocmp.Diff(want, w.story()); diff != "" {
		w.t.Errorf("-want +got:\n%s", diff)
	}
}

func capture(t *testing.T, host, name string) string {
	t.Helper()
	text, err := os.ReadFile(testenv.CapturePath(host, name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func transcripts(t *testing.T, host string) []string {
	t.Helper()
	paths, err := filepath.Glob(testenv.CapturePath(host, "transcript*"))
	if err != nil {
		t.Fatal(err)
	}
	return paths
}

// A pi is a session of Pi's, which has no turn ids and here reuses one call id.
// It writes its transcript as it goes, and fires its hooks while it is wired.
type pi struct {
	*world
	wired bool
	text  string
	path  string
	n     int
}

func newPi(t *testing.T) *pi {
	p := &pi{world: newWorld(t)}
	p.text = fmt.Sprintf(`{"type":"session","id":"s","timestamp":%d,"cwd":"/w"}`+"\n", p.now.UnixMilli())
	return p
}

func (p *pi) line(format string, args ...any) {
	p.n, p.now = p.n+1, p.now.Add(10*time.Second)
	p.text += fmt.Sprintf(`{"type":"message","id":"%d","timestamp":%d,"message":{%s}}`+"\n", p.n, p.now.UnixMilli(), fmt.Sprintf(format, args...))
	p.path = p.write("s.jsonl", p.text)
}

func (p *pi) hook(name, format string, args ...any) {
	if p.wired {
		p.fire("pi", name, fmt.Sprintf(`{"event":{%s},"ctx":{"sessionId":"s","cwd":"/w"}}`, fmt.Sprintf(format, args...)))
	}
}

func (p *pi) prompt(text string) {
	p.line(`"role":"user","content":%q`, text)
	p.hook("before_agent_start", `"prompt":%q`, text)
}

func (p *pi) writeCall(command string) {
	p.line(`"role":"assistant","stopReason":"toolUse","content":[{"type":"toolCall","id":"call_0","name":"bash","arguments":{"command":%q}}]`, command)
}

func (p *pi) runCall(command string) {
	p.hook("tool_call", `"toolCallId":"call_0","toolName":"bash","input":{"command":%q}`, command)
	p.line(`"role":"toolResult","toolCallId":"call_0","content":"out"`)
	p.hook("tool_execution_end", `"toolCallId":"call_0","toolName":"bash","result":"out"`)
}

func (p *pi) reply(text string) {
	p.line(`"role":"assistant","stopReason":"stop","content":%q,"usage":{"input":1}`, text)
	p.hook("agent_end", `"messages":[{"role":"assistant","content":%q}]`, text)
}

func (p *pi) turn(prompt, command, reply string) {
	p.prompt(prompt)
	if command != "" {
		p.writeCall(command)
		p.runCall(command)
	}
	p.reply(reply)
}

func (w *world) later() { w.now = w.now.Add(time.Hour) }
