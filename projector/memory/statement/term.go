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
	phrase  int  // counts the runs of content words
	linked  bool // it stands under a preposition
	subject bool // it tells what the statement is about, and is not its value
	denied  bool // "not X", "instead of X", "switched from X"
	verb    bool
	name    bool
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
	terms []term
}

func profileOf(text string) *profile {
	s := parse(strings.ReplaceAll(text, "pull request", "PR"))
	if end := s.index(reason); s[:end].contentCount() > 0 {
		s = s[:end]
	}
	p := &profile{marker: s.markers()}
	lead := len(s) - len(s.body())
	subjectEnd := lead + s.body().index(copula|changed|duty|using)
	if s.isOrder() || s.opens(task|practice|liking|wish|dropped) || subjectEnd == len(s) {
		subjectEnd = 0
	}
	// Where the verb comes last, so does its negation.
	place := term{denied: s.has(finalVerb) && s.has(prohibition|dropped)}
	for i, w := range s {
		if !w.isContent() {
			place.advance(w, p.marker)
		}
		if w.isContent() || w.has(occasion) { // "before" and "after" are all that tells some rules apart
			p.terms = append(p.terms, place.of(w, i < subjectEnd))
		}
	}
	return p
}

// advance takes in what a word without content says about the terms that follow it.
func (t *term) advance(w word, sentence marker) {
	t.phrase++
	switch {
	case w.has(denial | dropped):
		t.denied = true
	case w.has(using):
		t.linked, t.subject = false, false
	case w.isPause():
		*t = term{phrase: t.phrase}
	case w.has(preposition | scoping | occasion):
		t.linked, t.subject = true, w.has(scoping|occasion) || sentence.has(using)
		t.denied = t.denied && !sentence.has(changed) // "from X to Y"
	}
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

func (p *profile) mentions(t term) bool { return slices.ContainsFunc(p.terms, t.sameKey) }
func (p *profile) lacks(t term) bool    { return !p.mentions(t) }
func (p *profile) affirms(t term) bool  { return slices.ContainsFunc(p.affirmed(), t.sameKey) }
func (p *profile) denies(t term) bool   { return p.mentions(t) && !p.affirms(t) }
func (p *profile) affirmed() []term     { return filter(p.terms, func(t term) bool { return !t.denied }) }
func (p *profile) denied() []term       { return filter(p.terms, func(t term) bool { return t.denied }) }
func (p *profile) ruledOut() []term     { return filter(nouns(p.terms), p.denies) }
func (t term) sameKey(other term) bool  { return t.key == other.key }
func nouns(all []term) []term           { return filter(all, func(t term) bool { return !t.verb }) }

func (p *profile) hasKind(k kind) bool {
	return slices.ContainsFunc(p.terms, func(t term) bool { return t.kind == k })
}
