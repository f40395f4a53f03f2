package search

import (
	"bytes"
	"context"
	"database/sql"
	"slices"
)

const (
	// mergeWidth is the fewest segments that are merged. More would make writing
	// cheaper and queries dearer.
	mergeWidth = 8
	// maxSegment bounds, in bytes, what erasing one turn has to rewrite.
	maxSegment = 32 << 20
)

// mergeable returns where the run of newest segments starts that is worth
// merging, if there is one. None of them may be over a quarter of the result,
// so that no turn is copied more than a few times.
func mergeable(segments []segment) (start int, ok bool) {
	total, largest := 0, 0
	for i, s := range slices.Backward(segments) {
		total, largest = total+s.bytes, max(largest, s.bytes)
		if total > maxSegment {
			break
		}
		if len(segments)-i >= mergeWidth && 4*largest <= total {
			start, ok = i, true
		}
	}
	return start, ok
}

// merge replaces adjacent segments by one without their stale turns, or by
// none if no turn is left.
func merge(ctx context.Context, tx *sql.Tx, old []segment) (merged []segment, err error) {
	if err := loadStale(ctx, tx, old); err != nil {
		return nil, err
	}
	first, end := old[0].first, old[len(old)-1].end()
	var live catalog
	for _, s := range old {
		entries, err := s.loadCatalog(ctx, tx)
		if err != nil {
			return nil, err
		}
		if err := s.eachEntry(entries, func(r *catalogReader) {
			e := r.entry
			e.offset += int(s.first - first)
			live.add(e, r.scopes[e.scope])
		}); err != nil {
			return nil, err
		}
	}
	if live.turns > 0 {
		s, err := writeSegment(ctx, tx, first, &live, func(out *pageWriter) error { return mergeLists(ctx, tx, old, out) })
		if err != nil {
			return nil, err
		}
		merged = append(merged, s)
	}
	for _, s := range old {
		if _, err := tx.ExecContext(ctx, `DELETE FROM search_pages WHERE segment = ?`, s.id); err != nil {
			return nil, err
		}
		if _, err := tx.ExecContext(ctx, `DELETE FROM search_segments WHERE id = ?`, s.id); err != nil {
			return nil, err
		}
	}
	_, err = tx.ExecContext(ctx, `DELETE FROM search_stale WHERE serial >= ? AND serial < ?`, first, end)
	return merged, err
}

func mergeLists(ctx context.Context, tx *sql.Tx, old []segment, out *pageWriter) error {
	pageAfter, err := tx.PrepareContext(ctx,
		`SELECT last_term, lists, positions FROM search_pages WHERE segment = ? AND last_term > ? ORDER BY last_term LIMIT 1`)
	if err != nil {
		return err
	}
	defer pageAfter.Close()
	cursors := make([]cursor, len(old))
	for i, s := range old {
		cursors[i] = cursor{pageAfter: pageAfter, segment: s.id}
		if err := cursors[i].advance(ctx); err != nil {
			return err
		}
	}
	var joined list
	for term := leastTerm(cursors); term != nil; term = leastTerm(cursors) {
		joined.reset()
		for i := range cursors {
			c, s := &cursors[i], &old[i]
			if !bytes.Equal(c.term, term) {
				continue
			}
			if base := int(s.first - old[0].first); s.stale == nil {
				joined.join(c.list, base)
			} else {
				joined.joinLive(c.list, base, s.stale)
			}
			if err := c.advance(ctx); err != nil {
				return err
			}
		}
		if len(joined.postings) > 0 {
			if err := out.add(ctx, term, &joined); err != nil {
				return err
			}
		}
	}
	return nil
}

func leastTerm(cursors []cursor) (least []byte) {
	for i := range cursors {
		if term := cursors[i].term; term != nil && (least == nil || bytes.Compare(term, least) < 0) {
			least = term
		}
	}
	return least
}
