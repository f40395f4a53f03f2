package store

import (
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/internal/textio"
)

// CompressedSuffix ends the name of a compressed part.
const CompressedSuffix = ".zst"

const partName = "events.%012d-%012d.jsonl"

// A Part is a closed file that holds a session's lines from First up to End,
// less any that a repair took out.
// The live file holds those after the last part. A part is plain for a moment
// before it is compressed, or for longer after a kill.
type Part struct {
	Path       string
	First, End int64
}

// PartPath returns the path of a plain part.
func (s *Store) PartPath(ref Ref, first, end int64) string {
	return s.SessionPath(ref, fmt.Sprintf(partName, first, end))
}

// Compressed reports whether the part is zstd.
func (p Part) Compressed() bool { return strings.HasSuffix(p.Path, CompressedSuffix) }

// Parts lists a session's parts in order.
func (s *Store) Parts(ref Ref) (parts []Part, err error) {
	dir := s.SessionPath(ref)
	files, err := fsx.ReadDir(dir)
	for _, file := range files {
		name := strings.TrimSuffix(file.Name(), CompressedSuffix)
		if len(name) != len("events.-.jsonl")+2*12 {
			continue
		}
		p := Part{Path: filepath.Join(dir, file.Name())}
		if _, err := fmt.Sscanf(name, "events.%12d-%12d.jsonl", &p.First, &p.End); err != nil {
			continue
		}
		// Where both forms exist, the compressed one is whole, and sorts second.
		if n := len(parts); n > 0 && parts[n-1].First == p.First {
			parts = parts[:n-1]
		}
		parts = append(parts, p)
	}
	return parts, err
}

// A Summary is what writers need to know of a part. A compressed part opens
// with its summary in a frame that zstd skips, so that they need no decompressor:
//
//	magic, size                          uint32 each
//	time of the last event               int64, in milliseconds
//	number of origins                    uint32
//	  each: name length, name, last seq  uint16, bytes, int64
//	each line: key, variant, kind        16 bytes, uint32, uint32 (its lowest bit: fired)
//	xxHash64 of all that follows size    uint64
//
// Integers are little-endian.
type Summary struct {
	Last   time.Time
	seqs   map[string]int64
	traces []trace
}

const (
	summaryMagic = 0x184D2A58
	traceSize    = 24
)

var le = binary.LittleEndian

// Summarize reads plain lines.
func Summarize(r io.Reader) (Summary, error) {
	s := Summary{seqs: map[string]int64{}}
	err := EachHead(r, func(_ textio.Line, h *Head) error {
		if h == nil {
			s.traces = append(s.traces, trace{})
			return nil
		}
		s.traces, s.seqs[h.Origin], s.Last = append(s.traces, h.trace()), max(s.seqs[h.Origin], h.Seq), h.Time
		return nil
	})
	return s, err
}

// Lines returns the number of lines in the part.
func (s *Summary) Lines() int { return len(s.traces) }

// Keys returns the idempotency keys of the part's lines, tombstones aside.
func (s *Summary) Keys() (keys []string) {
	for _, t := range s.traces {
		if t.kind != 0 && t.variant&purgedFlag == 0 {
			keys = append(keys, hex.EncodeToString(t.key[:]))
		}
	}
	return keys
}

// Succeed takes over the last seqs of the part that this one replaces, so that
// those of lost lines are not given out again.
func (s *Summary) Succeed(earlier Summary) {
	for origin, seq := range earlier.seqs {
		s.seqs[origin] = max(s.seqs[origin], seq)
	}
}

// Frame returns the summary as a skippable zstd frame.
func (s *Summary) Frame() []byte {
	b := le.AppendUint32(le.AppendUint64(nil, uint64(s.Last.UnixMilli())), uint32(len(s.seqs)))
	for _, origin := range slices.Sorted(maps.Keys(s.seqs)) {
		name := origin[:min(len(origin), 1<<10)]
		b = le.AppendUint64(append(le.AppendUint16(b, uint16(len(name))), name...), uint64(s.seqs[origin]))
	}
	for _, t := range s.traces {
		kind := t.kind
		if !t.fired {
			kind &^= 1
		}
		b = le.AppendUint32(le.AppendUint32(append(b, t.key[:]...), t.variant), kind)
	}
	b = le.AppendUint64(b, xxhash.Sum64(b))
	return append(le.AppendUint32(le.AppendUint32(nil, summaryMagic), uint32(len(b))), b...)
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
	for ; len(b) >= traceSize; b = b[traceSize:] {
		t := trace{key: [16]byte(b), variant: le.Uint32(b[16:]), kind: le.Uint32(b[20:])}
		t.fired = t.kind&1 == 1
		if t.kind != 0 {
			t.kind |= 1
		}
		s.traces = append(s.traces, t)
	}
	return s, nil
}

// readSummary returns a compressed part's summary, with its traces as they are stored.
func readSummary(part io.ReaderAt) (s Summary, traces []byte, err error) {
	damaged := errors.New("its summary is damaged")
	var header [8]byte
	_, _ = part.ReadAt(header[:], 0) // what is missing fails the checks below
	size := int64(le.Uint32(header[4:]))
	// Its last byte shows that the size is real, before that much memory is taken.
	if n, _ := part.ReadAt(make([]byte, 1), 8+size-1); n == 0 || size < 20 || le.Uint32(header[:]) != summaryMagic {
		return s, nil, damaged
	}
	b, end := make([]byte, size), size-8
	if _, err := part.ReadAt(b, 8); err != nil || xxhash.Sum64(b[:end]) != le.Uint64(b[end:]) {
		return s, nil, damaged
	}
	s = Summary{Last: time.UnixMilli(int64(le.Uint64(b))), seqs: map[string]int64{}}
	origins := le.Uint32(b[8:])
	for b = b[12:end]; origins > 0; origins-- {
		if len(b) < 10 || len(b) < 10+int(le.Uint16(b)) {
			return Summary{}, nil, damaged
		}
		n := 2 + int(le.Uint16(b))
		s.seqs[string(b[2:n])], b = int64(le.Uint64(b[n:])), b[n+8:]
	}
	return s, b, nil
}
