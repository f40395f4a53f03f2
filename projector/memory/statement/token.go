package statement

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// A word is a token of a sentence or, after tagging, a whole cue phrase. Unlike
// a search term it keeps punctuation, tense and identifiers as they are.
type word struct {
	key        string // in lower case, without accents
	start, end int    // in the sentence
	mark
}

func unspaced(r rune) bool { return 0x3040 <= r && r <= 0x30FF || 0x3400 <= r && r <= 0x9FFF }

func alphanumeric(r rune) bool {
	if r < utf8.RuneSelf {
		return 'a' <= r|0x20 && r|0x20 <= 'z' || '0' <= r && r <= '9' || r == '_'
	}
	return !unspaced(r) && (unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r))
}

func runeAt(s string, i int) rune {
	r, _ := utf8.DecodeRuneInString(s[min(i, len(s)):])
	return r
}

// tokenize splits a sentence. Quoted text is one token, so it holds no cues.
func tokenize(s string) []word {
	words := make([]word, 0, min(len(s)/4+2, 256))
	for i := 0; i < len(s); {
		r, size := utf8.DecodeRuneInString(s[i:])
		w := word{start: i, end: i + size}
		switch end := quoteEnd(s, i, maxLiteral); {
		case end > 0:
			w.key, w.end, w.mark = strings.ToLower(s[i:end]), end, name
		case unspaced(r):
			w.key = s[i:w.end]
		case alphanumeric(r) || strings.ContainsRune("./~@$#-", r) && alphanumeric(runeAt(s, i+1)):
			w.end = wordEnd(s, w.end)
			w.key, w.mark = fold(s[i:w.end]), shape(s[i:w.end], len(words) == 0 || words[len(words)-1].key == ":")
		case r == ':' || r == '：':
			w.key, w.mark = ":", pause
		case strings.ContainsRune(",;—–，；、", r) || r == '-' && runeAt(s, i+1) == ' ':
			w.key, w.mark = ",", pause
		default:
			i += size
			continue
		}
		words, i = appendExpanded(words, w, s), w.end
	}
	return words
}

// wordEnd reads on through the joints of paths, hosts and versions.
func wordEnd(s string, i int) int {
	for i < len(s) {
		r, size := utf8.DecodeRuneInString(s[i:])
		joint := r == '/' || r == '+' || r == '#' || r == '%' ||
			(r == '.' || r == '-' || r == ':' || r == '@' || r == '=') && (alphanumeric(runeAt(s, i+1)) || runeAt(s, i+1) == '/')
		if !joint && !alphanumeric(r) {
			break
		}
		i += size
	}
	return i
}

func fold(s string) string {
	s = strings.ToLower(s)
	for i := range len(s) {
		if s[i] >= utf8.RuneSelf {
			return strings.Map(func(r rune) rune {
				if unicode.Is(unicode.Mn, r) {
					return -1
				}
				return r
			}, norm.NFD.String(s))
		}
	}
	return s
}

// shape tells names and numbers by their spelling. A capital means nothing on
// the first word of a sentence.
func shape(s string, first bool) mark {
	if '0' <= s[0] && s[0] <= '9' {
		return number
	}
	for i, r := range s {
		if unicode.IsUpper(r) && (i > 0 || !first) || unicode.IsDigit(r) || strings.ContainsRune("_./@$#+:=", r) || r == '-' && i == 0 {
			return name
		}
	}
	return 0
}

// appendExpanded appends w, with English contractions spelled out.
func appendExpanded(words []word, w word, s string) []word {
	if n := len(words); n > 0 {
		previous := &words[n-1]
		if gap := s[previous.end:w.start]; gap == "'" || gap == "’" {
			switch full := clitic(previous.key, w.key); {
			case w.key == "t":
				w.key, w.start, words = previous.key+"t", previous.start, words[:n-1]
			case full != "":
				w.key = full
			case w.key == "s": // a possessive
				previous.end = w.end
				return words
			}
		}
	}
	first, second := contraction(w.key)
	if first != "" {
		words = append(words, word{key: first, start: w.start, end: w.end})
		w.key, w.mark = second, 0
	}
	return append(words, w)
}

func clitic(host, suffix string) string {
	switch suffix {
	case "m":
		return "am"
	case "re":
		return "are"
	case "ve":
		return "have"
	case "ll":
		return "will"
	case "d":
		return "would"
	case "s":
		switch host {
		case "let":
			return "us"
		case "it", "that", "there", "here", "what", "who", "he", "she", "where", "how", "everything", "name":
			return "is"
		}
	}
	return ""
}

func contraction(key string) (first, second string) {
	switch key {
	case "dont", "doesnt", "didnt", "isnt", "arent", "wasnt", "werent", "hasnt", "havent", "shouldnt", "wouldnt", "couldnt", "mustnt":
		return key[:len(key)-2], "not"
	case "cant", "cannot":
		return "can", "not"
	case "wont":
		return "will", "not"
	case "ive", "weve":
		return key[:len(key)-2], "have"
	case "lets":
		return "let", "us"
	case "thats", "whats", "theres", "heres":
		return key[:len(key)-1], "is"
	}
	return "", ""
}
