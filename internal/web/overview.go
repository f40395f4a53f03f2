package web

import (
	"cmp"
	"database/sql"
	"fmt"
	"slices"
	"time"

	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/internal/when"
	"github.com/hookledger/hookledger/projector/sessions"
)

const (
	topRows   = 6
	maxRanked = 200
	maxAgents = 24
)

// periods are the days that the overview can span.
var periods = []int{7, 30, 90}

type overviewPage struct {
	Team, Empty bool
	First, Last time.Time // the days
	Windows     []tab

	Total            sessions.Stat
	Chart            chart
	Models, Projects []meter
	Slowest, Failing []meter
	Denials          []sessions.Denial
	Labels           projectLabels
	ShowUsers        bool
	Health           healthPanel
}

// A meter is one row of a ranking, with a bar.
type meter struct {
	Name, Value, Note string
	Title             string // the whole name, where Name is a short one
	Size, Largest     int64
}

func (r *request) overview() (*page, error) {
	o, days := &overviewPage{Team: r.site.Team, Empty: true}, r.number("days")
	var stats []sessions.Stat
	lastEvents := map[string]time.Time{}
	err := r.readSessions(func(tx *sql.Tx) error {
		choices, err := sessions.Choices(r.Context(), tx)
		if err != nil || len(choices.Agents) == 0 {
			return err
		}
		o.Labels, o.ShowUsers = labelProjects(choices.Projects), r.showsUsers(choices)
		for _, agent := range first(choices.Agents, maxAgents) {
			lastEvents[agent.Name] = agent.ActiveAt
		}
		if !slices.Contains(periods, days) {
			days, err = r.usualPeriod(tx)
			if err != nil {
				return err
			}
		}
		o.place(r.now, choices.Agents[0].ActiveAt, days)
		window := sessions.Filter{Since: o.First, Until: when.StartOfDay(o.Last, 1)}
		stats, err = sessions.Stats(r.Context(), tx, window, time.Local,
			sessions.ByDayAndAgent, sessions.ByModel, sessions.ByProject, sessions.ByTool)
		if err != nil {
			return err
		}
		o.Denials, err = sessions.Denials(r.Context(), tx, sessions.Filter{}, sessions.Page{Limit: r.room(5)})
		return err
	})
	if err != nil {
		return nil, err
	}
	if !o.Empty {
		o.add(stats, days, r.room(maxRanked))
	}
	o.Health = r.health(lastEvents)
	return &page{template: "overview", Title: "Overview", Section: "overview", Body: o}, nil
}

// usualPeriod is a month, or a week for a ledger that is no older.
func (r *request) usualPeriod(tx *sql.Tx) (int, error) {
	weekStart := &sessions.Session{ActiveAt: r.now.AddDate(0, 0, 1-periods[0])}
	older, err := sessions.List(r.Context(), tx, sessions.Filter{After: weekStart}, sessions.Page{Limit: 1})
	return periods[len(older)], err
}

// place ends the window today or, if it would then be empty, on the last day of work.
func (o *overviewPage) place(now, latest time.Time, days int) {
	last := now
	if latest.Before(when.StartOfDay(now, 1-days)) {
		last = latest.Local()
	}
	o.Empty, o.First, o.Last = false, when.StartOfDay(last, 1-days), when.StartOfDay(last, 0)
}

func (o *overviewPage) add(stats []sessions.Stat, days, room int) {
	var daily, models, projects []sessions.Stat
	for _, s := range stats {
		switch s.By {
		case sessions.ByDayAndAgent:
			daily = append(daily, s)
			o.Total.Turns += s.Turns
			o.Total.Add(s.Counts)
		case sessions.ByModel:
			models = append(models, s)
		case sessions.ByProject:
			projects = append(projects, s)
		case sessions.ByTool:
			mean := s.ToolMS / max(s.ToolCalls, 1)
			o.Slowest = append(o.Slowest, meter{Name: s.Name, Size: mean, Value: textx.Lasting(mean), Note: count(s.ToolCalls, "call")})
			o.Failing = append(o.Failing, meter{
				Name: s.Name, Size: s.FailedCalls, Value: grouped(s.FailedCalls),
				Note: fmt.Sprintf("%.0f%% of %s", 100*float64(s.FailedCalls)/float64(max(s.ToolCalls, 1)), grouped(s.ToolCalls)),
			})
		default:
		}
	}
	for _, n := range periods {
		o.Windows = append(o.Windows, tab{Name: count(n, "day"), URL: link("/", "days", n), Current: n == days})
	}
	o.Chart = newChart(daily, o.First, days)
	o.Slowest, o.Failing = first(ranked(o.Slowest), topRows), first(ranked(o.Failing), topRows)
	o.Models, o.Projects = rankAll(models, modelMeter, room), rankAll(projects, o.projectMeter, room)
}

func modelMeter(s *sessions.Stat) meter {
	return meter{Name: cmp.Or(s.Name, "unknown model"), Size: s.Tokens(), Value: s.ShortCost(), Note: s.TokenSummary()}
}

func (o *overviewPage) projectMeter(s *sessions.Stat) meter {
	m := meter{
		Name: o.Labels.Of(s.Name).Short, Title: s.Name,
		Size: int64(min(s.CostUSD, 1e12) * 1e6), Value: s.ShortCost(), Note: s.TokenSummary(),
	}
	if s.Tokens() > 0 {
		m.Size = max(m.Size, 1) // one with no price is still listed
	}
	return m
}

// rankAll leaves nothing out: the groups for which there is no room share a last row.
func rankAll(groups []sessions.Stat, meterOf func(*sessions.Stat) meter, room int) []meter {
	slices.SortStableFunc(groups, func(a, b sessions.Stat) int { return cmp.Compare(meterOf(&b).Size, meterOf(&a).Size) })
	var meters []meter
	var others sessions.Stat
	for i := range groups {
		if i < room {
			meters = append(meters, meterOf(&groups[i]))
		} else {
			others.Add(groups[i].Counts)
		}
	}
	meters = ranked(meters)
	if others.Tokens() > 0 {
		others.Name = "all others"
		last := meterOf(&others)
		last.Largest = meters[0].Size
		meters = append(meters, last)
	}
	return meters
}

// ranked returns the meters that measure anything, the largest first.
func ranked(meters []meter) []meter {
	meters = slices.DeleteFunc(meters, func(m meter) bool { return m.Size <= 0 })
	slices.SortStableFunc(meters, func(a, b meter) int { return cmp.Compare(b.Size, a.Size) })
	for i := range meters {
		meters[i].Largest = meters[0].Size
	}
	return meters
}
