package statement

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/hookledger/hookledger/internal/textx"
)

// A word is a word, a name such as a path or flag, a quotation, a punctuation mark, or
// one character of Chinese or Japanese.
type word struct {
	text    string
	start   int       // in bytes
	key     string    // for matching
	entry   *entry    // nil if no phrase has it
	markers markerSet // of the phrases that it is part of
	starts  markerSet // of those that begin with it
	// hasLetters is not set for punctuation, nor for Japanese syllables, which are mostly grammar.
	hasLetters bool
	isFirst    bool // in its sentence
}

func (w *word) end() int { return w.start + len(w.text) }

func (w *word) first() rune {
	r, _ := utf8.DecodeRuneInString(w.text)
	return r
}

// isPause reports whether a word ends a clause.
func (w *word) isPause() bool { return w.key == "," || w.key == ":" || w.isStop() }

// isStop reports whether a word ends a sentence.
func (w *word) isStop() bool { return w.key == "." || w.key == "?" || w.key == "\n" }

// isLeadIn reports whether a word may come before the first one that shows a clause's mood.
func (w *word) isLeadIn() bool {
	return w.isPause() || w.markers.has(filler, conjunction, objection, aside, remember, remind, future, nextTime, nowadays, here, everywhere, request)
}

// isContent reports whether a word says what its sentence is about.
func (w *word) isContent() bool {
	return w.hasLetters && !w.markers.isGrammar()
}

// isName reports whether a word is spelled like a name, number, path or flag.
func (w *word) isName() bool {
	isSign := func(r rune) bool { return unicode.IsDigit(r) || strings.ContainsRune("/_.`=", r) }
	return strings.ContainsFunc(w.text, isSign) || !w.isFirst && strings.ContainsFunc(w.text, unicode.IsUpper)
}

// isTopicBranch reports whether a word is named like a branch for one piece of work.
func (w *word) isTopicBranch() bool {
	prefix, name, _ := strings.Cut(w.key, "/")
	return name != "" && slices.Contains([]string{"feature", "feat", "fix", "bugfix", "hotfix", "wip", "spike", "experiment"}, prefix)
}

// isQuotation reports whether a word is a quoted sentence rather than a quoted name.
func (w *word) isQuotation() bool {
	quoted := w.first() != '`' && closingQuote(w.first()) != ""
	return quoted && (strings.Count(w.text, " ") >= 2 || strings.ContainsAny(w.text, "。，\n"))
}

func tokenize(text string) []word {
	words := make([]word, 0, len(text)/4+1)
	for i := 0; i < len(text); {
		r, size := utf8.DecodeRuneInString(text[i:])
		if r == '\n' || !unicode.IsSpace(r) {
			size = max(size, quotedLength(text[i:]), wordLength(text[i:]))
			w := word{text: text[i : i+size], start: i}
			w.key = keyOf(w.text)
			w.hasLetters = strings.ContainsFunc(w.text, textx.IsAlphanumeric) && !unicode.Is(unicode.Hiragana, r)
			words = append(words, w)
		}
		i += size
	}
	return words
}

// wordLength takes in punctuation that has no space after it, as in "./a.go".
func wordLength(text string) (length int) {
	for i, r := range text {
		if 'a' <= r && r <= 'z' { // by far the most common
			length = i + 1
			continue
		}
		if unicode.IsSpace(r) || isUnspaced(r) || strings.ContainsRune(",;()\"“”`—…，。、：；！？（）「」¿¡", r) {
			break
		}
		const longestPrefix = 4 // as in "../"
		if length == 0 && (closingQuote(r) != "" || i > longestPrefix) {
			break
		}
		if textx.IsAlphanumeric(r) || strings.ContainsRune("+#/-%", r) {
			length = i + utf8.RuneLen(r)
		}
	}
	return length
}

// quotedLength returns the length of the quotation that text starts with, or 0. A
// double quote that is never closed takes the rest.
func quotedLength(text string) int {
	opening, size := utf8.DecodeRuneInString(text)
	closing := closingQuote(opening)
	if closing == "" {
		return 0
	}
	isSingle := opening == '\'' || opening == '‘'
	for i, r := range text[size:] {
		end := size + i + utf8.RuneLen(r)
		next, _ := utf8.DecodeRuneInString(text[end:])
		isApostrophe := isSingle && unicode.IsLetter(next)
		switch {
		case strings.ContainsRune(closing, r) && !isApostrophe:
			return end
		case (isSingle || opening == '`') && (r == '\n' || i > maxText):
			return 0
		}
	}
	if isSingle || opening == '`' {
		return 0
	}
	return len(text)
}

func closingQuote(opening rune) string {
	switch opening {
	case '"', '“', '„':
		return `"”“`
	case '\'', '‘':
		return "'’"
	case '«':
		return "»"
	case '「', '『':
		return "」』"
	case '`':
		return "`"
	}
	return ""
}

// keyOf disregards case, accents, apostrophes and the style of punctuation.
func keyOf(text string) string {
	switch text {
	case "，", "、", ";", "；", "-", "--", "–", "—":
		return ","
	case "。", "!", "！", "…":
		return "."
	case "？":
		return "?"
	case "：":
		return ":"
	}
	isPlain := !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf || r == '\'' })
	if isPlain {
		return strings.ToLower(text)
	}
	return strings.Map(func(r rune) rune {
		isAccent := r >= 0x300 && r <= 0x36f
		if isAccent || r == '\'' || r == '’' {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFD.String(text))
}

func isUnspaced(r rune) bool {
	return r >= 0x3000 && (r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana))
}
