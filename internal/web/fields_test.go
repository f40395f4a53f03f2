package web_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/sinks"
	"github.com/hookledger/hookledger/sinks/jsonl"
	"github.com/hookledger/hookledger/taxonomy"
)

// A recorder writes envelopes straight into a ledger, as no adapter would.
type recorder struct {
	*testenv.Machine
	events  []envelope.HookEventEnvelope
	written int
}

func (r *recorder) add(agent, session string, kind taxonomy.Kind) *envelope.HookEventEnvelope {
	at := time.Now().Add(-time.Minute).Truncate(time.Minute).Add(time.Duration(len(r.events)) * time.Millisecond)
	if len(r.events) > 0 {
		at = r.events[len(r.events)-1].OccurredAt.Add(time.Millisecond)
	}
	r.events = append(r.events, envelope.HookEventEnvelope{
		SchemaVersion: envelope.SchemaVersion, ID: envelope.NewID(at), IdempotencyKey: fmt.Sprintf("%032x", len(r.events)+1),
		Kind: kind, Agent: agent, SessionID: session, OccurredAt: at, CapturedAt: at,
	})
	return &r.events[len(r.events)-1]
}

func (r *recorder) write() {
	r.T.Helper()
	ledger, err := jsonl.Open(r.Home, jsonl.Options{})
	if err != nil {
		r.T.Fatal(err)
	}
	results, err := ledger.Append(r.T.Context(), r.events[r.written:])
	r.written = len(r.events)
	if i := slices.IndexFunc(results, func(one sinks.Result) bool { return one.Outcome != sinks.Stored }); err != nil || i >= 0 {
		r.T.Fatal(err, results[max(i, 0):][:1])
	}
}

// session adds a session with a step of each sort, and fills its events' fields.
func (r *recorder) session(id string, text func(field string) string) {
	for _, kind := range []taxonomy.Kind{
		taxonomy.SessionStart, taxonomy.PromptSubmit, taxonomy.ToolBefore, taxonomy.ToolAfter, taxonomy.SubagentStart,
		taxonomy.TurnUsage, taxonomy.TurnEnd,
	} {
		e := r.add("claude", id, kind)
		e.Data.Tool, e.Data.Usage = envelope.Tool{Class: taxonomy.ClassEdit, DurationMS: 5}, envelope.Usage{InputTokens: 5}
		fill(e, text)
	}
}

// fill walks an envelope, so that no field can be missed. It gives each the text
// for its name, unless that is empty or the ledger would refuse it there.
func fill(e *envelope.HookEventEnvelope, text func(field string) string) {
	e.Origin, e.Seq = "origin", 1
	var walk func(name string, v reflect.Value)
	walk = func(name string, v reflect.Value) {
		switch {
		case v.Kind() == reflect.Struct:
			for field, member := range v.Fields() {
				if field.IsExported() {
					walk(strings.TrimPrefix(name+"."+field.Name, "."), member)
				}
			}
		case v.Type() == reflect.TypeFor[json.RawMessage]():
			if value := text(name); value != "" {
				var b bytes.Buffer
				encoder := json.NewEncoder(&b)
				encoder.SetEscapeHTML(false)
				_ = encoder.Encode(map[string]string{"text": value})
				v.SetBytes(bytes.TrimSpace(b.Bytes()))
			}
		case v.Kind() == reflect.Slice:
			if one := reflect.New(v.Type().Elem()).Elem(); v.Len() == 0 {
				walk(name, one)
				if !one.IsZero() {
					v.Set(reflect.Append(v, one))
				}
			}
		case v.Kind() == reflect.String && name != "Origin":
			old := v.String()
			v.SetString(cmp.Or(text(name), old))
			if e.Validate() != nil {
				v.SetString(old)
			}
		}
	}
	walk("", reflect.ValueOf(e).Elem())
	e.Origin, e.Seq = "", 0 // the ledger gives its own
}

// fieldNames lists the fields that can hold free text.
func fieldNames() (names []string) {
	e := (&recorder{}).add("claude", "s", taxonomy.Error)
	fill(e, func(field string) string {
		names = append(names, field)
		return "<" + field + ">"
	})
	line, _ := e.MarshalJSON()
	return slices.DeleteFunc(names, func(name string) bool { return !strings.Contains(string(line), "<"+name+">") })
}

// memories adds a memory that replaced another, a proposal, an injection and a skill, all in the given words.
func (r *recorder) memories(project, text string) {
	prompt := r.add("claude", "told", taxonomy.PromptSubmit)
	prompt.Project, prompt.Data.Prompt = project, "Always write "+text
	key := prompt.IdempotencyKey
	for _, by := range []string{"user", "agent", "model"} {
		e := r.add(taxonomy.Product, "memory", taxonomy.MemoryAdd)
		e.Project, e.Data.Memory, e.Data.Targets = project, envelope.Memory{Text: by + " " + text, By: by, Type: "instruction"}, []string{key}
	}
	e := r.add(taxonomy.Product, "memory", taxonomy.MemoryAdd)
	e.Project, e.Data.Memory = project, envelope.Memory{Text: "odd " + text, By: text, Type: text}
	e = r.add(taxonomy.Product, "skill", taxonomy.SkillDraft)
	body := textx.Printable(textx.Head(text, 2000)) // or it would be no skill
	description := strconv.Quote(textx.Head(body, 100))
	e.Project, e.Data.Skill = project, envelope.Skill{ID: "5c111", By: text, Text: fmt.Sprintf("---\nname: deploy\ndescription: %s\n---\n\n%s\n", description, body)}
}

func TestNoPageIsTooLarge(t *testing.T) {
	testenv.Slow(t)
	r := &recorder{Machine: testenv.New(t)}
	// Each of these alone would be too much for a page, once it is escaped.
	huge, names := strings.Repeat("&", 101_000), fieldNames()
	for i, some := range slices.Collect(slices.Chunk(names, 4)) {
		r.session(fmt.Sprint("wide", i), func(field string) string {
			if slices.Contains(some, field) {
				return huge
			}
			return ""
		})
	}
	r.memories(huge, huge)
	for i := range 60 { // with the longest ids
		r.add("codex", fmt.Sprint(i, strings.Repeat("é", envelope.MaxID-2)), taxonomy.PromptSubmit).Data.Prompt = "needle " + huge[:1000]
	}
	for _, text := range []string{strings.Repeat("&", 500<<10), strings.Repeat(">", 500<<10), strings.Repeat("- a\n", 100<<10)} {
		r.add("pi", "wordy", taxonomy.PromptSubmit).Data.Prompt = text
	}
	for i := range 120 {
		r.add("pi", "wordy", taxonomy.MessageAssistant).Data.Response = fmt.Sprint(i, huge[:9000])
		r.add("pi", "diffs", taxonomy.ToolBefore).Data.Tool = envelope.Tool{
			Name: "Write", Class: taxonomy.ClassWrite, Paths: []string{"a"}, Edits: []envelope.Edit{{New: strings.Repeat(huge[:399]+"\n", 30+970*(1/(i+1)))}},
		}
	}
	r.add("gemini", "busy", taxonomy.PromptSubmit).Data.Prompt = "Go on"
	for i := range 25_000 {
		r.add("gemini", "busy", taxonomy.ToolAfter).Data.Tool = envelope.Tool{Name: "Bash", Command: fmt.Sprint("make ", i), Outcome: envelope.OK}
	}
	r.write()

	s, pages, largest := start(r.Machine, "ui"), 0, 0
	s.crawl(func(path string, a answer) {
		pages, largest = pages+1, max(largest, len(a.body))
		if len(a.body) >= 500_000 {
			t.Errorf("%.100s has %d bytes", path, len(a.body))
		}
	}, "/", "/search?q=needle", "/sessions/gemini/busy?live=1", "/sessions/pi/wordy?live=1")
	s.page("/sessions/gemini/busy?from=end", "make 24999")
	t.Logf("%d pages, the largest of %d bytes", pages, largest)
}
