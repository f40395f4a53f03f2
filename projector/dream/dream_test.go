package dream_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/internal/testenv/memorytest"
	"github.com/hookledger/hookledger/projector/dream"
	"github.com/hookledger/hookledger/projector/memory"
	"github.com/hookledger/hookledger/taxonomy"
)

const (
	squash    = "Always squash pull requests."
	squashToo = "Always squash PRs."
	port3000  = "The dev server runs on port 3000."
	port5173  = "The dev server runs on port 5173 now."
	day       = 24 * time.Hour
)

type rig struct {
	*memorytest.Home
	*dream.Dreamer
}

func newRig(t *testing.T) rig {
	h := memorytest.New(t)
	return rig{h, &dream.Dreamer{
		Read: h.Read, LockDir: t.TempDir(), ViewDir: filepath.Join(t.TempDir(), "memory"), Gate: dream.Gate{After: day, Sessions: 5},
		Record: func(_ context.Context, events []adapters.Occurrence) error {
			h.Record(events...)
			return nil
		},
	}}
}

// want requires a dream to make changes with these actions, or with "closed" not to run.
func (r rig) want(request dream.Request, actions string) dream.Report {
	r.Helper()
	request.Now = r.Now
	report, err := r.Run(r.Context(), request)
	r.Must(err)
	var got []string
	for _, made := range report.Changes {
		got = append(got, string(made.Action))
	}
	if report.Store == nil {
		got = []string{"closed"}
	}
	if strings.Join(got, " ") != actions {
		r.Fatalf("the dream gave %v, want %s", got, actions)
	}
	return report
}

func (r rig) sessions(n int) {
	for range n {
		r.Say("Fix the build")
	}
}

var due, force = dream.Request{}, dream.Request{Force: true}

func TestTheGate(t *testing.T) {
	r := newRig(t)
	r.sessions(9)
	r.want(due, "closed") // there is nothing to consolidate
	r.Say(squash)
	r.want(due, "")
	r.Now = r.Now.Add(2 * day)
	r.want(due, "closed")
	r.sessions(1)
	r.want(due, "")
	r.sessions(4)
	r.want(due, "closed")
	r.sessions(1)
	r.want(due, "")
}

func TestEveryChangeIsAnEventThatCanBeUndone(t *testing.T) {
	r := newRig(t)
	r.Say(squash)
	r.Say(squashToo)
	r.Add(memory.Fact, port3000)
	r.Add(memory.Fact, port5173)
	before := len(r.Events)
	r.want(dream.Request{DryRun: true}, "merge replace")
	if _, err := os.Stat(r.ViewDir); len(r.Events) != before || err == nil {
		t.Fatal("a dry run changed something")
	}
	r.want(force, "merge replace")
	r.WantLive(port5173, squash)
	if got := r.Memory(squash).SourceKeys; len(got) != 2 || len(r.Events) != before+3 {
		t.Errorf("%d events, and the sources %v", len(r.Events)-before, got)
	}
	r.want(force, "")

	s := r.Store()
	for _, made := range s.Changes {
		r.Home.Record(memory.UndoEvent(s, made, memory.ByUser, r.Now))
	}
	r.want(force, "")
	r.WantLive(port5173, port3000, squashToo, squash)
}

func TestBothStayWhenItIsUnsure(t *testing.T) {
	const first, second = "We use Jest for tests.", "We use Vitest for tests."
	r := newRig(t)
	r.Add(memory.Fact, first)
	r.Add(memory.Fact, second)
	r.want(force, "keep")
	r.WantLive(second, first)
}

func TestForgettingAMergedMemoryTakesItsDuplicates(t *testing.T) {
	r := newRig(t)
	r.Say(squash)
	r.Say(squashToo)
	r.want(force, "merge")
	r.Home.Record(r.Memory(squash).Forget(r.Now)...)
	r.WantLive()
}

func TestWhatIsUnusedAges(t *testing.T) {
	r := newRig(t)
	r.Say("Remember that the dev server runs on port 3000. " + squash)
	r.Now = r.Now.Add(100 * day)
	r.want(force, "") // the project has only been left lying
	r.sessions(10)
	r.want(force, "age")
	aged := r.Memory(port3000)
	if !aged.Aged || aged.Status != memory.Live {
		t.Fatalf("got %+v", aged)
	}
	r.want(force, "")

	r.Home.Record(adapters.Occurrence{Agent: taxonomy.Product, Kind: taxonomy.MemoryInject, Data: envelope.Data{Memory: envelope.Memory{IDs: []string{aged.ID}}}})
	r.want(force, "age")
	if r.Memory(port3000).Aged {
		t.Error("it is still aged after it was used")
	}
	r.sessions(10)
	r.want(force, "")
	r.Now = r.Now.Add(100 * day)
	r.want(force, "age")
	if !r.Memory(port3000).Aged {
		t.Error("it cannot age again")
	}
}

func TestADreamIsBoundedAndGoesOn(t *testing.T) {
	r := newRig(t)
	for i := range 510 {
		r.Home.Record(memory.Add(memory.Proposal{Text: fmt.Sprint("x", i), Type: memory.Fact, Project: memorytest.Project, By: memory.ByModel}))
	}
	r.Now = r.Now.Add(100 * day)
	r.sessions(10)
	if left := r.want(due, strings.TrimSpace(strings.Repeat("age ", 500))).Left; left != 10 {
		t.Errorf("%d are left", left)
	}
	r.want(due, "closed")
	r.want(force, strings.TrimSpace(strings.Repeat("age ", 10)))
}

func TestOneDreamAtATimeAndAFailureLeavesTheGateOpen(t *testing.T) {
	r := newRig(t)
	r.Add(memory.Fact, port3000)
	r.Add(memory.Fact, port5173)
	r.sessions(5)
	failing := *r.Dreamer
	failing.Record = func(ctx context.Context, _ []adapters.Occurrence) error {
		_, err := r.Run(ctx, force)
		return err
	}
	if _, err := failing.Run(t.Context(), dream.Request{Now: r.Now}); !errors.Is(err, dream.ErrBusy) {
		t.Fatalf("a dream within a dream gave %v", err)
	}
	r.want(due, "replace")
}

func TestTheViewFollowsTheStore(t *testing.T) {
	const markup = "Keep <img src=x> and [a](javascript:b) in legacy_orders"
	r := newRig(t)
	r.Say(squash)
	r.Add(memory.Fact, markup)
	r.Must(r.RefreshView(t.Context()))
	if _, err := os.Stat(r.ViewDir); err == nil {
		t.Fatal("there is a view before any dream")
	}
	r.want(force, "")
	for name, want := range map[string]string{
		"MEMORY.md": "[2026-01-02](Daily/2026-01-02.md)", "instructions.md": squash, "Daily/2026-01-02.md": squash,
		"facts.md": `Keep \<img src=x\> and \[a\](javascript:b) in legacy_orders`,
	} {
		if got, err := os.ReadFile(filepath.Join(r.ViewDir, name)); !strings.Contains(string(got), want) {
			t.Errorf("%s lacks %q: %v\n%s", name, want, err, got)
		}
	}
	r.Home.Record(r.Memory(squash).Forget(r.Now)...)
	r.Must(r.RefreshView(t.Context()))
	if found := testenv.FilesWith(t, r.ViewDir, "squash"); found != nil {
		t.Errorf("the forgotten memory is in %v", found)
	}
	r.Home.Record(r.Store().ClearAll(r.Now)...)
	r.Must(r.RefreshView(t.Context()))
	if days, _ := os.ReadDir(filepath.Join(r.ViewDir, "Daily")); len(days) > 0 {
		t.Errorf("after clearing there are the days %v", days)
	}
}
