package search

import (
	"context"
	"database/sql"
	"errors"
)

// pageSize is the most that a page holds, unless it is one long list. A query
// reads a page for each term and segment, so one fits into one of the database's.
const pageSize = 7 << 10

// A pageWriter stores a segment's lists, which must come in order of term.
type pageWriter struct {
	insert           *sql.Stmt
	segment          int64
	last             []byte
	lists, positions []byte // apart, since most queries need no positions
	written          int
}

func (p *pageWriter) add(ctx context.Context, term []byte, l *list) error {
	if len(l.positions) == 0 {
		return errDamaged
	}
	if len(p.lists)+len(p.positions)+len(l.postings)+len(l.positions) > pageSize {
		if err := p.flush(ctx); err != nil {
			return err
		}
	}
	p.lists = appendCount(appendCount(appendBytes(appendBytes(p.lists, term), l.postings), l.last), len(l.positions))
	p.positions = append(p.positions, l.positions...)
	p.last = append(p.last[:0], term...)
	return nil
}

func (p *pageWriter) flush(ctx context.Context) error {
	if len(p.lists) == 0 {
		return nil
	}
	_, err := p.insert.ExecContext(ctx, p.segment, p.last, p.lists, p.positions)
	p.written += len(p.lists) + len(p.positions)
	p.lists, p.positions = p.lists[:0], p.positions[:0]
	return err
}

// A pageReader steps through the lists of a page.
type pageReader struct {
	lists     decoder
	positions decoder // empty if they were not read
	term      []byte
	list      list
}

func (p *pageReader) next() bool {
	if !p.lists.more() {
		return false
	}
	p.term, p.list.postings, p.list.last = p.lists.bytes(), p.lists.bytes(), p.lists.count()
	p.list.positions = p.positions.take(p.lists.count())
	return !p.lists.failed
}

// A cursor steps through all the lists of a segment. Its term is nil at the end.
type cursor struct {
	pageReader
	pageAfter *sql.Stmt
	segment   int64
	lastTerm  []byte // of the page
}

func (c *cursor) advance(ctx context.Context) error {
	if c.next() {
		return c.positions.err()
	}
	if c.lists.failed {
		return errDamaged
	}
	after := append([]byte{}, c.lastTerm...) // nil would be NULL
	c.pageReader = pageReader{}
	err := c.pageAfter.QueryRowContext(ctx, c.segment, after).Scan(&c.lastTerm, &c.lists.data, &c.positions.data)
	switch {
	case errors.Is(err, sql.ErrNoRows):
		return nil
	case err == nil && (!c.next() || c.positions.failed):
		return errDamaged
	}
	return err
}
