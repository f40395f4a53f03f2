package statement

import (
	"slices"
	"strconv"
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

func topicsOf(terms []term, text string) (keys []string) {
	for _, t := range terms {
		key := t.key
		if t.kind > addresses {
			key = "kind " + strconv.Itoa(int(t.kind))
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
	switch {
	case !slices.ContainsFunc(a.topics, func(key string) bool { return slices.Contains(b.topics, key) }):
		return Unrelated
	case older == newer, a.saysSameAs(b):
		return Same
	case areApart(a, b), b.markers.has(additive):
		return Unrelated
	case givesUp(a, b), liftsBan(a, b):
		return Replaces
	case slices.ContainsFunc(b.terms, func(t term) bool { return !t.verb && a.mentions(t) && a.affirms(t) != b.affirms(t) }):
		return Unsure
	}
	return compareValues(a, b)
}

// saysSameAs minds the order of terms. To rule out one rival of what both choose adds nothing.
func (p *profile) saysSameAs(other *profile) bool {
	sameKeys := func(a, b []term) bool {
		return slices.EqualFunc(a, b, func(x, y term) bool { return x.key == y.key })
	}
	chosen, mine, theirs := p.affirmed(), p.denied(), other.denied()
	if len(p.terms) == 0 || !sameKeys(chosen, other.affirmed()) {
		return false
	}
	return sameKeys(mine, theirs) || len(chosen) > 0 && len(mine)+len(theirs) == 1
}

// ownSubject returns the terms of p's subject that the other statement lacks.
func (p *profile) ownSubject(other *profile) []term {
	return p.pick(func(t term) bool { return t.subject && other.lacks(t) })
}

// areApart reports whether two statements are about different things or occasions.
func areApart(a, b *profile) bool { return len(a.ownSubject(b)) > 0 && len(b.ownSubject(a)) > 0 }

// givesUp reports whether the newer rules out what the older chose. "Never use X in
// tests" is an exception to "use X", and not its end.
func givesUp(older, newer *profile) bool {
	ruledOut := newer.ruledOut()
	hits := filter(ruledOut, older.affirms)
	isNarrower := slices.ContainsFunc(newer.ownSubject(older), func(t term) bool { return t.denied }) && !newer.markers.has(changed)
	if len(hits) == 0 || isNarrower || areApart(older, newer) {
		return false
	}
	values := older.pick(func(t term) bool { return !t.denied && !t.verb && !t.subject })
	if newer.markers.has(dropped, changed) || len(newer.affirmed()) > 0 {
		rulesOutMore := slices.ContainsFunc(ruledOut, func(t term) bool { return !t.subject && older.lacks(t) })
		return slices.ContainsFunc(values, newer.denies) && !rulesOutMore
	}
	return !slices.ContainsFunc(newer.terms, older.lacks) && !slices.ContainsFunc(values, newer.lacks)
}

// liftsBan reports whether the newer chooses what the older ruled out.
func liftsBan(older, newer *profile) bool {
	banned := older.denied()
	if len(banned) == 0 || len(filter(banned, newer.affirms)) < len(banned) || len(newer.ownSubject(older)) > 0 {
		return false
	}
	return newer.markers.has(changed, nowadays, future, allow) || !slices.ContainsFunc(newer.terms, older.lacks)
}

// isBareChoice reports whether a statement names a thing to use, and not what for.
func (p *profile) isBareChoice() bool {
	things := p.pick(func(t term) bool { return !t.verb })
	return p.markers.has(using) && p.markers.has(practice) && len(things) == 1 && !things[0].denied
}

// A difference is what two statements affirm, apart and in common.
type difference struct {
	older, newer    *profile
	was, is, shared []term
}

// compareValues decides where two statements may give one subject different values.
func compareValues(older, newer *profile) Relation {
	d := difference{older, newer, older.valuesBeside(newer), newer.valuesBeside(older), filter(older.affirmed(), newer.affirms)}
	switch {
	case len(d.was) == 0 || len(d.is) == 0:
		return Unrelated
	case d.isTurnedRound():
		return Replaces
	case !d.hasOneSubject():
		return Unrelated
	case d.areRivals() && d.isOnlyRivals() && (len(d.shared) > 0 || d.isAnnounced()):
		return Replaces
	case older.isBareChoice() && newer.isBareChoice():
		return Unsure // words cannot tell rivals from tools for different jobs
	case len(d.shared) == 0, !d.isAnnounced() && !d.isOneForOne():
		return Unrelated
	case d.isAnnounced() && d.takesItsPlace():
		return Replaces
	}
	return Unsure
}

func (d *difference) saysChanged() bool { return d.newer.markers.has(changed, nowadays) }

func (d *difference) isAnnounced() bool { return d.saysChanged() || d.newer.markers.has(future) }

func (d *difference) isOneForOne() bool { return len(d.was) == 1 && len(d.is) == 1 }

func (d *difference) areRivals() bool {
	return kindOf(d.was) == kindOf(d.is) && kindOf(d.was) != anyKind
}

// isOnlyRivals reports whether nothing differs but values of one kind: "long, detailed" and "brief".
func (d *difference) isOnlyRivals() bool {
	return !slices.ContainsFunc(slices.Concat(d.was, d.is), func(t term) bool { return t.kind != d.was[0].kind })
}

// isTurnedRound knows "Bo is our lead engineer now" after "Our lead engineer is Ana".
func (d *difference) isTurnedRound() bool {
	return d.isOneForOne() && d.was[0].subject != d.is[0].subject && d.saysChanged() && len(d.shared) > 1
}

// hasOneSubject lets a statement of a change name its subject in fewer words.
func (d *difference) hasOneSubject() bool {
	isShorthand := d.saysChanged() && (len(d.shared) > 1 || d.areRivals() && kindOf(d.was) == addresses)
	return len(d.newer.ownSubject(d.older)) == 0 && (len(d.older.ownSubject(d.newer)) == 0 || isShorthand)
}

// takesItsPlace reports whether an announced value replaces the old one, rather than joins it.
func (d *difference) takesItsPlace() bool {
	was, is := d.was[0], d.is[0]
	switched := d.newer.markers.has(changed)
	switch {
	case d.areRivals():
		return switched || len(d.was) == 1 || len(d.is) == 1
	case switched && slices.ContainsFunc(slices.Concat(d.shared, d.newer.terms), isSubject):
		return true
	case was.kind != is.kind && !switched, !isOnePhrase(d.was):
		return false
	case d.saysChanged():
		return true
	}
	// "From now on" brings in new rules too, so its value must stand in the same place.
	bothUse := d.older.markers.has(using) && d.newer.markers.has(using)
	sameJob := bothUse && slices.ContainsFunc(d.shared, func(t term) bool { return t.subject && t.link != "" }) // "use X for tests"
	sameLink := is.link != "" && is.link == was.link
	return sameJob || sameLink || d.isOneForOne() && was.name && is.name
}

func isSubject(t term) bool { return t.subject }

// valuesBeside returns what p affirms and the other statement lacks. A verb counts only by itself.
func (p *profile) valuesBeside(other *profile) []term {
	own := filter(p.affirmed(), other.lacks)
	nouns := filter(own, func(t term) bool { return !t.verb })
	if len(nouns) == 0 {
		return own
	}
	return nouns
}

func isOnePhrase(terms []term) bool {
	first, last := terms[0], terms[len(terms)-1]
	return first.phrase == last.phrase && last.position-first.position < len(terms)
}

func kindOf(values []term) kind {
	for _, t := range values {
		if t.kind != anyKind && t.kind != replies {
			return t.kind
		}
	}
	return anyKind
}
