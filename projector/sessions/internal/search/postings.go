package search

import (
	"bytes"
	"context"
	"database/sql"
	"slices"

	"github.com/hookledger/hookledger/projector/sessions/internal/sqlrows"
)

// postings say where one term occurs in a corpus.
type postings struct {
	turns       []int32 // ascending
	frequencies []frequency
	// If positions were asked for: those of turns[i] are from starts[i] on, in
	// the first of the parts that ends after i.
	starts []uint32
	parts  []part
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

// loadPostings reads a term's lists from every segment.
func (c *corpus) loadPostings(ctx context.Context, tx *sql.Tx, term string, withPositions bool) (*postings, error) {
	lists, count := make([]list, len(c.segments)), 0
	err := sqlrows.Each(ctx, tx, func(rows *sql.Rows) error {
		var id int64
		var page pageReader
		if err := rows.Scan(&id, (*sql.RawBytes)(&page.lists.data), (*sql.RawBytes)(&page.positions.data)); err != nil {
			return err
		}
		for page.next() {
			if string(page.term) == term {
				i := slices.IndexFunc(c.segments, func(s segment) bool { return s.id == id })
				lists[i] = list{postings: bytes.Clone(page.list.postings), positions: bytes.Clone(page.list.positions)}
				count += len(page.list.postings) / 2
				break
			}
		}
		return page.lists.err()
	}, `SELECT s.id, p.lists, iif(?2, p.positions, x'')`+pageOfTerm, []byte(term), withPositions)
	if err != nil {
		return nil, err
	}
	p := &postings{turns: make([]int32, 0, count), frequencies: make([]frequency, 0, count)}
	if withPositions {
		p.starts = make([]uint32, 0, count)
	}
	for i, l := range lists {
		if err := p.add(l, c.slots[i]); err != nil {
			return nil, err
		}
	}
	return p, nil
}

func (p *postings) add(l list, slots []int32) error {
	d, at := decoder{data: l.postings}, 0
	for offset := 0; d.more(); {
		if offset += d.count(); offset >= len(slots) {
			return errDamaged
		}
		f, turn := frequency(d.byte()), slots[offset]
		if turn != none {
			p.turns, p.frequencies = append(p.turns, turn), append(p.frequencies, f)
		}
		if p.starts != nil {
			if turn != none {
				p.starts = append(p.starts, uint32(at))
			}
			at += bytes.IndexByte(l.positions[at:], 0) + 1
		}
	}
	p.parts = append(p.parts, part{l.positions, len(p.turns)})
	return d.err()
}

// spans appends the term's occurrences in a turn.
func (p *postings) spans(spans []span, turn int32) []span {
	if i, ok := slices.BinarySearch(p.turns, turn); ok {
		in := p.parts[slices.IndexFunc(p.parts, func(in part) bool { return i < in.end })]
		return decodeSpans(spans, in.positions[p.starts[i]:])
	}
	return spans
}
