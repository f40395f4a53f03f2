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
func Topics(text string) []string { return profileOf(text).topics(text) }

func (p *profile) topics(text string) []string {
	var keys []string
	add := func(key string) {
		if len(keys) < maxTopics && !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	}
	for _, roles := range [...]role{theme | value, scope, remark} {
		for _, t := range p.terms {
			if t.role&roles == 0 || roles == remark && !t.denied {
				continue
			}
			for _, f := range t.in {
				if f.kind != settings {
					add(f.topic())
				}
			}
			add(t.key)
		}
	}
	if len(keys) == 0 {
		add(textx.Head(plainText(text), 64))
	}
	slices.Sort(keys)
	return keys
}

func plainText(text string) string {
	return strings.ToLower(strings.Join(strings.Fields(strings.TrimRight(textx.Head(text, 2*maxText), ".!。 \n")), " "))
}

// Compare tells what newer means for older. Since [Replaces] hides a memory, it
// takes the same subject and either wording that signals change or a value of
// which there can be only one.
func Compare(older, newer string) Relation { return Comparer{}.Compare(older, newer) }

// A Comparer reads each text only once, which is most of the work of comparing.
type Comparer map[string]reading

type reading struct {
	profile *profile
	topics  []string
}

func (c Comparer) read(text string) (*profile, []string) {
	r, known := c[text]
	if !known {
		r.profile = profileOf(text)
		r.topics = r.profile.topics(text)
		c[text] = r
	}
	return r.profile, r.topics
}

// Topics is the package's [Topics].
func (c Comparer) Topics(text string) []string {
	_, topics := c.read(text)
	return topics
}

// Compare is the package's [Compare].
func (c Comparer) Compare(older, newer string) Relation {
	a, keys := c.read(older)
	b, others := c.read(newer)
	switch {
	case !slices.ContainsFunc(others, func(key string) bool { return slices.Contains(keys, key) }):
		return Unrelated
	case older == newer || plainText(older) == plainText(newer) && len(older) < 2*maxText, a.says(b) && b.says(a):
		return Same
	case apart(a, b):
		return Unrelated
	}
	for _, rule := range [...]func(a, b *profile) (Relation, bool){retraction, reversal, rivalry, substitution, succession} {
		if r, decided := rule(a, b); decided {
			return r
		}
	}
	return revaluation(a, b)
}

// pick returns the terms in the given roles that meet a condition.
func (p *profile) pick(roles role, ok func(term) bool) []term {
	var found []term
	for _, t := range p.terms {
		if t.role&roles != 0 && ok(t) {
			found = append(found, t)
		}
	}
	return found
}

func (p *profile) count(roles role, ok func(term) bool) int { return len(p.pick(roles, ok)) }

// mentions reports whether p has the term, or a tool that does that job.
func (p *profile) mentions(t term) bool {
	return slices.ContainsFunc(p.terms, func(own term) bool {
		return own.key == t.key || slices.ContainsFunc(own.in, func(f *family) bool { return f.kind != choices && f.serves(t.key) })
	})
}

func (p *profile) lacks(t term) bool { return !p.mentions(t) }

func (p *profile) affirms(t term) bool {
	return slices.ContainsFunc(p.terms, func(own term) bool { return own.key == t.key && !own.denied })
}

func (p *profile) denies(t term) bool {
	return !p.affirms(t) && slices.ContainsFunc(p.terms, func(own term) bool { return own.key == t.key })
}

// signalsChange reports whether the wording says that something was different before.
func (p *profile) signalsChange() bool {
	return p.marks.has(changed|nowadays|revision|standing) && !p.marks.has(additive)
}

// says reports whether p holds all that other does, in the same order of
// things. Ruling out a rival of what both choose adds nothing.
func (p *profile) says(other *profile) bool {
	if p.negative != other.negative || len(other.terms) == 0 || p.marks&subordinator != other.marks&subordinator {
		return false
	}
	for _, t := range other.terms {
		i := slices.IndexFunc(p.terms, func(own term) bool { return own.key == t.key && own.denied == t.denied })
		switch {
		case i >= 0 && p.telling && other.telling && p.hasVerb() && t.role != p.terms[i].role:
			return false
		case i >= 0 && (t.link == p.terms[i].link || !opposite(t.link, p.terms[i].link)):
		case i < 0 && !t.denied && p.mentions(t) && !p.denies(t):
		case i < 0 && t.denied && !other.negative && !p.affirms(t) && len(t.in) > 0:
		default:
			return false
		}
	}
	return true
}

func opposite(a, b string) bool {
	directed := func(link string) bool {
		return link == "from" || link == "before" || link == "after" || link == "unless"
	}
	return directed(a) || directed(b)
}

// apart reports whether the two speak of different things or occasions.
func apart(a, b *profile) bool {
	own := func(p, other *profile, roles role) []term {
		return p.pick(roles, func(t term) bool { return other.lacks(t) && isNoun(t) })
	}
	for _, x := range own(a, b, theme|value|scope) {
		for _, y := range own(b, a, theme|value|scope) {
			f := common(x, y)
			values := x.role == value && y.role == value
			switch {
			case f != nil && (f.kind == settings || f.kind == mixable) && !values && (f.kind == settings || x.role != value && y.role != value):
				return true // staging and production, "in Python" and "in Go"
			case f == nil && x.head != "" && x.head == y.head && !values && !x.shape.has(number):
				return true // the billing service and the search service
			}
		}
	}
	sa, sb := a.pick(scope, isNoun), b.pick(scope, isNoun)
	if len(sa) == 0 || len(sb) == 0 {
		return false
	}
	return !slices.ContainsFunc(sa, b.mentions) && !slices.ContainsFunc(sb, a.mentions)
}

// common returns a family that holds both terms, or nil.
func common(x, y term) *family {
	for _, f := range x.in {
		if slices.Contains(y.in, f) {
			return f
		}
	}
	return nil
}

// retraction decides where the newer denies what the older affirms.
func retraction(a, b *profile) (Relation, bool) {
	denied := b.pick(theme|value|remark, func(t term) bool { return t.denied && !b.affirms(t) })
	hit := slices.DeleteFunc(slices.Clone(denied), func(t term) bool { return !a.affirms(t) })
	if len(hit) == 0 {
		return Unrelated, false
	}
	stated := func(t term) bool { return !t.denied && isNoun(t) }
	values := a.pick(value, stated)
	if len(values) == 0 {
		values = a.pick(theme, stated)
	}
	named := slices.ContainsFunc(values, func(t term) bool { return b.denies(t) && (t.shape.has(name|number) || len(t.in) > 0) })
	covered := len(values) > 0 && !slices.ContainsFunc(values, b.lacks)
	// "Never use X in tests" is an exception to "use X", not its end.
	narrower := b.count(theme|scope, func(t term) bool { return a.lacks(t) && isNoun(t) }) > 0 ||
		b.negative && slices.ContainsFunc(denied, func(t term) bool { return a.lacks(t) && (t.shape.has(verb|name) || !b.signalsChange()) })
	elsewhere := a.count(theme, func(t term) bool { return b.lacks(t) && stated(t) }) > 0
	stopped := b.negative && b.signalsChange() && len(hit) == len(denied) && len(hit) > 1
	switch {
	case !named && !covered && !stopped:
		return Unrelated, false
	case narrower && elsewhere:
		return Unrelated, true
	case narrower && (b.negative || !b.signalsChange()), elsewhere && !b.signalsChange():
		return Unsure, true
	}
	return Replaces, true
}

// reversal decides where the newer allows what the older forbade.
func reversal(a, b *profile) (Relation, bool) {
	if !a.negative {
		return Unrelated, false
	}
	forbidden := a.pick(theme|value, func(t term) bool { return t.denied })
	switch extra := b.pick(theme|value|scope, a.lacks); {
	case b.negative || len(forbidden) == 0 || slices.ContainsFunc(forbidden, func(t term) bool { return !b.affirms(t) && isNoun(t) }):
		return Unrelated, !b.signalsChange() || !a.marks.has(number)
	case len(extra) == 0 || b.signalsChange() && b.count(scope, a.lacks) == 0 && len(extra) < 2:
		return Replaces, true
	}
	return Unsure, true
}

// rivalry decides where the two name different alternatives for one job.
func rivalry(a, b *profile) (Relation, bool) {
	chosen := func(p, other *profile) []term {
		return p.pick(theme|value, func(t term) bool { return !t.denied && len(t.in) > 0 && !other.affirms(t) })
	}
	for _, x := range chosen(a, b) {
		for _, y := range chosen(b, a) {
			f := common(x, y)
			if f == nil || f.kind == settings ||
				f.kind == choices && !slices.ContainsFunc(slices.Concat(a.terms, b.terms), func(t term) bool { return f.serves(t.key) }) {
				continue
			}
			subject := func(p, other *profile) (shared, own int) {
				for _, t := range p.pick(theme|scope, func(t term) bool { return !slices.Contains(t.in, f) && !t.denied }) {
					if other.mentions(t) {
						shared++
					} else if !f.serves(t.key) && (!t.shape.has(verb) || f.kind == mixable) {
						own++
					}
				}
				return shared, own
			}
			sharedA, ownA := subject(a, b)
			sharedB, ownB := subject(b, a)
			switch {
			case b.marks.has(additive) || ownA > 0 && ownB > 0 && (sharedA+sharedB == 0 || !b.signalsChange()):
				return Unrelated, true
			case b.signalsChange() && (ownB == 0 && (ownA == 0 || f.kind == tools) && (f.kind != mixable || b.marks.has(changed|nowadays)) || sharedA+sharedB > 0),
				ownA+ownB == 0 && (f.kind != mixable || sharedA > 0) && !a.takesSeveral():
				return Replaces, true
			}
			return Unsure, true
		}
	}
	return Unrelated, false
}

// substitution decides where the newer repeats the older with another name in
// one place, and says that this is a change.
func substitution(a, b *profile) (Relation, bool) {
	was, is := a.pick(theme|value|scope, b.lacks), b.pick(theme|value|scope, a.lacks)
	if len(was) != 1 || len(is) != 1 || len(a.terms) < 3 || a.negative || b.negative || !b.signalsChange() {
		return Unrelated, false
	}
	x, y := was[0], is[0]
	subject := x.role == scope || x.role == theme && (a.telling || x.head != "")
	return Replaces, x.shape == y.shape && x.shape.has(name|number) && x.role == y.role && !subject && !ofOtherKinds(was, is)
}

// succession decides where the newer names another step for the same occasion,
// and says "instead".
func succession(a, b *profile) (Relation, bool) {
	sameOccasion := a.count(scope, b.mentions) > 0 && a.count(scope, b.lacks)+b.count(scope, a.lacks) == 0
	return Replaces, sameOccasion && !a.telling && !b.telling && !b.negative && b.signalsChange() && b.marks.has(nowadays|revision) &&
		a.count(theme|value, b.lacks) > 0 && b.count(theme|value, a.lacks) > 0
}

// revaluation decides where the two may give one subject different values.
func revaluation(a, b *profile) Relation {
	fresh := func(p, other *profile) []term {
		return p.pick(value, func(t term) bool { return !t.denied && other.lacks(t) && isNoun(t) })
	}
	was, is := fresh(a, b), fresh(b, a)
	ownA, ownB := a.pick(theme|scope, b.lacks), b.pick(theme|scope, func(t term) bool { return a.lacks(t) && !t.denied })
	moreA, moreB := slices.ContainsFunc(ownA, isNoun), slices.ContainsFunc(ownB, isNoun)
	shared := max(a.count(theme|scope, b.mentions), b.count(theme|scope, a.mentions))
	exact, change := len(ownA)+len(ownB) == 0, b.signalsChange()
	switch {
	case shared == 0, b.marks.has(additive), !exact && !change, moreA && moreB && shared < 2:
		return Unrelated
	case len(was) == 0 || len(is) == 0, b.negative && !a.negative:
		return Unsure
	case a.measuresOtherThan(b) || ofOtherKinds(was, is):
		return Unrelated
	}
	numbers := anyShape(was, number) && anyShape(is, number)
	names := anyShape(was, name) && anyShape(is, name)
	sameLink := was[0].link == is[0].link
	alike := numbers || names || (sameLink || a.telling != b.telling) && anyShape(was, number) == anyShape(is, number)
	narrower := b.count(scope, a.lacks) > 0 && a.count(scope, b.lacks) == 0
	var replaces bool
	switch {
	case exact && sameLink && (numbers || names && a.telling && b.telling && !a.hasVerb() && len(was)+len(is) == 2):
		replaces = true // there is room for only one such value
	case !change || narrower:
	case b.marks.has(changed | nowadays | revision):
		replaces = alike || b.marks.has(changed) && !moreB
	default: // "from now on" brings in new rules too
		replaces = alike && !moreA && len(is) <= 2
	}
	if replaces {
		return Replaces
	}
	return Unsure
}

func isNoun(t term) bool { return !t.shape.has(verb) }

func anyShape(ts []term, shape mark) bool {
	return slices.ContainsFunc(ts, func(t term) bool { return t.shape.has(shape) })
}

// hasVerb reports whether the statement has a verb that may take several
// objects, unlike "is" and "lives in".
func (p *profile) hasVerb() bool {
	return slices.ContainsFunc(p.terms, func(t term) bool { return t.shape.has(verb) && !vocab().owning[t.key] })
}

// takesSeveral reports whether the verb is one whose objects add up.
func (p *profile) takesSeveral() bool {
	return slices.ContainsFunc(p.terms, func(t term) bool { return t.key == "support" || t.key == "target" || t.key == "know" })
}

// measuresOtherThan reports whether both give a number, but of different
// things: "port 80" and "4 workers".
func (p *profile) measuresOtherThan(other *profile) bool {
	unit := func(p, other *profile) bool {
		rest := p.pick(value, func(t term) bool { return !t.shape.has(number|verb) && !t.denied })
		return anyShape(p.terms, number) && len(rest) > 0 && !slices.ContainsFunc(rest, func(t term) bool { return other.mentions(t) || isUnit(t.key) })
	}
	return unit(p, other) && unit(other, p)
}

// ofOtherKinds reports whether the values are known to do different jobs.
func ofOtherKinds(was, is []term) bool {
	known := func(t term) bool { return len(t.in) > 0 && t.in[0].kind != settings && t.in[0].kind != choices }
	return slices.ContainsFunc(was, known) && slices.ContainsFunc(is, known)
}
