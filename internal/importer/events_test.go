package importer_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/klauspost/compress/zstd"

	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/sinks/jsonl"
)

const promptFiring = `{"event":"UserPromptSubmit","payload":{"hook_event_name":"UserPromptSubmit","session_id":"s","prompt_id":"p","cwd":"/w","prompt":"Grüße"}}` + "\n"

func keys(events []event) (list []string) {
	for _, e := range events {
		list = append(list, e.Agent+" "+e.IdempotencyKey)
	}
	slices.Sort(list)
	return list
}

func TestFiringsGetTheKeysThatHooksGive(t *testing.T) {
	testenv.Slow(t)
	for _, host := range testenv.Hosts {
		t.Run(host, func(t *testing.T) {
			live, imported := newWorld(t), newWorld(t)
			live.replay(host, 1, 1000)
			path := testenv.CapturePath(host, "events.jsonl")
			if n := imported.load(path); n.Stored == 0 || !slices.Equal(keys(imported.events()), keys(live.events())) {
				t.Errorf("%+v; the hooks recorded %d", n, len(live.events()))
			}
			imported.loadsNothing(path)
		})
	}
}

func TestTheFormsThatToolsGiveAFile(t *testing.T) {
	compress := func(open func(io.Writer) io.WriteCloser) func(string) string {
		return func(text string) string {
			var b bytes.Buffer
			w := open(&b)
			if _, err := io.WriteString(w, text); errors.Join(err, w.Close()) != nil {
				t.Fatal(err)
			}
			return b.String()
		}
	}
	array := func(text string) string { return "[" + strings.ReplaceAll(strings.TrimSpace(text), "\n", ",") + "]" }
	for name, form := range map[string]func(string) string{
		"gzip":  compress(func(w io.Writer) io.WriteCloser { return gzip.NewWriter(w) }),
		"zstd":  compress(func(w io.Writer) io.WriteCloser { z, _ := zstd.NewWriter(w); return z }),
		"crlf":  func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n\r\n") },
		"array": array,
		"indented": func(text string) string {
			var b bytes.Buffer
			if err := json.Indent(&b, []byte(array(text)), "", "  "); err != nil {
				t.Fatal(err)
			}
			return b.String()
		},
		"utf-16": func(text string) string {
			b := []byte{0xff, 0xfe}
			for _, unit := range utf16.Encode([]rune(text)) {
				b = append(b, byte(unit), byte(unit>>8))
			}
			return string(b)
		},
	} {
		t.Run(name, func(t *testing.T) {
			w, text := newWorld(t), capture(t, "pi", "transcript.jsonl")
			w.load(w.write("firings", form(promptFiring)))
			w.tells("prompt.submit Grüße")
			// Offsets mean nothing in these forms, and must do no harm.
			twoTurns, _, _ := strings.Cut(text, `{"type":"message","id":"022d6d31"`)
			w.load(w.write("transcript", form(twoTurns)))
			w.load(w.write("transcript", form(text)))
			if len(w.events()) != 25 || w.problems != nil {
				t.Errorf("%d events, and problems %q", len(w.events()), w.problems)
			}
		})
	}
}

func TestImportFilesMeanTheSameHoweverTheyAreSaved(t *testing.T) {
	testenv.Slow(t)
	for _, text := range []string{promptFiring + promptFiring, capture(t, "ahp", "events.jsonl"), capture(t, "opencode", "transcript.json")} {
		plain := newWorld(t)
		plain.load(plain.write("a.jsonl", text))
		for form, saved := range testenv.Saved(text) {
			w := newWorld(t)
			w.load(w.write("a.jsonl", saved))
			if len(w.story()) == 0 || w.problems != nil {
				t.Errorf("%s: %q", form, w.problems)
			}
			w.tells(plain.story()...)
		}
		bareReturns, withoutMark := strings.ReplaceAll(text+text, "\n", "\r"), testenv.Saved(text)["UTF-16LE"][2:]
		for _, saved := range []string{bareReturns, withoutMark} {
			w := newWorld(t)
			w.load(w.write("a.jsonl", saved))
			if w.problems == nil { // a transcript's records are found even so
				w.tells(plain.story()...)
			} else if !strings.Contains(w.problems[0], ": invalid JSON at byte ") {
				t.Errorf("%.200q does not say where the fault is", w.problems)
			}
		}
	}
}

func TestABadLineIsNamedAndTheRestGoesIn(t *testing.T) {
	w := newWorld(t)
	n := w.load(w.write("a.jsonl", "{\"password\": hunter2}\n"+`{"hunter2":1}`+"\n"+promptFiring+`{"schema_version":1,"id":"hunter2"}`+"\n"), w.dir+"/missing", t.TempDir())
	w.tells("prompt.submit Grüße")
	for i, want := range []string{"a.jsonl:1: invalid JSON", "a.jsonl:2: neither an envelope", "a.jsonl:4: ", "missing: ", "nothing to import in this folder"} {
		if n.Rejected != 5 || !strings.Contains(w.problems[i], want) || strings.Contains(w.problems[i], "hunter2") {
			t.Fatalf("problem %d is not %q: %q", i, want, w.problems)
		}
	}
}

func TestAFileOfTheWrongSortIsNotReportedLineByLine(t *testing.T) {
	w := newWorld(t)
	if n := w.load(w.write("a.csv", strings.Repeat("a,b\n", 500)+promptFiring)); n.Rejected != 500 || n.Stored != 1 || len(w.problems) != 21 {
		t.Errorf("%+v, with %d reports", n, len(w.problems))
	}
}

func TestAnotherHomeComesInWithItsOriginAndBlobs(t *testing.T) {
	old, w := newWorld(t), newWorld(t)
	old.fire("claude", "UserPromptSubmit", `{"session_id":"s","prompt":"`+strings.Repeat("word ", 200_000)+`"}`)
	w.load(old.dir)
	want, got := old.events()[0], w.events()[0]
	if raw, err := w.ledger.Blob(&got); got.Origin != want.Origin || got.ID != want.ID || err != nil || len(raw) < 1e6 {
		t.Errorf("got event %s of %s, with %d bytes of raw (%v)", got.ID, got.Origin, len(raw), err)
	}
	w.loadsNothing(old.home.Dir)
}

func TestTheConfigAppliesToEveryWayIn(t *testing.T) {
	old := newWorld(t)
	old.load(old.write("a.jsonl", promptFiring))
	var envelopes strings.Builder
	old.must(old.ledger.WriteEvents(t.Context(), jsonl.Query{}, &envelopes))
	transcript := `{"type":"user","sessionId":"s","cwd":"/w","message":{"content":"Grüße"}}` + "\n"
	for _, input := range []string{promptFiring, envelopes.String(), transcript} {
		for config, want := range map[string]string{
			"[capture]\nexclude_projects = ['/w']": "",
			"[capture]\nmode = 'metadata'":         "prompt.submit",
			"[redact]\npatterns = ['Grü']":         "prompt.submit [REDACTED:custom]ße",
		} {
			w := newWorld(t)
			w.configure(config)
			w.load(w.write("a.jsonl", input))
			if got := strings.TrimPrefix(strings.Join(w.story(), ""), "+"); got != want {
				t.Errorf("%q gives %q for %.30s", config, got, input)
			}
		}
	}
}
