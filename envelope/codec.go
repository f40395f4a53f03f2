package envelope

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unsafe"

	"github.com/hookledger/hookledger/internal/rawjson"
)

type mode int

const (
	encoding mode = iota
	decoding
	rewriting
)

// unknownFields is a JSON object of the keys that a struct has no field for, or empty.
type unknownFields string

type keyValue struct{ name, value string }

// A codec does one job, given by its mode, on each field that it is shown.
type codec struct {
	mode mode
	err  error
	name string // of the current field

	out []byte

	value string     // the JSON text being decoded
	pairs []keyValue // of every open object; the innermost one's are from next on
	next  int

	editText, editDocument func(string) string
}

// begin reports whether there is work to do on a field. It writes the field's
// name, or finds its value.
func (c *codec) begin(name string, present bool) bool {
	c.name = name
	switch c.mode {
	case encoding:
		if present {
			c.out = rawjson.AppendName(c.out, name)
		}
	case decoding:
		return c.take(name)
	case rewriting:
	}
	return present
}

// take consumes the pair with the given key, keeping the others in order.
func (c *codec) take(name string) bool {
	left := c.pairs[c.next:]
	for i := range left {
		if left[i].name != name {
			continue
		}
		c.value = left[i].value
		copy(left[1:i+1], left[:i])
		c.next++
		// JSON readers disagree on which of two equal keys counts, so accept neither.
		if slices.ContainsFunc(left[i+1:], func(m keyValue) bool { return m.name == name }) {
			c.fail("given only once")
		}
		return true
	}
	return false
}

func (c *codec) fail(want string) {
	switch {
	case c.err != nil:
	case c.name == "":
		c.err = fmt.Errorf("an envelope must be %s", want)
	default:
		c.err = fmt.Errorf("%s must be %s", c.name, want)
	}
}

// expect reports whether the value being decoded opens with the given byte.
func (c *codec) expect(open byte, want string) bool {
	c.value = strings.TrimSpace(c.value)
	if c.value[0] != open {
		c.fail(want)
		return false
	}
	return true
}

func (c *codec) word(name string, v *string) {
	if c.mode != rewriting {
		c.text(name, v)
	}
}

func (c *codec) text(name string, v *string) {
	if c.begin(name, *v != "") {
		c.textValue(v)
	}
}

func (c *codec) textValue(v *string) {
	switch c.mode {
	case encoding:
		c.out = rawjson.AppendQuote(c.out, *v)
	case decoding:
		if c.expect('"', "a string") {
			*v = rawjson.Unquote(c.value)
		}
	case rewriting:
		*v = c.editText(*v)
	}
}

func (c *codec) number(name string, v *int64) {
	if c.begin(name, *v != 0) {
		c.numberValue(v)
	}
}

func (c *codec) optionalNumber(name string, v **int64) {
	if c.begin(name, *v != nil) {
		if *v == nil {
			*v = new(int64)
		}
		c.numberValue(*v)
	}
}

func (c *codec) numberValue(v *int64) {
	switch c.mode {
	case encoding:
		c.out = strconv.AppendInt(c.out, *v, 10)
	case decoding:
		// JSON Schema counts 1.0 as an integer, so read a float.
		f, err := strconv.ParseFloat(c.value, 64)
		if err != nil || f != math.Trunc(f) || math.Abs(f) > maxInteger {
			c.fail("an integer below 2^53")
			return
		}
		*v = int64(f)
	case rewriting:
	}
}

func (c *codec) decimal(name string, v *float64) {
	switch {
	case !c.begin(name, *v != 0):
	case c.mode == encoding:
		c.out = strconv.AppendFloat(c.out, *v, 'f', -1, 64)
	case c.mode == decoding:
		var err error
		*v, err = strconv.ParseFloat(c.value, 64)
		if err != nil {
			c.fail("a number")
		}
	}
}

func (c *codec) flag(name string, v *bool) {
	switch {
	case !c.begin(name, *v):
	case c.mode == encoding:
		c.out = append(c.out, "true"...)
	case c.mode == decoding:
		*v = c.value == "true"
		if !*v && c.value != "false" {
			c.fail("true or false")
		}
	}
}

func (c *codec) time(name string, v *time.Time) {
	switch {
	case !c.begin(name, !v.IsZero()):
	case c.mode == encoding:
		c.out = append(c.out, '"')
		c.out = v.UTC().AppendFormat(c.out, TimeLayout)
		c.out = append(c.out, '"')
	case c.mode == decoding && c.expect('"', "a string"):
		s := rawjson.Unquote(c.value)
		t, err := time.Parse(time.RFC3339, s)
		*v = t.UTC()
		if err != nil || t.IsZero() || !isStrictRFC3339(s) {
			c.fail("an RFC 3339 time")
		}
	}
}

// isStrictRFC3339 checks, in a time that time.Parse has accepted, what Parse is lenient about.
func isStrictRFC3339(s string) bool {
	if oneDigitHour := s[13] != ':'; oneDigitHour {
		return false
	}
	if decimalComma := s[19] == ','; decimalComma {
		return false
	}
	offset := s[len(s)-len("00:00"):]
	return strings.HasSuffix(offset, "Z") || offset[:2] < "24" && offset[3:] < "60"
}

func (c *codec) document(name string, v *json.RawMessage) {
	if !c.begin(name, len(*v) > 0) {
		return
	}
	switch c.mode {
	case encoding:
		outerLevels := 3 // the envelope, data and tool
		if name == "raw" {
			outerLevels = 1
		}
		var err error
		c.out, err = rawjson.Repair(c.out, rawjson.View(*v), maxDepth-outerLevels)
		if err != nil {
			c.fail("JSON")
		}
	case decoding:
		// The text is the decoder's own copy, and no other field has this part of it.
		*v = unsafe.Slice(unsafe.StringData(c.value), len(c.value))
	case rewriting:
		// Edits may rely on the text being JSON. If it is not, encoding says so.
		if old := rawjson.View(*v); rawjson.Valid(old, maxDepth) == nil {
			if edited := c.editDocument(old); edited != old {
				*v = rawjson.Bytes(edited)
			}
		} else if fixed, err := rawjson.Repair(nil, old, maxDepth); err == nil {
			*v = json.RawMessage(c.editDocument(string(fixed)))
		}
	}
}

func (c *codec) object(name string, v object) {
	start := len(c.out)
	if !c.begin(name, true) {
		return
	}
	body := len(c.out)
	c.objectValue(v)
	if len(c.out) == body+len("{}") {
		c.out = c.out[:start]
	}
}

func (c *codec) objectValue(v object) {
	switch c.mode {
	case encoding:
		c.out = append(c.out, '{')
		v.fields(c)
		c.out = append(c.out, '}')
	case decoding:
		if !c.expect('{', "an object") {
			return
		}
		outerNext, outerEnd := c.next, len(c.pairs)
		for name, value := range rawjson.Members(c.value) {
			c.pairs = append(c.pairs, keyValue{name, value})
		}
		c.next = outerEnd
		v.fields(c)
		c.next, c.pairs = outerNext, c.pairs[:outerEnd]
	case rewriting:
		v.fields(c)
	}
}

func list[T any](c *codec, name string, v *[]T, item func(*codec, *T)) {
	if !c.begin(name, len(*v) > 0) {
		return
	}
	switch c.mode {
	case encoding:
		c.out = append(c.out, '[')
		for i := range *v {
			item(c, &(*v)[i])
			c.out = append(c.out, ',')
		}
		c.out[len(c.out)-1] = ']'
	case decoding:
		if !c.expect('[', "an array") {
			return
		}
		for c.value = range rawjson.Elements(c.value) {
			*v = append(*v, *new(T))
			item(c, &(*v)[len(*v)-1])
		}
	case rewriting:
		*v = slices.Clone(*v)
		for i := range *v {
			item(c, &(*v)[i])
		}
	}
}

// rest handles the keys that no field took. It comes last in every list of fields.
func (c *codec) rest(v *unknownFields) {
	switch {
	case c.mode == decoding && c.next < len(c.pairs):
		b := []byte{'{'}
		for _, m := range c.pairs[c.next:] {
			b, _ = rawjson.Repair(rawjson.AppendName(b, m.name), m.value, maxDepth) // known to be valid
		}
		*v = unknownFields(append(b, '}'))
	case *v == "":
	case c.mode == encoding:
		for name, value := range rawjson.Members(string(*v)) {
			c.out = append(rawjson.AppendName(c.out, name), value...)
		}
	case c.mode == rewriting:
		*v = unknownFields(c.editDocument(string(*v)))
	}
}
