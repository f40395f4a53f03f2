package edits

import (
	"encoding/binary"
	"iter"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Fingerprint identifies a line's text, without regard to white space. That of a
// blank line is zero.
type Fingerprint struct {
	// Hash is polynomial, so that the hash of joined texts follows from theirs.
	Hash uint32
	// Size is the number of bytes that count, up to MaxSize.
	Size uint8
}

// MaxSize is the Size of all long lines.
const MaxSize = math.MaxUint8

const hashBase = 0x9E3779B1

// FingerprintOf returns a line's fingerprint.
func FingerprintOf(line string) Fingerprint {
	var hash uint32
	size := 0
	for i := range len(line) {
		c := line[i]
		if c >= utf8.RuneSelf {
			return fingerprintOfBytes(Squeeze(line))
		}
		if c > ' ' {
			hash = hash*hashBase + uint32(c)
			size++
		}
	}
	return Fingerprint{hash, uint8(min(size, MaxSize))}
}

func fingerprintOfBytes(text string) Fingerprint {
	var hash uint32
	for i := range len(text) {
		hash = hash*hashBase + uint32(text[i])
	}
	return Fingerprint{hash, uint8(min(len(text), MaxSize))}
}

// Squeeze returns the part of a line that its fingerprint covers.
func Squeeze(line string) string {
	return strings.Map(func(r rune) rune {
		const byteOrderMark = '\ufeff'
		if r <= ' ' || r == byteOrderMark || unicode.IsSpace(r) {
			return -1
		}
		return r
	}, line)
}

// An Outline is a File's lines without their text: six bytes for each that is not blank.
type Outline []byte

const outlineEntry = 6

var outlineOps = [...]Op{Keep, Add, Remove, Hunk}

// Outline returns the outline of the file's change.
func (f *File) Outline() Outline {
	outline := make(Outline, 0, outlineEntry*len(f.Lines))
	for _, line := range f.Lines {
		fingerprint := FingerprintOf(line.Text)
		if fingerprint.Size == 0 {
			continue
		}
		outline = outline.with(line.Op, fingerprint)
	}
	return outline
}

func (o Outline) with(op Op, line Fingerprint) Outline {
	return binary.LittleEndian.AppendUint32(append(o, byte(slices.Index(outlineOps[:], op)), line.Size), line.Hash)
}

// Adds reports whether a line is among those that the change adds.
func (o Outline) Adds(wanted Fingerprint) bool {
	for op, line := range o.Lines() {
		if op == Add && line == wanted {
			return true
		}
	}
	return false
}

// Lines yields the outline's lines in order.
func (o Outline) Lines() iter.Seq2[Op, Fingerprint] {
	return func(yield func(Op, Fingerprint) bool) {
		for rest := o; len(rest) >= outlineEntry; rest = rest[outlineEntry:] {
			op := outlineOps[int(rest[0])%len(outlineOps)]
			if !yield(op, Fingerprint{binary.LittleEndian.Uint32(rest[2:]), rest[1]}) {
				return
			}
		}
	}
}
