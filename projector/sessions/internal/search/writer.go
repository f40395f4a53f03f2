package search

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"slices"

	"github.com/hookledger/hookledger/projector"
)

// A Writer changes the index within one transaction. After an error, the
// transaction must be rolled back.
type Writer struct {
	tx *sql.Tx

	// These are set by the first change.
	find, store *sql.Stmt
	segments    []segment
	pending     *builder
	first       int64 // the serial of the first pending turn

	doomed  []int64 // the serials that must be erased
	content []byte  // scratch
}

// NewWriter returns a Writer, which must be closed before tx is committed or
// another is made.
func NewWriter(tx *sql.Tx) *Writer { return &Writer{tx: tx} }

func (w *Writer) open(ctx context.Context) (err error) {
	if w.pending != nil {
		return nil
	}
	if w.find, err = w.tx.PrepareContext(ctx, `SELECT serial, content FROM search_turns WHERE id = ?`); err != nil {
		return err
	}
	if w.store, err = w.tx.PrepareContext(ctx, `REPLACE INTO search_turns VALUES (?, ?, ?)`); err != nil {
		return err
	}
	if w.segments, err = loadSegments(ctx, w.tx); err != nil {
		return err
	}
	if n := len(w.segments); n > 0 {
		w.first = w.segments[n-1].end()
	}
	w.pending = builders.Get().(*builder)
	return nil
}

// current returns the live version of a turn. Its content is nil if there is none.
func (w *Writer) current(ctx context.Context, id int64) (serial int64, content []byte, err error) {
	if err := w.open(ctx); err != nil {
		return 0, nil, err
	}
	err = w.find.QueryRowContext(ctx, id).Scan(&serial, &content)
	if errors.Is(err, sql.ErrNoRows) {
		return 0, nil, nil
	}
	return serial, content, err
}

// Add adds a turn whose ID is not in the index.
func (w *Writer) Add(ctx context.Context, t Turn) error {
	if err := w.open(ctx); err != nil {
		return err
	}
	w.content = t.encode(w.content[:0])
	return w.add(ctx, &t)
}

// Put adds a turn, or replaces the one with its ID.
func (w *Writer) Put(ctx context.Context, t Turn) error {
	w.content = t.encode(w.content[:0])
	serial, old, err := w.current(ctx, t.ID)
	if err != nil || bytes.Equal(w.content, old) {
		return err
	}
	if old != nil {
		older, err := decodeTurn(t.ID, old)
		if err != nil {
			return err
		}
		// Most turns only grow, which leaves nothing to erase.
		if err := w.retire(ctx, t.ID, serial, !older.survivesIn(w.content)); err != nil {
			return err
		}
	}
	return w.add(ctx, &t)
}

// add stores a turn, which w.content has encoded.
func (w *Writer) add(ctx context.Context, t *Turn) error {
	if _, err := w.store.ExecContext(ctx, t.ID, w.first+int64(w.pending.catalog.turns), w.content); err != nil {
		return err
	}
	w.pending.add(t)
	if w.pending.full() {
		return w.flush(ctx)
	}
	return nil
}

// Delete removes a turn, if it is there.
func (w *Writer) Delete(ctx context.Context, id int64) error {
	serial, old, err := w.current(ctx, id)
	if err != nil || old == nil {
		return err
	}
	if _, err := w.tx.ExecContext(ctx, `DELETE FROM search_turns WHERE id = ?`, id); err != nil {
		return err
	}
	return w.retire(ctx, id, serial, true)
}

// retire makes a version of a turn stale. To erase it is to erase all before it too.
func (w *Writer) retire(ctx context.Context, id, serial int64, erase bool) error {
	if _, err := w.tx.ExecContext(ctx, `INSERT INTO search_stale VALUES (?, ?)`, id, serial); err != nil || !erase {
		return err
	}
	return projector.EachRow(ctx, w.tx, func(rows *sql.Rows) error {
		err := rows.Scan(&serial)
		w.doomed = append(w.doomed, serial)
		return err
	}, `SELECT serial FROM search_stale WHERE turn = ?`, id)
}

// flush writes the pending turns as a segment. It merges before that and not
// after, because the newest turns are the likeliest to change again.
func (w *Writer) flush(ctx context.Context) error {
	if w.pending.catalog.turns == 0 {
		return nil
	}
	if start, ok := mergeable(w.segments); ok {
		merged, err := merge(ctx, w.tx, w.segments[start:])
		if err != nil {
			return err
		}
		w.segments = append(w.segments[:start], merged...)
	}
	s, err := writeSegment(ctx, w.tx, w.first, &w.pending.catalog, func(out *pageWriter) error { return w.pending.writeLists(ctx, out) })
	w.segments, w.first = append(w.segments, s), s.end()
	w.pending.reset()
	return err
}

// Close writes what is pending, and erases what was removed.
func (w *Writer) Close(ctx context.Context) error {
	if w.pending == nil {
		return nil
	}
	defer w.find.Close()
	defer w.store.Close()
	if err := w.flush(ctx); err != nil {
		return err
	}
	builders.Put(w.pending)
	w.pending = nil
	for _, s := range w.segments {
		if slices.ContainsFunc(w.doomed, func(serial int64) bool { return s.first <= serial && serial < s.end() }) {
			if _, err := merge(ctx, w.tx, []segment{s}); err != nil {
				return err
			}
		}
	}
	return nil
}
