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
	p := c.read(text)
	if p.isBareChoice() || len(p.terms) == 0 {
		keys = append(keys, " bare")
	}
	for _, t := range p.terms {
		key := t.key
		if t.kind != "" && t.kind != numbers && t.kind != addresses {
			key = " " + string(t.kind)
		}
		if len(keys) < maxTopics && !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys
}

// Compare tells what newer means for older. Since [Replaces] hides a memory, it takes
// the same subject, and either words of change or a value of which there can be only one.
func (c Comparer) Compare(older, newer string) Relation {
	a, b, topics := c.read(older), c.read(newer), c.Topics(newer)
	sharesTopic := slices.ContainsFunc(c.Topics(older), func(key string) bool { return slices.Contains(topics, key) })
	disagree := func(t term) bool { return a.mentions(t) && a.affirms(t) != b.affirms(t) }
	switch {
	case !sharesTopic:
		return Unrelated
	case older == newer, a.saysSameAs(b):
		return Same
	case areApart(a, b), b.has(additive):
		return Unrelated
	case givesUp(a, b), liftsBan(a, b):
		return Replaces
	case slices.ContainsFunc(nouns(b.terms), disagree):
		return Unsure
	}
	return compareValues(a, b)
}

// saysSameAs minds the order of terms. To rule out one rival of what both choose adds nothing.
func (p *profile) saysSameAs(other *profile) bool {
	chosen, mine, theirs := p.affirmed(), p.denied(), other.denied()
	choosesSame := len(p.terms) > 0 && slices.EqualFunc(chosen, other.affirmed(), term.sameKey)
	addsOneRival := len(chosen) > 0 && len(mine)+len(theirs) == 1
	return choosesSame && (addsOneRival || slices.EqualFunc(mine, theirs, term.sameKey))
}

// hasOwnSubject reports whether p is about something that the other statement does not mention.
func (p *profile) hasOwnSubject(other *profile) bool {
	return slices.ContainsFunc(p.terms, func(t term) bool { return t.subject && other.lacks(t) })
}

// areApart reports whether two statements are about different things or occasions.
func areApart(a, b *profile) bool { return a.hasOwnSubject(b) && b.hasOwnSubject(a) }

// givesUp reports whether the newer rules out what the older chose. "Never use X in
// tests" is an exception to "use X", and not its end.
func givesUp(older, newer *profile) bool {
	values := filter(nouns(older.affirmed()), func(t term) bool { return !t.subject })
	rulesOutMore := slices.ContainsFunc(newer.ruledOut(), older.lacks)
	// One word in common with a long statement is chance.
	coversMost := 2*len(filter(values, newer.mentions)) >= len(values)
	return slices.ContainsFunc(values, newer.denies) && !rulesOutMore && (coversMost || newer.has(dropped|changed))
}

// liftsBan reports whether the newer chooses what the older ruled out.
func liftsBan(older, newer *profile) bool {
	banned := older.denied()
	choosesBanned := len(banned) > 0 && len(filter(banned, newer.affirms)) == len(banned)
	saysNoMore := !slices.ContainsFunc(newer.terms, older.lacks)
	return choosesBanned && !newer.hasOwnSubject(older) && (saysNoMore || newer.has(changed|nowadays|future))
}

// isBareChoice reports whether a statement names a thing to use, and not what for.
func (p *profile) isBareChoice() bool {
	return p.has(using) && p.has(practice) && len(p.terms) == 1 && !p.terms[0].denied
}

// compareValues decides where two statements may give one subject different values.
func compareValues(older, newer *profile) Relation {
	was, is := older.valuesBeside(newer), newer.valuesBeside(older)
	if len(was) == 0 || len(is) == 0 {
		return Unrelated
	}
	shared := len(filter(older.affirmed(), newer.affirms))
	saysChanged, saysNew := newer.has(changed|nowadays), newer.has(future|decision)
	isOneForOne := len(was) == 1 && len(is) == 1
	isAlike := was[0].kind == is[0].kind && isOneValue(was) && isOneValue(is) || newer.has(changed) && isOneValue(is)
	isRival := func(t term) bool { return t.kind != "" && t.kind == is[0].kind }
	areRivals := len(filter(was, isRival)) == len(was) || isRival(was[len(was)-1]) && is[0].kind == addresses
	// A statement of a change may name its subject in fewer words, or put it last.
	restatesSubject := saysChanged && (shared > 1 || shared > 0 && is[0].kind == addresses)
	switch {
	case restatesSubject && isOneForOne && was[0].subject != is[0].subject:
		return Replaces
	case newer.hasOwnSubject(older), older.hasOwnSubject(newer) && !restatesSubject:
		return Unrelated
	case areRivals && (shared > 0 || saysChanged || saysNew):
		return Replaces
	case older.isBareChoice() && newer.isBareChoice():
		return Unsure // words cannot tell rivals from tools for different jobs
	case shared == 0:
		return Unrelated
	case isAlike && isExclusive(older, was[0]) && isExclusive(newer, is[0]):
		return Replaces
	// "From now on" brings in new rules too, so its value must stand in the same place.
	case isAlike && (saysChanged || saysNew && (was[0].linked && is[0].linked || newer.has(using|decision))):
		return Replaces
	case saysChanged, saysNew, isOneForOne:
		return Unsure
	}
	return Unrelated
}

// isExclusive reports whether a value is the only one of its subject: "our CDN is X", "I prefer X for tests".
func isExclusive(p *profile, value term) bool {
	hasSubject := slices.ContainsFunc(p.terms, func(t term) bool { return t.subject })
	return hasSubject && !value.linked && (p.has(liking) || value.name && !p.has(using|duty))
}

func isOneValue(values []term) bool { return values[0].phrase == values[len(values)-1].phrase }

// valuesBeside returns what p affirms and the other statement lacks. A verb counts only by itself.
func (p *profile) valuesBeside(other *profile) []term {
	own := filter(p.affirmed(), other.lacks)
	if len(nouns(own)) == 0 {
		return own
	}
	return nouns(own)
}
