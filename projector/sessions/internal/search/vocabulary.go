package search

import (
	"cmp"
	"encoding/binary"
	"hash/maphash"
	"slices"
	"strings"

	"github.com/hookledger/hookledger/internal/terms"
)

// A termList is a list in the making.
type termList struct {
	list
	term string
	stop bool

	// In the turn that is being added:
	frequency frequency
	end       int // of the last occurrence
}

// A vocabulary gives each word the list of its term, in one segment at a time.
type vocabulary struct {
	// Stemming costs more than all the rest of indexing, so recent words are kept
	// from one segment to the next. A word takes the place of any with its hash.
	// They come first, so that each lies in one cache line.
	recent  [1 << 16]recentWord
	lists   []*termList // the first len(byTerm) are in use
	byTerm  map[string]int32
	seed    maphash.Seed
	segment uint32 // counts from 1
}

// A recentWord fits in a cache line, and has no pointer for the collector to follow.
type recentWord struct {
	word, term shortText
	segment    uint32 // in which list is right
	list       int32
}

type shortText struct {
	size  uint8
	bytes [27]byte
}

func (s *shortText) get() []byte     { return s.bytes[:s.size] }
func (s *shortText) set(text string) { s.size = uint8(copy(s.bytes[:], text)) }

func newVocabulary() *vocabulary {
	return &vocabulary{byTerm: map[string]int32{}, seed: maphash.MakeSeed(), segment: 1}
}

func (v *vocabulary) placeOf(word string) *recentWord {
	return &v.recent[maphash.String(v.seed, word)%uint64(len(v.recent))]
}

// listOf needs the word's placeOf.
func (v *vocabulary) listOf(word string, r *recentWord) *termList {
	if string(r.word.get()) != word {
		term := terms.Term(word)
		if max(len(word), len(term)) > len(r.word.bytes) {
			i := v.index(term)
			return v.lists[i]
		}
		r.word.set(word)
		r.term.set(term)
		r.segment, r.list = v.segment, v.index(term)
	} else if r.segment != v.segment {
		r.segment, r.list = v.segment, v.index(string(r.term.get()))
	}
	return v.lists[r.list]
}

func (v *vocabulary) index(term string) int32 {
	i, ok := v.byTerm[term]
	if !ok {
		i = int32(len(v.byTerm))
		if int(i) == len(v.lists) {
			v.lists = append(v.lists, &termList{})
		}
		l := v.lists[i]
		l.term, l.stop = strings.Clone(term), terms.IsStop(term) // or it would keep a whole text alive
		v.byTerm[l.term] = i
	}
	return i
}

// A sortedList has the start of its term at hand, which settles most comparisons.
type sortedList struct {
	prefix uint64
	*termList
}

// sorted returns the lists that have postings, in order of term.
func (v *vocabulary) sorted() []sortedList {
	sorted := make([]sortedList, 0, len(v.byTerm))
	for _, l := range v.lists[:len(v.byTerm)] {
		if len(l.postings) > 0 {
			var prefix [8]byte
			copy(prefix[:], l.term)
			sorted = append(sorted, sortedList{binary.BigEndian.Uint64(prefix[:]), l})
		}
	}
	slices.SortFunc(sorted, func(a, b sortedList) int {
		if a.prefix != b.prefix {
			return cmp.Compare(a.prefix, b.prefix)
		}
		return strings.Compare(a.term, b.term)
	})
	return sorted
}

// nextSegment empties the lists. It keeps their memory, unless that is much.
func (v *vocabulary) nextSegment() {
	const manyLists, longList = 1 << 15, 1 << 12
	for _, l := range v.lists[:len(v.byTerm)] {
		l.reset()
		if cap(l.positions) > longList {
			l.list = list{}
		}
	}
	clear(v.byTerm)
	if len(v.lists) > manyLists {
		v.lists, v.byTerm = nil, map[string]int32{}
	}
	v.segment++
}
