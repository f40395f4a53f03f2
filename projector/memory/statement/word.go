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
	text    string
	start   int    // in bytes
	key     string // for matching
	markers marker
}

const (
	// A double quote that is never closed takes the rest.
	quotedPattern = `["“„][^"“”]*["“”]?|«[^»]*»?|[「『][^」』]*[」』]?|` + "`[^`\n]*`|" + `['‘][^'’\n]+(?:['’]\pL[^'’\n]*){0,3}['’]\B`
	// The names of languages are the only words of Chinese or Japanese that must be told apart.
	tonguePattern = `[中英日汉德][文语語]|日本語`
	// A spaced word takes in punctuation that has no space after it, as in "./a.go".
	spacedPattern = `[^\s\p{Z},;()"“”‘«—…¿¡\x60\x{3000}-\x{9fff}\x{ff00}-\x{ffef}]*(?:[^\PL\x{3000}-\x{9fff}]|[\pM\d+#/%-])`
)

var wordPattern = textx.LazyRegexp(quotedPattern + "|" + tonguePattern + "|" + spacedPattern + `|\n|[^\s\p{Z}]`)

func tokenize(text string) (words []word) {
	for at := 0; ; {
		start, end, found := nextWord(text[at:])
		if !found {
			return words
		}
		w := text[at+start : at+end]
		words = append(words, word{text: w, start: at + start, key: keyOf(w)})
		at += end
	}
}

// nextWord finds wordPattern. It does without that for plain letters before a space, which most words are.
func nextWord(text string) (start, end int, found bool) {
	start = len(text) - len(strings.TrimLeft(text, " "))
	end = start
	for end < len(text) && 'a' <= text[end] && text[end] <= 'z' {
		end++
	}
	if end > start && strings.HasPrefix(text[end:], " ") {
		return start, end, true
	}
	at := wordPattern().FindStringIndex(text)
	if at == nil {
		return 0, 0, false
	}
	return at[0], at[1], true
}

// keyOf disregards case, accents, apostrophes and the style of punctuation.
func keyOf(text string) string {
	switch text {
	case "，", "、", ";", "；", "-", "--", "–", "—":
		return ","
	case "。", "!", "！", "…":
		return "."
	}
	if strings.ContainsFunc(text, isUnspaced) {
		return simplified(text)
	}
	return strings.Map(func(r rune) rune {
		isAccent := r >= 0x300 && r <= 0x36f
		if isAccent || r == '\'' || r == '’' {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKD.String(text))
}

func (w word) end() int              { return w.start + len(w.text) }
func (w word) has(anyOf marker) bool { return w.markers.has(anyOf) }
func (w word) isStop() bool          { return w.key == "." || w.key == "?" || w.key == "\n" }
func (w word) isPause() bool         { return w.key == "," || w.key == ":" || w.isStop() }

// isContent reports whether a word says what its sentence is about. Hiragana is mostly grammar.
func (w word) isContent() bool {
	isLetter := func(r rune) bool { return textx.IsAlphanumeric(r) && !unicode.Is(unicode.Hiragana, r) }
	return !w.has(^topical) && strings.ContainsFunc(w.text, isLetter)
}

// isQuotation reports whether a word is a quoted sentence rather than a quoted name.
func (w word) isQuotation() bool {
	endsClause := func(r rune) bool { return r == '。' || r == '，' || r == '\n' }
	isSentence := strings.Count(w.text, " ") >= 2 || strings.ContainsFunc(w.text, endsClause)
	return isSentence && w.text[0] != '`' && !w.isPause()
}

// isTopicBranch reports whether a word is named like a branch for one piece of work.
func (w word) isTopicBranch() bool {
	return textx.HasAnyPrefix(w.key, "feature/", "feat/", "fix/", "bugfix/", "hotfix/", "wip/") && !strings.HasSuffix(w.key, "/")
}

func (w word) isUnspaced() bool { return strings.ContainsFunc(w.text, isUnspaced) }

func isUnspaced(r rune) bool { return r >= 0x3040 && r <= 0x9fff }
