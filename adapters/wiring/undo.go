package wiring

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// An undo makes a file's earlier text out of its wired one, and holds none of its
// words: the settings may have keys in them that no redaction would know.
type undo []piece

// A piece is a range of the wired text, and then some filler.
type piece struct {
	From   int    `json:"from"`
	To     int    `json:"to"`
	Filler string `json:"filler,omitempty"`
}

// newUndo returns nil if wiring took words out of the earlier text. Those were
// entries of ours, which an uninstall must not bring back.
func newUndo(earlier, wired string) undo {
	u := undo{{}}
	for earlier != "" {
		token, isFiller := nextToken(earlier)
		earlier = earlier[len(token):]
		last := &u[len(u)-1]
		rest := wired[last.To:]
		switch {
		case last.Filler == "" && strings.HasPrefix(rest, token):
			last.To += len(token)
		case isFiller:
			last.Filler += token
		default:
			skipped := strings.Index(rest, token)
			if skipped < 0 {
				return nil
			}
			from := last.To + skipped
			u = append(u, piece{From: from, To: from + len(token)})
		}
	}
	return u
}

// nextToken returns the word that text starts with, or else its first character.
// Filler is white space, punctuation, and the words for nothing, yes and no.
func nextToken(text string) (token string, isFiller bool) {
	end := strings.IndexFunc(text, func(r rune) bool { return r < utf8.RuneSelf && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	if end == 0 {
		return text[:1], true
	}
	if end > 0 {
		text = text[:end]
	}
	return text, strings.EqualFold(text, "null") || strings.EqualFold(text, "true") || strings.EqualFold(text, "false")
}

// apply returns the earlier text, if there is an undo and it fits.
func (u undo) apply(wired string) content {
	var text strings.Builder
	for _, p := range u {
		if p.From < 0 || p.From > p.To || p.To > len(wired) {
			return content{}
		}
		text.WriteString(wired[p.From:p.To])
		text.WriteString(p.Filler)
	}
	return content{text.String(), len(u) > 0}
}
