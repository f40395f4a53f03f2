package when

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// A token is a run of digits, a run of ASCII letters, or one other character.
// Spaces and commas only separate tokens.
type token struct {
	kind       tokenKind
	text       string // as it was written
	start, end int
}

type tokenKind int

const (
	noToken tokenKind = iota
	digits
	letters
	symbol
)

func kindOf(r rune) tokenKind {
	switch {
	case '0' <= r && r <= '9':
		return digits
	case 'a' <= r && r <= 'z', 'A' <= r && r <= 'Z':
		return letters
	case r == ',' || unicode.IsSpace(r):
		return noToken
	}
	return symbol
}

// A scanner steps through tokens. A method that does not find what it looks
// for leaves the position as it was.
type scanner struct {
	tokens []token
	at     int
}

func newScanner(text string) scanner {
	var s scanner
	var open token
	closeAt := func(end int) {
		if open.kind != noToken {
			open.text, open.end = text[open.start:end], end
			s.tokens = append(s.tokens, open)
		}
	}
	for i, r := range text {
		kind := kindOf(r)
		if kind != open.kind || kind == symbol {
			closeAt(i)
			open = token{kind: kind, start: i}
		}
	}
	closeAt(len(text))
	return s
}

func (s *scanner) done() bool { return s.at == len(s.tokens) }

func (s *scanner) atLastWord() bool { return s.at == len(s.tokens)-1 && s.peek().kind == letters }

func (s *scanner) peek() token {
	if s.done() {
		return token{}
	}
	return s.tokens[s.at]
}

// word returns the next token in lower case.
func (s *scanner) word() string { return strings.ToLower(s.peek().text) }

// joined reports whether the next token touches the one before it.
func (s *scanner) joined() bool {
	return s.at > 0 && !s.done() && s.tokens[s.at-1].end == s.peek().start
}

// accept takes the next token if it is one of the words.
func (s *scanner) accept(words ...string) bool {
	found := slices.Contains(words, s.word())
	if found {
		s.at++
	}
	return found
}

// acceptJoined is accept for a token with no space before it.
func (s *scanner) acceptJoined(words ...string) bool { return s.joined() && s.accept(words...) }

// number takes a number that has so many digits.
func (s *scanner) number(fewest, most int) (int, bool) {
	t := s.peek()
	if t.kind != digits || len(t.text) < fewest || len(t.text) > most {
		return 0, false
	}
	n, err := strconv.Atoi(t.text)
	if err != nil {
		return 0, false
	}
	s.at++
	return n, true
}

// numberAfter takes a separator and a number, with no space around the separator.
func (s *scanner) numberAfter(separator string, fewest, most int) (int, bool) {
	start := s.at
	if s.acceptJoined(separator) && s.joined() {
		if n, ok := s.number(fewest, most); ok {
			return n, true
		}
	}
	s.at = start
	return 0, false
}

// fraction takes a decimal point and the digits after it, and returns the digits.
func (s *scanner) fraction() string {
	start := s.at
	if s.acceptJoined(".") && s.joined() && s.peek().kind == digits {
		s.at++
		return s.tokens[s.at-1].text
	}
	s.at = start
	return ""
}
