package search

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
	"sort"
)

// A phrase is a quotation from the query. Where it has a compound, a turn may
// have either that or its parts: "GitHub app" matches "github app".
type phrase struct {
	steps []step // in order of their ends
	width int
	needs termSet // the terms that no other step can stand in for
	// joints are the pairs of such terms that follow each other. possible tries the first of them first.
	joints [][2]int

	reached  [][]span // scratch: the matches up to each position, in order of their ends
	sketched []uint64 // scratch: the same, for possible
}

// A step leads from one position in a phrase to a later one.
type step struct {
	span
	term int
}

func (q *query) addPhrase(words []word) {
	var p phrase
	for _, w := range words {
		if q.add(w.term) == 0 {
			break
		}
		start := w.Position - words[0].Position
		p.width = start + w.Width
		p.steps = append(p.steps, step{span{start, p.width}, slices.Index(q.terms, w.term)})
	}
	if p.width > 0 {
		var last step // that is needed
		for _, s := range p.steps {
			if !slices.ContainsFunc(p.steps, func(other step) bool { return other != s && other.start < s.end && s.start < other.end }) {
				if p.needs != 0 && last.end == s.start {
					p.joints = append(p.joints, [2]int{last.term, s.term})
				}
				p.needs, last = p.needs|1<<s.term, s
			}
		}
		q.phrases = append(q.phrases, p.withScratch())
	}
}

// withScratch returns a copy that one goroutine can match with.
func (p *phrase) withScratch() *phrase {
	return &phrase{
		steps: p.steps, width: p.width, needs: p.needs, joints: p.joints,
		reached: make([][]span, p.width+1), sketched: make([]uint64, p.width+1),
	}
}

// possible rules out most turns that lack the phrase, at a fraction of the cost
// of find. It follows the ends of the matches modulo 64.
func (p *phrase) possible(positions func(term int) []byte) bool {
	if len(p.joints) > 1 {
		left, plain := sketchSpans(positions(p.joints[0][0]))
		if right, simple := sketchSpans(positions(p.joints[0][1])); plain && simple && right&bits.RotateLeft64(left, 1) == 0 {
			return false
		}
	}
	reached := p.sketched
	clear(reached)
	reached[0] = math.MaxUint64
	for _, s := range p.steps {
		before := reached[s.start]
		if before == 0 {
			continue
		}
		if ends, simple := sketchSpans(positions(s.term)); simple {
			reached[s.end] |= ends & bits.RotateLeft64(before, 1)
		} else {
			reached[s.end] = math.MaxUint64
		}
	}
	return reached[p.width] != 0
}

// find returns where the phrase is in a text, given where each term is. The
// result is valid until the next call.
func (p *phrase) find(occurrences func(term int) []span) []span {
	for i := range p.reached {
		p.reached[i] = p.reached[i][:0]
	}
	for _, s := range p.steps {
		before, after := p.reached[s.start], p.reached[s.end]
		secondWay := len(after) > 0
		if s.start == 0 {
			after = append(after, occurrences(s.term)...)
		} else if len(before) > 0 {
			for _, o := range occurrences(s.term) {
				if begun, ok := endingAt(before, o.start); ok {
					after = append(after, span{begun.start, o.end})
				}
			}
		}
		if secondWay {
			slices.SortStableFunc(after, func(a, b span) int { return cmp.Compare(a.end, b.end) })
		}
		p.reached[s.end] = after
	}
	return p.reached[p.width]
}

// endingAt looks among spans that are in order of their ends.
func endingAt(spans []span, end int) (span, bool) {
	i := sort.Search(len(spans), func(i int) bool { return spans[i].end >= end })
	if i == len(spans) || spans[i].end != end {
		return span{}, false
	}
	return spans[i], true
}
