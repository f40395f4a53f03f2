package normalize

import (
	"iter"
	"math"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/hookledger/hookledger/internal/rawjson"
)

// A Value is a JSON value inside a payload. The zero Value stands for one that
// is missing, and every method works on it, so lookups can be chained.
type Value struct {
	text  string
	index *index // for a large object or array, so that it is scanned once
}

const (
	largeValue = 512 // bytes
	// maxIndexed keeps an object of millions of keys from taking many times its size.
	maxIndexed = 1024
	// maxIndexedElements is lower, since a long array is mostly read only once.
	maxIndexedElements = 16
)

type index struct {
	once  sync.Once
	pairs []indexedPair // an array's have no names
}

type indexedPair struct {
	name  string
	value Value
}

func newValue(text string) Value {
	v := Value{text: text}
	if len(text) > largeValue && (v.IsObject() || v.IsArray()) {
		v.index = new(index)
	}
	return v
}

// find reports false if only a scan can tell.
func (x *index) find(object, name string) (Value, bool) {
	x.once.Do(func() {
		x.pairs = make([]indexedPair, 0, 12)
		for name, value := range rawjson.Members(object) {
			x.pairs = append(x.pairs, indexedPair{name, newValue(value)})
			if len(x.pairs) == maxIndexed {
				break
			}
		}
	})
	for i := range x.pairs {
		if x.pairs[i].name == name {
			return x.pairs[i].value, true
		}
	}
	return Value{}, len(x.pairs) < maxIndexed
}

// indexedElements reports false if only a scan can give them all.
func (v Value) indexedElements() ([]indexedPair, bool) {
	x := v.index
	if x == nil || !v.IsArray() {
		return nil, false
	}
	x.once.Do(func() {
		for element := range rawjson.Elements(v.text) {
			x.pairs = append(x.pairs, indexedPair{value: newValue(element)})
			if len(x.pairs) == maxIndexedElements {
				break
			}
		}
	})
	return x.pairs, len(x.pairs) < maxIndexedElements
}

// Get returns the value at the first of the paths that holds something other
// than null or "". A path is keys and array indexes joined by dots.
func (v Value) Get(paths ...string) Value {
	for _, path := range paths {
		if found := v.at(path); found.Exists() && found.text != `""` {
			return found
		}
	}
	return Value{}
}

// Has reports whether anything stands at the path, even null or "".
func (v Value) Has(path string) bool { return v.at(path).text != "" }

func (v Value) at(path string) Value {
	for step := range strings.SplitSeq(path, ".") {
		v = v.child(step)
	}
	return v
}

func (v Value) child(step string) Value {
	if v.index != nil && v.IsObject() {
		if found, known := v.index.find(v.text, step); known {
			return found
		}
	}
	if v.IsArray() {
		i, err := strconv.Atoi(step)
		if err != nil || i < 0 {
			return Value{}
		}
		for element := range v.Elements() {
			if i == 0 {
				return element
			}
			i--
		}
		return Value{}
	}
	for name, value := range rawjson.Members(v.text) {
		if name == step {
			return newValue(value)
		}
	}
	return Value{}
}

// Exists reports whether the value is there and is not null.
func (v Value) Exists() bool { return v.text != "" && v.text != "null" }

// IsObject reports whether the value is a JSON object.
func (v Value) IsObject() bool { return strings.HasPrefix(v.text, "{") }

// IsArray reports whether the value is a JSON array.
func (v Value) IsArray() bool { return strings.HasPrefix(v.text, "[") }

// IsString reports whether the value is a JSON string.
func (v Value) IsString() bool { return strings.HasPrefix(v.text, `"`) }

// JSON returns the value as compact JSON, or "" if it is missing.
func (v Value) JSON() string { return v.text }

// String returns the text of a string, a number as it was written, and "" for
// anything else.
func (v Value) String() string {
	if v.IsString() {
		return rawjson.Unquote(v.text)
	}
	if v.isNumber() {
		return v.text
	}
	return ""
}

func (v Value) isNumber() bool {
	if v.text == "" {
		return false
	}
	first := v.text[0]
	return first == '-' || first >= '0' && first <= '9'
}

// Bool reports whether the value is true.
func (v Value) Bool() bool { return v.text == "true" }

// Int returns a number, or a string that holds one, rounded to an integer. It
// reports false for anything else, and from 2^53 on.
func (v Value) Int() (int64, bool) {
	f, err := strconv.ParseFloat(v.String(), 64)
	if err != nil || math.IsNaN(f) || math.Abs(f) >= 1<<53 {
		return 0, false
	}
	return int64(math.Round(f)), true
}

// Count is Int for what cannot be negative. It gives 0 for anything else.
func (v Value) Count() int64 {
	n, _ := v.Int()
	return max(n, 0)
}

// Time reads an RFC 3339 time, in UTC if it names no zone, or a count of
// seconds, milliseconds, microseconds or nanoseconds since 1970. It returns the
// zero time for anything else.
func (v Value) Time() time.Time {
	s := v.String()
	if s == "" {
		return time.Time{}
	}
	if !strings.Contains(s, ":") {
		return epochTime(s)
	}
	s = strings.Replace(s, " ", "T", 1)
	for _, layout := range [...]string{time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05"} {
		if t, err := time.ParseInLocation(layout, s, time.UTC); err == nil && t.Unix() > 0 && t.UTC().Year() <= 9999 {
			return t.UTC().Truncate(time.Millisecond)
		}
	}
	return time.Time{}
}

func epochTime(number string) time.Time {
	f, err := strconv.ParseFloat(number, 64)
	if err != nil || !(f > 0 && f < 1e20) {
		return time.Time{}
	}
	// No unit is given, but only one of them makes a date between 1973 and 5138.
	if f < 1e11 {
		f *= 1000
	}
	for f >= 1e14 {
		f /= 1000
	}
	return time.UnixMilli(int64(math.Round(f))).UTC()
}

// Elements yields the elements of an array, and nothing for any other value.
func (v Value) Elements() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		if indexed, isAll := v.indexedElements(); isAll {
			for i := range indexed {
				if !yield(indexed[i].value) {
					break
				}
			}
			return
		}
		for element := range rawjson.Elements(v.text) {
			if !yield(newValue(element)) {
				return
			}
		}
	}
}

// Members yields the keys and values of an object, and nothing for any other value.
func (v Value) Members() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		for name, value := range rawjson.Members(v.text) {
			if !yield(name, newValue(value)) {
				return
			}
		}
	}
}

// Text returns the text of message content: a string, a block with a "text"
// key, or a list of those joined by newlines. Images, tool calls, reasoning
// and text that the host marks as synthetic are left out.
func (v Value) Text() string {
	if !v.IsArray() {
		return v.blockText()
	}
	var texts []string
	for block := range v.Elements() {
		if text := block.blockText(); text != "" {
			texts = append(texts, text)
		}
	}
	return strings.Join(texts, "\n")
}

func (v Value) blockText() string {
	if !v.IsObject() {
		return v.String()
	}
	kind := v.child("type").String()
	isReasoning := kind == "reasoning" || kind == "thinking" || v.child("thought").Bool()
	if isReasoning || v.child("synthetic").Bool() {
		return ""
	}
	return v.child("text").String()
}

// Unwrap returns the object or array that a string holds as JSON text, and any
// other value as it is.
func (v Value) Unwrap() Value {
	if s := strings.TrimSpace(v.String()); strings.HasPrefix(s, "{") || strings.HasPrefix(s, "[") {
		if inner, err := parse(s); err == nil {
			return inner
		}
	}
	return v
}

// Without returns the value without the keys at the given paths.
func (v Value) Without(paths ...string) Value {
	for _, path := range paths {
		v = v.replace(path, "")
	}
	return v
}

// Keeping returns the value with the array at path cut down to its last element
// for which keep is true.
func (v Value) Keeping(path string, keep func(Value) bool) Value {
	array := v.at(path)
	if !array.IsArray() {
		return v
	}
	var last string
	for element := range array.Elements() {
		if keep(element) {
			last = element.text
		}
	}
	return v.replace(path, "["+last+"]")
}

// replace sets an existing key to the JSON text given, or removes it for "".
func (v Value) replace(path, text string) Value {
	if !v.IsObject() || !v.Has(path) {
		return v
	}
	step, rest, nested := strings.Cut(path, ".")
	out := append(make([]byte, 0, len(v.text)), '{')
	for name, value := range rawjson.Members(v.text) {
		if name == step && nested {
			value = Value{text: value}.replace(rest, text).text
		} else if name == step {
			value = text
		}
		if value != "" {
			out = append(rawjson.AppendName(out, name), value...)
		}
	}
	return newValue(rawjson.View(append(out, '}')))
}
