package statement

import (
	"slices"
	"strings"
	"unicode"

	"github.com/hookledger/hookledger/internal/textx"
)

// maxProse is how many bytes are parsed once code, logs and blocks are gone.
// Nobody types more.
const maxProse = 32 << 10

// OwnWords returns the prompt without tagged blocks, code, logs, diffs, letters,
// slash commands, reported speech and sentences that held a secret. A quoted
// sentence becomes "…"; a quoted name or command stays. Of what is left, only
// the first 32 KiB count.
func OwnWords(prompt string) string {
	var b strings.Builder
	own, _ := ownSentences(prompt)
	for _, s := range own {
		b.WriteString(s.before)
		b.WriteString(s.text)
	}
	return strings.TrimSpace(b.String())
}

// ownSentences parses the person's own sentences, and reports whether the
// prompt showed any material beside them.
func ownSentences(prompt string) (own []sentence, shown bool) {
	if isBoilerplate(prompt) {
		return nil, true
	}
	untagged := withoutTagged(printable(prompt))
	text := withoutQuotations(withoutPasted(untagged))
	all := sentences(textx.Head(text, maxProse))
	if len(text) > maxProse && len(all) > 0 {
		all = all[:len(all)-1] // it may be cut short
	}
	own = all[:0]
	for i := 0; i < len(all); i++ {
		s := all[i]
		switch {
		case s.text == gap[:1]:
		case strings.Contains(s.text, letter):
			i = endOfMaterial(all, i)
		case strings.Contains(s.text, "[REDACTED:"):
		case pointsBack(&s):
			own = append(own[:0], s)
		default:
			if cut, found := introduction(&s); found {
				i = skipMaterial(all, i, cut)
				s.text = s.text[:cut]
				s.clauses = slices.DeleteFunc(s.clauses, func(c clause) bool { return c.start() >= cut })
				for j := range s.clauses {
					s.clauses[j].all |= handover | ask
				}
			} else {
				dropReported(&s)
			}
			if s.text != "" {
				own = append(own, s)
			}
		}
	}
	return own, len(own) < len(all) || strings.Contains(untagged, "```")
}

// printable replaces invalid bytes and drops control characters.
func printable(s string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && unicode.IsControl(r) {
			return -1
		}
		return r
	}, s)
}

// introduction finds the colon after which a sentence hands over to someone
// else's text: "the ticket says:", "proofread this:".
func introduction(s *sentence) (end int, found bool) {
	if !strings.Contains(s.text, " ") && strings.Contains(s.text, ".") && s.isHeading() {
		return len(s.text), true // a file's name
	}
	var seen mark
	for i := range s.clauses {
		for _, w := range s.clauses[i].whole {
			if w.key == ":" && (seen.has(reported) || seen.has(handover) && (!seen.has(ruleNoun|keep) || seen.has(task))) {
				return w.end, true
			}
			seen |= w.mark
		}
	}
	return 0, false
}

// skipMaterial returns the last sentence of what all[i] introduces at cut.
func skipMaterial(all []sentence, i, cut int) int {
	rest := strings.TrimSpace(all[i].text[cut:])
	switch {
	case strings.HasPrefix(rest, elision):
		return i // it was quoted, so its end is known
	case rest != "":
		for i+1 < len(all) && !all[i+1].startsParagraph() {
			i++
		}
		return i
	case i+1 < len(all) && hasAnyPrefix(all[i+1].text, gap[:1], elision):
		for i+1 < len(all) && hasAnyPrefix(all[i+1].text, gap[:1], elision) {
			i++
		}
		return i
	}
	return endOfMaterial(all, i)
}

// endOfMaterial returns the last sentence of the unquoted text after all[i].
// That is all the rest, but for a last paragraph that turns to the agent.
func endOfMaterial(all []sentence, i int) int {
	for j := len(all) - 1; j > i+1; j-- {
		if all[j].startsParagraph() {
			if c := all[j].clauses; len(c) > 0 && (c[0].mood == asking || c[0].all.has(ask) || c[0].lead.has(aside) || c[0].head().has(task)) {
				return j - 1
			}
			break
		}
	}
	return len(all) - 1
}

// pointsBack reports whether a sentence treats all before it as material.
func pointsBack(s *sentence) bool {
	return s.marks().has(handover) && (strings.Contains(s.text, "the above") || strings.HasPrefix(s.text, "^"))
}

// dropReported cuts a sentence down to what precedes "X says", or to the
// person's answer to it after "but".
func dropReported(s *sentence) {
	from := slices.IndexFunc(s.clauses, func(c clause) bool { return c.isReport() })
	if from < 0 {
		return
	}
	if c := &s.clauses[from]; c.mood == ordering || c.mood == asking || c.all.has(ask) {
		// "Write a note that says ..." is still a request.
		s.text, s.clauses = s.text[:c.words[find(c.words, 0, reported)].end]+" "+elision, s.clauses[:from+1]
		return
	}
	for i := from + 1; i < len(s.clauses); i++ {
		if c := &s.clauses[i]; !c.isReport() && (c.opposes() || c.mood == asking || c.all.has(ask)) {
			s.text, s.clauses = s.text[c.start():], s.clauses[i:]
			s.clauses = slices.DeleteFunc(s.clauses, func(c clause) bool { return c.isReport() })
			return
		}
	}
	if s.clauses[from].head().has(reported) && len(s.clauses[from].words) < 6 || len(s.clauses[from].words) < 4 {
		from = 0 // "..., says Ana"
	}
	s.text, s.clauses = strings.TrimRight(s.text[:s.clauses[from].start()], " ,"), s.clauses[:from]
	if from == 0 {
		s.text = ""
	}
}
