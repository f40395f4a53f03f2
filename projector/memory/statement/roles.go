package statement

import (
	"slices"
	"strings"
)

// A roleReader gives each content word of one clause its role.
type roleReader struct {
	*profile
	c      *clause
	from   int  // the clause's first term
	third  bool // its subject is a thing
	verbAt int  // that subject's verb

	at         role // of the next term
	link       string
	denied     bool
	negative   bool
	choosing   bool // the object is the value, as after "use"
	succeeding bool // the rest is the theme, as after "took over"
}

// readRoles adds the terms of a clause to p, and reports whether it is negative.
func readRoles(p *profile, c *clause) (negative bool) {
	r := roleReader{profile: p, c: c, from: len(p.terms), at: scope, verbAt: c.main + c.verbAfterSubject()}
	r.third = c.mood != ordering && c.subject() == len(c.body())
	for i, w := range c.words {
		if i == c.main {
			r.at, r.link, r.denied = theme, "", false
		}
		if isNaming(r.text(i)) {
			p.terms, r.at = append(p.terms, term{key: "@name", role: theme}), value
			continue
		}
		if i >= c.main && !r.succeeding {
			r.steer(i)
		}
		if isContent(w) {
			r.take(i)
		}
		if i == r.verbAt && r.third && !r.succeeding {
			r.endSubject(i)
		}
	}
	p.settle(r.from)
	return r.negative
}

func (r *roleReader) text(i int) string { return r.c.source[r.c.words[i].start:r.c.words[i].end] }
func (r *roleReader) started() bool     { return len(r.terms) > r.from }

// steer follows a word that changes the role or polarity of the next ones.
func (r *roleReader) steer(i int) {
	c, w := r.c, r.c.words[i]
	switch denies := w.has(retract|negation) && !w.has(wanting); {
	case denies && !w.has(changed) && r.started() && (!r.third || i > r.verbAt+2 || markAt(c.words, i-1).has(pause)):
		r.at, r.denied = value, w.key != "over" || c.all.has(liking|deciding|wanting) // ", not X"
	case denies || w.has(liking) && isDislike(w.key):
		r.negative, r.denied = true, true
	case r.third && w.has(changed) && strings.HasSuffix(r.text(i), " over"):
		r.subjectIsValue(len(r.terms))
		r.at, r.succeeding = theme, true
	case c.lang == &german && r.at == scope && w.has(stative|copula):
		r.at, r.link = value, "" // the verb ends a fronted phrase
	case w.has(changed | deciding | liking | wanting):
		r.choose(i)
	case w.has(purpose|subordinator|recurring) && c.lang != &japanese:
		r.at, r.link, r.denied = scope, w.key, false
		if next := markAt(c.words, i+1); w.has(purpose) && next.has(number) {
			r.at = value // "for 30 days"
		} else if w.has(purpose) && next.has(name) && r.negative && c.all.has(changed) {
			r.at, r.negative = value, false // "dropped X for Y"
		}
	case w.has(preposition) && w.key != "of" && c.lang != &chinese:
		r.enter(w.key)
	case w.has(pause) && r.at != theme:
		r.at, r.denied = remark, r.denied && !r.negative && markAt(c.words, i+2).has(conjunction|pause)
	}
}

// choose follows a verb of choice or change.
func (r *roleReader) choose(i int) {
	if strings.HasSuffix(r.text(i), " to") {
		r.link = "to"
	}
	r.choosing = !r.started()
	if r.at = value; !r.choosing && !r.third {
		r.at = theme
	}
	r.denied = r.denied || strings.HasSuffix(r.text(i), "from")
}

// enter follows a preposition.
func (r *roleReader) enter(link string) {
	c := r.c
	switch moving := c.all.has(changed) && slices.Contains([]string{"to", "from", "a", "auf", "zu", "von", "para"}, link); {
	case moving || c.all.has(changed) && link == "with":
		if moving && r.choosing && r.at == value && r.started() && !r.terms[r.from].denied {
			for i := r.from; i < len(r.terms); i++ {
				if r.terms[i].role == value {
					r.terms[i].role = theme // "moved the docs to ..."
				}
			}
		}
		r.at = value
	case r.at == scope || r.choosing && r.started():
		r.at = scope
	case r.at != theme || c.mood != telling || !r.third: // not "rows in the orders table are ..."
		r.at = value
	}
	r.link = link
	if c.all.has(changed|revision) && (link == "from" || link == "von" || link == "de") {
		r.denied = true
	} else if c.all.has(changed) && link != "as" && link != "in" || !r.negative {
		r.denied, r.negative = false, r.negative && r.at != value
	}
}

// take adds the terms of a content word.
func (r *roleReader) take(i int) {
	w, n := r.c.words[i], len(r.terms)
	t := term{role: r.at, shape: w.mark & (name | number), link: r.link, denied: r.denied}
	if w.key == "go" && w.has(name) {
		t.key = "golang"
	}
	if r.at == value && w.has(workflow|asset) && (r.link == "" || r.choosing) && !r.third &&
		r.started() && r.terms[n-1].link == r.link && !isAlternative(w.key) {
		t.role = theme // "short commit messages"
	}
	r.add(r.text(i), t)
	if isVerb := r.third && i == r.verbAt || !r.third && w.has(verb|stative) && n == r.from; !isVerb {
		return
	}
	for j := n; j < len(r.terms); j++ {
		r.terms[j].shape = verb
		if vocab().owning[r.terms[j].key] {
			r.subjectIsValue(n)
		}
	}
	if _, link, ok := strings.Cut(r.text(i), " "); ok && !r.third && w.has(stative) {
		r.at, r.link = value, link // "deploy with"
	}
	if r.choosing = !r.third && len(r.terms) == n && isUse(w.key); r.choosing {
		r.at = value
	}
}

// endSubject follows the verb of a thing. What comes next is the value, except
// in "Ana owns billing" and "Ana is our lead".
func (r *roleReader) endSubject(i int) {
	words := r.c.words
	switch r.at = value; {
	case !r.started():
	case !words[i].has(copula):
		if vocab().owning[r.terms[len(r.terms)-1].key] {
			r.at = theme
		}
	case i-r.c.main <= 2 && !marksOf(words[:i]).has(definite|our|asset|workflow|plural) && markAt(words, skip(words, i+1, nowadays)).has(our|definite):
		r.subjectIsValue(len(r.terms))
		r.at = theme
	}
}

func (r *roleReader) subjectIsValue(end int) {
	for i := r.from; i < end; i++ {
		r.terms[i].role, r.terms[i].shape = value, name
	}
}

// isContent tells the words that name something from those that only steer.
func isContent(w word) bool {
	const content = workflow | asset | name | number | verb | stative | lasting | self | trouble | ruleNoun | finite
	return w.mark&^(gerund|plural|additive) == 0 || w.has(content) && !w.has(project|everywhere) || w.has(adverb) && isAlternative(w.key)
}

func isAlternative(key string) bool { return len(vocab().families[vocab().name(keyOf(key))]) > 0 }

// isDislike tells, by its first word, the cues of liking that are negative.
func isDislike(key string) bool {
	return hasAnyPrefix(key, "hate", "dislike", "detest", "loathe", "despise", "can", "no", "odi", "hasse", "不", "讨", "受")
}

func isNaming(cue string) bool {
	return hasAnyPrefix(strings.ToLower(cue), "call me", "go by", "my name", "me llamo", "llámame", "nenn mich", "叫我", "我叫")
}

func isUse(key string) bool {
	return hasAnyPrefix(key, "us", "util", "nutz", "benutz", "verwend", "prefer", "favo", "stick", "用", "使")
}

// settle makes a value of what is plainly one, if the clause had none.
func (p *profile) settle(from int) {
	added := p.terms[from:]
	if slices.ContainsFunc(added, func(t term) bool { return t.role == value && !t.denied }) {
		return
	}
	for i := range added {
		if t := &added[i]; t.role == theme && t.shape.has(name|number) {
			t.role = value
		}
	}
}
