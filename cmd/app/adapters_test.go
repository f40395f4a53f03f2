package app_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/common"
	"github.com/hookledger/hookledger/adapters/transcript"
	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/taxonomy"
)

// parlor is a host that is made of public packages alone. It serves chats, keeps
// a log of each, and runs hooks only if its consent file says so.
var parlor = &adapters.Adapter{
	Name:   "parlor",
	Events: []adapters.Event{{Name: "heard", Kind: taxonomy.PromptSubmit, Translate: common.Prompt}},
	Fields: adapters.Fields{Session: normalize.Sources{"chat"}, Platform: normalize.Sources{"room"}},
	Traits: &adapters.Traits{ServesChats: true},
	Wiring: func(u adapters.User) adapters.Wiring {
		return adapters.Wiring{
			File:      filepath.Join(u.Home, ".parlor", "hooks.json"),
			Install:   installParlor,
			Uninstall: uninstallParlor,
		}
	},
	History: &adapters.History{
		Files:     func(site adapters.Site) []string { return transcript.FilesIn(site.Dir, ".log") },
		Recognize: func(record normalize.Value) bool { return record.Has("parlor_said") },
		NewParser: func(r *adapters.Reading) adapters.Parser {
			return parlorLog{transcript.NewThread(r, transcript.Stem(r.Path))}
		},
	},
}

func editParlor(s adapters.Setup) (consent adapters.Document, err error) {
	if _, err := s.EditHooks(); err != nil {
		return nil, err
	}
	return s.OpenConfig(filepath.Join(s.Target().Dir, "consent.json"), adapters.JSON, "")
}

func installParlor(s adapters.Setup) error {
	consent, err := editParlor(s)
	if err != nil {
		return err
	}
	if s.Target().Trust {
		consent.Set(adapters.Path{adapters.PluginID}, "true")
	}
	if consent.Get(adapters.PluginID) != true {
		s.NeedsApproval("ring the parlor's bell")
	}
	return nil
}

func uninstallParlor(s adapters.Setup) error {
	consent, err := editParlor(s)
	if err == nil {
		consent.Delete(adapters.Path{adapters.PluginID})
	}
	return err
}

type parlorLog struct{ *transcript.Thread }

func (p parlorLog) Record(v normalize.Value) {
	id, at := v.Get("id").String(), v.Get("at").Time()
	p.Prompt(id, at, v.Get("parlor_said").String())
	p.Say(id, at, v.Get("reply").String(), true)
}

func (p parlorLog) Finish() { p.Reading.Finish() }

func TestAnOutsideAdapterHasHistory(t *testing.T) {
	m := testenv.New(t)
	m.Write(".parlor/monday.log", `{"id":"1","at":"2026-01-02T03:04:05Z","parlor_said":"Which port?","reply":"Port 8080."}`+"\n")
	if out := customProgram(t, m)("import"); out.Status != 0 {
		t.Fatalf("import: %+v", out)
	}
	var got []string
	for _, e := range m.Events() {
		got = append(got, e.Agent+" "+e.SessionID+" "+e.Data.Prompt+e.Data.Response)
	}
	if want := "parlor monday Which port?\nparlor monday Port 8080."; strings.Join(got, "\n") != want {
		t.Errorf("the ledger has %q, want %q", got, want)
	}
}

// installedProgram is customProgram outside Go's work folder, from which install wires nothing.
func installedProgram(t *testing.T, m *testenv.Machine) func(args ...string) testenv.Output {
	program, err := os.ReadFile(os.Args[0])
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(m.UserHome, "custom"+filepath.Ext(os.Args[0]))
	testenv.WriteProgram(t, path, string(program))
	return programAt(m, path)
}

func TestAnOutsideAdapterHasAConsentStep(t *testing.T) {
	const original = "{ \"other\": true }\n"
	m := testenv.New(t)
	path, run := m.Write(".parlor/consent.json", original), installedProgram(t, m)

	run("install", "parlor", "--apply")
	if out := run("verify", "parlor"); out.Status == 0 || !strings.Contains(out.Stdout+out.Stderr, "ring the parlor's bell") {
		t.Errorf("without consent, verify gives %+v", out)
	}
	run("install", "parlor", "--apply", "--trust")
	if out := run("verify", "parlor"); out.Status != 0 {
		t.Errorf("with consent, verify gives %+v", out)
	}
	run("uninstall", "parlor", "--apply")
	if got, err := os.ReadFile(path); string(got) != original {
		t.Errorf("uninstall leaves %q, %v; want %q", got, err, original)
	}
}

func TestAnOutsideAdapterServesChats(t *testing.T) {
	m := testenv.New(t)
	run := customProgram(t, m)
	firings := m.Write("firings.jsonl", `{"event":"heard","payload":{"chat":"a","room":"cli","prompt":"I prefer named exports."}}
{"event":"heard","payload":{"chat":"b","room":"lobby","prompt":"I prefer squash merges."}}
`)
	if out := run("import", "--agent", "parlor", firings); out.Status != 0 {
		t.Fatalf("import: %+v", out)
	}
	// The stock program cannot know who may write in the lobby, so its projection must not be kept.
	if stock := m.Run("memory", "list", "--json"); !strings.Contains(stock, "squash merges") {
		t.Fatalf("the lobby's prompt gives no memory at all, so the test proves nothing: %s", stock)
	}
	got := run("memory", "list", "--json").Stdout
	if !strings.Contains(got, "named exports") || strings.Contains(got, "squash merges") {
		t.Errorf("want only the owner's preference in %s", got)
	}
}
