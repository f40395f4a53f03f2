package rawjson

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// The ways in which text fails to be JSON, besides an unexpected character.
var (
	ErrCutOff  = errors.New("unexpected end of JSON input")
	ErrTooDeep = errors.New("JSON is nested too deeply")
)

// Repair appends the one JSON value in s to dst in compact form, with every
// string spelled as AppendQuote spells it. Inside strings it accepts control
// characters, lone surrogates and bytes that are not UTF-8.
func Repair(dst []byte, s string, maxDepth int) ([]byte, error) {
	p := parser{s: s, out: dst, repair: true}
	if err := p.document(maxDepth); err != nil {
		return dst, err
	}
	return append(p.out, s[p.copied:]...), nil
}

// EnvelopeDepth is how deep an envelope may nest. It leaves room for its own
// levels above the deepest payload.
const EnvelopeDepth = 600

// Valid checks that s is exactly one JSON value in UTF-8.
func Valid(s string, maxDepth int) error {
	p := parser{s: s}
	return p.document(maxDepth)
}

type parser struct {
	s      string
	i      int
	repair bool // write to out, and forgive broken strings
	out    []byte
	copied int // out stands for s up to here, and is added to only where they differ
}

func (p *parser) document(depth int) error {
	if err := p.value(depth); err != nil {
		return err
	}
	p.skipSpace()
	if p.i < len(p.s) {
		return p.unexpected()
	}
	return nil
}

// unexpected names the place and not the text, which may hold a secret.
func (p *parser) unexpected() error {
	if p.i >= len(p.s) {
		return ErrCutOff
	}
	return fmt.Errorf("invalid JSON at byte %d", p.i+1)
}

// peek returns the next byte that is not white space, or 0 at the end.
func (p *parser) peek() byte {
	if p.i < len(p.s) && p.s[p.i] > ' ' {
		return p.s[p.i]
	}
	return p.skipSpace()
}

// skipSpace is peek where there may be white space.
func (p *parser) skipSpace() byte {
	if end := skipSpace(p.s, p.i); end > p.i {
		p.drop(end)
	}
	if p.i < len(p.s) {
		return p.s[p.i]
	}
	return 0
}

// drop advances to end, and leaves what it passes out of the copy.
func (p *parser) drop(end int) {
	if p.repair {
		p.out = slices.Grow(p.out, len(p.s)-p.copied)
		p.out = append(p.out, p.s[p.copied:p.i]...)
		p.copied = end
	}
	p.i = end
}

func (p *parser) accept(c byte) bool {
	if p.peek() != c {
		return false
	}
	p.i++
	return true
}

func (p *parser) value(depth int) error {
	switch p.peek() {
	case '"':
		return p.string()
	case '{':
		return p.container('}', depth)
	case '[':
		return p.container(']', depth)
	case 't':
		return p.word("true")
	case 'f':
		return p.word("false")
	case 'n':
		return p.word("null")
	}
	return p.number()
}

func (p *parser) container(closer byte, depth int) error {
	if depth == 0 {
		return ErrTooDeep
	}
	p.i++
	if p.accept(closer) {
		return nil
	}
	for {
		if closer == '}' {
			if p.peek() != '"' {
				return p.unexpected()
			}
			if err := p.string(); err != nil {
				return err
			}
			if !p.accept(':') {
				return p.unexpected()
			}
		}
		if err := p.value(depth - 1); err != nil {
			return err
		}
		if p.accept(',') {
			continue
		}
		if p.accept(closer) {
			return nil
		}
		return p.unexpected()
	}
}

func (p *parser) string() error {
	for from := p.i + 1; ; from = p.i {
		end := skipWellSpelled(p.s, from)
		if end == len(p.s) {
			return ErrCutOff
		}
		if p.s[end] == '"' {
			p.i = end + 1
			return nil
		}
		p.i = end
		r, size := utf8.DecodeRuneInString(p.s[end:])
		invalidUTF8 := r == utf8.RuneError && size == 1
		if r == '\\' {
			r, size = readEscape(p.s[end:])
		} else if !p.repair && (r < ' ' || invalidUTF8) {
			size = 0
		}
		if size == 0 {
			if !strings.Contains(p.s[end:], `"`) {
				return ErrCutOff
			}
			return p.unexpected()
		}
		p.drop(end + size)
		if p.repair {
			p.out = appendRune(p.out, r)
		}
	}
}

// skipWellSpelled returns the end of the run from i on, inside a string, that is
// spelled as AppendQuote would spell it, \u escapes aside.
func skipWellSpelled(s string, i int) int {
	for {
		i = skipPlain(s, i)
		if i+1 < len(s) && s[i] == '\\' && isUsualEscape(s[i+1]) {
			i += 2
			continue
		}
		start := i
		for i < len(s) && s[i] >= utf8.RuneSelf {
			r, size := utf8.DecodeRuneInString(s[i:])
			if size == 1 || !isWrittenPlain(r) {
				return i
			}
			i += size
		}
		if i == start {
			return i
		}
	}
}

func (p *parser) word(w string) error {
	switch rest := p.s[p.i:]; {
	case strings.HasPrefix(rest, w):
		p.i += len(w)
		return nil
	case strings.HasPrefix(w, rest):
		return ErrCutOff
	}
	return p.unexpected()
}

func (p *parser) number() error {
	i := p.i
	next := func(set string) bool {
		if i < len(p.s) && strings.IndexByte(set, p.s[i]) >= 0 {
			i++
			return true
		}
		return false
	}
	digits := func() bool {
		start := i
		for i < len(p.s) && p.s[i] >= '0' && p.s[i] <= '9' {
			i++
		}
		return i > start
	}
	next("-")
	ok := next("0") || digits()
	if ok && next(".") {
		ok = digits()
	}
	if ok && next("eE") {
		next("+-")
		ok = digits()
	}
	p.i = i
	if !ok {
		return p.unexpected()
	}
	return nil
}
