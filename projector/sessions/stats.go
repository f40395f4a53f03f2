package sessions

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/hookledger/hookledger/projector"
)

// A Dimension is a way to group work.
type Dimension string

// The dimensions.
const (
	ByAgent   Dimension = "agent"
	ByProject Dimension = "project"
	ByModel   Dimension = "model"
	ByTool    Dimension = "tool"
	ByDay     Dimension = "day"
	// ByDayAndAgent is ByDay, with a Stat for each agent that worked on the day.
	ByDayAndAgent Dimension = "day-and-agent"
)

// A Stat is the work in one group.
type Stat struct {
	By Dimension `json:"by"`
	// Name is empty where the events do not tell. A day is written 2006-01-02.
	Name string `json:"name"`
	// Agent is set only for ByDayAndAgent.
	Agent    string `json:"agent,omitempty"`
	Sessions int64  `json:"sessions"`
	Turns    int64  `json:"turns"`
	Counts
}

// A window is the slots, or the milliseconds, from one up to another.
type window struct{ from, to int64 }

func (w window) has(slot int64) bool { return w.from <= slot && slot < w.to }

// Stats groups the work in the sessions that a filter picks, along each of the
// dimensions in turn. Days are those of zone, and come in order; other groups
// come busiest first.
//
// Only work between the filter's times counts, and only that of its model. A call
// counts when it began, and a subagent's own session only as itself. With a
// filter of nothing but times, the cost does not grow with the number of sessions.
func Stats(ctx context.Context, tx *sql.Tx, f Filter, zone *time.Location, by ...Dimension) (stats []Stat, err error) {
	const always = 1 << 30 * slotMillis
	exact := window{-always, always}
	if !f.Since.IsZero() {
		exact.from = f.Since.UnixMilli()
	}
	if !f.Until.IsZero() {
		exact.to = f.Until.UnixMilli()
	}
	c := statsCollector{
		window: window{slotOf(exact.from), slotOf(exact.to-1) + 1}, model: f.Model,
		calendar: calendar{zone: zone, known: map[int64][]day{}}, groups: map[statKey]*statGroup{},
	}
	c.daily = slices.Contains(by, ByDay) || slices.Contains(by, ByDayAndAgent)
	f.Since, f.Until = time.Time{}, time.Time{}
	if f == (Filter{}) {
		err = c.readRollups(ctx, tx)
	} else {
		f.Since, f.Until = fromMillis(c.from*slotMillis), fromMillis(c.to*slotMillis)
		err = c.readSessions(ctx, tx, &f)
	}
	if err == nil {
		err = c.trimEdges(ctx, tx, f, exact)
	}
	for _, by := range by {
		stats = append(stats, c.stats(by)...)
	}
	return stats, err
}

type statsCollector struct {
	window
	calendar
	model  string // if only its work counts
	daily  bool
	groups map[statKey]*statGroup
}

// A statKey has a day only for an agent's work on that day.
type statKey struct {
	group
	day string
}

type statGroup struct {
	tally
	session int64 // the last that was counted, when sessions are read one by one
}

func (c *statsCollector) group(key statKey) *statGroup {
	g := c.groups[key]
	if g == nil {
		g, key.name = new(statGroup), strings.Clone(key.name)
		c.groups[key] = g
	}
	return g
}

func (c *statsCollector) readRollups(ctx context.Context, tx *sql.Tx) error {
	var lastKey statKey
	var last *statGroup
	add := func(key statKey, at *cell, t *tally, from int64) {
		if last == nil || key != lastKey {
			last, lastKey = c.group(key), key
		}
		if at.opens(from) {
			last.add(t, 1)
		}
	}
	total := func(at *cell, t *tally) { add(statKey{group: at.group}, at, t, c.from) }
	daily := func(at *cell, t *tally) {
		if c.daily && at.by == agentGroups {
			day := c.dayOf(at.slot)
			add(statKey{at.group, day.name}, at, t, max(c.from, day.from))
		}
	}
	err := errors.Join(cover(ctx, tx, pyramid, c.window, total), recent.each(ctx, tx, c.window, func(at *cell, t *tally) {
		total(at, t)
		daily(at, t)
	}))
	if err != nil || !c.daily {
		return err
	}
	return agentSlots.each(ctx, tx, c.window, daily)
}

func (c *statsCollector) readSessions(ctx context.Context, tx *sql.Tx, f *Filter) error {
	var works []work
	w := f.where()
	return projector.EachRow(ctx, tx, func(rows *sql.Rows) (err error) {
		var (
			id              int64
			o               owner
			models, tallies string
		)
		if err := rows.Scan(&id, &o.agent, &o.project, &models, &tallies); err != nil {
			return err
		}
		o.firstModel, _, _ = strings.Cut(strings.TrimPrefix(models, "\n"), "\n")
		works, err = decodeWorks(works[:0], tallies)
		c.addWorks(id, o, works, 1)
		return err
	}, `SELECT s.id, k.agent, k.project, k.models, tallies
		FROM sessions s CROSS JOIN scopes k ON k.id = s.scope CROSS JOIN blocks ON `+ofSession+` WHERE `+w.text, w.args...)
}

// addWorks adds so many times those of a session's works that count. It must be
// given all of one session's work together.
func (c *statsCollector) addWorks(session int64, o owner, works []work, times int64) {
	for i := range works {
		w := &works[i]
		ofModel := c.model == "" || strings.EqualFold(c.model, cmp.Or(w.model, o.firstModel))
		if c.has(w.slot) && ofModel {
			c.addWork(session, &o, w, times)
		}
	}
}

func (c *statsCollector) addWork(session int64, o *owner, w *work, times int64) {
	add := func(key statKey) {
		g := c.group(key)
		g.add(&w.tally, times)
		if g.session != session {
			g.session = session
			g.sessions += times
		}
	}
	groups, n := o.groups(&w.tallyKey)
	for _, g := range groups[:n] {
		add(statKey{group: g})
	}
	if c.daily {
		add(statKey{groups[agentGroups], c.dayOf(w.slot).name})
	}
}

func (c *statsCollector) stats(by Dimension) (stats []Stat) {
	daily := by == ByDay || by == ByDayAndAgent
	for key, g := range c.groups {
		s := Stat{By: by, Name: key.name, Sessions: g.sessions, Turns: g.turns, Counts: g.Counts}
		if daily {
			s.Name, s.Agent = key.day, key.name
		}
		ofDimension := daily == (key.day != "") && (daily || grouped[key.by] == by)
		if g.sessions > 0 && ofDimension {
			stats = append(stats, s)
		}
	}
	slices.SortFunc(stats, func(a, b Stat) int {
		if daily {
			return cmp.Or(strings.Compare(a.Name, b.Name), strings.Compare(a.Agent, b.Agent))
		}
		return cmp.Or(cmp.Compare(b.Turns, a.Turns), cmp.Compare(b.ToolCalls, a.ToolCalls), strings.Compare(a.Name, b.Name))
	})
	if by == ByDay {
		return joinAgents(stats)
	}
	return stats
}

// joinAgents adds up each day. No session is of two agents.
func joinAgents(stats []Stat) (days []Stat) {
	for i := range stats {
		s := &stats[i]
		if i == 0 || s.Name != stats[i-1].Name {
			days = append(days, Stat{By: s.By, Name: s.Name})
		}
		day := &days[len(days)-1]
		day.Sessions, day.Turns = day.Sessions+s.Sessions, day.Turns+s.Turns
		day.add(&s.Counts)
	}
	return days
}
