package store

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/hookledger/hookledger/internal/fsx"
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
