package store

import (
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/internal/textio"
)

// A Summary is what writers need to know of a part. A compressed part opens
// with its summary in a frame that zstd skips, so that they need no decompressor:
//
//	magic, size                          uint32 each
//	time of the last event               int64, in milliseconds
//	number of origins                    uint32
//	  each: name length, name, last seq  uint16, bytes, int64
//	each line: key, variant, kind        16 bytes, uint32, uint32 (its lowest bit: fromHook)
//	xxHash64 of all that follows size    uint64
//
// Integers are little-endian.
type Summary struct {
	Last    time.Time
	seqs    map[string]int64
	records []lineRecord
}

const (
	summaryMagic   = 0x184D2A58
	lineRecordSize = 24
)

var le = binary.LittleEndian

// Summarize reads plain lines.
func Summarize(r io.Reader) (Summary, error) {
	s := newSummary()
	err := EachHead(r, func(_ textio.Line, h *Head) error {
		s.add(h)
		return nil
	})
	return s, err
}

func newSummary() Summary { return Summary{seqs: map[string]int64{}} }

// add takes the head of the next line, which is nil if that is damaged.
func (s *Summary) add(h *Head) {
	if h == nil {
		s.records = append(s.records, lineRecord{})
		return
	}
	s.records = append(s.records, h.lineRecord())
	s.seqs[h.Origin] = max(s.seqs[h.Origin], h.Seq)
	s.Last = h.Time
}

// Lines returns the number of lines in the part.
func (s *Summary) Lines() int { return len(s.records) }

// Keys returns the idempotency keys of the part's lines, tombstones aside.
func (s *Summary) Keys() (keys []string) {
	for _, t := range s.records {
		if t.kind != 0 && t.variant&purgedFlag == 0 {
			keys = append(keys, hex.EncodeToString(t.key[:]))
		}
	}
	return keys
}

// InheritSeqs takes over the last seqs of the part that this one replaces, so that
// those of lost lines are not given out again.
func (s *Summary) InheritSeqs(earlier Summary) {
	for origin, seq := range earlier.seqs {
		s.seqs[origin] = max(s.seqs[origin], seq)
	}
}

// Frame returns the summary as a skippable zstd frame.
func (s *Summary) Frame() []byte {
	b := le.AppendUint64(nil, uint64(s.Last.UnixMilli()))
	b = le.AppendUint32(b, uint32(len(s.seqs)))
	for _, origin := range slices.Sorted(maps.Keys(s.seqs)) {
		name := origin[:min(len(origin), 1<<10)]
		b = le.AppendUint16(b, uint16(len(name)))
		b = append(b, name...)
		b = le.AppendUint64(b, uint64(s.seqs[origin]))
	}
	for _, t := range s.records {
		kind := t.kind
		if !t.fromHook {
			kind &^= 1
		}
		b = append(b, t.key[:]...)
		b = le.AppendUint32(b, t.variant)
		b = le.AppendUint32(b, kind)
	}
	b = le.AppendUint64(b, xxhash.Sum64(b))
	header := le.AppendUint32(nil, summaryMagic)
	header = le.AppendUint32(header, uint32(len(b)))
	return append(header, b...)
}

// Summary reads the part's summary.
func (p Part) Summary() (Summary, error) {
	f, err := fsx.Open(p.Path, os.O_RDONLY)
	if err != nil {
		return Summary{}, err
	}
	defer f.Close()
	if !p.Compressed() {
		return Summarize(f)
	}
	s, b, err := readSummary(f)
	if err != nil {
		return s, fmt.Errorf("%s: %w", p.Path, err)
	}
	for ; len(b) >= lineRecordSize; b = b[lineRecordSize:] {
		t := lineRecord{key: [16]byte(b), variant: le.Uint32(b[16:]), kind: le.Uint32(b[20:])}
		t.fromHook = t.kind&1 == 1
		if t.kind != 0 {
			t.kind |= 1
		}
		s.records = append(s.records, t)
	}
	return s, nil
}

var errSummaryDamaged = errors.New("its summary is damaged")

// readSummary returns a compressed part's summary, with its line records undecoded.
func readSummary(part io.ReaderAt) (s Summary, records []byte, err error) {
	var header [8]byte
	_, _ = part.ReadAt(header[:], 0) // what is missing fails the checks below
	size := int64(le.Uint32(header[4:]))
	if size < 20 || le.Uint32(header[:]) != summaryMagic {
		return s, nil, errSummaryDamaged
	}
	// Check that the last byte exists before allocating that much.
	if n, _ := part.ReadAt(make([]byte, 1), 8+size-1); n == 0 {
		return s, nil, errSummaryDamaged
	}
	b, end := make([]byte, size), size-8
	if _, err := part.ReadAt(b, 8); err != nil || xxhash.Sum64(b[:end]) != le.Uint64(b[end:]) {
		return s, nil, errSummaryDamaged
	}
	s = Summary{Last: time.UnixMilli(int64(le.Uint64(b))), seqs: map[string]int64{}}
	origins := le.Uint32(b[8:])
	for b = b[12:end]; origins > 0; origins-- {
		if len(b) < 10 || len(b) < 10+int(le.Uint16(b)) {
			return Summary{}, nil, errSummaryDamaged
		}
		n := 2 + int(le.Uint16(b))
		s.seqs[string(b[2:n])] = int64(le.Uint64(b[n:]))
		b = b[n+8:]
	}
	return s, b, nil
}
