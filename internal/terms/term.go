package terms

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
	"golang.org/x/text/unicode/norm"

	"github.com/hookledger/hookledger/internal/textx"
)

// maxTerm is how many bytes of a word count. A SHA-256 in hex just fits.
const maxTerm = 64

// Term returns the form in which a word from [Words] is compared: in lower
// case, without accents or separators, and stemmed. It may be empty.
func Term(word string) string {
	folded := textx.Head(fold(textx.Head(word, 4*maxTerm)), maxTerm)
	isNoEnglishLetter := func(r rune) bool { return r < 'a' || r > 'z' }
	if len(folded) < 3 || IsStop(folded) || strings.ContainsFunc(folded, isNoEnglishLetter) {
		return folded
	}
	term := baseForm(folded)
	if mayHaveSuffix(term) {
		term = stem(term)
	}
	if IsStop(term) { // "willing" is not "will"
		return folded
	}
	return term
}

func stem(word string) string {
	env := snowballstem.NewEnv(word)
	english.Stem(env)
	return env.Current()
}

// mayHaveSuffix is a quick test that keeps most words from the stemmer, which is slow.
func mayHaveSuffix(word string) bool {
	switch word[len(word)-1] {
	case 'e', 'i', 's', 'y':
		return true
	}
	switch word[len(word)-2:] {
	case "al", "ed", "er", "ic", "ll", "ng", "nt", "on", "or", "sm", "ul":
		return true
	}
	return false
}

func fold(word string) string {
	var buffer [maxTerm]byte
	folded := buffer[:0]
	for i := range len(word) {
		switch b := word[i]; {
		case b >= utf8.RuneSelf:
			return foldUnicode(word)
		case isASCIILetter(b) || '0' <= b && b <= '9':
			folded = append(folded, b|0x20) // digits have the bit already
		}
	}
	if string(folded) == word {
		return word
	}
	return string(folded)
}

func isASCIILetter(b byte) bool { return 'a' <= b|0x20 && b|0x20 <= 'z' }

func foldUnicode(word string) string {
	var b strings.Builder
	for _, r := range norm.NFKD.String(word) {
		switch {
		case unicode.IsLetter(r), unicode.IsDigit(r), unicode.IsMark(r) && !isAccent(r):
			b.WriteString(transliterate(unicode.ToLower(r)))
		}
	}
	return norm.NFC.String(b.String())
}

// isAccent tells the marks that writers leave out (in Latin, Greek, Cyrillic,
// Hebrew and Arabic, and variation selectors) from the vowels and tones of
// Asian scripts, which they do not.
func isAccent(r rune) bool {
	const devanagari = 0x0900
	return r < devanagari || unicode.Is(unicode.Variation_Selector, r)
}

// transliterate replaces the letters that Unicode does not decompose.
func transliterate(r rune) string {
	switch r {
	case 'ß':
		return "ss"
	case 'æ':
		return "ae"
	case 'œ':
		return "oe"
	case 'þ':
		return "th"
	case 'ø':
		return "o"
	case 'ł':
		return "l"
	case 'đ', 'ð':
		return "d"
	case 'ı':
		return "i"
	case 'ς':
		return "σ"
	}
	return string(r)
}
