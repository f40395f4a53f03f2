package statement

import (
	"strings"
	"unicode/utf8"
)

// A sentence is a sentence or list item of a prompt.
type sentence struct {
	text    string
	before  string // the line breaks and list marker, or the space, in front of it
	item    bool   // it is on a line of a list
	clauses []clause
}

func (s *sentence) startsLine() bool      { return strings.Contains(s.before, "\n") }
func (s *sentence) startsParagraph() bool { return strings.Contains(s.before, "\n\n") }
func (s *sentence) isHeading() bool       { return hasAnySuffix(s.text, ":", "：") }

func (s *sentence) marks() (m mark) {
	for i := range s.clauses {
		m |= s.clauses[i].all | s.clauses[i].lead
	}
	return m
}

// sentences splits and parses text.
func sentences(text string) []sentence {
	var all []sentence
	lang, before := &english, ""
	for rest := text; rest != ""; {
		var line string
		line, rest = cutLine(rest)
		marker := line[:bullet(line)]
		line, before = line[len(marker):], before+marker
		for line != "" {
			n := sentenceEnd(line)
			s := sentence{text: line[:n], before: before, item: marker != ""}
			words := tokenize(s.text)
			lang = detect(words, lang)
			s.clauses = parse(s.text, lang.tag(words), lang)
			all = append(all, s)
			after := strings.TrimLeft(line[n:], " \t")
			line, before = after, line[n:len(line)-len(after)]
		}
		if before != "\n\n" {
			before = strings.TrimLeft(before, " \t") + "\n"
		}
	}
	return all
}

// cutLine returns the first line, joined to the next ones if it was wrapped.
func cutLine(text string) (line, rest string) {
	rest = text
	for {
		line, rest, _ = strings.Cut(rest, "\n")
		if next := runeAt(rest, 0); next < 'a' || next > 'z' || !endsOpen(line) {
			return strings.ReplaceAll(strings.TrimSpace(text[:len(text)-len(rest)]), "\n", " "), rest
		}
	}
}

// endsOpen reports whether a line ends in a word that cannot end a sentence.
func endsOpen(line string) bool {
	return hasAnySuffix(line, ",", " the", " a", " an", " and", " or", " to", " of", " in", " for", " with", " is", " are", " not", " unless", " from", " by")
}

// sentenceEnd returns the length of the first sentence of a line.
func sentenceEnd(line string) int {
	for i := 0; i < len(line); {
		if end := quoteEnd(line, i, maxLiteral); end > 0 {
			i = end
			continue
		}
		r, size := utf8.DecodeRuneInString(line[i:])
		i += size
		switch next := runeAt(line, i); r {
		case '。', '！', '？':
			return i
		case '.', '!', '?':
			if (next == ' ' || unspaced(next)) && !hasAnySuffix(line[:i], "e.g.", "i.e.", " vs.", " etc.", " z.B.", " bzw.", " ej.", " .", "/...", " Dr.", " approx.") {
				return i
			}
		}
	}
	return len(line)
}
