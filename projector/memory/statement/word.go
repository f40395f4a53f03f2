package statement

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/hookledger/hookledger/internal/textx"
)

// A word is a word, a name such as a path or flag, a quotation, a punctuation mark, or
// one character of Chinese or Japanese.
type word struct {
	space   string // what parts it from the word before
	text    string
	key     string // for matching
	markers marker
}

const (
	// A double quote that is never closed takes the rest.
	quoted = `["“„][^"“”]*["“”]?|«[^»]*»?|[「『][^」』]*[」』]?|` + "`[^`\n]*`|" + `['‘][^'’\n]+(?:['’]\pL[^'’\n]*){0,3}['’]\B`
	// Abbreviations keep their stop, and the names of languages stay whole so that they can be compared.
	fixed = `(?i:e\.g|i\.e|vs|z\.b)\.|[中英日汉德][文语語]|日本語`
	// A spaced word takes in punctuation that has no space after it, as in "./a.go".
	spaced = `[^\s\p{Z},;()"“”‘«—…¿¡\x60\x{3000}-\x{9fff}\x{ff00}-\x{ffef}]*(?:[^\PL\x{3000}-\x{9fff}]|[\pM\d+#/%-])`
)

var firstWord = textx.LazyRegexp(`^(?:` + quoted + "|" + fixed + "|" + spaced + `|.)`)

func tokenize(text string) (words sentence) {
	for {
		rest := strings.TrimLeftFunc(text, unicode.IsSpace)
		if rest == "" {
			return words
		}
		// Most words are plain letters before a space, and the pattern is slow.
		end := strings.IndexFunc(rest, func(r rune) bool { return r < 'a' || r > 'z' })
		if end < 0 || rest[end] != ' ' {
			end = len(firstWord().FindString(rest))
		}
		words = append(words, word{space: text[:len(text)-len(rest)], text: rest[:end], key: keyOf(rest[:end])})
		text = rest[end:]
	}
}

// keyOf disregards case, accents, apostrophes and the style of punctuation.
func keyOf(text string) string {
	switch text {
	case "，", "、", ";", "；", "-", "--", "–", "—":
		return ","
	case "。", "!", "！", "…":
		return "."
	}
	if isUnspaced(text) {
		return strings.Map(simplified, text)
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsMark(r) || r == '\'' || r == '’' {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKD.String(text))
}

func (w word) has(anyOf marker) bool { return w.markers.has(anyOf) }
func (w word) startsLine() bool      { return strings.Contains(w.space, "\n") }
func (w word) startsParagraph() bool { return strings.Contains(w.space, "\n\n") }
func (w word) isStop() bool          { return w.key == "." || w.key == "?" }
func (w word) isPause() bool         { return w.key == "," || w.key == ":" || w.isStop() }

// isContent reports whether a word says what its sentence is about. Hiragana is mostly grammar.
func (w word) isContent() bool {
	isLetter := func(r rune) bool { return textx.IsAlphanumeric(r) && !unicode.Is(unicode.Hiragana, r) }
	return !w.has(^topical) && strings.ContainsFunc(w.text, isLetter)
}

// isName reports whether a word is spelled like a name, a number or a path.
func (w word) isName() bool {
	return w.isContent() && (strings.ContainsAny(w.text, "0123456789/_.`=") || w.text != strings.ToLower(w.text))
}

// isQuotation reports whether a word is a quoted sentence rather than a quoted name.
func (w word) isQuotation() bool {
	isSentence := strings.Count(w.text, " ") >= 2 || strings.ContainsAny(w.text, "。，\n")
	return isSentence && w.text[0] != '`' && !w.isPause()
}

// isUnspaced reports whether a text has Chinese or Japanese in it.
func isUnspaced(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool { return r >= 0x3040 && r <= 0x9fff })
}
