package statement

import (
	"slices"
	"strings"

	"github.com/hookledger/hookledger/internal/terms"
	"github.com/hookledger/hookledger/internal/textx"
)

// A role is the part that a term plays in a statement. In "when releasing, the
// notes go in CHANGES.md" they are scope, theme and value.
type role uint8

const (
	theme role = 1 << iota
	value
	scope
	remark // in a reason, or a later clause
)

// A term is a content word of a statement.
type term struct {
	key    string
	role   role
	shape  mark   // name, number or verb, if any
	link   string // the preposition that it stands under
	denied bool   // "not X", "instead of X", "switched from X"
	head   string // the term that it modifies
	in     []*family
}

// A profile is what statements are compared by.
type profile struct {
	terms    []term
	marks    mark
	negative bool // its main clause forbids or gives up something
	telling  bool // its main clause describes a thing
}

// profileOf reads a statement. Only its first 800 bytes count.
func profileOf(text string) *profile {
	p := new(profile)
	stated := false
	for _, s := range sentences(printable(textx.Head(text, 2*maxText))) {
		for i := range s.clauses {
			c := &s.clauses[i]
			p.marks |= c.all | c.lead&additive
			from := len(p.terms)
			negative := readRoles(p, c)
			added := p.terms[from:]
			switch {
			case stated && p.negative && !negative && len(added) > 0 && p.marks.has(nowadays|retract) && !c.head().has(reason) &&
				(!c.head().has(anaphor) || c.all.has(name|number)):
				p.marks |= changed // "Stop using X. Use Y."
				for j := range from {
					if t := &p.terms[j]; c.head().has(anaphor) && t.role == theme {
						t.denied = false // "... They live in Y."
					} else {
						t.role = remark
					}
				}
				p.negative, p.telling = false, c.mood != ordering && !c.head().has(we|me)
			case stated && c.head().has(anaphor) && !slices.ContainsFunc(p.terms[:from], func(t term) bool { return t.role == value }):
				// "Staging moved, it is at ..." gives its value late.
			case stated || c.head().has(reason):
				for j := range added {
					added[j].role = remark
					added[j].denied = added[j].denied && !c.head().has(reason|anaphor)
				}
			case len(added) > 0:
				stated, p.negative, p.telling = true, negative, c.mood != ordering && !c.head().has(we|me)
			}
		}
	}
	p.unify()
	p.versioned()
	return p
}

// versioned makes the theme of a name that a number follows: "Node 22".
func (p *profile) versioned() {
	for i := 1; i < len(p.terms); i++ {
		if t := &p.terms[i-1]; t.role == value && t.shape.has(name) && p.terms[i].role == value && p.terms[i].shape.has(number) {
			t.role, t.denied = theme, false
		}
	}
}

// add appends the terms of a word or cue phrase.
func (p *profile) add(text string, t term) {
	if t.key != "" {
		p.terms = append(p.terms, t)
		return
	}
	parts := strings.Fields(text)
	if t.shape.has(name) {
		parts = []string{text}
	}
	for _, part := range parts {
		if t.key = keyOf(part); t.key != "" && !terms.IsStop(t.key) && !vocab().light[t.key] {
			p.terms = append(p.terms, t)
		}
	}
}

// unify gives terms their usual names, families and heads.
func (p *profile) unify() {
	v := vocab()
	kept := p.terms[:0]
	for i := 0; i < len(p.terms); i++ {
		t := p.terms[i]
		if i+1 < len(p.terms) {
			next := p.terms[i+1]
			if usual, ok := v.usual[t.key+" "+next.key]; ok {
				t.key, i = usual, i+1
			} else if r := runeAt(t.key, 0); unspaced(r) && len(t.key) == 3 && len(next.key) == 3 && unspaced(runeAt(next.key, 0)) && next.role == t.role {
				t.key, i = t.key+next.key, i+1 // most Chinese words have two characters
			}
		}
		t.key = v.name(t.key)
		t.in = v.families[t.key]
		if n := len(kept); n > 0 && kept[n-1].role == t.role && kept[n-1].link == t.link && !kept[n-1].shape.has(verb) && !t.shape.has(verb) {
			kept[n-1].head = t.key
		}
		kept = append(kept, t)
	}
	p.terms = kept
}
