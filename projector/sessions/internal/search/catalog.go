package search

import "encoding/binary"

// A scope is what a query can filter on, besides time.
type scope struct{ agent, project string }

// An entry is all that ranking knows of a turn besides its terms.
type entry struct {
	offset                int // of its serial in the segment
	id, session, position int64
	time                  int64 // in Unix seconds
	length                int   // in simple words, without stop words
	scope                 int   // an index into the catalog's scopes
}

// A catalog lists a segment's turns. It is stored as the scopes, and then each
// entry as its difference from the one before. Every query reads all of them, so
// one that simply follows the one before has only its length and time.
type catalog struct {
	scopes  map[scope]int
	names   []byte
	entries []byte
	turns   int
	last    entry
}

const follows = 1 // beside an entry's length

func (c *catalog) add(e entry, s scope) {
	var known bool
	e.scope, known = c.scopes[s]
	if !known {
		if c.scopes == nil {
			c.scopes = map[scope]int{}
		}
		e.scope = len(c.scopes)
		c.scopes[s] = e.scope
		c.names = appendBytes(appendBytes(c.names, s.agent), s.project)
	}
	last, b := &c.last, c.entries
	if e.offset == last.offset+1 && e.id == last.id+1 && e.position == last.position+1 && e.session == last.session && e.scope == last.scope {
		b = appendCount(b, e.length<<1|follows)
	} else {
		b = appendCount(appendCount(appendCount(b, e.length<<1), e.offset-last.offset), e.scope)
		for _, step := range [...]int64{e.id - last.id, e.session - last.session, e.position - last.position} {
			b = binary.AppendVarint(b, step)
		}
	}
	c.entries = binary.AppendVarint(b, e.time-last.time)
	c.last = e
	c.turns++
}

func (c *catalog) encode() []byte {
	return append(appendBytes(nil, c.names), c.entries...)
}

// A catalogReader steps through a segment's catalog.
type catalogReader struct {
	decoder
	entry
	scopes []scope
	span   int
}

func readCatalog(data []byte, span int) *catalogReader {
	r := &catalogReader{decoder: decoder{data: data}, span: span}
	for names := (decoder{data: r.bytes()}); names.more(); {
		r.scopes = append(r.scopes, scope{string(names.bytes()), string(names.bytes())})
	}
	return r
}

func (r *catalogReader) next() bool {
	if !r.more() {
		return false
	}
	first := r.count()
	r.length = first >> 1
	if first&follows != 0 {
		r.offset, r.id, r.position = r.offset+1, r.id+1, r.position+1
	} else {
		r.offset += r.count()
		r.scope = r.count()
		r.id += r.varint()
		r.session += r.varint()
		r.position += r.varint()
	}
	r.time += r.varint()
	if r.offset >= r.span || r.scope >= len(r.scopes) {
		r.fail()
	}
	return !r.failed
}
