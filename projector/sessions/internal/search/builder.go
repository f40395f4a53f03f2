package search

import (
	"context"
	"sync"

	"github.com/hookledger/hookledger/internal/terms"
)

// textGap is the positions left empty between two texts of a turn, so that no
// phrase runs from one into the next.
const textGap = 8

// A builder collects the turns of a new segment in memory.
type builder struct {
	*vocabulary
	catalog catalog
	size    int // the bytes of text taken in
	inTurn  []*termList
	words   []occurrence // that wait for takeWords
	warmed  uint32       // keeps the compiler from dropping loads that are only to fill the cache
}

// An occurrence is a word on its way into its term's list.
type occurrence struct {
	word string
	span
	inPrompt bool

	recent *recentWord
	list   *termList
}

// wordsAtOnce is enough words to overlap their cache misses, and few enough to stay in the cache.
const wordsAtOnce = 128

// builders lets the next Writer start with the words that the last has stemmed.
var builders = sync.Pool{New: func() any { return &builder{vocabulary: newVocabulary()} }}

func (b *builder) add(t *Turn) {
	e := entry{offset: b.catalog.turns, id: t.ID, session: t.Session, position: int64(t.Position), time: t.Time.Unix()}
	base := 0
	for field, text := range t.texts() {
		end := base
		for w := range terms.Words(text) {
			end = base + w.Position + w.Width
			b.words = append(b.words, occurrence{word: text[w.Start:w.End], span: span{end - w.Width, end}, inPrompt: field == Prompt})
			if len(b.words) == wordsAtOnce {
				e.length += b.takeWords()
			}
		}
		base = end + textGap
		b.size += len(text)
	}
	e.length += b.takeWords()
	for _, l := range b.inTurn {
		l.post(e.offset, l.frequency)
		l.positions, l.frequency, l.end = append(l.positions, 0), 0, 0
	}
	b.inTurn = b.inTurn[:0]
	b.catalog.add(e, scope{t.Agent, t.Project})
}

// takeWords adds the waiting words to their lists, and returns how many count
// for the turn's length. Most of its time is cache misses, so each step is taken
// for all the words, in a loop whose loads need not wait for each other.
func (b *builder) takeWords() (length int) {
	words := b.words
	for i := range words {
		words[i].recent = b.placeOf(words[i].word)
	}
	for i := range words {
		b.warmed += words[i].recent.segment
	}
	for i := range words {
		words[i].list = b.listOf(words[i].word, words[i].recent)
	}
	for i := range words {
		b.warmed += uint32(len(words[i].list.positions) + words[i].list.end)
	}
	for i := range words {
		w, l := &words[i], words[i].list
		if l.term == "" {
			continue
		}
		if l.frequency == 0 {
			b.inTurn = append(b.inTurn, l)
		}
		l.positions = appendSpan(l.positions, w.span, l.end)
		l.frequency, l.end = l.frequency.plus(w.inPrompt), w.end
		if w.end-w.start == 1 && !l.stop {
			length++
		}
	}
	clear(words) // or they would keep texts alive
	b.words = words[:0]
	return length
}

// full reports whether the builder has taken all the memory that it may.
func (b *builder) full() bool { return b.size > 8<<20 || len(b.byTerm) > 100_000 }

func (b *builder) writeLists(ctx context.Context, out *pageWriter) error {
	var term []byte
	for _, l := range b.sorted() {
		term = append(term[:0], l.term...)
		if err := out.add(ctx, term, &l.list); err != nil {
			return err
		}
	}
	return nil
}

// reset makes the builder ready for another segment.
func (b *builder) reset() {
	b.nextSegment()
	b.catalog, b.size = catalog{}, 0
}
