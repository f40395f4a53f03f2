package sessions_test

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/projector/sessions"
)

// files returns a session's files, with a star on those that it changed.
func (x index) files(id string) string {
	s := x.list(sessions.Filter{ID: id})[0]
	var names []string
	for _, f := range query(x, func(ctx context.Context, tx *sql.Tx) ([]sessions.File, error) {
		return sessions.Files(ctx, tx, &s, sessions.Page{})
	}) {
		if f.Changed {
			f.Path += "*"
		}
		names = append(names, f.Path)
	}
	return strings.Join(names, " ")
}

func TestOnlyAnEditThatWasCarriedOutChangesAFile(t *testing.T) {
	for name, c := range map[string]struct{ events, want string }{
		"done":                   {"tool.before edit=a id=1\ntool.after id=1 result=ok", "a*"},
		"failed":                 {"tool.before edit=a id=1\ntool.after id=1 result=failed", ""},
		"denied":                 {"tool.before edit=a id=1\ntool.after id=1 result=denied via=history", ""},
		"cancelled":              {"tool.before edit=a id=1\ntool.after id=1 result=cancelled", ""},
		"refused in silence":     {"tool.before edit=a id=1\nturn.end", ""},
		"read, and then failed":  {"tool.before read=a id=1\ntool.after id=1 result=ok\ntool.after edit=a id=2 result=failed", "a"},
		"a failed read":          {"tool.before read=a id=1\ntool.after id=1 result=failed", ""},
		"done, and then failed":  {"tool.after edit=a id=1 result=ok\ntool.after edit=a id=2 result=failed", "a*"},
		"a veto that is ignored": {"tool.before edit=a id=1 veto=r decision=deny\ntool.after id=1 result=ok", "a*"},
		"a source of no results": {"tool.before edit=a agent=cursor via=history", "a*"},
		"a late failure":         {"tool.before edit=a id=1 agent=generic\ntool.after id=1 result=failed agent=generic", ""},
	} {
		t.Run(name, func(t *testing.T) {
			sessions.SetCheckpointEvery(t, 1)
			x := project(t, nil)
			for batch := range slices.Chunk(script(c.events), 1) {
				x.add(batch)
			}
			if got := x.files("s"); got != c.want {
				t.Errorf("the files are %q; want %q", got, c.want)
			}
			if found := len(x.list(sessions.Filter{File: "a"})) > 0; found != (c.want != "") {
				t.Errorf("found by its file: %v", found)
			}
		})
	}
}

func TestARefusalThatWasStoredAsSomethingElseIsADenial(t *testing.T) {
	events := script(`
		tool.after edit=a result=ok agent=codex
		tool.after edit=b result=failed agent=opencode session=t`)
	events[0].Data.Tool.Output = "patch rejected by user"
	events[1].Data.Tool.Error = "The user rejected permission to use this specific tool call with the following feedback: not there"
	x := project(t, events)
	for id, reason := range map[string]string{"s": "patch rejected by user", "t": "The user said: not there"} {
		s := x.list(sessions.Filter{ID: id})[0]
		step := x.timeline(&s, sessions.Page{})[0]
		if step.Outcome != envelope.Denied || step.Error != reason || s.DeniedCalls != 1 || s.FailedCalls != 0 || x.files(id) != "" {
			t.Errorf("%s has %+v, %+v and the files %q", id, step, s.Counts, x.files(id))
		}
	}
}

func TestSubagentsCountInTheirParentsAndOnceInTotals(t *testing.T) {
	x := project(t, script(`
		tool.after session=top read=a result=ok
		subagent.start session=top sub=child
		tool.after session=child edit=a result=ok
		tool.after session=child edit=b result=denied
		tool.after session=grandchild parent=child edit=c result=ok
		tool.before session=grandchild parent=child run=x veto=r decision=deny
		tool.after session=child agent=codex edit=foreign result=ok
		tool.after session=ring1 parent=ring2 edit=r result=denied
		prompt.submit session=ring2 parent=ring1`))
	if got := x.files("top"); got != "a* c*" {
		t.Errorf("the parent's files are %q", got)
	}
	var got []string
	for _, s := range x.list(sessions.Filter{File: "c"}) {
		got = append(got, fmt.Sprintf("%s %d: %s", s.ID, s.DeniedCalls, s.Calls()))
	}
	want := []string{
		"grandchild 1: 2 tool calls (1 denied)", "child 2: 2 tool calls (1 denied), 1 denied in subagents", "top 2: 1 tool call, 2 denied in subagents",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q; want %q", got, want)
	}
	for _, f := range []sessions.Filter{{}, {Agent: "claude"}} {
		stats := query(x, func(ctx context.Context, tx *sql.Tx) ([]sessions.Stat, error) {
			return sessions.Stats(ctx, tx, f, time.UTC, sessions.ByAgent)
		})
		if stats[0].Name != "claude" || stats[0].DeniedCalls != 3 {
			t.Errorf("the totals are %+v", stats)
		}
	}
}

func TestAnOpenClawSubagentsCallsNameItsParent(t *testing.T) {
	x := project(t, script(`
		prompt.submit agent=openclaw session=top
		tool.after agent=openclaw session=child sub=agent:main:subagent:1 parent=top edit=a result=ok`))
	if got := x.files("top"); got != "a*" {
		t.Errorf("the parent's files are %q", got)
	}
}

func TestStatsCountOnlyTheWorkBetweenTheTimes(t *testing.T) {
	x := project(t, script(`
		turn.end session=early at=60
		prompt.submit at=100
		tool.before id=1 at=110
		tool.before id=2 at=200
		tool.after id=1 result=failed at=210
		turn.usage tokens=7 at=220
		prompt.submit at=300`))
	f := sessions.Filter{Since: epoch.Add(200 * time.Second), Until: epoch.Add(300 * time.Second)}
	got := query(x, func(ctx context.Context, tx *sql.Tx) ([]sessions.Stat, error) {
		return sessions.Stats(ctx, tx, f, time.UTC, sessions.ByAgent)
	})
	want := sessions.Stat{By: sessions.ByAgent, Name: "claude", Sessions: 1, Counts: sessions.Counts{ToolCalls: 1, OutputTokens: 7, UnpricedTokens: 7}}
	if len(got) != 1 || got[0] != want {
		t.Errorf("got %+v; want %+v", got, want)
	}
}
