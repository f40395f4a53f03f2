package search

import (
	"cmp"
	"context"
	"database/sql"
	"slices"

	"github.com/hookledger/hookledger/projector"
)

// A segment holds the turns whose serials are from first up to first+span.
type segment struct {
	id, first          int64
	span, turns, bytes int
	stale              map[int]bool // by offset from first
}

func (s segment) end() int64 { return s.first + int64(s.span) }

// loadSegments returns the segments in order of serial.
func loadSegments(ctx context.Context, tx *sql.Tx) (segments []segment, err error) {
	err = projector.EachRow(ctx, tx, func(rows *sql.Rows) error {
		var s segment
		err := rows.Scan(&s.id, &s.first, &s.span, &s.turns, &s.bytes)
		segments = append(segments, s)
		return err
	}, `SELECT id, first, span, turns, bytes FROM search_segments`)
	slices.SortFunc(segments, func(a, b segment) int { return cmp.Compare(a.first, b.first) })
	return segments, err
}

// loadStale notes the stale turns of some segments, which must be adjacent.
func loadStale(ctx context.Context, tx *sql.Tx, segments []segment) error {
	if len(segments) == 0 {
		return nil
	}
	return projector.EachRow(ctx, tx, func(rows *sql.Rows) error {
		var serial int64
		if err := rows.Scan(&serial); err != nil {
			return err
		}
		i := slices.IndexFunc(segments, func(s segment) bool { return serial < s.end() })
		if segments[i].stale == nil {
			segments[i].stale = map[int]bool{}
		}
		segments[i].stale[int(serial-segments[i].first)] = true
		return nil
	}, `SELECT serial FROM search_stale WHERE serial >= ? AND serial < ?`, segments[0].first, segments[len(segments)-1].end())
}

func (s segment) loadCatalog(ctx context.Context, tx *sql.Tx) (data []byte, err error) {
	err = tx.QueryRowContext(ctx, `SELECT catalog FROM search_segments WHERE id = ?`, s.id).Scan(&data)
	return data, err
}

// eachEntry calls visit at each turn of the segment that is not stale.
func (s segment) eachEntry(catalog []byte, visit func(*catalogReader)) error {
	r := readCatalog(catalog, s.span)
	for r.next() {
		if s.stale == nil || !s.stale[r.offset] {
			visit(r)
		}
	}
	return r.err()
}

// writeSegment stores the turns of a catalog, with the lists that fill adds.
func writeSegment(ctx context.Context, tx *sql.Tx, first int64, c *catalog, fill func(*pageWriter) error) (s segment, err error) {
	s = segment{first: first, span: c.last.offset + 1, turns: c.turns}
	if err := tx.QueryRowContext(ctx, `SELECT coalesce(max(id), 0) + 1 FROM search_segments`).Scan(&s.id); err != nil {
		return s, err
	}
	insert, err := tx.PrepareContext(ctx, `INSERT INTO search_pages VALUES (?, ?, ?, ?)`)
	if err != nil {
		return s, err
	}
	defer insert.Close()
	pages := pageWriter{insert: insert, segment: s.id}
	if err := fill(&pages); err != nil {
		return s, err
	}
	if err := pages.flush(ctx); err != nil {
		return s, err
	}
	encoded := c.encode()
	s.bytes = pages.written + len(encoded)
	_, err = tx.ExecContext(ctx, `INSERT INTO search_segments VALUES (?, ?, ?, ?, ?, ?)`, s.id, s.first, s.span, s.turns, s.bytes, encoded)
	return s, err
}
