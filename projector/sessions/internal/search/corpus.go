package search

import (
	"cmp"
	"context"
	"database/sql"
	"math"
	"slices"
	"sort"
)

// none is the index of no turn. A corpus keeps a blank turn there, so that
// scoring need not ask whether a turn has neighbours.
const none = 0

// A corpus is the turns that pass a request's filters. They are ranked as if
// the index had no others.
type corpus struct {
	segments []segment
	slots    [][]int32 // for each segment and offset, an index into turns
	turns    []indexed
	times    []uint32 // by turn, in Unix seconds, and so at most in 2106
	runs     []run
	sessions []session
	length   int64 // of all turns
}

// An indexed turn is kept small, since a query goes through all of them.
type indexed struct {
	share          float32 // what one occurrence counts for; until all are loaded, its length
	previous, next int32   // in its session
	session        int32
}

// A run is turns, from the first on, whose ids and positions count up.
type run struct {
	id              int64
	first, position int32
}

type session struct {
	length         int64
	last, position int32 // the turn that was added last, and its position
	shuffled       bool  // its turns were not put in order
}

// A numbering gives sessions their indexes. Most callers' ids are small enough for its slice.
type numbering struct {
	small []int32 // one more than the index
	large map[int64]int32
}

func (n *numbering) of(id int64, ifNew int32) int32 {
	if uint64(id) < uint64(len(n.small)) {
		n.small[id] = cmp.Or(n.small[id], ifNew+1)
		return n.small[id] - 1
	}
	if _, known := n.large[id]; !known {
		n.large[id] = ifNew
	}
	return n.large[id]
}

// openCorpus returns a corpus that has no turns yet, and the catalogs to fill it from.
func openCorpus(ctx context.Context, tx *sql.Tx) (c *corpus, catalogs [][]byte, err error) {
	c = &corpus{}
	if c.segments, err = loadSegments(ctx, tx); err == nil {
		err = loadStale(ctx, tx, c.segments)
	}
	catalogs = make([][]byte, len(c.segments))
	for i := 0; i < len(catalogs) && err == nil; i++ {
		catalogs[i], err = c.segments[i].loadCatalog(ctx, tx)
	}
	return c, catalogs, err
}

func (c *corpus) fill(catalogs [][]byte, r Request) error {
	total := 0
	for _, s := range c.segments {
		total += s.turns
	}
	const perSession = 6 // a guess, to save growing
	c.turns, c.times = make([]indexed, 1, 1+total), make([]uint32, 1, 1+total)
	c.sessions, c.runs = make([]session, 0, total/perSession), make([]run, 1, 1+total/perSession)
	sessions, filtered := numbering{make([]int32, total), map[int64]int32{}}, r.filtered()
	for i, s := range c.segments {
		slots := make([]int32, s.span)
		c.slots = append(c.slots, slots)
		err := s.eachEntry(catalogs[i], func(e *catalogReader) {
			if !filtered || r.admits(e.scopes[e.scope], e.time) {
				slots[e.offset] = c.add(&e.entry, sessions.of(e.session, int32(len(c.sessions))))
			}
		})
		if err != nil {
			return err
		}
	}
	scale := 1 / max(float32(c.length)/float32(max(c.size(), 1)), 1)
	for i := range c.turns {
		c.turns[i].share = 1 / bulk(c.turns[i].share*scale)
	}
	for _, s := range c.sessions {
		if s.shuffled {
			c.relink(s.last)
		}
	}
	return nil
}

// size is the number of turns.
func (c *corpus) size() int { return len(c.turns) - 1 }

// add appends a turn to a session, which may be the next new one, and returns its index.
func (c *corpus) add(e *entry, to int32) int32 {
	if int(to) == len(c.sessions) {
		c.sessions = append(c.sessions, session{})
	}
	i, s, position := int32(len(c.turns)), &c.sessions[to], int32(e.position)
	c.turns = append(c.turns, indexed{share: float32(e.length), previous: s.last, session: to})
	c.times = append(c.times, uint32(min(max(e.time, 0), math.MaxUint32)))
	if r := &c.runs[len(c.runs)-1]; e.id != r.id+int64(i-r.first) || position != r.position+i-r.first {
		c.runs = append(c.runs, run{e.id, i, position})
	}
	if s.last != none {
		c.turns[s.last].next, s.shuffled = i, s.shuffled || s.position > position
	}
	s.last, s.position = i, position
	s.length += int64(e.length)
	c.length += int64(e.length)
	return i
}

// identify returns a turn's id and position.
func (c *corpus) identify(turn int32) (id int64, position int32) {
	r := c.runs[sort.Search(len(c.runs), func(i int) bool { return c.runs[i].first > turn })-1]
	return r.id + int64(turn-r.first), r.position + turn - r.first
}

// relink puts a session's turns in order of position.
func (c *corpus) relink(last int32) {
	type placed struct{ turn, position int32 }
	var order []placed
	for i := last; i != none; i = c.turns[i].previous {
		_, position := c.identify(i)
		order = append(order, placed{i, position})
	}
	slices.SortFunc(order, func(a, b placed) int { return cmp.Compare(a.position, b.position) })
	previous := int32(none)
	for _, p := range order {
		c.turns[p.turn].previous, c.turns[p.turn].next = previous, none
		if previous != none {
			c.turns[previous].next = p.turn
		}
		previous = p.turn
	}
}
