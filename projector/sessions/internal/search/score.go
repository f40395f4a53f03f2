package search

import "math"

// A turn's score is BM25 over its own words and some of its neighbours', as a
// share of the best such score, plus the bonuses below.
const (
	saturation   = 0.9 // BM25's k1
	lengthEffect = 0.4 // BM25's b

	// A prompt answers the reply before it ("yes, do that"), and so inherits more
	// of its subject than of anything else nearby.
	replyLoan     = 0.75
	neighbourLoan = 0.25
	maxLoan       = 0.75 // in occurrences
	// The turns that have a term share this much more of its weight, so that a
	// long turn with a rare word beats the short ones beside it.
	holderBonus = 0.25

	sessionBonus = 0.4 // for BM25 over the whole session, as a share of the best
	openingBonus = 0.1 // a session's first turn states its task
	dateBonus    = 1
	pairBonus    = 0.4 // of the commoner term's weight, for two terms placed as in the query
	phraseBonus  = 10  // more than all the rest together
)

// A scorer adds up the terms of a query, for every turn of a corpus.
type scorer struct {
	*corpus
	held        []termSet // by turn
	own         []float32 // by turn
	ofSession   []float32
	weights     []float32   // by term
	frequencies []frequency // of the current term, by turn
	inSession   []int32     // of the current term, by session
	effects     [256]effect // by frequency
}

func newScorer(c *corpus, terms int) *scorer {
	s := &scorer{
		corpus: c, weights: make([]float32, terms),
		held: make([]termSet, len(c.turns)), own: make([]float32, len(c.turns)), frequencies: make([]frequency, len(c.turns)),
		ofSession: make([]float32, len(c.sessions)), inSession: make([]int32, len(c.sessions)),
	}
	for i := range s.effects {
		prompt, rest := float32(frequency(i).prompt()), float32(frequency(i).rest())
		s.effects[i] = effect{prompt + rest, neighbourLoan*prompt + replyLoan*rest}
	}
	return s
}

// rarity is BM25's inverse document frequency.
func rarity(holders, all int) float32 {
	return float32(math.Log(1 + (float64(all-holders)+0.5)/(float64(holders)+0.5)))
}

func saturate(count float32) float32 { return count / (count + saturation) }

// bulk is what a count is divided by, in a text so many times the mean length.
func bulk(length float32) float32 { return 1 - lengthEffect + lengthEffect*length }

// hold notes which turns have a term.
func (s *scorer) hold(term int, p *postings) {
	for _, turn := range p.turns {
		s.held[turn] |= 1 << term
	}
}

// add scores a term. Each turn and session gets its part in the same steps,
// whatever their order, so that rounding does not depend on it.
func (s *scorer) add(term int, p *postings) {
	weight := rarity(len(p.turns), s.size())
	s.weights[term] = weight
	bonus := weight * holderBonus / float32(len(p.turns))
	for i, turn := range p.turns {
		f := p.frequencies[i]
		s.frequencies[turn] = f
		s.own[turn] += bonus
		s.inSession[s.turns[turn].session] += int32(f.prompt() + f.rest())
	}
	if len(p.turns) > s.size()/8 { // then it is faster to ask no questions
		s.credit(none+1, int32(len(s.turns)), weight)
	} else {
		s.creditAround(p.turns, weight)
	}
	clear(s.frequencies)
	s.creditSessions()
}

// creditAround credits the turns that have the current term, and their neighbours, once each.
func (s *scorer) creditAround(holders []int32, weight float32) {
	for _, turn := range holders {
		s.credit(turn, turn+1, weight)
		if next := s.turns[turn].next; next != none && s.frequencies[next] == 0 {
			s.credit(next, next+1, weight)
		}
		if before := s.turns[turn].previous; before != none && s.frequencies[before]|s.frequencies[s.turns[before].previous] == 0 {
			s.credit(before, before+1, weight)
		}
	}
}

// An effect is how many occurrences a frequency counts as: in its own turn, and
// as a loan to the next.
type effect struct{ own, onward float32 }

// credit adds the current term to the scores of the turns from start up to end.
func (s *scorer) credit(start, end int32, weight float32) {
	turns, frequencies, effects := s.turns, s.frequencies, &s.effects
	for i := start; i < end; i++ {
		t := &turns[i]
		loan := effects[frequencies[t.previous]].onward*turns[t.previous].share +
			neighbourLoan*effects[frequencies[t.next]].own*turns[t.next].share
		s.own[i] += weight * saturate(effects[frequencies[i]].own*t.share+min(loan, maxLoan))
	}
}

func (s *scorer) creditSessions() {
	holders := 0
	for _, count := range s.inSession {
		holders += int(min(count, 1))
	}
	weight, mean := rarity(holders, len(s.sessions)), max(float32(s.length)/float32(len(s.sessions)), 1)
	for i, count := range s.inSession {
		s.ofSession[i] += weight * saturate(float32(count)/bulk(float32(s.sessions[i].length)/mean))
	}
	clear(s.inSession)
}
