// Package keyindex is the on-disk set of one session's keys.
//
// It is a hash trie of pages. A key goes into the first page on its path that
// has room, so the file never needs rehashing, and a lookup among 100,000 keys
// reads six pages. Each page holds its children's checksums and the header the
// root's, so a page that is torn, stale or missing is noticed when it is read.
// Nothing is synced: the index can always be made again from the ledger.
package keyindex

import (
	"encoding/binary"
	"errors"
	"math/bits"
	"os"

	"github.com/cespare/xxhash/v2"
)

// ErrCorrupt says that the index must be Reset and filled again.
var ErrCorrupt = errors.New("the key index is corrupt")

// A Key is an idempotency key.
type Key [16]byte

// An Entry says that a line of the ledger holds one variant of a key.
type Entry struct {
	Line    uint32
	Variant uint32
	Offset  int64 // of the line in its file
}

// Meta is the owner's own state, saved together with the entries.
type Meta [12]uint64

// A page is fanOut links (page number, checksum), a count, and the slots (key,
// line, variant, offset). The header, at page 0, is a link to the root, the number
// of pages, the Meta and a checksum of all that. Integers are little-endian.
const (
	pageSize   = 4096
	fanOut     = 4
	linkSize   = 8
	countAt    = fanOut * linkSize
	slotsAt    = countAt + 8
	slotSize   = 32
	slots      = (pageSize - slotsAt) / slotSize
	metaAt     = linkSize + 8
	sumAt      = metaAt + 8*len(Meta{})
	headerSize = sumAt + 4
	version    = 2 // seeds the header's checksum, so that another layout reads as empty
)

var le = binary.LittleEndian

type page struct {
	data     []byte
	children [fanOut]*page // those that have been read
	dirty    bool
}

// An Index is used by one goroutine, under the session's lock.
type Index struct {
	Meta Meta

	file     *os.File
	rootLink [linkSize]byte
	root     *page
	pages    uint32
}

// Open reads the header of the index in file. An index that has no valid one,
// or no file, is empty, with a zero Meta.
func Open(file *os.File) *Index {
	x := &Index{file: file}
	var h [headerSize]byte
	if _, err := file.ReadAt(h[:], 0); err != nil || le.Uint32(h[sumAt:]) != checksum(h[:sumAt])+version {
		return x
	}
	copy(x.rootLink[:], h[:])
	x.pages = le.Uint32(h[linkSize:])
	for i := range x.Meta {
		x.Meta[i] = le.Uint64(h[metaAt+8*i:])
	}
	return x
}

// Reset empties the index.
func (x *Index) Reset() {
	_ = x.file.Truncate(0) // only saves space: nothing links to the old pages
	*x = Index{file: x.file}
}

// Lookup returns the entries of a key, in the order in which they were added.
func (x *Index) Lookup(key Key) (found []Entry, err error) {
	err = x.walk(key, false, func(p *page) {
		for s := p.data[slotsAt : slotsAt+p.count()*slotSize]; len(s) > 0; s = s[slotSize:] {
			if Key(s) == key {
				found = append(found, Entry{Line: le.Uint32(s[16:]), Variant: le.Uint32(s[20:]), Offset: int64(le.Uint64(s[24:]))})
			}
		}
	})
	return found, err
}

// Add adds an entry, in memory until Save.
func (x *Index) Add(key Key, e Entry) error {
	var last *page
	if err := x.walk(key, true, func(p *page) { p.dirty, last = true, p }); err != nil {
		return err
	}
	s := last.data[slotsAt+last.count()*slotSize:]
	copy(s, key[:])
	le.PutUint32(s[16:], e.Line)
	le.PutUint32(s[20:], e.Variant)
	le.PutUint64(s[24:], uint64(e.Offset))
	le.PutUint32(last.data[countAt:], uint32(last.count()+1))
	return nil
}

// walk visits the pages on a key's path, up to the first that is not full.
func (x *Index) walk(key Key, create bool, visit func(*page)) error {
	path := xxhash.Sum64(key[:]) // keys from outside need not be random
	link, at := x.rootLink[:], &x.root
	for {
		if *at == nil {
			number := le.Uint32(link)
			if number == 0 && !create {
				return nil
			}
			p := &page{data: make([]byte, pageSize)}
			if number == 0 {
				x.pages++
				le.PutUint32(link, x.pages)
			} else if _, err := x.file.ReadAt(p.data, int64(number)*pageSize); err != nil || checksum(p.data) != le.Uint32(link[4:]) {
				return ErrCorrupt
			}
			*at = p
		}
		p := *at
		if visit(p); p.count() < slots {
			return nil
		}
		child := path % fanOut
		link, at, path = p.data[child*linkSize:], &p.children[child], bits.RotateLeft64(path, -2)
	}
}

// Save writes what has changed, the header last.
func (x *Index) Save() error {
	if err := x.save(x.root, x.rootLink[:]); err != nil {
		return err
	}
	var h [headerSize]byte
	copy(h[:], x.rootLink[:])
	le.PutUint32(h[linkSize:], x.pages)
	for i, n := range x.Meta {
		le.PutUint64(h[metaAt+8*i:], n)
	}
	le.PutUint32(h[sumAt:], checksum(h[:sumAt])+version)
	_, err := x.file.WriteAt(h[:], 0)
	return err
}

func (x *Index) save(p *page, link []byte) error {
	if p == nil || !p.dirty {
		return nil
	}
	for i, child := range p.children {
		if err := x.save(child, p.data[i*linkSize:]); err != nil {
			return err
		}
	}
	le.PutUint32(link[4:], checksum(p.data))
	_, err := x.file.WriteAt(p.data, int64(le.Uint32(link))*pageSize)
	p.dirty = err != nil
	return err
}

func (p *page) count() int { return int(le.Uint32(p.data[countAt:])) }

func checksum(b []byte) uint32 { return uint32(xxhash.Sum64(b)) }
