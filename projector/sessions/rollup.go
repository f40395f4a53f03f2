package sessions

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/binary"
	"errors"
	"slices"
	"strings"

	"github.com/hookledger/hookledger/projector"
)

// Rollups are all sessions' tallies, added up by group and time. They hold only
// sums, so a session's share can be taken out again, and order does not matter.
//
// Even distinct sessions are a sum. A session counts once in each slot where it
// worked in a group, together with the gap back to its slot before that. Within
// any window, only one of these has a gap that leads out of the window.

// The dimensions that are stored. Days are made from the agents' cells.
var grouped = [...]Dimension{ByAgent, ByProject, ByModel, ByTool}

const agentGroups = 0 // in grouped

// A group is one name along one of the grouped dimensions.
type group struct {
	by   int64
	name string
}

// A cell is a group's work from a slot on. One with a gap counts only sessions:
// those whose previous work in the group was so many slots before.
type cell struct {
	group
	slot, gap int64
}

// opens reports whether the cell has its sessions' first work from a slot on.
func (c *cell) opens(from int64) bool { return c.gap == 0 || c.slot-c.gap < from }

type cells map[cell]*tally

func (m cells) add(c cell, t *tally, times int64) {
	sum := m[c]
	if sum == nil {
		sum = new(tally)
		m[c] = sum
	}
	sum.add(t, times)
}

// A sum is a cell with its tally.
type sum struct {
	cell
	*tally
}

func compareSums(a, b sum) int { return compareCells(a.cell, b.cell) }

// sorted returns the cells that hold anything.
func (m cells) sorted() []sum {
	sums := make([]sum, 0, len(m))
	for c, t := range m {
		if *t != (tally{}) {
			sums = append(sums, sum{c, t})
		}
	}
	slices.SortFunc(sums, compareSums)
	return sums
}

// A cellWriter takes cells in order, since a reader is quicker with a group's
// together. It adds up those that are equal.
type cellWriter struct {
	out        []byte
	last, open cell // the one that was written, and the one being added up
	total      tally
}

func (w *cellWriter) add(c *cell, t *tally) {
	if *c != w.open {
		w.flush()
		w.open = *c
	}
	w.total.add(t, 1)
}

func (w *cellWriter) addAll(sums []sum) {
	for i := range sums {
		w.add(&sums[i].cell, sums[i].tally)
	}
}

// flush returns all that has been written.
func (w *cellWriter) flush() []byte {
	if w.total == (tally{}) {
		return w.out
	}
	// The first cell always names its group, so that two lists can be joined.
	if w.last.name == "" || w.open.group != w.last.group {
		w.out, w.last = appendText(binary.AppendVarint(w.out, w.open.by), w.open.name), cell{}
	} else {
		w.out = binary.AppendVarint(w.out, sameGroup)
	}
	w.out = appendTally(binary.AppendVarint(binary.AppendVarint(w.out, w.open.slot-w.last.slot), w.open.gap), &w.total)
	w.last, w.total = w.open, tally{}
	return w.out
}

const sameGroup = -1

func compareCells(a, b cell) int {
	if a.group != b.group {
		return cmp.Or(cmp.Compare(a.by, b.by), strings.Compare(a.name, b.name))
	}
	return cmp.Or(cmp.Compare(a.slot, b.slot), cmp.Compare(a.gap, b.gap))
}

func eachCell(data string, visit func(*cell, *tally)) error {
	var c cell
	var t tally
	d := decoder{data: data}
	for d.more() {
		if by := d.number(); by != sameGroup {
			c = cell{group: group{by, d.text()}}
		}
		c.slot += d.number()
		c.gap = d.number()
		d.tally(&t)
		d.bad = d.bad || c.by < 0 || c.by >= int64(len(grouped))
		if !d.bad {
			visit(&c, &t)
		}
	}
	return d.err()
}

// A layer is the rollups at one resolution. Widths are in slots.
type layer struct{ id, cellWidth, rowWidth int64 }

var (
	// New cells wait in the one row of recent, so that a small change writes only that.
	recent = layer{0, 1, 1}
	// agentSlots has only the agents' cells.
	agentSlots = layer{1, 1, 8 * daySlots}
	// The layers of a pyramid each have everything.
	pyramid = []layer{{2, 16 * daySlots, 16 * daySlots}, {3, daySlots, daySlots}, {4, 1, daySlots}}

	// recentBytes is how much may wait. It has no effect on any answer.
	recentBytes = 24 << 10
)

// widen returns the layer's cell that one slot's cell counts in, if any.
func (l layer) widen(c cell) (_ cell, counts bool) {
	start := floor(c.slot, l.cellWidth)
	if !c.opens(start) || l == agentSlots && c.by != agentGroups {
		return c, false
	}
	if c.gap != 0 {
		c.gap -= c.slot - start
	}
	c.slot = start
	return c, true
}

// each visits the layer's cells that start in a window.
func (l layer) each(ctx context.Context, tx *sql.Tx, w window, visit func(*cell, *tally)) error {
	if w.from >= w.to {
		return nil
	}
	rows := window{floor(w.from, l.rowWidth), w.to}
	if l == recent {
		rows = window{0, 1}
	}
	return projector.EachRow(ctx, tx, func(rows *sql.Rows) error {
		var data string
		if err := rows.Scan(&data); err != nil {
			return err
		}
		return eachCell(data, func(c *cell, t *tally) {
			if w.has(c.slot) {
				visit(c, t)
			}
		})
	}, `SELECT cells FROM rollups WHERE layer = ? AND slot >= ? AND slot < ?`, l.id, rows.from, rows.to)
}

// cover visits a window's cells from the widest layers that fit into it.
func cover(ctx context.Context, tx *sql.Tx, layers []layer, w window, visit func(*cell, *tally)) error {
	if w.from >= w.to {
		return nil
	}
	l := layers[0]
	inner := window{-floor(-w.from, l.cellWidth), floor(w.to, l.cellWidth)}
	if inner.from >= inner.to {
		return cover(ctx, tx, layers[1:], w, visit)
	}
	return errors.Join(l.each(ctx, tx, inner, visit),
		cover(ctx, tx, layers[1:], window{w.from, inner.from}, visit), cover(ctx, tx, layers[1:], window{inner.to, w.to}, visit))
}

// A rollupRow names a row of a layer by its first slot.
type rollupRow struct{ layer, slot int64 }

func (w *writer) readRollup(row rollupRow) (data string, err error) {
	err = w.queryRow(`SELECT cells FROM rollups WHERE layer = ? AND slot = ?`, row.layer, row.slot).Scan(&data)
	if errors.Is(err, sql.ErrNoRows) {
		return "", nil
	}
	return data, err
}

func (w *writer) putRollup(row rollupRow, data []byte) {
	w.exec(`INSERT INTO rollups VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET cells = excluded.cells`, row.layer, row.slot, data)
}

// rollUp stores what the transaction has changed.
func (w *writer) rollUp() error {
	if len(w.changes) == 0 {
		return nil
	}
	waiting, err := w.readRollup(rollupRow{layer: recent.id})
	if err != nil {
		return err
	}
	const smallestCell = 5 // bytes
	changes := w.changes.sorted()
	if len(waiting)+smallestCell*len(changes) <= recentBytes {
		out := cellWriter{out: append(w.buffer[:0], waiting...)}
		out.addAll(changes)
		w.buffer = out.flush()
		if len(w.buffer) <= recentBytes {
			w.putRollup(rollupRow{layer: recent.id}, w.buffer)
			return w.err
		}
	}
	if err := eachCell(waiting, func(c *cell, t *tally) { changes = append(changes, sum{*c, new(*t)}) }); err != nil {
		return err
	}
	w.putRollup(rollupRow{layer: recent.id}, []byte{})
	for _, l := range append([]layer{agentSlots}, pyramid...) {
		if err := w.mergeInto(l, changes); err != nil {
			return err
		}
	}
	return w.err
}

func (w *writer) mergeInto(l layer, changes []sum) error {
	rows := map[rollupRow][]sum{}
	for _, s := range changes {
		if wide, counts := l.widen(s.cell); counts {
			row := rollupRow{l.id, floor(s.slot, l.rowWidth)}
			rows[row] = append(rows[row], sum{wide, s.tally})
		}
	}
	for row, fresh := range rows {
		slices.SortFunc(fresh, compareSums)
		out := cellWriter{out: w.buffer[:0]}
		old, err := w.readRollup(row)
		if err == nil {
			err = eachCell(old, func(c *cell, t *tally) {
				for ; len(fresh) > 0 && compareCells(fresh[0].cell, *c) < 0; fresh = fresh[1:] {
					out.add(&fresh[0].cell, fresh[0].tally)
				}
				out.add(c, t)
			})
		}
		if err != nil {
			return err
		}
		out.addAll(fresh)
		w.buffer = out.flush()
		w.putRollup(row, w.buffer)
	}
	return nil
}
