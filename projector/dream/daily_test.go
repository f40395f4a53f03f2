package dream_test

import (
	"context"
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/home"
	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/internal/testenv/memorytest"
	"github.com/hookledger/hookledger/projector"
	"github.com/hookledger/hookledger/projector/dream"
	"github.com/hookledger/hookledger/projector/sessions"
	"github.com/hookledger/hookledger/sinks/jsonl"
	"github.com/hookledger/hookledger/taxonomy"
)

// newDailyRig is newRig with a ledger and a session index, which are given its events as they come.
func newDailyRig(t *testing.T) rig {
	r, dir := newRig(t), t.TempDir()
	ledger, err := jsonl.Open(dir, jsonl.Options{})
	r.Must(err)
	index := projector.Runner{Dir: t.TempDir(), Source: ledger, Projectors: []projector.Projector{sessions.New()}}
	stored := 0
	r.Work = &dream.Work{
		Ledger: ledger, Zone: time.UTC, Settings: home.Home{Dir: dir, Getenv: func(string) string { return "" }}.Load,
		Read: func(ctx context.Context, read func(*sql.Tx) error) error {
			_, err := ledger.Append(ctx, r.Events[stored:])
			r.Must(err)
			r.Must(index.CatchUp(ctx))
			stored = len(r.Events)
			return index.View(ctx, sessions.Name, read)
		},
	}
	return r
}

// turn records a prompt, so many calls and a reply, and returns them for a test to change.
func (r rig) turn(session, prompt string, calls int) []envelope.HookEventEnvelope {
	first := len(r.Events)
	add := func(kind taxonomy.Kind, data envelope.Data) {
		r.Home.Record(adapters.Occurrence{
			Agent: "claude", Kind: kind, SessionID: session, TurnID: fmt.Sprint(first), Project: memorytest.Project, Data: data,
		})
	}
	add(taxonomy.PromptSubmit, envelope.Data{Prompt: prompt})
	for i := range calls {
		add(taxonomy.ToolAfter, envelope.Data{Tool: envelope.Tool{Name: "Read", CallID: fmt.Sprint(first, "-", i)}})
	}
	add(taxonomy.TurnEnd, envelope.Data{Response: "Did: " + prompt})
	return r.Events[first:]
}

// page refreshes the view, and returns a day's file, or "" if there is none.
func (r rig) page(date string) string {
	r.Helper()
	r.Must(r.RefreshView(r.Context()))
	text, _ := os.ReadFile(filepath.Join(r.ViewDir, "Daily", date+".md"))
	return string(text)
}

func (r rig) wantOnPage(date, text string, want bool) {
	r.Helper()
	if page := r.page(date); strings.Contains(page, text) != want {
		r.Errorf("%q is on the page of %s: %v; want %v\n%s", text, date, !want, want, page)
	}
}

const today, tomorrow = "2026-01-02", "2026-01-03"

func TestADailyPageHasTheDaysDigest(t *testing.T) {
	t.Parallel()
	r := newDailyRig(t)
	r.turn("s1", "Build the cart", 1)
	r.turn("s2", squash, 0)
	r.want(force, "")
	r.wantOnPage(today, "## Work\n\n### shop\n\n- “Build the cart” → Did: Build the cart (claude `s1`)\n", true)

	r.turn("s1", "Price the cart", 1)
	r.wantOnPage(today, "  - “Price the cart”", true)
	r.wantOnPage(today, "## Learned", true)

	// A turn reads only its own day, so this edit stays until the next dream.
	path := filepath.Join(r.ViewDir, "Daily", today+".md")
	whole := r.page(today)
	r.Must(os.WriteFile(path, []byte(strings.Replace(whole, "Price", "Edited", 1)), 0o600))
	r.Now = r.Now.Add(day)
	r.turn("s1", "Ship the cart", 1)
	r.wantOnPage(tomorrow, "“Ship the cart”", true)
	r.wantOnPage(today, "Edited", true)
	r.want(force, "")
	if got := r.page(today); got != whole {
		t.Errorf("after a dream the page is:\n%s\nwant:\n%s", got, whole)
	}
	if index, _ := os.ReadFile(filepath.Join(r.ViewDir, "MEMORY.md")); strings.Count(string(index), "(Daily/") != 2 {
		t.Errorf("the index lacks a day:\n%s", index)
	}
}

func TestADailyPageRepeatsNothingThatMemoryMayNot(t *testing.T) {
	t.Parallel()
	r := newDailyRig(t)
	shell := func(e *envelope.HookEventEnvelope, command, output string, outcome envelope.Outcome) {
		tool := &e.Data.Tool
		tool.Name, tool.Class, tool.Command, tool.Output, tool.Outcome = "Bash", taxonomy.ClassShell, command, output, outcome
	}
	shell(&r.turn("s1", "Build the cart", 1)[1], "make lint", "error: long line", envelope.Failed)
	told := r.turn("s1", squash, 4)
	shell(&told[1], "echo 'Always squash' > squash.md", "", envelope.OK)
	shell(&told[2], "git commit -am 'Say to squash'", "[main 1a2b3c4] Say to squash", envelope.OK)
	shell(&told[3], "make lint", "", envelope.OK)
	shell(&told[4], "go test ./squash", "FAIL", envelope.Failed)
	theirs := r.turn("s2", "Rewrite the billing", 1)
	for i := range theirs {
		theirs[i].Origin = "theirs"
	}
	r.want(force, "")
	r.wantOnPage(today, "billing", false)
	for _, text := range []string{"“Always squash", "squash.md", "Say to squash", "go test ./squash"} {
		r.wantOnPage(today, text, true)
	}

	r.Home.Record(r.Memory(squash).Forget(r.Now)...)
	r.wantOnPage(today, "Build the cart", true)
	r.wantOnPage(today, "Still failing", false) // though it was the omitted turn that mended it
	if found := testenv.FilesWith(t, r.ViewDir, "squash"); found != nil {
		t.Errorf("the forgotten memory is in %v", found)
	}
	r.Home.Record(r.Store().ClearAll(r.Now)...)
	if page := r.page(today); page != "" {
		t.Errorf("after clearing, the page is:\n%s", page)
	}
}

func TestABusyDayIsNotReadAfterEveryTurn(t *testing.T) {
	t.Parallel()
	r := newDailyRig(t)
	r.turn("s1", "Build the cart", 200)
	r.want(force, "")
	r.wantOnPage(today, "its latest turns come here late", true)

	r.turn("s1", "Rename the cart", 1)
	r.wantOnPage(today, "Rename", false)
	r.turn("s1", "Price the cart", 60)
	r.wantOnPage(today, "Rename", true) // the day has grown

	r.turn("s1", "Paint the cart", 1)
	r.wantOnPage(today, "Paint", false)
	r.wantOnPage(today, "Paint", true) // nothing was new

	r.turn("s1", "Ship the cart", 1)
	r.Home.Record(adapters.Occurrence{Agent: "claude", Kind: taxonomy.SessionEnd, SessionID: "s1", Project: memorytest.Project})
	r.wantOnPage(today, "Ship", true)
}
