package edit

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/hookledger/hookledger/internal/rawjson"
	"github.com/hookledger/hookledger/internal/textx"
)

const maxDepth = 512

var (
	jsonNumber  = textx.LazyRegexp(`^-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?$`)
	json5Number = textx.LazyRegexp(`^[+-]?(Infinity|NaN|0[xX][[:xdigit:]]+|((0|[1-9]\d*)(\.\d*)?|\.\d+)([eE][+-]?\d+)?)$`)
	json5Escape = textx.LazyRegexp(`(?s)\\(?:\r\n|x[[:xdigit:]]{2}|.)|["\x00-\x09\x0b\x0c\x0e-\x1f]`)
)

// A jsonParser reads all three dialects. No library does so and gives positions.
type jsonParser struct {
	*tree
	at int
}

func parseJSON(syntax Syntax, text string) (form, any, error) {
	p := jsonParser{tree: &tree{text: text, syntax: syntax}}
	if err := p.space(); err != nil {
		return nil, nil, err
	}
	if p.at == len(text) {
		if !blank(text[lineStart(text, len(text)):]) {
			p.text += lineEnding(text)
		}
		p.at = len(p.text)
		p.text += "{}" + lineEnding(text)
	}
	if err := p.document(); err != nil {
		return nil, nil, err
	}
	return p.tree, p.root.data(), nil
}

func parseValue(json string) (*node, error) {
	p := jsonParser{tree: &tree{text: strings.TrimSpace(json), syntax: JSON}}
	err := p.document()
	return p.root, err
}

func (p *jsonParser) document() (err error) {
	p.root, err = p.value(0)
	if err == nil && p.at < len(p.text) {
		return p.expected("the end of the file")
	}
	return err
}

// expected never quotes the text, which may hold a secret.
func (p *jsonParser) expected(what string) error {
	if p.at >= len(p.text) {
		return fault{skipBack(p.text, len(p.text), whiteSpace), "the file ends where it needs " + what}
	}
	return fault{p.at, "expected " + what}
}

func (p *jsonParser) next(s string) bool { return strings.HasPrefix(p.text[p.at:], s) }

// space passes over white space and comments.
func (p *jsonParser) space() error {
	for p.at < len(p.text) {
		r, size := utf8.DecodeRuneInString(p.text[p.at:])
		switch {
		case strings.ContainsRune(whiteSpace, r), p.syntax == JSON5 && (unicode.IsSpace(r) || r == '\ufeff'):
			p.at += size
		case !p.next("//") && !p.next("/*"):
			return nil
		case p.syntax == JSON:
			return fault{p.at, "this agent does not allow comments"}
		case p.next("//"):
			p.comments, p.at = append(p.comments, p.at), nextLine(p.text, p.at)
		default:
			length := strings.Index(p.text[p.at+2:], "*/")
			if length < 0 {
				return fault{p.at, "the comment is not closed"}
			}
			p.comments, p.at = append(p.comments, p.at), p.at+length+4
		}
	}
	return nil
}

// pass moves over one character, and the space after it.
func (p *jsonParser) pass() error {
	p.at++
	return p.space()
}

// value reads a value, and the space after it.
func (p *jsonParser) value(depth int) (n *node, err error) {
	n = &node{start: p.at}
	switch {
	case depth >= maxDepth:
		err = fault{p.at, "nested too deeply"}
	case p.next("{"):
		n.kind = object
		err = p.items(n, "}", depth)
	case p.next("["):
		n.kind = array
		err = p.items(n, "]", depth)
	case p.atString():
		n.value, err = p.string()
	default:
		switch word := p.word("+-."); {
		case word == "null":
			n.null = true
		case word == "true", word == "false":
			n.value = word == "true"
		case jsonNumber().MatchString(word), p.syntax == JSON5 && json5Number().MatchString(word):
			n.value = literal(word)
		default:
			p.at = n.start
			err = p.expected("a value")
		}
	}
	if err != nil {
		return nil, err
	}
	n.end, n.raw = p.at, p.text[n.start:p.at]
	return n, p.space()
}

func (p *jsonParser) items(n *node, closer string, depth int) error {
	err := p.pass()
	for err == nil && !p.next(closer) {
		it := item{start: p.at}
		if n.kind == object {
			it.key, err = p.key()
			if err != nil {
				return err
			}
		}
		it.value, err = p.value(depth + 1)
		if err != nil {
			return err
		}
		if p.next(",") {
			it.comma = p.at
			err = p.pass()
			if err == nil && p.next(closer) && p.syntax != JSON5 {
				err = fault{it.comma, "this agent does not allow a comma before " + closer}
			}
		} else if !p.next(closer) {
			err = p.expected("a comma or " + closer)
		}
		n.items = append(n.items, it)
	}
	p.at++
	return err
}

// key reads a key and its colon.
func (p *jsonParser) key() (key string, err error) {
	switch {
	case p.atString():
		key, err = p.string()
	case p.syntax != JSON5:
		err = p.expected("a key in double quotes")
	default:
		key = p.word("")
		if key == "" {
			err = p.expected("a key")
		}
	}
	if err == nil {
		err = p.space()
	}
	if err != nil {
		return "", err
	}
	if !p.next(":") {
		return "", p.expected("a colon")
	}
	return key, p.pass()
}

func (p *jsonParser) word(also string) string {
	rest := strings.TrimLeftFunc(p.text[p.at:], func(r rune) bool {
		return unicode.In(r, unicode.L, unicode.Nd, unicode.M) || strings.ContainsRune("_$"+also, r)
	})
	word := p.text[p.at : len(p.text)-len(rest)]
	p.at += len(word)
	return word
}

func (p *jsonParser) atString() bool { return p.next(`"`) || p.syntax == JSON5 && p.next("'") }

func (p *jsonParser) string() (string, error) {
	start := p.at
	p.at = quoteEnd(p.text, start, true)
	if p.at < 0 {
		return "", fault{start, "the string is not closed"}
	}
	// Hosts read bytes that are not UTF-8 as U+FFFD.
	inside := strings.ToValidUTF8(p.text[start+1:p.at-1], "\ufffd")
	if p.syntax == JSON5 {
		inside = json5Escape().ReplaceAllStringFunc(inside, asJSONEscape)
	}
	if rawjson.Valid(`"`+inside+`"`, 1) != nil {
		return "", fault{start, "the string has a line break, a control character or a bad escape"}
	}
	return rawjson.Unquote(`"` + inside + `"`), nil
}

// quoteEnd returns the offset after the quote that closes the one at start, or -1.
func quoteEnd(text string, start int, backslashes bool) int {
	for i := start + 1; i < len(text); i++ {
		if text[i] == text[start] {
			return i + 1
		}
		if text[i] == '\\' && backslashes {
			i++
		}
	}
	return -1
}

// asJSONEscape respells a match of json5Escape.
func asJSONEscape(match string) string {
	escaped, ok := strings.CutPrefix(match, `\`)
	code := rune(escaped[0])
	switch {
	case !ok:
	case strings.ContainsAny(escaped, "\r\n\u2028\u2029"):
		return ""
	case len(escaped) == 1 && strings.ContainsAny(escaped, `"\/bfnrtux123456789`):
		return match
	case escaped == "v":
		code = '\v'
	case escaped == "0":
		code = 0
	case code == 'x':
		n, _ := strconv.ParseUint(escaped[1:], 16, 8) // the pattern has checked it
		code = rune(n)
	case code >= ' ':
		return escaped
	}
	return fmt.Sprintf(`\u%04x`, code)
}
