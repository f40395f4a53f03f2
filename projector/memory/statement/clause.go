package statement

import "slices"

// A mood is the grammatical form of a clause.
type mood uint8

const (
	fragment mood = iota // no verb that the lexicon knows
	telling
	ordering
	asking
)

// A clause is the unit that is judged.
type clause struct {
	source string // the sentence that the words point into
	lang   *language
	whole  []word // with the filler
	words  []word // without it
	main   int    // where the main clause starts, after "in CI," or "when you commit,"
	lead   mark   // of the filler
	all    mark   // of the words
	mood   mood
}

func marksOf(words []word) (m mark) {
	for i := range words {
		m |= words[i].mark
	}
	return m
}

// markAt returns the marks of words[i], or none past either end.
func markAt(words []word, i int) mark {
	if i < 0 || i >= len(words) {
		return 0
	}
	return words[i].mark
}

// find returns the first word from i on with any of the marks, or len(words).
func find(words []word, i int, m mark) int {
	for i < len(words) && !words[i].has(m) {
		i++
	}
	return min(i, len(words))
}

// skip returns the first word from i on with none of the marks, or len(words).
func skip(words []word, i int, m mark) int {
	for i < len(words) && words[i].has(m) {
		i++
	}
	return min(i, len(words))
}

func (c *clause) start() int      { return c.whole[0].start }
func (c *clause) body() []word    { return c.words[c.main:] }
func (c *clause) head() mark      { return markAt(c.words, c.main) }
func (c *clause) fronted() []word { return c.words[:c.main] }

// opposes reports whether the clause opens with "but".
func (c *clause) opposes() bool {
	return slices.ContainsFunc(c.whole[:min(2, len(c.whole))], func(w word) bool { return w.has(conjunction) && w.has(adverb) })
}

// isReport reports whether the clause gives the words of a third party.
func (c *clause) isReport() bool {
	i := find(c.words, 0, reported)
	return i < len(c.words) && !markAt(c.words, skipBack(c.words, i-1, adverb|finite|past)).has(me|we)
}

func skipBack(words []word, i int, m mark) int {
	for i >= 0 && words[i].has(m) && !words[i].has(me|we) {
		i--
	}
	return i
}

// lookahead bounds, in words, the search for a clause's verb.
const lookahead = 12

// parse splits a sentence into clauses.
func parse(text string, words []word, lang *language) []clause {
	var clauses []clause
	from := 0
	for from < len(words) {
		c := clause{source: text, lang: lang}
		first := from + leadLength(words[from:])
		main := first + frontLength(words[first:], lang)
		end := main
		for end < len(words) && (end == main || !startsClause(words, end, lang)) {
			end++
		}
		last := end
		for last > main+1 && isTrailing(words, last-1) {
			last--
		}
		c.whole, c.words, c.main = words[from:end], words[first:last], main-first
		if lang == &english {
			guessVerb(c.body())
		}
		c.lead, c.all = marksOf(words[from:first])|marksOf(words[last:end])&(aside|keep), marksOf(c.words)
		c.mood = moodOf(&c)
		clauses, from = append(clauses, c), end
	}
	if n := len(clauses); n > 0 && hasAnySuffix(text, "?", "？", "?!", "?)") {
		markQuestion(clauses)
	}
	return clauses
}

// markQuestion spreads a question mark back to the clause that asks. With no
// such clause the whole sentence is in doubt: "we use pnpm, right?".
func markQuestion(clauses []clause) {
	from := slices.IndexFunc(clauses, func(c clause) bool { return c.mood == asking || c.all.has(ask) })
	if last := len(clauses) - 1; from < 0 && clauses[last].mood == ordering || from == last && from > 0 && len(clauses[last].words) > 3 {
		from = last
	} else if from < 0 || len(clauses[from].words) <= 3 && !clauses[from].all.has(ask) {
		from = 0
	}
	for i := from; i < len(clauses); i++ {
		clauses[i].mood = asking
	}
}

// leadLength counts the words of filler, and of a heading such as "team rule:".
func leadLength(words []word) int {
	i := 0
	for i < len(words) {
		if n := headingLength(words[i:]); n > 0 {
			i += n
			continue
		}
		// "no" and "right" are filler only before a pause.
		if w := words[i]; !w.has(opening) || w.has(negation|verb|lasting) && !w.has(keep) && i+1 < len(words) && !words[i+1].has(pause|we|me) {
			break
		}
		i++
	}
	return i
}

// headingLength measures a heading at the front of words, or returns 0. If it
// announces a rule or a decision, its colon is marked as asking for a memory.
func headingLength(words []word) int {
	words = words[:min(len(words), lookahead)]
	end := find(words, 0, pause)
	if end == len(words) {
		return 0
	}
	m, colon := marksOf(words[:end]), words[end].key == ":"
	announces := m.has(ruleNoun) || m.has(deciding) && m.has(deictic) // "option B it is:"
	switch {
	case !announces && !m.has(keep) && !words[0].has(aside),
		!colon && (end > 2 || !m.has(ruleNoun)),
		words[0].has(verb|question) && !words[0].has(keep|ruleNoun|workflow),
		m.has(scoped | moment | ask | unreal | everywhere | reported | handover),
		m.has(copula|must|stative) && !m.has(ruleNoun):
		return 0
	case announces:
		words[end].mark |= keep
	}
	return end + 1
}

// isTrailing tells what may be cut from the end of a clause.
func isTrailing(words []word, i int) bool {
	w := words[i]
	return w.has(pause|aside) || w.has(filler|keep) && (words[i-1].has(pause) || w.has(adverb) && !w.has(additive))
}

// frontLength counts the words before the main clause.
func frontLength(words []word, lang *language) int {
	const frames = standing | project | everywhere | scoped | moment | revision | nowadays
	i := 0
	for i < len(words) {
		w := words[i]
		switch {
		case w.has(frames) && !w.has(prohibit|deciding|changed) && !isSubject(words, i), i > 0 && w.has(opening) && !w.has(negation):
			i++
		case w.has(subordinator | recurring | preposition | purpose):
			n := phraseLength(words[i:], lang)
			if n == 0 {
				return i
			}
			i += n
		default:
			return i
		}
	}
	return 0
}

// isSubject tells "this repo uses" from "in this repo".
func isSubject(words []word, i int) bool {
	return words[i].has(project|everywhere) && words[i].has(asset)
}

// phraseLength measures a fronted phrase, which ends at a comma or where a main
// clause plainly starts.
func phraseLength(words []word, lang *language) int {
	words = words[:min(len(words), 2*lookahead)]
	if end := find(words, 1, pause); end < len(words)-1 && !marksOf(words[min(2, end):end]).has(we|me|habit) || end < len(words)-1 && words[0].has(subordinator) && words[end+1].has(verb) {
		return end + 1
	}
	if words[0].has(recurring) && (markAt(words, 1).has(verb|prohibit|habit) || markAt(words, 1).has(me|we) && markAt(words, 2).has(liking|wanting|habit)) {
		return 1
	}
	for i := 2; i < len(words) && !lang.freeOrder; i++ {
		if w := words[i]; w.has(we|me|habit|prohibit|ask) && !words[i-1].has(you|we|me) ||
			w.has(verb) && !words[i-1].has(you|we|me|definite|indefinite|preposition|generic|negation|adverb|conjunction|our) {
			return i
		}
	}
	return 0
}

// startsClause reports whether a new clause starts at words[i].
func startsClause(words []word, i int, lang *language) bool {
	w := words[i]
	if w.has(reason) || w.has(ask) && w.has(you) {
		return true
	}
	if !w.has(pause | conjunction) {
		return false
	}
	next := words[i:min(len(words), i+lookahead)]
	first := skip(next, 0, opening&^keep)
	if marksOf(next[:first]).has(negation) && !markAt(next, first).has(we|me) {
		return false // ", no exceptions"
	}
	next = next[first:]
	next = next[:find(next, 0, pause)]
	if len(next) == 0 {
		return false
	}
	if next[0].mark == adverb && markAt(next, 1).has(verb) {
		next = next[1:]
	}
	head, rest := next[0].mark, next[1:]
	switch {
	case head.has(keep):
		return len(rest) > 0 || w.has(pause)
	case head.has(question) && len(rest) == 0:
		return false // a tag: ", don't we"
	case head.has(habit):
		return markAt(rest, 0).has(verb) || lang.freeOrder && len(rest) > 2
	case head.has(we|me|ask|prohibit|reason|standing) || head == anaphor && w.has(pause):
		return len(rest) > 0
	case head.has(verb) && len(rest) > 0 && (w.has(pause) || head.has(task) && marksOf(rest).has(deictic|definite|anaphor)):
		return true
	case !w.has(pause):
		return (w.has(adverb) || head.has(definite|anaphor|deictic|our|nowadays)) && marksOf(next).has(inflected|trouble)
	}
	return head.has(question) && !head.has(subordinator) || !head.has(subordinator|retract) && marksOf(next).has(inflected|trouble|question)
}

func moodOf(c *clause) mood {
	body := c.body()
	switch head := c.head(); {
	case len(body) == 0:
		return fragment
	case head.has(question) && (!head.has(subordinator) || markAt(body, 1).has(question)) && c.lang != &chinese,
		body[len(body)-1].has(question) && markAt(body, len(body)-2).has(pause), c.lang.freeOrder && c.lang != &german && c.all.has(question):
		return asking
	case head.has(deciding):
		return telling
	case c.order() < len(body):
		return ordering
	case marksOf(body).has(inflected | we | me):
		return telling
	}
	return fragment
}

// order returns where in the body the verb of an order is, or len(body).
func (c *clause) order() int {
	body := c.body()
	i := 0
	if markAt(body, 0).has(you) && markAt(body, 1).has(must|should) {
		i = 2
	}
	from := i
	for i < len(body) && body[i].has(habit|prohibit|adverb|ask|filler) && !body[i].has(verb) {
		i++
	}
	before, m := marksOf(body[from:i]), markAt(body, i)
	switch {
	case i == len(body):
	case before.has(prohibit|ask) && !m.has(past), m.has(verb) && !startsSubject(body, i):
		return i
	case (before.has(habit) || from > 0 || c.main > 0 && markAt(body, i+1).has(anaphor|definite|indefinite|me)) &&
		c.lang == &english && m&^workflow == 0 && !isParticiple(body[i]):
		return i // a verb that the lexicon lacks
	case c.lang.freeOrder && !marksOf(body).has(we|me|copula|finite|past):
		if last := len(body) - 1; c.lang != &chinese && body[last].has(verb) {
			return last
		} else if j := find(body, 0, prohibit|ask); j < len(body) {
			return min(j+1, last)
		}
	}
	return len(body)
}

// startsSubject tells "release builds are signed" from "release the build".
func startsSubject(words []word, i int) bool {
	if i > 0 {
		return false
	}
	const closed = definite | indefinite | deictic | anaphor | our | me | we | generic | preposition | purpose | subordinator | pause | question | conjunction | retract | adverb
	for j := 1; j < min(len(words), 4); j++ {
		if w := words[j]; w.has(copula|must|should|finite|changed) || w.has(stative) && !w.has(workflow|asset) && (j > 1 || !w.has(verb)) {
			return true
		} else if w.has(closed) {
			break
		}
	}
	return false
}
