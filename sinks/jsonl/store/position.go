package store

import (
	"io"

	"github.com/cespare/xxhash/v2"
)

// A Position is a line of a session, counted from 0 over all its files. Line
// numbers survive compression and purging. Offset lets a reader seek to the line,
// if the live file still has a line with that Anchor there.
type Position struct {
	Line, Offset int64
	Anchor       uint64
}

// AnchorSize is enough of a line to include its id and its key.
const AnchorSize = 104

// Anchor returns a hash of a line's start, by which to recognize it.
func Anchor(line []byte) uint64 { return xxhash.Sum64(line[:min(len(line), AnchorSize)]) }

// ValidIn reports whether the live file still has p's line at p's Offset.
func (p Position) ValidIn(live io.ReaderAt) bool {
	start := make([]byte, AnchorSize)
	_, err := live.ReadAt(start, p.Offset)
	return err == nil && Anchor(start) == p.Anchor
}
