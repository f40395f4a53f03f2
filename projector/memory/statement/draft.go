package statement

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// continues reports whether a clause that is no statement by itself belongs to
// the one before it, as its reason, consequence or detail.
func (it *item) continues(previous *item) bool {
	if !it.joined || it.mood == asking || it.all.has(ask|scoped|pretend|moment) || len(it.words) < 2 && !it.all.has(everywhere) {
		return false
	}
	same := it.sentence == previous.sentence
	if it.all.has(everywhere) {
		return true
	} else if it.mood == ordering {
		v := markAt(it.body(), it.order())
		job := v.has(task) && it.all.has(definite|anaphor)
		return same && !it.all.has(deictic) && (it.head().has(prohibit) || !job && (v.has(conduct) || previous.mood == ordering && !it.all.has(definite)))
	}
	if (it.all.has(deictic) || it.all.has(wanting) && !it.all.has(negation)) && !it.head().has(reason) || it.all.has(trouble) && previous.Type == Fact && !it.head().has(reason) {
		return false
	}
	return same || previous.Type == Decision && !it.all.has(me|you) ||
		it.head().has(anaphor|reason|negation) && !it.all.has(trouble|past) || it.all.has(nowadays) ||
		previous.retracts() && !it.all.has(trouble|past|me)
}

// retracts reports whether the clause gives something up and names no successor.
func (c *clause) retracts() bool {
	return c.all.has(revision) && len(c.body()) < 2 || c.all.has(changed) && c.all.has(retract) || c.all.has(retract|negation|prohibit) && c.all.has(nowadays) ||
		markAt(c.body(), skip(c.body(), 0, we|me|adverb|finite)).has(retract)
}

// isConsequence reports whether the clause opens with "so".
func (c *clause) isConsequence() bool {
	return slices.ContainsFunc(c.whole[:min(2, len(c.whole))], func(w word) bool { return w.key == "so" })
}

// leans reports whether the clause needs the one before it to be understood.
func (c *clause) leans() bool {
	i := find(c.words, 0, anaphor|deictic)
	return i < len(c.words) && !marksOf(c.words[:i]).has(name|workflow|asset|plural|indefinite|definite|liking|wanting) &&
		!marksOf(c.words[i:]).has(subordinator)
}

// A draft is a statement being put together from runs of clauses.
type draft struct {
	Type
	parts  []string
	global bool
}

// drafts groups the admitted clauses with the neighbours that they need.
func drafts(items []item) []draft {
	var out []draft
	taken := 0 // items before this one belong to a draft
	for i := 0; i < len(items); i++ {
		it := &items[i]
		if it.strength == none {
			continue
		}
		from, to := i, i+1
		if previous := i - 1; previous >= taken && it.joined && items[previous].prepares(it) {
			from = previous
		} else if it.leans() && !it.all.has(name|number) {
			continue
		}
		for to < len(items) && to-i < lookahead && items[to].extends(&items[to-1], it) && items[to].sentence <= items[from].sentence+1 &&
			len(strings.Join(render(items[from:to+1]), " ")) <= maxText {
			to++
		}
		d := draft{Type: it.Type, parts: render(items[from:to])}
		for _, part := range items[from:to] {
			d.global = d.global || part.global
		}
		out, taken, i = append(out, d), to, to-1
	}
	return out
}

// prepares reports whether a clause that is no statement gives the next one its
// subject, or says what that one replaces.
func (it *item) prepares(next *item) bool {
	if it.mood == asking || it.all.has(ask|scoped) || len(it.words) == 0 {
		return false
	}
	if it.sentence == next.sentence && next.Type == Instruction && !it.all.has(deictic|moment) &&
		(it.isConduct() && !it.isSpecific() || it.mood != ordering && next.isConsequence() && !it.all.has(trouble|past|you)) {
		return true
	}
	return it.retracts() || it.all.has(revision|everywhere) || it.mood != ordering && next.leans() && it.all.has(name|asset|workflow|plural)
}

// extends reports whether a clause goes into the statement that first began.
func (it *item) extends(previous, first *item) bool {
	if it.strength == none || it.strength == faint && first.Type == Decision {
		return it.continues(&item{clause: previous.clause, verdict: first.verdict, sentence: previous.sentence})
	}
	same := it.sentence == previous.sentence
	return it.joined && (it.leans() || previous.retracts() || same && (it.head().has(reason) || it.whole[0].has(pause) && !it.lead.has(conjunction|keep) && it.Type != first.Type || it.strength < plain && !it.lead.has(conjunction)))
}

// render returns the text of a run of clauses, a part for each sentence.
func render(items []item) []string {
	var parts []string
	for from := 0; from < len(items); {
		to := from + 1
		for to < len(items) && items[to].sentence == items[from].sentence {
			to++
		}
		first, last := items[from], items[to-1]
		start := first.words[0].start
		if len(first.words) == 1 && first.lead.has(keep) {
			start = first.start() // "That goes for all my projects."
		}
		text := tidy(first.source, start, last.words[len(last.words)-1].end)
		if w := first.words[0]; !w.has(name|asset|number) && (w.mark&^plural != 0 || commonWords()[w.key] != 0) {
			text = capitalized(text) // any other word may be a name
		}
		parts = append(parts, text)
		from = to
	}
	return parts
}

// tidy makes a sentence of source[start:end].
func tidy(source string, start, end int) string {
	// The tokens leave out signs that belong to the words: "--force", "(ever)".
	start = len(strings.TrimRight(source[:start], "-*./<[{$€£"))
	rest := source[end:]
	end += len(rest) - len(strings.TrimLeft(rest, "()）]}>*/+=€°"))
	text := strings.Join(strings.Fields(source[start:end]), " ")
	if strings.Count(text, "(") < strings.Count(text, ")") {
		text = strings.TrimSuffix(text, ")")
	}
	text = strings.ReplaceAll(text, "**", "\x00")
	if strings.Contains(text, "\x00/") || strings.Contains(text, "/\x00") {
		text = strings.ReplaceAll(text, "\x00", "**") // a glob, not emphasis
	}
	text = strings.ReplaceAll(text, "\x00", "")
	if last, _ := utf8.DecodeLastRuneInString(text); unspaced(last) || unspaced(runeAt(text, 0)) {
		return text + "。"
	}
	return text + "."
}

func capitalized(text string) string {
	r, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToUpper(r)) + text[size:]
}
