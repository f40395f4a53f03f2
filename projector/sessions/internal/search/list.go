package search

import "bytes"

// A list says where one term occurs in one segment.
type list struct {
	// postings has, for each turn, the step from the offset before and a frequency.
	postings []byte
	// positions has, for each turn, its occurrences and then a zero byte.
	positions []byte
	last      int // the offset of the last turn
}

func (l *list) reset() { *l = list{postings: l.postings[:0], positions: l.positions[:0]} }

// post starts the next turn.
func (l *list) post(offset int, f frequency) {
	l.postings = append(appendCount(l.postings, offset-l.last), byte(f))
	l.last = offset
}

// join appends a list whose offsets count from base.
func (l *list) join(other list, base int) {
	d := decoder{data: other.postings}
	l.postings = append(appendCount(l.postings, base+d.count()-l.last), d.data[d.at:]...)
	l.positions = append(l.positions, other.positions...)
	l.last = base + other.last
}

// joinLive is join without the turns at the stale offsets.
func (l *list) joinLive(other list, base int, stale map[int]bool) {
	for d, offset := (decoder{data: other.postings}), 0; d.more(); {
		offset += d.count()
		f, size := frequency(d.byte()), bytes.IndexByte(other.positions, 0)+1
		if !stale[offset] {
			l.post(base+offset, f)
			l.positions = append(l.positions, other.positions[:size]...)
		}
		other.positions = other.positions[size:]
	}
}

// A frequency counts a term in a turn's prompt, up to 7, and in the rest, up to
// 31. More would hardly change a score.
type frequency uint8

func (f frequency) prompt() int { return int(f >> 5) }
func (f frequency) rest() int   { return int(f & 31) }

func (f frequency) plus(inPrompt bool) frequency {
	switch {
	case inPrompt && f.prompt() < 7:
		return f + 1<<5
	case !inPrompt && f.rest() < 31:
		return f + 1
	}
	return f
}

// A span is the positions from start up to end, counted in simple words.
type span struct{ start, end int }

// appendSpan stores an occurrence by its end, since compounds come in that
// order. No byte of it is zero.
func appendSpan(b []byte, s span, previousEnd int) []byte {
	step := (s.end - previousEnd + 1) << 1
	if s.end-s.start == 1 {
		return appendCount(b, step)
	}
	return appendCount(appendCount(b, step|1), s.end-s.start)
}

// decodeSpans appends the occurrences in the turn that positions starts with.
func decodeSpans(spans []span, positions []byte) []span {
	for d, end := (decoder{data: positions}), 0; ; {
		step, width := d.count(), 1
		if step == 0 {
			return spans
		}
		if step&1 != 0 {
			width = d.count()
		}
		end += step>>1 - 1
		spans = append(spans, span{end - width, end})
	}
}

// sketchSpans returns a bit for the end, modulo 64, of each occurrence in the turn
// that positions starts with. It fails if one is wider than a word.
func sketchSpans(positions []byte) (ends uint64, ok bool) {
	var end, flags, later byte
	for _, b := range positions {
		if b == 0 {
			break
		}
		// The later bytes of a step are multiples of 64, and count as a step of 0.
		step := b&^later | 2&later
		end, flags, later = end+step>>1-1, flags|step, byte(int8(b)>>7)
		ends |= 1 << (end & 63)
	}
	return ends, flags&1 == 0
}
