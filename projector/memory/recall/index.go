package recall

import (
	"encoding/binary"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"
)

// The index is the read-only file from which a hook recalls, one to a scope.
//
// A file is a run of blocks and a footer. Each block ends in its own checksum,
// so a reader takes only the few that it needs, and notices damage in those.
// Numbers are little-endian.
//
//	notes     a block for each, newest first
//	standing  one block: copies of the first standing notes
//	vectors   one block: the embedder's name, then a vector of int8 for each of the first notes
//	buckets   a block for each: terms' hashes, and for each the numbers and lengths of its notes
//	tables    where each note's block starts and ends, then each bucket's
//	footer    the counts, and where the parts are

// IndexVersion changes with the format, and with the terms.
const IndexVersion = 1

// ErrCorrupt says that a file is not as it was written.
var ErrCorrupt = errors.New("the recall index is damaged")

// indexPattern matches the names of index files.
const indexPattern = "recall-*.idx"

// FileName returns the name of a scope's file.
func FileName(scope string) string {
	return strings.Replace(indexPattern, "*", fmt.Sprintf("%016x", xxhash.Sum64String(scope)), 1)
}

// An Entry is a memory or a skill, as an index holds it.
type Entry struct {
	ID, Type, Text string
	Date           time.Time
	Standing, Aged bool
	Mentions       Mentions
	// Keywords, unless empty, are matched with a prompt in place of Text. Trigger is
	// the key of the commands at whose failure a lesson is told. Neither is read back.
	Keywords, Trigger string
}

// The bounds that keep a search's cost apart from the size of the store.
const (
	maxStanding = 16 << 10 // bytes, more than any budget
	maxPostings = 4096     // for one term
	// MaxVectors is how many of a scope's newest notes have a vector.
	MaxVectors = 2048
)

// The footer's fields.
const (
	footVersion = iota
	footNotes
	footBuckets
	footStanding // where it starts; it ends where the vectors start
	footVectors
	footVectorsEnd
	footTables
	footFields

	sumSize     = 4
	footerSize  = 4*footFields + sumSize
	postingSize = 5
)

func checksum(block []byte) uint32 { return uint32(xxhash.Sum64(block)) }

// A decoder reads from a block that has passed its checksum. Running short gives zeros.
type decoder []byte

func (d *decoder) take(n int) []byte {
	n = min(max(n, 0), len(*d))
	b := (*d)[:n]
	*d = (*d)[n:]
	return b
}

func (d *decoder) number() uint64 {
	n, size := binary.Uvarint(*d)
	if size <= 0 {
		size = len(*d)
	}
	d.take(size)
	return n
}

func (d *decoder) text() string { return string(d.take(int(d.number()))) }

func appendText(b []byte, s string) []byte {
	return append(binary.AppendUvarint(b, uint64(len(s))), s...)
}

const (
	standingFlag = 1 << iota
	agedFlag
	mentionsFlag
)

func (n *Entry) append(b []byte) []byte {
	var flags uint64
	if n.Standing {
		flags |= standingFlag
	}
	if n.Aged {
		flags |= agedFlag
	}
	if len(n.Mentions) > 0 {
		flags |= mentionsFlag
	}
	b = binary.AppendUvarint(binary.AppendUvarint(b, flags), uint64(n.Date.UnixMilli()))
	b = appendText(appendText(appendText(b, n.ID), n.Type), n.Text)
	if len(n.Mentions) > 0 {
		b = appendText(b, string(n.Mentions))
	}
	return b
}

func (d *decoder) entry() Entry {
	flags, date := d.number(), time.UnixMilli(int64(d.number())).UTC()
	n := Entry{Standing: flags&standingFlag != 0, Aged: flags&agedFlag != 0, Date: date, ID: d.text(), Type: d.text(), Text: d.text()}
	if flags&mentionsFlag != 0 {
		n.Mentions = d.take(int(d.number()))
	}
	return n
}
