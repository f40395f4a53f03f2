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
	key        string
	kind       kind
	position   int    // among the terms
	phrase     int    // counts the runs of content words
	link       string // the preposition that it stands under
	subject    bool   // it tells what the statement is about, and is not its value
	denied     bool   // "not X", "instead of X", "switched from X"
	verb, name bool
	convention bool // it has the marker style
}

// A kind is a class of values of which a statement has room for only one.
type kind int

const (
	anyKind kind = iota
	numbers
	durations
	addresses
	tongues
	replies
	weekdays
	indents
	lengths
	spellings
	quoteStyles
)

// A sense is what some words have in common.
type sense struct {
	kind kind
	key  string
}

// senses gives words of one meaning the same key, and rivals the same kind.
//
//nolint:misspell // Some words are not English.
var senses = sync.OnceValue(func() map[string]sense {
	all := map[string]sense{}
	for k, list := range map[kind]string{
		tongues: "english/inglés/anglais/englisch/英文/英语/英語 german/deutsch/alemán/allemand/alemão/德语/ドイツ語 " +
			"spanish/español/castellano/spanisch/espagnol/espanhol french/français/francés/französisch " +
			"portuguese/português/portugais/portugiesisch chinese/chino/chinois/chinesisch/中文/汉语 japanese/japonés/japonais/japanisch/日语/日本語 " +
			"italian dutch russian korean polish",
		anyKind:     "pr/prs database/db repo/repository docs/documentation directory/folder/dir",
		durations:   "second/sec/s minute/min hour/hr/h day week month year ms",
		replies:     "reply/answer/response/respond",
		weekdays:    "monday tuesday wednesday thursday friday saturday sunday",
		indents:     "tabs spaces",
		lengths:     "short/terse/brief/concise long/detailed/verbose",
		spellings:   "british american",
		quoteStyles: "single double",
	} {
		for synonyms := range strings.FieldsSeq(list) {
			words := strings.Split(synonyms, "/")
			for _, w := range words {
				all[termOf(w)] = sense{k, termOf(words[0])}
			}
		}
	}
	return all
})

// termOf stems a word. Numbers and names such as C++ keep their signs.
func termOf(text string) string {
	if strings.ContainsAny(text, "+#") || !strings.ContainsFunc(text, unicode.IsLetter) || strings.ContainsFunc(text, isUnspaced) {
		return strings.ToLower(text)
	}
	stem := terms.Term(strings.TrimFunc(text, textx.NotAlphanumeric))
	action, isDoer := strings.CutSuffix(stem, "er")
	if isDoer && len(action) >= 4 { // a linter is for linting
		return terms.Term(action + "ing")
	}
	return stem
}

// A profile is what statements are compared by.
type profile struct {
	terms   []term
	markers markerSet
	topics  []string
}

func profileOf(text string) *profile {
	s := parse(strings.ReplaceAll(text, "pull request", "PR"))
	p := &profile{markers: s.markers()}
	subjectEnd := s.index(copula, changed, duty, using)
	if s.isOrder() || s.opens(task, practice, liking, wish, dropped) || subjectEnd == len(s.words) {
		subjectEnd = 0
	}
	var next term // what the words so far say about the next one
	for i := 0; i < len(s.words); i++ {
		w := &s.words[i]
		if !w.isContent() {
			next.advance(w, p.markers)
			// "Before" and "after" are all that tells some rules apart.
			if w.starts.has(occasion) {
				p.terms = append(p.terms, term{key: w.key, verb: true, subject: true, denied: next.denied})
			}
			continue
		}
		end := s.contentEnd(i)
		p.add(s.slice(i, end), next, i < subjectEnd)
		i = end - 1
	}
	// Where the verb comes last, so does its negation.
	if s.language.orderAtEnd && s.has(prohibition, dropped) {
		for i := range p.terms {
			p.terms[i].denied = true
		}
	}
	p.topics = topicsOf(p.terms, text)
	if p.isBareChoice() {
		p.topics = append([]string{" choice"}, p.topics...) // the space sorts it first
	}
	return p
}

// advance takes in a word that has no content.
func (t *term) advance(w *word, sentence markerSet) {
	if w.markers.has(definite) {
		return
	}
	t.phrase++
	switch {
	case w.markers.has(negation, prohibition, dropped):
		t.denied = true
	case w.markers.has(using):
		t.link, t.subject = "", false
	case w.isPause():
		*t = term{phrase: t.phrase}
	case w.markers.has(scoping, occasion), w.markers.has(preposition) && sentence.has(using):
		t.link, t.subject = w.key, true
	case w.markers.has(preposition):
		t.link, t.subject = w.key, false
	}
	if w.markers.has(preposition, scoping) && sentence.has(changed) && !w.markers.has(dropped) {
		t.denied = false // "from X to Y"
	}
}

// contentEnd returns where the content word at i ends. Most Chinese words have two characters.
func (s *sentence) contentEnd(i int) int {
	end := i + 1
	for end < len(s.words) && isUnspaced(s.words[i].first()) && isUnspaced(s.words[end].first()) && s.words[end].isContent() {
		isTongue := s.words[end].markers.has(tongue)
		if isTongue != s.words[i].markers.has(tongue) || !isTongue && end-i == 2 {
			break
		}
		end++
	}
	return end
}

func (p *profile) add(content *sentence, t term, inSubject bool) {
	w := &content.words[0]
	t.key, t.position = termOf(content.String()), len(p.terms)
	t.subject = t.subject || inSubject
	t.name, t.convention = w.isName(), w.markers.has(style)
	t.verb = w.markers.has(verb, always, reproach, practice) && !t.subject && t.link == ""
	known, isKnown := senses()[t.key]
	switch {
	case t.key == "":
		return
	case known.kind == durations:
		if t.position > 0 && p.terms[t.position-1].kind == numbers { // "5 minutes" is one value
			p.terms[t.position-1].key += " " + known.key
			p.terms[t.position-1].kind = durations
			return
		}
	case isKnown:
		t.key, t.kind = known.key, known.kind
	case unicode.IsDigit(w.first()):
		t.kind = numbers
	case strings.Contains(w.key, "://"), strings.Count(w.key, ".") >= 2 && !strings.Contains(w.key, "/"):
		t.kind = addresses
	}
	p.terms = append(p.terms, t)
}

func filter(all []term, keep func(term) bool) []term {
	return slices.DeleteFunc(slices.Clone(all), func(t term) bool { return !keep(t) })
}

func (p *profile) pick(keep func(term) bool) []term { return filter(p.terms, keep) }

func (p *profile) mentions(t term) bool {
	return slices.ContainsFunc(p.terms, func(own term) bool { return own.key == t.key })
}

func (p *profile) lacks(t term) bool { return !p.mentions(t) }

func (p *profile) affirms(t term) bool {
	return slices.ContainsFunc(p.terms, func(own term) bool { return own.key == t.key && !own.denied })
}

func (p *profile) denies(t term) bool { return p.mentions(t) && !p.affirms(t) }

func (p *profile) affirmed() []term { return p.pick(func(t term) bool { return !t.denied }) }

func (p *profile) denied() []term { return p.pick(func(t term) bool { return t.denied }) }

// ruledOut returns the things that p denies and nowhere affirms.
func (p *profile) ruledOut() []term {
	return p.pick(func(t term) bool { return t.denied && !t.verb && !p.affirms(t) })
}
