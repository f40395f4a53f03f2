package sessions_test

import (
	"context"
	"database/sql"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/projector/sessions"
)

type chance struct{ *rand.Rand }

func oneOf[T any](r chance, choices ...T) T { return choices[r.IntN(len(choices))] }

// seconds is a time after the epoch, on any scale from a minute to two months.
func (r chance) seconds() int { return r.IntN(oneOf(r, 60, 4000, 200_000, 5_000_000)) }

func (r chance) line(session, at int) string {
	id := fmt.Sprint(" id=", r.IntN(12))
	return oneOf(r, "session.start", "prompt.submit prompt=p", "turn.end", "turn.usage tokens=3", "subagent.start sub=s1",
		"tool.before run=a"+id, "tool.before edit=b"+id, "tool.before read=c"+id, "tool.before run=d veto=r decision=deny"+id,
		"tool.after result=ok ms=5"+id, "tool.after result=failed"+id, "tool.after result=denied"+id) +
		oneOf(r, "", "", "", " model=m1", " model=m2") + oneOf(r, "", " project=p1", " project=p2") +
		oneOf(r, "", " platform=cli", " platform=ide") + oneOf(r, "", " user=u1", " user=u2") + oneOf(r, "", "", " via=history") +
		fmt.Sprintf(" session=%s agent=a%d at=%d\n", strings.Replace(fmt.Sprint("s", session/2), "s0", "unknown", 1), session%2, at)
}

// history returns events whose clocks jump both ways, with revisions that change everything.
func (r chance) history() (arrivals, final []envelope.HookEventEnvelope) {
	var lines, revised string
	for session := range 10 {
		at := r.seconds()
		for range 1 + r.IntN(oneOf(r, 3, 60)) {
			at += oneOf(r, 0, 1, 1, 300, 300, 300, 2000, r.seconds(), -r.seconds()/4)
			lines, revised = lines+r.line(session, at), revised+r.line(session, at+r.seconds())
		}
	}
	arrivals, final = script(lines), script(lines)
	for i, e := range script(revised) {
		e.Revision = 1
		if r.IntN(10) == 0 {
			arrivals, final[i] = append(arrivals, e), e
		}
	}
	for range r.IntN(oneOf(r, 5, 200)) {
		i, j := r.IntN(len(arrivals)), r.IntN(len(arrivals))
		arrivals[i], arrivals[j] = arrivals[j], arrivals[i]
	}
	return arrivals, final
}

func (r chance) times() (f sessions.Filter) {
	moment := func() time.Time { return oneOf(r, time.Time{}, epoch.Add(time.Duration(r.seconds())*time.Second)) }
	return sessions.Filter{Since: moment(), Until: moment()}
}

func TestAnswersToAnyHistory(t *testing.T) {
	testenv.Slow(t)
	for seed := range uint64(12) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			r := chance{rand.New(rand.NewPCG(seed, 0))}
			arrivals, final := r.history()
			want := query(project(t, final), dump)
			sessions.SetCheckpointEvery(t, oneOf(r, 1, 3, 8, 256))
			x := project(t, nil)
			for batch := range slices.Chunk(arrivals, oneOf(r, 5, 30)) {
				x.add(batch)
			}
			if diff := cmp.Diff(want, query(x, dump)); diff != "" {
				t.Fatalf("it differs from a rebuild:\n%s", diff)
			}
			query(x, func(ctx context.Context, tx *sql.Tx) (bool, error) {
				o := newOracle(t, r, tx)
				o.checkTurns()
				o.checkFiles()
				o.checkChoices()
				for range 25 {
					o.checkStats()
					o.checkLists()
				}
				return true, ctx.Err()
			})
		})
	}
}

// An oracle works answers out from the whole list of sessions and their whole timelines.
type oracle struct {
	*testing.T
	chance
	tx    *sql.Tx
	all   []sessions.Session
	steps map[*sessions.Session][]sessions.Step
}

func must[T any](answer T, err error) T {
	if err != nil {
		panic(err)
	}
	return answer
}

func newOracle(t *testing.T, r chance, tx *sql.Tx) *oracle {
	o := &oracle{t, r, tx, must(sessions.List(t.Context(), tx, sessions.Filter{}, sessions.Page{})), map[*sessions.Session][]sessions.Step{}}
	for i := range o.all {
		o.steps[&o.all[i]] = must(sessions.Timeline(t.Context(), tx, &o.all[i], sessions.Page{}))
	}
	return o
}

func (o *oracle) same(what, want, got any) {
	o.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty(), cmpopts.IgnoreUnexported(envelope.Veto{})); diff != "" {
		o.Fatalf("%+v:\n%s", what, diff)
	}
}

func onPage[T any](rows []T, p sessions.Page) []T {
	return rows[min(p.Offset, len(rows)):min(p.Offset+p.Limit, len(rows))]
}

func (o *oracle) checkStats() {
	// Havana skips a midnight in these months, and Kathmandu is a quarter of an hour off.
	f, zone := o.times(), must(time.LoadLocation(oneOf(o.chance, "UTC", "America/Havana", "Asia/Kathmandu", "Pacific/Kiritimati")))
	rolledUp := must(sessions.Stats(o.Context(), o.tx, f, zone, dimensions...))
	o.checkLastDays(f, zone)
	f.After = &sessions.Session{ActiveAt: epoch.AddDate(100, 0, 0)} // which picks all, one by one
	o.same(f, must(sessions.Stats(o.Context(), o.tx, f, zone, dimensions...)), rolledUp)

	want, got := map[string]int64{}, map[string]int64{}
	for s, steps := range o.steps {
		for _, step := range steps {
			if step.Call != nil && !step.At.Before(f.Since) && (f.Until.IsZero() || step.At.Before(f.Until)) {
				want[step.At.In(zone).Format(time.DateOnly)+s.Agent]++
			}
		}
	}
	for _, s := range rolledUp {
		if s.By == sessions.ByDayAndAgent && s.ToolCalls > 0 {
			got[s.Name+s.Agent] = s.ToolCalls
		}
	}
	o.same(f, want, got)
}

func (o *oracle) checkLastDays(f sessions.Filter, zone *time.Location) {
	const n = 2
	all := must(sessions.Stats(o.Context(), o.tx, f, zone, sessions.ByDay))
	last, earlier, err := sessions.LastDays(o.Context(), o.tx, f, zone, n)
	o.same(f, max(len(all)-n, 0), must(earlier, err))
	o.same(f, all[max(len(all)-n, 0):], last)
}

func (o *oracle) checkLists() {
	f, page := o.times(), sessions.Page{Offset: o.IntN(3), Limit: 1 + o.IntN(5)}
	f.Agent, f.Project = oneOf(o.chance, "", "", "a1"), oneOf(o.chance, "", "", "p1")
	f.Platform, f.User, f.Model = oneOf(o.chance, "", "", "ide"), oneOf(o.chance, "", "", "u2"), oneOf(o.chance, "", "", "m2")
	from := o.IntN(3)
	if from > 0 {
		f.After = &o.all[from-1]
	}
	within := func(start, end time.Time) bool {
		return !end.Before(f.Since) && (f.Until.IsZero() || start.Before(f.Until))
	}
	is := func(wanted string, names ...string) bool { return wanted == "" || slices.Contains(names, wanted) }
	var picked []sessions.Session
	var denials []sessions.Denial
	for i := from; i < len(o.all); i++ {
		s := &o.all[i]
		if !is(f.Agent, s.Agent) || !is(f.Project, s.Project) || !is(f.Platform, s.Platform) || !is(f.User, s.User) ||
			!is(f.Model, s.Models...) || !within(s.StartedAt, s.ActiveAt) {
			continue
		}
		picked = append(picked, *s)
		for _, step := range o.steps[s] {
			if c := step.Call; c != nil && step.Outcome == envelope.Denied && within(step.At, step.At) {
				denials = append(denials, sessions.Denial{
					SessionID: s.ID, Agent: s.Agent, Project: s.Project, Title: s.Title, User: s.User,
					Turn: step.Turn, Step: step.Number, At: step.At,
					Tool: c.Name, Subject: c.Command + strings.Join(c.Paths, ""), Rule: c.Veto.Rule,
				})
			}
		}
	}
	o.same(f, onPage(picked, page), must(sessions.List(o.Context(), o.tx, f, page)))
	slices.SortFunc(denials, func(a, b sessions.Denial) int {
		name := func(d sessions.Denial) string { return fmt.Sprint(2e9-d.At.Unix(), d.Agent, d.SessionID, 2000-d.Step) }
		return strings.Compare(name(a), name(b))
	})
	o.same(f, onPage(denials, page), must(sessions.Denials(o.Context(), o.tx, f, page)))
}

func (o *oracle) checkFiles() {
	for s, steps := range o.steps {
		for _, child := range must(sessions.Descendants(o.Context(), o.tx, s)) {
			steps = slices.Concat(steps, must(sessions.Timeline(o.Context(), o.tx, &child, sessions.Page{})))
		}
		want, got := map[string]bool{}, map[string]bool{}
		var denied int64
		for _, step := range steps {
			if c := step.Call; c != nil && len(c.Paths) > 0 && (step.Outcome == "" || step.Outcome == envelope.OK) {
				want[c.Paths[0]] = c.Changed
			}
			if step.Outcome == envelope.Denied {
				denied++
			}
		}
		for _, f := range must(sessions.Files(o.Context(), o.tx, s, sessions.Page{})) {
			got[f.Path] = f.Changed
		}
		o.same(s.ID, want, got)
		o.same(s.ID, denied, s.DeniedCalls)
	}
}

func (o *oracle) checkChoices() {
	got := must(sessions.Choices(o.Context(), o.tx))
	for i, choices := range [...][]sessions.Choice{got.Agents, got.Projects, got.Platforms, got.Users} {
		var want []sessions.Choice
		for _, s := range o.all {
			name := [...]string{s.Agent, s.Project, s.Platform, s.User}[i]
			if name != "" && !slices.ContainsFunc(want, func(c sessions.Choice) bool { return c.Name == name }) {
				want = append(want, sessions.Choice{Name: name, ActiveAt: s.ActiveAt})
			}
		}
		o.same(i, want, choices)
	}
}

func (o *oracle) checkTurns() {
	for s, steps := range o.steps {
		page := sessions.Page{Offset: o.IntN(len(steps) + 1), Limit: 1 + o.IntN(4)}
		o.same(page, onPage(steps, page), must(sessions.Timeline(o.Context(), o.tx, s, page)))
		for _, turn := range must(sessions.Turns(o.Context(), o.tx, s, sessions.Page{})) {
			o.same(turn.Number, &turn, must(sessions.TurnNamed(o.Context(), o.tx, s, fmt.Sprint(turn.Number))))
			o.same(turn.ID, &turn, must(sessions.TurnNamed(o.Context(), o.tx, s, turn.ID)))
			var last int
			for _, step := range steps {
				if step.Turn == turn.Number {
					last = step.Number
					if last < turn.Step || step.At.After(turn.ActiveAt) {
						o.Fatalf("%+v is not within %+v", step, turn)
					}
				}
			}
			o.same(turn, last, turn.LastStep)
		}
		o.same("no turn", (*sessions.Turn)(nil), must(sessions.TurnNamed(o.Context(), o.tx, s, fmt.Sprint(s.Turns+1))))
	}
}
