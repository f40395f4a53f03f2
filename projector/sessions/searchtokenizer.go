package sessions

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ncruces/go-sqlite3/ext/fts5"

	"github.com/hookledger/hookledger/internal/terms"
)

// A tokenizer lets FTS5 split and stem text as package terms does.
type tokenizer struct {
	termOf map[string]string // by word, since stemming is slow
	tokens []token           // reused
}

type token struct {
	term     string
	position int
}

// Tokenize implements [fts5.Tokenizer].
func (t *tokenizer) Tokenize(flags fts5.TokenizeFlag, text, _ string, emit fts5.TokenCallback) error {
	t.tokens = t.tokens[:0]
	if flags&fts5.TOKENIZE_QUERY != 0 {
		t.addQuery(text)
	} else {
		t.addDocument(text)
	}
	for i, next := range t.tokens {
		var flag fts5.TokenFlag
		if i > 0 && t.tokens[i-1].position == next.position {
			flag = fts5.TOKEN_COLOCATED
		}
		if err := emit(flag, next.term, 0, 0); err != nil {
			return err
		}
	}
	return nil
}

// stopPair returns the extra term of two stop words in a row, or else "". Each of them is
// in nearly every turn, so a phrase is found much sooner by the pair.
func stopPair(first, second string) string {
	if !terms.IsStop(first) || !terms.IsStop(second) {
		return ""
	}
	return first + "_" + second
}

// addQuery takes a string of a MATCH expression, whose words are terms already.
func (t *tokenizer) addQuery(text string) {
	previous := ""
	for position, term := range strings.Fields(text) {
		pair := stopPair(previous, term)
		if pair != "" && position == 1 {
			t.tokens = t.tokens[:0] // the pair covers the first word
		}
		t.tokens = append(t.tokens, token{cmp.Or(pair, term), position})
		previous = term
	}
}

func (t *tokenizer) addDocument(text string) {
	previous := "" // of the simple words
	for w := range terms.Words(text) {
		term := t.term(text[w.Start:w.End])
		switch {
		case term == "":
		case w.Width > 1:
			t.addCompound(w, term)
		default:
			t.tokens = append(t.tokens, token{term, w.Position})
			if pair := stopPair(previous, term); pair != "" {
				t.tokens = append(t.tokens, token{pair, w.Position})
			}
			previous = term
		}
	}
}

// addCompound puts a compound at the positions of both its first and its last
// part. So in "on GitHub Actions", github is next to both on and actions.
func (t *tokenizer) addCompound(w terms.Word, term string) {
	t.tokens = append(t.tokens, token{term, w.Position + w.Width - 1})
	if w.Unspaced {
		return // phrases go by its characters
	}
	first := len(t.tokens)
	for first > 0 && t.tokens[first-1].position > w.Position {
		first--
	}
	t.tokens = slices.Insert(t.tokens, first, token{term, w.Position})
}

func (t *tokenizer) term(word string) string {
	const maxWordsKept, maxBytesKept = 50_000, 32
	if len(word) > maxBytesKept {
		return terms.Term(word)
	}
	term, known := t.termOf[word]
	if known {
		return term
	}
	if len(t.termOf) == maxWordsKept {
		clear(t.termOf)
	}
	word = strings.Clone(word) // or the map would keep the whole text alive
	term = terms.Term(word)
	t.termOf[word] = term
	return term
}

// readyTerms is the tokenizer of a text that is terms already, with spaces between them.
type readyTerms struct{}

// Tokenize implements [fts5.Tokenizer].
func (readyTerms) Tokenize(_ fts5.TokenizeFlag, text, _ string, emit fts5.TokenCallback) error {
	for term := range strings.FieldsSeq(text) {
		if err := emit(0, term, 0, 0); err != nil {
			return err
		}
	}
	return nil
}
