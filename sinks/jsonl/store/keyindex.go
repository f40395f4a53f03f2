package store

import (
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

// errIndexCorrupt says that the index must be reset and filled again.
var errIndexCorrupt = errors.New("the key index is corrupt")

// An IndexKey is an idempotency key in binary form.
type IndexKey [16]byte

// An indexEntry says that a line of the ledger holds one variant of a key.
type indexEntry struct {
	Line    uint32
	Variant uint32
	Offset  int64 // of the line in its file
}

// indexMeta is the session's state, saved together with the entries. The constants
// from metaOrigin on are its indexes.
type indexMeta [12]uint64

// A page is fanOut links (page number, checksum), a count, and the slots (key,
// line, variant, offset). The header, at page 0, is a link to the root, the number
// of pages, the meta and a checksum of all that. Integers are little-endian.
const (
	pageSize       = 4096
	fanOut         = 4
	linkSize       = 8
	countOffset    = fanOut * linkSize
	slotsOffset    = countOffset + 8
	slotSize       = 32
	slotsPerPage   = (pageSize - slotsOffset) / slotSize
	metaOffset     = linkSize + 8
	checksumOffset = metaOffset + 8*len(indexMeta{})
	headerSize     = checksumOffset + 4
	indexVersion   = 2 // seeds the header's checksum, so that another layout reads as empty
)

type page struct {
	data     []byte
	children [fanOut]*page // those that have been read
	dirty    bool
}

// A keyIndex is used by one goroutine, under the session's lock.
type keyIndex struct {
	meta indexMeta

	file     *os.File
	rootLink [linkSize]byte
	root     *page
	pages    uint32
}

// openKeyIndex reads the header of the index in file. An index that has no valid one,
// or no file, is empty, with a zero meta.
func openKeyIndex(file *os.File) *keyIndex {
	x := &keyIndex{file: file}
	var h [headerSize]byte
	if _, err := file.ReadAt(h[:], 0); err != nil {
		return x
	}
	if le.Uint32(h[checksumOffset:]) != checksum(h[:checksumOffset])+indexVersion {
		return x
	}
	copy(x.rootLink[:], h[:])
	x.pages = le.Uint32(h[linkSize:])
	for i := range x.meta {
		x.meta[i] = le.Uint64(h[metaOffset+8*i:])
	}
	return x
}

// reset empties the index.
func (x *keyIndex) reset() {
	_ = x.file.Truncate(0) // only saves space: nothing links to the old pages
	*x = keyIndex{file: x.file}
}

// lookup returns the entries of a key, in the order in which they were added.
func (x *keyIndex) lookup(key IndexKey) (found []indexEntry, err error) {
	err = x.walk(key, false, func(p *page) {
		for s := p.data[slotsOffset : slotsOffset+p.count()*slotSize]; len(s) > 0; s = s[slotSize:] {
			if IndexKey(s) == key {
				found = append(found, indexEntry{
					Line:    le.Uint32(s[16:]),
					Variant: le.Uint32(s[20:]),
					Offset:  int64(le.Uint64(s[24:])),
				})
			}
		}
	})
	return found, err
}

// add adds an entry, in memory until save.
func (x *keyIndex) add(key IndexKey, e indexEntry) error {
	var last *page
	err := x.walk(key, true, func(p *page) {
		p.dirty = true
		last = p
	})
	if err != nil {
		return err
	}
	s := last.data[slotsOffset+last.count()*slotSize:]
	copy(s, key[:])
	le.PutUint32(s[16:], e.Line)
	le.PutUint32(s[20:], e.Variant)
	le.PutUint64(s[24:], uint64(e.Offset))
	le.PutUint32(last.data[countOffset:], uint32(last.count()+1))
	return nil
}

// walk visits the pages on a key's path, up to the first that is not full.
func (x *keyIndex) walk(key IndexKey, create bool, visit func(*page)) error {
	path := xxhash.Sum64(key[:]) // keys from outside need not be random
	link, at := x.rootLink[:], &x.root
	for {
		if *at == nil {
			exists := le.Uint32(link) != 0
			if !exists && !create {
				return nil
			}
			p := &page{data: make([]byte, pageSize)}
			if !exists {
				x.pages++
				le.PutUint32(link, x.pages)
			} else if err := x.readPage(p, link); err != nil {
				return err
			}
			*at = p
		}
		p := *at
		visit(p)
		if p.count() < slotsPerPage {
			return nil
		}
		child := path % fanOut
		link, at = p.data[child*linkSize:], &p.children[child]
		path = bits.RotateLeft64(path, -2)
	}
}

// readPage fills p from the page that link names, and verifies its checksum.
func (x *keyIndex) readPage(p *page, link []byte) error {
	number, sum := le.Uint32(link), le.Uint32(link[4:])
	_, err := x.file.ReadAt(p.data, int64(number)*pageSize)
	if err != nil || checksum(p.data) != sum {
		return errIndexCorrupt
	}
	return nil
}

// save writes what has changed, the header last.
func (x *keyIndex) save() error {
	if err := x.savePage(x.root, x.rootLink[:]); err != nil {
		return err
	}
	var h [headerSize]byte
	copy(h[:], x.rootLink[:])
	le.PutUint32(h[linkSize:], x.pages)
	for i, n := range x.meta {
		le.PutUint64(h[metaOffset+8*i:], n)
	}
	le.PutUint32(h[checksumOffset:], checksum(h[:checksumOffset])+indexVersion)
	_, err := x.file.WriteAt(h[:], 0)
	return err
}

func (x *keyIndex) savePage(p *page, link []byte) error {
	if p == nil || !p.dirty {
		return nil
	}
	for i, child := range p.children {
		if err := x.savePage(child, p.data[i*linkSize:]); err != nil {
			return err
		}
	}
	le.PutUint32(link[4:], checksum(p.data))
	_, err := x.file.WriteAt(p.data, int64(le.Uint32(link))*pageSize)
	p.dirty = err != nil
	return err
}

func (p *page) count() int { return int(le.Uint32(p.data[countOffset:])) }

func checksum(b []byte) uint32 { return uint32(xxhash.Sum64(b)) }
