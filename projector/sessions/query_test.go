package sessions_test

import (
	"context"
	"database/sql"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/projector/sessions"
)

const listing = `
	prompt.submit session=aa project=shop platform=cli model=m1
	tool.after result=ok session=aa edit=src/cart.go cwd=/w/shop top=/w/shop
	tool.before session=aa edit=/w/shop/vetoed.go veto=r decision=deny
	subagent.start session=aa sub=named
	prompt.submit session=ab agent=codex project=blog platform=Telegram model=m2
	tool.before session=ab agent=codex read=C:\blog\src\my_cart.go model=m1
	prompt.submit session=named
	prompt.submit session=naming parent=aa sub=naming
	prompt.submit session=named agent=codex
	session.end session=unknown
	prompt.submit session=unknown agent=generic
	veto.allow_once session=own agent=hookledger`

func TestFilters(t *testing.T) {
	x := project(t, script(listing))
	for _, c := range []struct {
		filter sessions.Filter
		want   string
	}{
		{sessions.Filter{}, "unknown named naming<aa named<aa ab aa+2"},
		{sessions.Filter{Agent: "codex"}, "named ab"},
		{sessions.Filter{Project: "shop"}, "aa+2"},
		{sessions.Filter{Project: "sho"}, ""},
		{sessions.Filter{Platform: "telegram"}, "ab"},
		{sessions.Filter{Model: "M1"}, "ab aa+2"},
		{sessions.Filter{Model: "m"}, ""},
		{sessions.Filter{Since: epoch.Add(4 * time.Second), Until: epoch.Add(7 * time.Second)}, "ab aa+2"},
		{sessions.Filter{ID: "a"}, "ab aa+2"},
		{sessions.Filter{ID: "%"}, ""},
		{sessions.Filter{Parent: "aa"}, "naming<aa named<aa"},
		{sessions.Filter{TopLevel: true}, "unknown named ab aa+2"},
		{sessions.Filter{File: "cart.go"}, "aa+2"},
		{sessions.Filter{File: "src/"}, "ab aa+2"},
		{sessions.Filter{File: "/w/shop/src/cart.go"}, "aa+2"},
		{sessions.Filter{File: "/src/cart.go"}, ""},
		{sessions.Filter{File: `C:\blog\src`}, "ab"},
		{sessions.Filter{File: "%_art.go"}, ""},
		{sessions.Filter{File: "vetoed.go"}, ""},
		{sessions.Filter{File: "/other/src/cart.go", FileProject: "shop", FileInProject: "src/cart.go"}, "aa+2"},
		{sessions.Filter{File: "/other/src/cart.go", FileProject: "blog", FileInProject: "src/cart.go"}, ""},
	} {
		var got []string
		for _, s := range x.list(c.filter) {
			got = append(got, strings.TrimSuffix(strings.TrimSuffix(fmt.Sprintf("%s<%s", s.ID, s.Parent), "<")+fmt.Sprint("+", s.Subagents), "+0"))
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%+v finds %v, want %s", c.filter, got, c.want)
		}
	}
}

func TestStats(t *testing.T) {
	// 34,200 seconds after the epoch it is midnight in India.
	x := project(t, script(`
		prompt.submit at=34100 project=shop
		tool.before at=34101 id=1
		tool.after at=34201 id=1 result=failed
		turn.usage at=34202 tokens=10 model=m1
		prompt.submit at=34300 model=m2
		tool.before at=34301 edit=a veto=r decision=deny
		session.start at=0 session=idle agent=codex`))
	india := time.FixedZone("", 5*3600+1800)
	for _, c := range []struct {
		by     sessions.Dimension
		filter sessions.Filter
		want   string // name, sessions, turns, calls, failed, denied, tokens
	}{
		{sessions.ByAgent, sessions.Filter{}, "claude 1 2 2 1 1 10; codex 1 0 0 0 0 0"},
		{sessions.ByProject, sessions.Filter{Agent: "claude"}, "shop 1 2 2 1 1 10"},
		{sessions.ByModel, sessions.Filter{Agent: "claude"}, "m1 1 1 1 1 0 10; m2 1 1 1 0 1 0"},
		{sessions.ByTool, sessions.Filter{}, "Bash 1 0 1 1 0 0; edit 1 0 1 0 1 0"},
		{sessions.ByDay, sessions.Filter{}, "2026-03-01 2 1 1 1 0 0; 2026-03-02 1 1 1 0 1 10"},
		{sessions.ByAgent, sessions.Filter{Since: epoch.Add(34200 * time.Second)}, "claude 1 1 1 0 1 10"},
		{sessions.ByAgent, sessions.Filter{Model: "m2"}, "claude 1 1 1 0 1 0"},
	} {
		var got []string
		for _, s := range query(x, func(ctx context.Context, tx *sql.Tx) ([]sessions.Stat, error) {
			return sessions.Stats(ctx, tx, c.filter, india, c.by)
		}) {
			got = append(got, fmt.Sprint(s.Name, " ", s.Sessions, s.Turns, s.ToolCalls, s.FailedCalls, s.DeniedCalls, s.Tokens()))
		}
		if text := strings.Join(got, "; "); text != c.want {
			t.Errorf("by %s, %+v:\n got %s\nwant %s", c.by, c.filter, text, c.want)
		}
	}
}

func TestLastDaysAreTheEndOfAllDays(t *testing.T) {
	x := project(t, script(`
		prompt.submit at=0
		prompt.submit at=90000 agent=codex
		prompt.submit at=900000
		prompt.submit at=990000`))
	for _, f := range []sessions.Filter{{}, {Agent: "claude"}, {Since: epoch.Add(time.Second)}, {Agent: "none"}} {
		query(x, func(ctx context.Context, tx *sql.Tx) (bool, error) {
			all := must(sessions.Stats(ctx, tx, f, time.UTC, sessions.ByDay))
			last, earlier, err := sessions.LastDays(ctx, tx, f, time.UTC, 2)
			if earlier != max(len(all)-2, 0) || !slices.Equal(last, all[earlier:]) {
				t.Errorf("%+v: got %+v after %d days, of %+v", f, last, earlier, all)
			}
			return true, err
		})
	}
}

func TestPagesAddUpToTheWhole(t *testing.T) {
	testenv.Slow(t)
	sessions.SetCheckpointEvery(t, 10)
	x := project(t, generated(t, 500, 1))
	s := &x.list(sessions.Filter{})[0]
	steps, turns := x.timeline(s, sessions.Page{}), x.turns(s, sessions.Page{})
	if len(steps) != s.Steps || len(turns) != s.Turns || s.Turns < 20 {
		t.Fatalf("%d steps and %d turns in %+v", len(steps), len(turns), s)
	}
	for offset := 0; offset <= len(steps); offset += 7 {
		page := sessions.Page{Offset: offset, Limit: 7}
		if got := x.timeline(s, page); !slices.EqualFunc(got, steps[offset:min(offset+7, len(steps))], deepEqual) {
			t.Fatalf("the steps on %+v differ: %+v", page, got)
		}
		if got := x.turns(s, page); !slices.Equal(got, turns[min(offset, len(turns)):min(offset+7, len(turns))]) {
			t.Fatalf("the turns on %+v differ: %+v", page, got)
		}
	}
}

func deepEqual[T any](a, b T) bool { return reflect.DeepEqual(a, b) }

// The early blocks after the first are made unreadable, so any work on them would show.
func TestWorkDoesNotGrowWithTheSession(t *testing.T) {
	testenv.Slow(t)
	for name, lines := range map[string]string{
		"many turns": strings.Repeat("prompt.submit\ntool.before\ntool.after\nturn.end\n", 500),
		"one turn":   strings.Repeat("tool.before\ntool.after\n", 1000),
	} {
		t.Run(name, func(t *testing.T) {
			events := script(lines + "tool.before\nturn.usage tokens=7 via=history at=1990")
			x := project(t, events[:2000])
			x.runner.Projectors[0] = spoiler{sessions.New(), 1500}
			x.add(events[2000:2001])
			x.add(events[2001:])
			x.add(events[:5]) // nor may duplicates from there
			s := &x.list(sessions.Filter{})[0]
			if last := x.timeline(s, sessions.Page{Offset: s.Steps - 5, Limit: 5}); s.Events != 2002 || s.Tokens() != 7 || len(last) != 5 {
				t.Errorf("got %d steps of %+v", len(last), s)
			}
		})
	}
}

func TestALateResultReachesItsCall(t *testing.T) {
	sessions.SetCheckpointEvery(t, 4)
	events := script("tool.before id=slow\ntool.before id=never\n" + strings.Repeat("tool.before id=1\ntool.after id=1\n", 20) + "tool.after id=slow result=failed")
	x := project(t, events[:42])
	x.runner.Projectors[0] = spoiler{sessions.New(), 40}
	x.add(events[42:])
	steps := x.timeline(&sessions.Session{Agent: "claude", ID: "s"}, sessions.Page{Limit: 2})
	if c := steps[0].Call; steps[0].Outcome != "failed" || !c.EndedAt.Equal(epoch.Add(43*time.Second)) || !steps[1].Call.EndedAt.IsZero() {
		t.Errorf("got %+v and %+v", c, steps[1].Call)
	}
}

func TestADenialGivesItsReason(t *testing.T) {
	events := script("tool.before id=1 run=rm veto=r decision=deny\ntool.after id=1 result=failed\ntool.after id=2 run=ls result=denied")
	events[0].Data.Veto.Reason, events[1].Data.Tool.Error, events[2].Data.Tool.Error = "the rule's", "an echo", "the host's"
	got := query(project(t, events), func(ctx context.Context, tx *sql.Tx) ([]sessions.Denial, error) {
		return sessions.Denials(ctx, tx, sessions.Filter{}, sessions.Page{})
	})
	if len(got) != 2 || got[0].Reason != "the host's" || got[1].Reason != "the rule's" {
		t.Errorf("got %+v", got)
	}
}
