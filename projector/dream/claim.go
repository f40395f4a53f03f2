package dream

import (
	"slices"
	"strings"
	"unicode"

	"github.com/hookledger/hookledger/projector/memory"
	"github.com/hookledger/hookledger/projector/memory/recall"
	"github.com/hookledger/hookledger/projector/memory/statement"
)

// A claim is a memory as the model gives it.
type claim struct {
	Turn        int
	Quote, Text string
	Type        memory.Type
	Global      bool
}

// mostTerms is the share of its terms that a text has in common with what it restates.
const mostTerms = 2.0 / 3

// isGroundedIn reports whether the owner's words support the claim. They must hold the
// quote, most of the text's terms, and every token that could be a command, an address
// or a number. The text must not contradict the quote, or the clause that it was cut from.
func (c *claim) isGroundedIn(words string) bool {
	said := foldForMatch(words)
	clause, isQuoted := fromClauseStart(said, foldForMatch(c.Quote))
	if !isQuoted || termOverlap(c.Text, c.Quote) == 0 || termOverlap(c.Text, words) < mostTerms {
		return false
	}
	for token := range strings.FieldsFuncSeq(foldForMatch(c.Text), func(r rune) bool { return r <= ' ' || r > unicode.MaxASCII }) {
		token = strings.Trim(token, ".,:;!?()\"'`")
		if isLiteral(token) && !strings.Contains(said, token) {
			return false
		}
	}
	return statement.Compare(c.Quote, c.Text) != statement.Replaces && statement.Compare(clause, c.Text) != statement.Replaces
}

// fromClauseStart finds a quote in a text, and returns it with the words before it in its clause, such as a "never".
func fromClauseStart(text, quote string) (clause string, found bool) {
	before, _, found := strings.Cut(text, quote)
	start := strings.LastIndexAny(before, ".,;:!?。，；：！？")
	return before[max(start, 0):] + quote, found
}

// repeats reports whether the claim is about what a rule found in the same turn.
// The rule's wording then stands.
func (c *claim) repeats(found string) bool {
	return termOverlap(c.Text, found) >= mostTerms || statement.Compare(found, c.Text) != statement.Unrelated
}

func isLiteral(token string) bool {
	isSymbol := func(r rune) bool { return !unicode.IsLetter(r) && r != '-' && r != '\'' }
	return strings.HasPrefix(token, "-") || strings.ContainsFunc(token, isSymbol)
}

// termOverlap returns how much of a text's terms another has too, from 0 to 1.
func termOverlap(text, other string) float64 {
	terms, others, shared := recall.TermsOf(text), recall.TermsOf(other), 0.0
	for _, term := range terms {
		if slices.Contains(others, term) {
			shared++
		}
	}
	return shared / float64(max(len(terms), 1))
}

// foldForMatch disregards what a model changes when it copies: case, spacing and the style of quotes.
func foldForMatch(text string) string {
	return strings.NewReplacer("’", "'", "‘", "'", "“", `"`, "”", `"`).Replace(strings.ToLower(collapseSpace(text)))
}

func collapseSpace(text string) string { return strings.Join(strings.Fields(text), " ") }
