package store

import (
	"encoding/binary"
	"errors"
	"math/bits"
	"os"

	"github.com/cespare/xxhash/v2"
)

// The key index is the on-disk set of one session's keys.
//
// It is a hash trie of pages. A key goes into the first page on its path that
// has room, so the file never needs rehashing, and a lookup among 100,000 keys
// reads six pages. Each page holds its children's checksums and the header the
// root's, so a page that is torn, stale or missing is noticed when it is read.
// Nothing is synced: the index can always be made again from the ledger.

// errIndexCorrupt says that the index must be Reset and filled again.
var errIndexCorrupt = errors.New("the key index is corrupt")

// A IndexKey is an idempotency key.
type IndexKey [16]byte

// An indexEntry says that a line of the ledger holds one variant of a key.
type indexEntry struct {
	Line    uint32
	Variant uint32
	Offset  int64 // of the line in its file
}

// indexMeta is the owner's own state, saved together with the entries.
type indexMeta [12]uint64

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
	sumAt      = metaAt + 8*len(indexMeta{})
	headerSize = sumAt + 4
	version    = 2 // seeds the header's checksum, so that another layout reads as empty
)

var indexOrder = binary.LittleEndian

type page struct {
	data     []byte
	children [fanOut]*page // those that have been read
	dirty    bool
}

// An keyIndex is used by one goroutine, under the session's lock.
type keyIndex struct {
	Meta indexMeta

	file     *os.File
	rootLink [linkSize]byte
	root     *page
	pages    uint32
}

// openKeyIndex reads the header of the index in file. An index that has no valid one,
// or no file, is empty, with a zero Meta.
func openKeyIndex(file *os.File) *keyIndex {
	x := &keyIndex{file: file}
	var h [headerSize]byte
	if _, err := file.ReadAt(h[:], 0); err != nil || indexOrder.Uint32(h[sumAt:]) != checksum(h[:sumAt])+version {
		return x
	}
	copy(x.rootLink[:], h[:])
	x.pages = indexOrder.Uint32(h[linkSize:])
	for i := range x.Meta {
		x.Meta[i] = indexOrder.Uint64(h[metaAt+8*i:])
	}
	return x
}

// Reset empties the index.
func (x *keyIndex) Reset() {
	_ = x.file.Truncate(0) // only saves space: nothing links to the old pages
	*x = keyIndex{file: x.file}
}

// Lookup returns the entries of a key, in the order in which they were added.
func (x *keyIndex) Lookup(key IndexKey) (found []indexEntry, err error) {
	err = x.walk(key, false, func(p *page) {
		for s := p.data[slotsAt : slotsAt+p.count()*slotSize]; len(s) > 0; s = s[slotSize:] {
			if IndexKey(s) == key {
				found = append(found, indexEntry{Line: indexOrder.Uint32(s[16:]), Variant: indexOrder.Uint32(s[20:]), Offset: int64(indexOrder.Uint64(s[24:]))})
			}
		}
	})
	return found, err
}

// Add adds an entry, in memory until Save.
func (x *keyIndex) Add(key IndexKey, e indexEntry) error {
	var last *page
	if err := x.walk(key, true, func(p *page) { p.dirty, last = true, p }); err != nil {
		return err
	}
	s := last.data[slotsAt+last.count()*slotSize:]
	copy(s, key[:])
	indexOrder.PutUint32(s[16:], e.Line)
	indexOrder.PutUint32(s[20:], e.Variant)
	indexOrder.PutUint64(s[24:], uint64(e.Offset))
	indexOrder.PutUint32(last.data[countAt:], uint32(last.count()+1))
	return nil
}

// walk visits the pages on a key's path, up to the first that is not full.
func (x *keyIndex) walk(key IndexKey, create bool, visit func(*page)) error {
	path := xxhash.Sum64(key[:]) // keys from outside need not be random
	link, at := x.rootLink[:], &x.root
	for {
		if *at == nil {
			number := indexOrder.Uint32(link)
			if number == 0 && !create {
				return nil
			}
			p := &page{data: make([]byte, pageSize)}
			if number == 0 {
				x.pages++
				indexOrder.PutUint32(link, x.pages)
			} else if _, err := x.file.ReadAt(p.data, int64(number)*pageSize); err != nil || checksum(p.data) != indexOrder.Uint32(link[4:]) {
				return errIndexCorrupt
			}
			*at = p
		}
		p := *at
		visit(p)
		if p.count() < slots {
			return nil
		}
		child := path % fanOut
		link, at, path = p.data[child*linkSize:], &p.children[child], bits.RotateLeft64(path, -2)
	}
}

// Save writes what has changed, the header last.
func (x *keyIndex) Save() error {
	if err := x.save(x.root, x.rootLink[:]); err != nil {
		return err
	}
	var h [headerSize]byte
	copy(h[:], x.rootLink[:])
	indexOrder.PutUint32(h[linkSize:], x.pages)
	for i, n := range x.Meta {
		indexOrder.PutUint64(h[metaAt+8*i:], n)
	}
	indexOrder.PutUint32(h[sumAt:], checksum(h[:sumAt])+version)
	_, err := x.file.WriteAt(h[:], 0)
	return err
}

func (x *keyIndex) save(p *page, link []byte) error {
	if p == nil || !p.dirty {
		return nil
	}
	for i, child := range p.children {
		if err := x.save(child, p.data[i*linkSize:]); err != nil {
			return err
		}
	}
	indexOrder.PutUint32(link[4:], checksum(p.data))
	_, err := x.file.WriteAt(p.data, int64(indexOrder.Uint32(link))*pageSize)
	p.dirty = err != nil
	return err
}

func (p *page) count() int { return int(indexOrder.Uint32(p.data[countAt:])) }

func checksum(b []byte) uint32 { return uint32(xxhash.Sum64(b)) }
