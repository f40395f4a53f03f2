package statement

import (
	"slices"
	"strings"

	"github.com/hookledger/hookledger/internal/textx"
)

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

// Topics returns up to 10 sorted keys. Two texts for which [Compare] is not
// [Unrelated] share at least one.
func Topics(text string) []string { return profileOf(text).topics }

// topicsOr falls back on the start of a text that has no terms.
func (p *profile) topicsOr(text string) (keys []string) {
	if p.isBareChoice() {
		keys = append(keys, " choice")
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
	if len(keys) == 0 {
		return []string{strings.ToLower(textx.Head(text, 64))}
	}
	slices.Sort(keys)
	return keys
}

// Compare tells what newer means for older. Since [Replaces] hides a memory, it takes
// the same subject, and either words of change or a value of which there can be only one.
func Compare(older, newer string) Relation { return Comparer{}.Compare(older, newer) }

// A Comparer reads each text only once, which is most of the work of comparing.
type Comparer map[string]*profile

func (c Comparer) read(text string) *profile {
	if c[text] == nil {
		c[text] = profileOf(text)
	}
	return c[text]
}

// Topics is the package's [Topics].
func (c Comparer) Topics(text string) []string { return c.read(text).topics }

// Compare is the package's [Compare].
func (c Comparer) Compare(older, newer string) Relation {
	a, b := c.read(older), c.read(newer)
	sharesTopic := slices.ContainsFunc(a.topics, func(key string) bool { return slices.Contains(b.topics, key) })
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
	if !slices.ContainsFunc(values, newer.denies) || rulesOutMore {
		return false
	}
	// One word in common with a long statement is chance.
	coversMost := 2*len(filter(values, newer.mentions)) >= len(values)
	offersAnother := len(newer.affirmed()) > 0 && coversMost
	return newer.has(dropped|changed) || offersAnother || !slices.ContainsFunc(values, newer.lacks)
}

// liftsBan reports whether the newer chooses what the older ruled out.
func liftsBan(older, newer *profile) bool {
	banned := older.denied()
	choosesBanned := len(banned) > 0 && len(filter(banned, newer.affirms)) == len(banned)
	saysNoMore := !slices.ContainsFunc(newer.terms, older.lacks)
	return choosesBanned && !newer.hasOwnSubject(older) && (saysNoMore || newer.has(announcing))
}

// isBareChoice reports whether a statement names a thing to use, and not what for.
func (p *profile) isBareChoice() bool {
	return p.has(using) && p.has(practice) && len(p.terms) == 1 && !p.terms[0].denied
}

// announcing markers say that a statement is new.
const announcing = changed | nowadays | future

// compareValues decides where two statements may give one subject different values.
func compareValues(older, newer *profile) Relation {
	was, is := older.valuesBeside(newer), newer.valuesBeside(older)
	shared := len(filter(older.affirmed(), newer.affirms))
	if len(was) == 0 || len(is) == 0 {
		return Unrelated
	}
	isOneForOne := len(was) == 1 && len(is) == 1
	// A statement of a change may name its subject in fewer words, or put it last.
	restatesSubject := newer.has(changed|nowadays) && shared > 1
	isTurnedRound := restatesSubject && isOneForOne && was[0].subject != is[0].subject
	isOtherKind := func(t term) bool { return t.kind == "" || t.kind != was[0].kind }
	areRivals := !slices.ContainsFunc(slices.Concat(was, is), isOtherKind)
	hasMoved := newer.has(changed|nowadays) && shared > 0 && is[0].kind == addresses
	switch {
	case isTurnedRound:
		return Replaces
	case newer.hasOwnSubject(older), older.hasOwnSubject(newer) && !restatesSubject && !hasMoved:
		return Unrelated
	case hasMoved && was[len(was)-1].kind == addresses, areRivals && (shared > 0 || newer.has(announcing)):
		return Replaces
	case older.isBareChoice() && newer.isBareChoice():
		return Unsure // words cannot tell rivals from tools for different jobs
	case shared == 0, !newer.has(announcing) && !isOneForOne:
		return Unrelated
	case takesPlace(was, is, newer):
		return Replaces
	}
	return Unsure
}

// takesPlace reports whether a new value replaces the old one, rather than joins it.
func takesPlace(was, is []term, newer *profile) bool {
	isOneValue := func(values []term) bool { return values[0].phrase == values[len(values)-1].phrase }
	isAlike := isOneValue(was) && isOneValue(is) && was[0].kind == is[0].kind
	switch {
	case newer.has(changed):
		return isOneValue(is)
	case newer.has(nowadays):
		return isAlike
	}
	// "From now on" brings in new rules too, so its value must stand in the same place.
	sameLink := is[0].link != "" && is[0].link == was[0].link
	sameJob := newer.has(using) && slices.ContainsFunc(newer.terms, func(t term) bool { return t.subject })
	return newer.has(future) && isAlike && (sameLink || sameJob)
}

// valuesBeside returns what p affirms and the other statement lacks. A verb counts only by itself.
func (p *profile) valuesBeside(other *profile) []term {
	own := filter(p.affirmed(), other.lacks)
	if len(nouns(own)) == 0 {
		return own
	}
	return nouns(own)
}
