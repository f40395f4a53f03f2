package statement

import (
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/hookledger/hookledger/internal/terms"
	"github.com/hookledger/hookledger/internal/textx"
)

// A term is a content word of a statement.
type term struct {
	key     string
	kind    kind
	clause  int  // where its clause starts among the terms
	phrase  int  // the same for its run of content words
	scopes  bool // its clause may limit the others, as "For uploads," and "Staging:" do
	linked  bool // it stands under a preposition
	subject bool // it tells what the statement is about, and is not its value
	denied  bool // "not X", "instead of X", "switched from X"
	name    bool
	verb    bool
}

// A kind is a class of values of which a statement has room for only one.
type kind string

const (
	numbers   kind = "number"
	addresses kind = "address"
	tongues   kind = "tongue"
	replies   kind = "reply"
	lengths   kind = "length"
)

// senses gives words of one meaning the same key, and rivals the same kind.
//
//nolint:misspell // Some words are not English.
var senses = sync.OnceValue(func() map[string]term {
	all := map[string]term{}
	for k, list := range map[kind]string{
		tongues: "english/inglés/anglais/englisch/英文/英语/英語 german/deutsch/alemán/allemand/alemão/德语 " +
			"spanish/español/spanisch/espagnol/espanhol french/français/francés/französisch portuguese/português " +
			"chinese/chino/chinois/chinesisch/中文/汉语 japanese/japonais/japanisch/日语/日本語 italian dutch russian korean polish " +
			"swedish norwegian danish finnish czech ukrainian turkish greek arabic hebrew hindi vietnamese indonesian",
		"":         "pr/prs database/db repo/repository docs/documentation directory/folder/dir",
		numbers:    "second/sec minute/min hour day week month quarter year one two three four five six eight ten",
		replies:    "reply/answer/response/respond",
		lengths:    "short/terse/brief/concise long/detailed/verbose",
		"weekday":  "monday tuesday wednesday thursday friday saturday sunday",
		"indent":   "tabs spaces",
		"spelling": "british american",
	} {
		for synonyms := range strings.FieldsSeq(list) {
			words := strings.Split(synonyms, "/")
			for _, w := range words {
				all[stem(w)] = term{key: stem(words[0]), kind: k}
			}
		}
	}
	return all
})

// stem leaves numbers and names such as C++ their signs.
func stem(text string) string {
	if strings.ContainsAny(text, "+#") || !strings.ContainsFunc(text, unicode.IsLetter) {
		return strings.ToLower(text)
	}
	key := terms.Term(strings.TrimFunc(text, textx.NotAlphanumeric))
	if action, isDoer := strings.CutSuffix(key, "er"); isDoer && len(action) >= 4 { // a linter is for linting
		return terms.Term(action + "ing")
	}
	return key
}

// A profile is what statements are compared by: their terms, but for any reason that they give.
type profile struct {
	marker
	all, chosen, denied termList
}

func profileOf(text string) *profile {
	s := parse(strings.ReplaceAll(text, "pull request", "PR"))
	if end := s.index(reason); s[:end].contentCount() > 0 && !s[end:].has(always|prohibition) {
		s = s[:end]
	}
	p := &profile{marker: s.markers()}
	for rest := s; len(rest.body()) > 0; rest = rest.afterComma() {
		p.addClause(rest[:len(rest)-len(rest.afterComma())])
	}
	p.chosen = filter(p.all, func(t term) bool { return !t.denied })
	p.denied = filter(p.all, func(t term) bool { return t.denied })
	return p
}

func (p *profile) addClause(s sentence) {
	subjectEnd := len(s) - len(s.body()) + s.body().index(copula|changed|duty|using)
	if s.isOrder() || s.opens(task|practice|liking|wish|dropped) || subjectEnd == len(s) {
		subjectEnd = 0
	}
	// Words without content set the place of the terms after them. Where the verb comes last, so does its negation.
	place := term{clause: len(p.all), phrase: len(p.all), denied: s.has(finalVerb) && s.has(prohibition|dropped)}
	isLabel := len(p.all) == 0 && !s.has(changed|dropped|self|team|pointer)
	place.scopes = isLabel || s.opens(preposition|scoping|occasion)
	for i, w := range s {
		switch {
		case w.has(denial | dropped):
			place.denied = true
		case w.has(limit): // "never above 80" sets a value
			place.denied = false
		case w.has(preposition|scoping|occasion) && !w.has(decision):
			place.linked, place.subject = true, w.has(scoping|occasion) || p.has(using)
			place.denied = place.denied && !p.has(changed) // "from X to Y"
		}
		if w.isContent() || w.has(occasion) { // "before" and "after" are all that tells some rules apart
			p.all = append(p.all, place.of(w, i < subjectEnd))
		} else {
			place.phrase = len(p.all)
		}
	}
}

// about leaves out the clauses that are only remarks beside another statement: "we upgraded, …".
func (p *profile) about(other *profile) termList {
	shared := filter(p.all, other.all.has)
	return filter(p.all, func(t term) bool {
		return t.scopes || len(shared) == 0 || slices.ContainsFunc(shared, func(s term) bool { return s.clause == t.clause })
	})
}

// of returns the term for a word in t's place.
func (t term) of(w word, inSubject bool) term {
	t.key, t.name = stem(w.text), w.isName()
	t.verb = w.has(occasion) || w.has(verb) && !inSubject && !t.linked
	sense, isKnown := senses()[t.key]
	isHost := strings.Count(w.key, ".") >= 2 && !strings.Contains(w.key, "/")
	switch {
	case isKnown:
		t.key, t.kind = sense.key, sense.kind
	case strings.IndexFunc(w.text, unicode.IsDigit) == 0:
		t.kind = numbers
	case isHost, strings.Contains(w.key, "://"):
		t.kind = addresses
	}
	t.subject = inSubject || t.subject && t.kind != numbers // "for 14 days" is a value
	return t
}

// values returns what a statement chooses in the first clause that chooses anything.
func (p *profile) values() termList {
	all := slices.DeleteFunc(p.chosen.nouns(), isSubject)
	return filter(all, func(t term) bool { return t.clause == all[0].clause })
}

func (p *profile) hasKind(k kind) bool { return len(p.all.ofKind(k)) > 0 }
func (p *profile) ruledOut() termList  { return p.denied.without(p.chosen).nouns() }

// A termList is in the order of its statement. Terms match by their keys.
type termList []term

func (t term) matches(other term) bool          { return t.key == other.key }
func (l termList) has(t term) bool              { return slices.ContainsFunc(l, t.matches) }
func (l termList) overlaps(other termList) bool { return slices.ContainsFunc(l, other.has) }
func (l termList) equal(other termList) bool {
	return slices.EqualFunc(l, other, term.matches)
}
func (l termList) without(other termList) termList {
	return slices.DeleteFunc(slices.Clone(l), other.has)
}
func (l termList) nouns() termList        { return filter(l, func(t term) bool { return !t.verb }) }
func (l termList) ofKind(k kind) termList { return filter(l, func(t term) bool { return t.kind == k }) }
func (l termList) isOnePhrase() bool      { return l[0].phrase == l[len(l)-1].phrase }
