package sessions

import (
	"cmp"
	"database/sql"
	"math"
	"slices"

	"github.com/hookledger/hookledger/projector"
)

// An owner is what a session's summary says about the groups of its work.
type owner struct {
	listed                     bool
	agent, project, firstModel string
}

func (s *Session) owner() owner { return owner{s.listed(), s.Agent, s.Project, s.firstModel()} }

// groups returns the groups that a tally is in, in the order of grouped.
func (o *owner) groups(key *tallyKey) (groups [len(grouped)]group, n int) {
	for i, name := range [...]string{o.agent, o.project, cmp.Or(key.model, o.firstModel), key.tool} {
		groups[i] = group{int64(i), name}
	}
	if key.tool == "" {
		return groups, len(groups) - 1
	}
	return groups, len(groups)
}

// addShare adds so many times a session's work to the cells.
func (m cells) addShare(o owner, works []work, times int64) {
	if !o.listed {
		return
	}
	slices.SortFunc(works, func(a, b work) int { return cmp.Compare(a.slot, b.slot) })
	last := map[group]int64{}
	for i := range works {
		w := &works[i]
		groups, n := o.groups(&w.tallyKey)
		for _, g := range groups[:n] {
			t := w.tally
			if slot, again := last[g]; !again {
				t.sessions = 1
			} else if slot < w.slot {
				m.add(cell{g, w.slot, w.slot - slot}, &tally{sessions: 1}, times)
			}
			m.add(cell{g, w.slot, 0}, &t, times)
			last[g] = w.slot
		}
	}
}

// storedWorks returns the tallies of the blocks that are taken apart.
func (u *update) storedWorks() (works []work, err error) {
	err = u.each(func(rows *sql.Rows) (err error) {
		var data string
		if err = rows.Scan(&data); err == nil {
			works, err = decodeWorks(works, data)
		}
		return err
	}, `SELECT tallies FROM blocks WHERE block BETWEEN ? AND ?`, u.from.id, u.lastBlock())
	return works, err
}

// replaceShare takes the old tallies of the refolded blocks out of the rollups,
// and puts the new ones in.
func (u *update) replaceShare(now owner, old, fresh []work) error {
	before, earlier := u.old.owner(), []work(nil)
	if u.earlier() > 0 {
		var err error
		if earlier, err = u.earlierWorks(now, slices.Concat(old, fresh), before != now); err != nil {
			return err
		}
	}
	u.changes.addShare(before, append(old, earlier...), -1)
	u.changes.addShare(now, append(fresh, earlier...), 1)
	return nil
}

// earlierWorks returns the tallies of the blocks that stay: all of them, or as
// many as it takes to know the gaps before and between the changed ones.
func (u *update) earlierWorks(o owner, changed []work, all bool) (works []work, err error) {
	// For each group: its first changed slot, and the nearest known one up to that.
	type edge struct{ first, nearest int64 }
	edges := map[group]edge{}
	for i := range changed {
		groups, n := o.groups(&changed[i].tallyKey)
		for _, g := range groups[:n] {
			if e, ok := edges[g]; !ok || changed[i].slot < e.first {
				edges[g] = edge{changed[i].slot, math.MinInt64}
			}
		}
	}
	err = u.each(func(rows *sql.Rows) (err error) {
		var latest int64
		var data string
		if err := rows.Scan(&latest, &data); err != nil {
			return err
		}
		needed := all
		for _, e := range edges {
			needed = needed || e.nearest < latest
		}
		if !needed {
			return projector.ErrStop
		}
		i := len(works)
		for works, err = decodeWorks(works, data); i < len(works); i++ {
			groups, n := o.groups(&works[i].tallyKey)
			for _, g := range groups[:n] {
				if e, ok := edges[g]; ok && works[i].slot <= e.first {
					edges[g] = edge{e.first, max(e.nearest, works[i].slot)}
				}
			}
		}
		return err
	}, `SELECT latest, tallies FROM blocks WHERE block >= ? AND block < ? ORDER BY block DESC`, firstBlock(u.session), u.from.id)
	return works, err
}
