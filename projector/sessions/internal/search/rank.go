package search

import (
	"cmp"
	"slices"
)

// shortlist is how many of the best turns are looked at for the order of their words.
const shortlist = 250

// A ranker picks the best of the scored turns.
type ranker struct {
	*scorer
	query    *query
	postings []*postings // by term

	bestOwn, bestSession float32
	left, right          []span // scratch
}

type candidate struct {
	turn  int32
	score float32
}

func (k *ranker) hits(limit int) (hits []Hit) {
	const tiny = 1e-9 // a date alone scores no term
	k.bestOwn, k.bestSession = max(slices.Max(k.own), tiny), max(slices.Max(k.ofSession), tiny)
	var best []candidate
	if len(k.query.phrases) > 0 {
		// The rarest terms are the quickest to read, and rule out the most.
		holders := func(joint [2]int) int { return len(k.postings[joint[0]].turns) + len(k.postings[joint[1]].turns) }
		for _, p := range k.query.phrases {
			slices.SortFunc(p.joints, func(a, b [2]int) int { return holders(a) - holders(b) })
		}
		best = k.best(limit, (*ranker).hasPhrases)
		for i := range best {
			best[i].score += phraseBonus
		}
	}
	if len(best) < limit && (len(k.query.evidence) > 0 || k.query.onlyDates) {
		quoting := map[int32]bool{}
		for _, c := range best {
			quoting[c.turn] = true
		}
		best = append(best, k.best(limit, func(k *ranker, turn int32) bool { return k.isAbout(turn) && !quoting[turn] })...)
	}
	best = k.first(best, limit)
	for i, c := range best {
		place := i
		if i > 0 && k.compare(c, best[i-1]) == 0 {
			place = hits[i-1].Place
		}
		id, _ := k.identify(c.turn)
		hits = append(hits, Hit{ID: id, Score: c.score, Place: place})
	}
	return hits
}

// best returns at least the best n of the turns that qualify.
func (k *ranker) best(n int, qualifies func(*ranker, int32) bool) []candidate {
	n = min(max(n, shortlist), k.size())
	var older, newer []candidate
	twin, last := k.twin(), int32(k.size())
	both(
		func() { newer = k.bestBetween(last/2, last, n, qualifies) },
		func() { older = twin.bestBetween(none, last/2, n, qualifies) })
	best := k.first(append(newer, older...), n)
	for i, c := range k.first(best, shortlist) {
		best[i].score += k.nearness(c.turn)
	}
	return best
}

// twin returns a ranker with the same scores, and scratch space of its own.
func (k *ranker) twin() *ranker {
	twin := &ranker{scorer: k.scorer, query: new(*k.query), bestOwn: k.bestOwn, bestSession: k.bestSession}
	for _, p := range k.postings {
		twin.postings = append(twin.postings, new(*p))
	}
	twin.query.phrases = nil
	for _, p := range k.query.phrases {
		twin.query.phrases = append(twin.query.phrases, p.withScratch())
	}
	return twin
}

// bestBetween is best among the turns after one and up to another. The test may be
// slow, and is put only to turns that are good enough so far.
func (k *ranker) bestBetween(after, last int32, n int, qualifies func(*ranker, int32) bool) (best []candidate) {
	worst, room := candidate{score: -1}, 2*n
	// Backwards, since the newer of two equals wins and tends to come later.
	for turn := last; turn > after; turn-- {
		if k.held[turn] == 0 && !k.query.onlyDates {
			continue
		}
		anyScore := worst.score < 0 // will do, until the room has been full
		if anyScore && !qualifies(k, turn) {
			continue
		}
		c := candidate{turn, k.score(turn)}
		if !anyScore && (c.score < worst.score || k.compare(c, worst) > 0 || !qualifies(k, turn)) {
			continue
		}
		best = append(best, c)
		if len(best) == room {
			best = k.first(best, n)
			worst, room = best[len(best)-1], 2*len(best)
		}
	}
	return k.first(best, n)
}

// first sorts candidates, and returns the first n and any that tie with the
// last. Those are never parted, since the order among them is an accident.
func (k *ranker) first(candidates []candidate, n int) []candidate {
	slices.SortFunc(candidates, k.compare)
	for n < len(candidates) && k.compare(candidates[n], candidates[n-1]) == 0 {
		n++
	}
	return candidates[:min(n, len(candidates))]
}

func (k *ranker) score(turn int32) float32 {
	t := &k.turns[turn]
	score := k.own[turn]/k.bestOwn + sessionBonus*k.ofSession[t.session]/k.bestSession
	if t.previous == none {
		score *= 1 + openingBonus
	}
	if len(k.query.dates) > 0 {
		score += dateBonus * closeness(k.query.dates, int64(k.times[turn]))
	}
	return score
}

func (k *ranker) isAbout(turn int32) bool {
	return slices.ContainsFunc(k.query.evidence, k.held[turn].covers) ||
		k.query.onlyDates && closeness(k.query.dates, int64(k.times[turn])) == 1
}

func (k *ranker) hasPhrases(turn int32) bool {
	occurrences := func(term int) []span {
		k.left = k.postings[term].spans(k.left[:0], turn)
		return k.left
	}
	positions := func(term int) []byte {
		if !k.held[turn].has(term) {
			return nil
		}
		return k.postings[term].in(turn)
	}
	for _, p := range k.query.phrases {
		if !k.held[turn].covers(p.needs) || !p.possible(positions) || len(p.find(occurrences)) == 0 {
			return false
		}
	}
	return true
}

// nearness is the bonus for terms that follow each other as they do in the query.
func (k *ranker) nearness(turn int32) (bonus float32) {
	for _, p := range k.query.pairs {
		if !k.held[turn].covers(1<<p.first | 1<<p.second) {
			continue
		}
		k.left, k.right = k.postings[p.first].spans(k.left[:0], turn), k.postings[p.second].spans(k.right[:0], turn)
		if slices.ContainsFunc(k.right, func(s span) bool {
			_, ok := endingAt(k.left, s.start-p.gap)
			return ok
		}) {
			bonus += pairBonus * min(k.weights[p.first], k.weights[p.second])
		}
	}
	return bonus / k.bestOwn
}

// compare puts the better candidate first.
func (k *ranker) compare(a, b candidate) int {
	if a.score != b.score {
		return cmp.Compare(b.score, a.score)
	}
	if k.times[a.turn] != k.times[b.turn] {
		return cmp.Compare(k.times[b.turn], k.times[a.turn])
	}
	_, x := k.identify(a.turn)
	_, y := k.identify(b.turn)
	return cmp.Compare(x, y)
}
