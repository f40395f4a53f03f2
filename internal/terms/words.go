// Package terms turns text into the terms by which it is indexed and searched.
//
// [Words] finds the words, and [Term] gives the form in which they are
// compared. Any bytes are accepted. Only English is stemmed. The package does
// no work at start-up, since the hook links it.
//
// Terms are stored: a change to what this package returns calls for a new
// version of every index that uses it.
package terms

import (
	"iter"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// A Word is a stretch of text that has a term.
type Word struct {
	Start, End int // in bytes
	// Position counts the simple words before it, and Width those that it
	// covers. A compound covers more than one.
	Position, Width int
	// Unspaced marks a script that does not show where its words end. There,
	// each character is a simple word and each pair of them a compound.
	Unspaced bool
}

// maxName is the length in bytes from which letters in a row are taken for
// encoded data, whose capitals mean nothing.
const maxName = 128

// Words yields the words of text, each compound right after its last part:
// "parseConfig.go" gives parse, Config, parseConfig, go and parseConfig.go.
func Words(text string) iter.Seq[Word] {
	return func(yield func(Word) bool) {
		s := scanner{text: text, yield: yield}
		for s.at < len(text) && !s.stopped {
			switch c, size := classAt(text, s.at); {
			case c == unspaced:
				s.characters()
			case c.starts():
				s.dotted()
			default:
				s.at += size
			}
		}
	}
}

type scanner struct {
	text     string
	at       int
	position int
	yield    func(Word) bool
	stopped  bool
}

func (s *scanner) emit(w Word) {
	s.stopped = s.stopped || !s.yield(w)
}

func (s *scanner) simple(start, end int) {
	s.emit(Word{Start: start, End: end, Position: s.position, Width: 1})
	s.position++
}

// compound emits all that was read since start, if that was several things.
func (s *scanner) compound(start, position, count int) {
	if count > 1 && s.at-start < maxName {
		s.emit(Word{Start: start, End: s.at, Position: position, Width: s.position - position})
	}
}

// dotted reads names joined by dots, such as a file's name.
func (s *scanner) dotted() {
	start, position, names := s.at, s.position, 1
	s.name()
	for s.joinedBy('.') {
		s.name()
		names++
	}
	s.compound(start, position, names)
}

// name reads an identifier in camel, snake or kebab case.
func (s *scanner) name() {
	start, position := s.at, s.position
	s.letters()
	for s.joinedBy('_') || s.joinedBy('-') {
		s.letters()
	}
	s.compound(start, position, s.position-position)
}

// joinedBy steps over a separator that has another word right behind it.
func (s *scanner) joinedBy(separator byte) bool {
	if s.at+1 >= len(s.text) || s.text[s.at] != separator {
		return false
	}
	if c, _ := classAt(s.text, s.at+1); !c.starts() {
		return false
	}
	s.at++
	return true
}

// letters reads letters and digits, and splits them at capitals.
func (s *scanner) letters() {
	start, end, capitals := s.at, s.at, false
	for end < len(s.text) {
		if b := s.text[end]; 'a' <= b && b <= 'z' {
			end++
			continue
		}
		c, size := classAt(s.text, end)
		if !c.starts() && c != mark {
			break
		}
		capitals = capitals || c == upper && end > start
		end += size
	}
	s.at = end + negation(s.text[end:])
	if capitals && end-start < maxName {
		start = s.splitCamelCase(start, end)
	}
	s.simple(start, s.at)
}

// splitCamelCase emits all parts of a name in camel case but the last, whose start it returns.
func (s *scanner) splitCamelCase(start, end int) int {
	previous := other
	for i := start; i < end; {
		c, size := classAt(s.text, i)
		innerCapital := c == upper && i > start
		if innerCapital && (previous == lower || beginsWord(s.text[i+size:end])) {
			s.simple(start, i)
			start = i
		}
		i += size
		if c != mark {
			previous = c
		}
	}
	return start
}

// beginsWord reports whether the capital before rest begins a word, as the S
// of HTTPServer does and the L of URLs and the P of IPv6 do not.
func beginsWord(rest string) bool {
	first, size := classAt(rest, 0)
	second, _ := classAt(rest, size)
	if first != lower {
		return false
	}
	isPlural := rest[0] == 's'
	return second == lower || second == upper && !isPlural
}

// negation returns the length of the "'t" of "won't", if rest starts with it.
func negation(rest string) int {
	if rest == "" || rest[0] == ' ' {
		return 0
	}
	r, size := utf8.DecodeRuneInString(rest)
	isApostrophe := r == '\'' || r == '’'
	if !isApostrophe || size == len(rest) || rest[size]|0x20 != 't' {
		return 0
	}
	if next, _ := classAt(rest, size+1); next != other {
		return 0
	}
	return size + 1
}

// characters reads a run of an unspaced script.
func (s *scanner) characters() {
	for previous := -1; !s.stopped; s.position++ {
		c, size := classAt(s.text, s.at)
		if c != unspaced {
			return
		}
		// Decomposed Hangul and kana take several code points to a character.
		start := s.at
		s.at += max(size, norm.NFKC.NextBoundaryInString(s.text[s.at:], true))
		for c, size = classAt(s.text, s.at); c == mark; c, size = classAt(s.text, s.at) {
			s.at += size
		}
		s.emit(Word{Start: start, End: s.at, Position: s.position, Width: 1, Unspaced: true})
		if previous >= 0 {
			s.emit(Word{Start: previous, End: s.at, Position: s.position - 1, Width: 2, Unspaced: true})
		}
		previous = start
	}
}

type class uint8

const (
	other class = iota
	lower       // and letters without case
	upper
	digit
	mark
	unspaced
)

// starts reports whether a word of a spaced script can start with the class.
func (c class) starts() bool { return lower <= c && c <= digit }

// classAt returns the class and size of the character at text[i], if any.
func classAt(text string, i int) (class, int) {
	if i >= len(text) {
		return other, 0
	}
	switch b := text[i]; {
	case 'a' <= b && b <= 'z':
		return lower, 1
	case 'A' <= b && b <= 'Z':
		return upper, 1
	case '0' <= b && b <= '9':
		return digit, 1
	case b < utf8.RuneSelf:
		return other, 1
	}
	r, size := utf8.DecodeRuneInString(text[i:])
	return classOf(r), size
}

func classOf(r rune) class {
	const thai = 0x0E00 // the first of the unspaced scripts
	switch {
	case unicode.IsMark(r):
		return mark
	case unicode.IsDigit(r):
		return digit
	case !unicode.IsLetter(r):
		return other
	case r >= thai && isUnspaced(r):
		return unspaced
	case unicode.IsUpper(r):
		return upper
	}
	return lower
}

func isUnspaced(r rune) bool {
	isLongVowelMark := r == 'ー' || r == 'ｰ' // of kana, but in no script's table
	return isLongVowelMark || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana,
		unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar)
}
