package search

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/binary"
	"slices"

	"github.com/hookledger/hookledger/projector"
)

// postings say where one term occurs in a corpus.
type postings struct {
	turns       []int32 // ascending
	frequencies []frequency
	// If positions were asked for: those of turns[i] are from starts[i] on, in
	// the first of the parts that ends after i.
	starts []uint32
	parts  []part

	at, atPart int // where the last turn that was asked for is
}

// A part is the positions from one segment.
type part struct {
	positions []byte
	end       int
}

// The page that has a term, if any has, is the first that ends at or after it.
const pageOfTerm = `
	FROM search_segments s JOIN search_pages p ON p.rowid = (
		SELECT rowid FROM search_pages WHERE segment = s.id AND last_term >= ?1 ORDER BY last_term LIMIT 1)`

// loadLists reads a term's lists from every segment.
func (c *corpus) loadLists(ctx context.Context, tx *sql.Tx, term string, withPositions bool) ([]list, error) {
	lists, positions := make([]list, len(c.segments)), "x''"
	if withPositions {
		positions = "p.positions"
	}
	err := projector.EachRow(ctx, tx, func(rows *sql.Rows) error {
		var id int64
		var page pageReader
		if err := rows.Scan(&id, (*sql.RawBytes)(&page.lists.data), (*sql.RawBytes)(&page.positions.data)); err != nil {
			return err
		}
		for page.next() {
			if string(page.term) == term {
				i := slices.IndexFunc(c.segments, func(s segment) bool { return s.id == id })
				lists[i] = list{postings: bytes.Clone(page.list.postings), positions: bytes.Clone(page.list.positions)}
				break
			}
		}
		return page.lists.err()
	}, `SELECT s.id, p.lists, `+positions+pageOfTerm, []byte(term))
	return lists, err
}

// decode joins a term's lists.
func (c *corpus) decode(lists []list, withPositions bool) (*postings, error) {
	count := 0
	for _, l := range lists {
		count += len(l.postings) / 2
	}
	p := &postings{turns: make([]int32, 0, count), frequencies: make([]frequency, 0, count)}
	if withPositions {
		p.starts = make([]uint32, 0, count+1)
	}
	for i, l := range lists {
		if err := p.add(l, c.slots[i]); err != nil {
			return nil, err
		}
	}
	return p, nil
}

// add appends one segment's list, for which there must be room.
func (p *postings) add(l list, slots []int32) error {
	n, most := len(p.turns), len(l.postings)/2
	turns, frequencies := p.turns[n:n+most], p.frequencies[n:n+most]
	var starts []uint32
	if p.starts != nil {
		starts = findStarts(p.starts[n:n+most+1], l.positions)
	}
	kept := 0
	for i, offset, data := 0, 0, l.postings; len(data) > 0; i++ {
		step, size := uint64(data[0]), 1
		if step >= 0x80 {
			step, size = binary.Uvarint(data)
		}
		if size <= 0 || size >= len(data) || step >= uint64(len(slots)-offset) || p.starts != nil && i >= len(starts) {
			return errDamaged
		}
		offset += int(step)
		turns[kept], frequencies[kept], data = slots[offset], frequency(data[size]), data[size+1:]
		if starts != nil {
			starts[kept] = starts[i]
		}
		if slots[offset] != none {
			kept++
		}
	}
	p.turns, p.frequencies = p.turns[:n+kept], p.frequencies[:n+kept]
	if p.starts != nil {
		p.starts = p.starts[:n+kept]
	}
	p.parts = append(p.parts, part{l.positions, n + kept})
	return nil
}

// findStarts notes where each turn's positions start, for as many turns as fit.
func findStarts(starts []uint32, positions []byte) []uint32 {
	n := 1
	starts[0] = 0
	for i := 0; i < len(positions) && n < len(starts); i++ {
		// Writing at every byte costs less than a branch.
		starts[n] = uint32(i + 1)
		if positions[i] == 0 {
			n++
		}
	}
	return starts[:n-1]
}

// in returns the term's positions from those in a turn on, or nil. It is
// quickest for a turn a little before the last that was asked for.
func (p *postings) in(turn int32) []byte {
	const near = 16
	i := p.at
	if i < near || p.turns[i-near] > turn || p.turns[i] < turn {
		i, _ = slices.BinarySearch(p.turns, turn)
		if i == len(p.turns) {
			return nil
		}
	} else {
		for p.turns[i] > turn {
			i--
		}
	}
	p.at = i
	if p.turns[i] != turn {
		return nil
	}
	for i >= p.parts[p.atPart].end {
		p.atPart++
	}
	for p.atPart > 0 && i < p.parts[p.atPart-1].end {
		p.atPart--
	}
	return p.parts[p.atPart].positions[p.starts[i]:]
}

// spans appends the term's occurrences in a turn.
func (p *postings) spans(spans []span, turn int32) []span { return decodeSpans(spans, p.in(turn)) }
