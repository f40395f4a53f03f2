package statement

import "slices"

// A Relation is what a newer statement means for an older one.
type Relation int

// The relations.
const (
	Unrelated Relation = iota // both stand
	Same                      // it says the same thing: merge them
	Replaces                  // it changes the value, or retracts it
	Unsure                    // they may conflict: keep both
)

// maxTopics bounds the keys of one text.
const maxTopics = 10

// Compare is [Comparer.Compare] for one pair.
func Compare(older, newer string) Relation { return Comparer{}.Compare(older, newer) }

// Topics is [Comparer.Topics] for one text.
func Topics(text string) []string { return Comparer{}.Topics(text) }

// A Comparer reads each text only once, which is most of the work of comparing.
type Comparer map[string]*profile

func (c Comparer) read(text string) *profile {
	if c[text] == nil {
		c[text] = profileOf(text)
	}
	return c[text]
}

// Topics returns up to 10 sorted keys. Two texts that are not [Unrelated] share at least one.
func (c Comparer) Topics(text string) (keys []string) {
	all := c.read(text).all
	if len(all) <= 1 {
		keys = []string{" bare"} // "We use npm" and "We use pnpm" have no word in common
	}
	for _, t := range all[:min(len(all), maxTopics)] {
		if t.kind == tongues {
			t.key = " tongue" // nor have "answer in German" and "speak English"
		}
		keys = append(keys, t.key)
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// Compare tells what newer means for older. Since [Replaces] hides a memory, it takes
// the same subject, and either words of change or a value of which there can be only one.
func (c Comparer) Compare(older, newer string) Relation {
	a, b, topics := c.read(older), c.read(newer), c.Topics(newer)
	sharesTopic := slices.ContainsFunc(c.Topics(older), func(key string) bool { return slices.Contains(topics, key) })
	switch {
	case !sharesTopic:
		return Unrelated
	case older == newer, a.saysSameAs(b):
		return Same
	case areApart(a, b), b.has(additive):
		return Unrelated
	case givesUp(a, b), liftsBan(a, b):
		return Replaces
	case a.chosen.overlaps(b.ruledOut()), b.chosen.overlaps(a.ruledOut()):
		return Unsure
	}
	return compareValues(a, b)
}

// saysSameAs minds the order of terms.
func (p *profile) saysSameAs(other *profile) bool {
	return len(p.all) > 0 && p.chosen.equal(other.chosen) && p.denied.equal(other.denied)
}

func (p *profile) hasSubject() bool { return slices.ContainsFunc(p.all, isSubject) }
func isSubject(t term) bool         { return t.subject }

// hasOwnSubject reports whether p is about something that the other statement does not mention.
func (p *profile) hasOwnSubject(other *profile) bool {
	return slices.ContainsFunc(p.about(other).without(other.all), isSubject)
}

// areApart reports whether two statements are about different things or occasions.
func areApart(a, b *profile) bool { return a.hasOwnSubject(b) && b.hasOwnSubject(a) }

// givesUp reports whether the newer rules out what the older chose. "Never use X in
// tests" is an exception to "use X", and not its end.
func givesUp(older, newer *profile) bool {
	values, ruledOut := older.values(), newer.ruledOut()
	// One word in common with a long statement is chance.
	coversMost := 2*len(values.without(newer.all)) <= len(values)
	return values.overlaps(ruledOut) && len(ruledOut.without(older.all)) == 0 && (coversMost || newer.has(dropped|changed))
}

// liftsBan reports whether the newer chooses what the older ruled out.
func liftsBan(older, newer *profile) bool {
	choosesBanned := len(older.denied) > 0 && len(older.denied.without(newer.chosen)) == 0
	saysNoMore := len(newer.all.without(older.all)) == 0
	return choosesBanned && !newer.hasOwnSubject(older) && (saysNoMore || newer.has(changed|nowadays))
}

// isExclusive reports whether a value is the only one of its subject: "our CDN is X", "I prefer X for tests".
func (p *profile) isExclusive(value term) bool {
	return p.hasSubject() && !value.linked && (p.has(liking) || value.name && !p.has(using|duty))
}

// compareValues decides where two statements may give one subject different values.
func compareValues(older, newer *profile) Relation {
	was := older.chosen.without(newer.all).nouns()
	is := newer.about(older).without(older.all).without(newer.denied).nouns()
	if len(was) == 0 || len(is) == 0 {
		return Unrelated
	}
	shared := len(filter(older.chosen, newer.chosen.has))
	saysChanged, saysNew := newer.has(changed|nowadays), newer.has(future|decision)
	isOneForOne := len(was) == 1 && len(is) == 1
	// A statement of a change may name its subject in fewer words, or put it last: "Bo is our lead now".
	movesSubject := saysChanged && shared > 1 && (isOneForOne || !newer.hasOwnSubject(older))
	areRivals := is[0].kind != "" && len(was.ofKind(is[0].kind)) == len(was)
	areAlike := was.isOnePhrase() && was[0].kind == is[0].kind
	isSwap := shared > 0 && is.isOnePhrase() && (areAlike || newer.has(changed))
	// "From now on" brings in new rules too, so its value must stand in the same place.
	sameJob := older.has(using|decision) && newer.has(using|decision) && newer.hasSubject()
	samePlace := sameJob || was[0].linked && is[0].linked
	areExclusive := older.isExclusive(was[0]) && newer.isExclusive(is[0])
	hasMoved := saysChanged && shared > 0 && is[0].kind == addresses && was[len(was)-1].kind == addresses
	switch {
	case hasMoved && !newer.hasOwnSubject(older):
		return Replaces
	case (older.hasOwnSubject(newer) || newer.hasOwnSubject(older)) && !movesSubject:
		return Unrelated
	case areRivals && (shared > 0 || saysChanged || saysNew):
		return Replaces
	case isSwap && (saysChanged || saysNew && samePlace || areExclusive):
		return Replaces
	case shared > 0 && (isOneForOne || saysChanged), shared == 0 && older.has(practice) && newer.has(practice):
		return Unsure // words cannot tell rivals from tools for different jobs
	}
	return Unrelated
}
