package sessions

import (
	"container/heap"
	"iter"
	"math"
	"slices"
)

// A turn's score is BM25 over its own words and some of its neighbours', as a
// share of the best such score, plus the bonuses below. FTS5's own bm25 knows
// nothing of neighbours or sessions, and counts the turns that filters leave out.
const (
	bm25K1 = 0.9
	bm25B  = 0.4

	// A prompt answers the reply before it ("yes, do that"), and so inherits more
	// of its subject than of anything else nearby.
	replyWeight       = 0.75
	neighbourWeight   = 0.25
	maxFromNeighbours = 0.75 // in occurrences
	// The turns that have a term share this much more of its IDF, so that a
	// long turn with a rare word beats the short ones beside it.
	ownTermBonus = 0.25

	sessionBonus = 0.4 // for BM25 over the whole session, as a share of the best
	openingBonus = 0.1 // a session's first turn states its task
	dateBonus    = 1
	pairBonus    = 0.4 // of the commoner term's IDF, for two terms placed as in the query
	phraseBonus  = 10  // more than all the rest together

	// shortlist is how many of the best turns can get the pair bonus.
	shortlist = 250
)

// A ranking has the scores of a corpus's turns for a query.
type ranking struct {
	*corpus
	query     *searchQuery
	lists     []postingList // by term
	positions []int32       // of all postings
	idf       []float64     // by term

	termsIn               []termSet // by turn
	turnScores            []float32
	sessionScores         []float32
	bestTurn, bestSession float64
}

func newRanking(m *matcher) *ranking {
	c, lists := m.corpus, m.lists
	r := &ranking{
		corpus: c, query: m.query, lists: lists, positions: m.positions, idf: make([]float64, len(lists)),
		termsIn: make([]termSet, len(c.turns)), turnScores: make([]float32, len(c.turns)),
		sessionScores: make([]float32, len(c.sessionLengths)),
	}
	own, inherited := make([]float32, len(c.turns)), make([]float32, len(c.turns))
	for term, list := range lists {
		if len(list.postings) == 0 {
			continue
		}
		r.idf[term] = idf(list.frequency, len(c.turns))
		r.scoreTurns(term, own, inherited)
		r.scoreSessions(term)
	}
	const tiny = 1e-9 // a date alone scores no term
	r.bestTurn = max(float64(slices.Max(r.turnScores)), tiny)
	r.bestSession = max(float64(slices.Max(r.sessionScores)), tiny)
	return r
}

// idf is BM25's inverse document frequency.
func idf(withTerm float64, all int) float64 {
	without := max(float64(all)-withTerm, 0)
	return math.Log(1 + (without+0.5)/(withTerm+0.5))
}

// lengthNorm is what a term's count is divided by in one of so many texts.
func lengthNorm(length, totalLength, texts int) float32 {
	mean := max(float32(totalLength)/float32(texts), 1)
	return 1 - bm25B + bm25B*float32(length)/mean
}

func saturate(count float32) float32 { return count / (count + bm25K1) }

// scoreTurns adds a term to the turns' scores. It counts occurrences in own and inherited, and leaves them zero.
func (r *ranking) scoreTurns(term int, own, inherited []float32) {
	weight, postings := float32(r.idf[term]), r.lists[term].postings
	for _, p := range postings {
		norm := lengthNorm(int(r.turns[p.turn].length), r.length, len(r.turns))
		inPrompt := float32(p.inPrompt) / norm
		inReply := (p.count() - float32(p.inPrompt)) / norm
		own[p.turn] = inPrompt + inReply
		if r.hasPrevious(int(p.turn)) {
			inherited[p.turn-1] += neighbourWeight * (inPrompt + inReply)
		}
		if r.hasNext(int(p.turn)) {
			inherited[p.turn+1] += neighbourWeight*inPrompt + replyWeight*inReply
		}
		r.termsIn[p.turn] |= 1 << term
		r.turnScores[p.turn] += weight * ownTermBonus / float32(len(postings))
	}
	for _, p := range postings {
		for turn := max(int(p.turn)-1, 0); turn < min(int(p.turn)+2, len(r.turns)); turn++ {
			r.turnScores[turn] += weight * saturate(own[turn]+min(inherited[turn], maxFromNeighbours))
			own[turn], inherited[turn] = 0, 0
		}
	}
}

func (r *ranking) scoreSessions(term int) {
	list := &r.lists[term]
	counts, withTerm := make([]float32, len(r.sessionLengths)), 0
	for _, p := range list.postings {
		session := r.turns[p.turn].session
		if counts[session] == 0 {
			withTerm++
		}
		counts[session] += p.count()
	}
	shareRead := float64(len(list.postings)) / list.frequency
	weight := float32(idf(float64(withTerm)/shareRead, len(counts)))
	for session, count := range counts {
		norm := lengthNorm(r.sessionLengths[session], r.length, len(counts))
		r.sessionScores[session] += weight * saturate(count/norm)
	}
}

// looseMatches returns the turns that are about the query's words outside its phrases.
func (r *ranking) looseMatches() (turns []int) {
	for turn, terms := range r.termsIn {
		hasWords := terms != 0 && slices.ContainsFunc(r.query.evidence, terms.covers)
		isFromDate := r.query.onlyDates && r.query.closeness(r.turns[turn].startedAt) == 1
		if hasWords || isFromDate {
			turns = append(turns, turn)
		}
	}
	return turns
}

func (r *ranking) score(turn int) float64 {
	t := &r.turns[turn]
	score := float64(r.turnScores[turn])/r.bestTurn + sessionBonus*float64(r.sessionScores[t.session])/r.bestSession
	if !r.hasPrevious(turn) {
		score *= 1 + openingBonus
	}
	return score + dateBonus*r.query.closeness(t.startedAt)
}

// pairScore is the bonus for terms that follow each other as they do in the query.
func (r *ranking) pairScore(turn int) (bonus float64) {
	for _, pair := range r.query.pairs {
		if !r.termsIn[turn].covers(1<<pair.first | 1<<pair.second) {
			continue
		}
		seconds := r.positionsOf(pair.second, turn)
		isFollowed := func(first int32) bool {
			_, found := slices.BinarySearch(seconds, first+int32(pair.distance))
			return found
		}
		if slices.ContainsFunc(r.positionsOf(pair.first, turn), isFollowed) {
			bonus += pairBonus * min(r.idf[pair.first], r.idf[pair.second])
		}
	}
	return bonus / r.bestTurn
}

// positionsOf returns where a term is in a turn that has it.
func (r *ranking) positionsOf(term, turn int) []int32 {
	postings := r.lists[term].postings
	i, _ := slices.BinarySearchFunc(postings, turn, comparePosting)
	return r.positions[postings[i].start:postings[i].end]
}

// inOrder yields turns by score and then the newer first, with those that tie on both together.
func (r *ranking) inOrder(turns []int) iter.Seq[[]rankedTurn] {
	queue := make(rankQueue, len(turns))
	for i, turn := range turns {
		queue[i] = rankedTurn{turn: turn, score: r.score(turn), startedAt: r.turns[turn].startedAt}
	}
	heap.Init(&queue)
	var best []rankedTurn
	for len(best) < shortlist && len(queue) > 0 {
		best = append(best, queue.popTied()...)
	}
	for _, t := range best {
		t.score += r.pairScore(t.turn)
		heap.Push(&queue, t)
	}
	return func(yield func([]rankedTurn) bool) {
		for len(queue) > 0 {
			if !yield(queue.popTied()) {
				return
			}
		}
	}
}

type rankedTurn struct {
	turn      int
	score     float64
	startedAt int64
}

// A rankQueue is a heap with the best turn on top.
type rankQueue []rankedTurn

func (q rankQueue) Len() int      { return len(q) }
func (q rankQueue) Swap(i, j int) { q[i], q[j] = q[j], q[i] }
func (q *rankQueue) Push(t any)   { *q = append(*q, t.(rankedTurn)) }

func (q rankQueue) Less(i, j int) bool {
	if q[i].score != q[j].score {
		return q[i].score > q[j].score
	}
	return q[i].startedAt > q[j].startedAt
}

func (q *rankQueue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}

// popTied removes the best turn and all that tie with it, whose order here is an accident.
func (q *rankQueue) popTied() (tied []rankedTurn) {
	best := (*q)[0]
	for len(*q) > 0 && (*q)[0].score == best.score && (*q)[0].startedAt == best.startedAt {
		tied = append(tied, heap.Pop(q).(rankedTurn))
	}
	return tied
}
