package sessions

import (
	"context"
	"database/sql"
	"slices"

	"github.com/hookledger/hookledger/projector"
)

// trimEdges takes out the work that shares a slot with a filter's times, but lies
// outside them. Only the sessions that were at work in those two slots are read,
// and of each only the blocks that add to them are folded again.
func (c *statsCollector) trimEdges(ctx context.Context, tx *sql.Tx, f Filter, exact window) error {
	var edges []int64
	if exact.from != c.from*slotMillis {
		edges = append(edges, c.from)
	}
	if exact.to != c.to*slotMillis {
		edges = append(edges, c.to-1)
	}
	trimmed := map[sessionRef]bool{}
	for _, slot := range edges {
		f.Since, f.Until = fromMillis(slot*slotMillis), fromMillis((slot+1)*slotMillis)
		found, err := List(ctx, tx, f, Page{})
		if err != nil {
			return err
		}
		for i := range found {
			s := &found[i]
			ref := sessionRef{s.Agent, s.ID}
			if trimmed[ref] {
				continue
			}
			trimmed[ref] = true
			whole, within, err := worksAround(ctx, tx, s, edges, exact)
			if err != nil {
				return err
			}
			// The numbers only tell one session's work from the next's.
			number := -2 * int64(len(trimmed))
			c.addWorks(number, s.owner(), whole, -1)
			c.addWorks(number-1, s.owner(), within, 1)
		}
	}
	return nil
}

// worksAround returns a session's tallies as they are stored, and as they are
// if only the work within some milliseconds counts in the slots at the edges.
func worksAround(ctx context.Context, tx *sql.Tx, s *Session, edges []int64, exact window) (whole, within []work, err error) {
	var atEdges []int64 // blocks
	err = projector.EachRow(ctx, tx, func(rows *sql.Rows) error {
		var id int64
		var tallies string
		if err := rows.Scan(&id, &tallies); err != nil {
			return err
		}
		works, err := decodeWorks(nil, tallies)
		whole = append(whole, works...)
		if slices.ContainsFunc(works, func(w work) bool { return slices.Contains(edges, w.slot) }) {
			atEdges = append(atEdges, id)
		} else {
			within = append(within, works...)
		}
		return err
	}, `SELECT block, tallies FROM sessions s CROSS JOIN blocks ON `+ofSession+` WHERE s.session_id = ? AND s.agent = ?`, s.ID, s.Agent)
	if err != nil {
		return nil, nil, err
	}
	for _, id := range atEdges {
		b, err := scanBlock(tx.QueryRowContext(ctx, selectBlock+`= ?`, id))
		if err != nil {
			return nil, nil, err
		}
		start, err := b.start()
		if err != nil {
			return nil, nil, err
		}
		again := fold{state: start, agent: s.Agent, block: newBlockFindings()}
		again.block.only = &exact
		for _, f := range b.facts {
			again.take(f)
		}
		within = append(within, again.block.works...)
	}
	return whole, within, nil
}
