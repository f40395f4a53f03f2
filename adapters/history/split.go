package history

import (
	"bytes"
	"encoding/json"
	"io"
	"iter"

	"github.com/hookledger/hookledger/internal/records"
	"github.com/hookledger/hookledger/normalize"
)

// A record is one JSON object of a transcript.
type record struct {
	records.Record
	value normalize.Value
}

// decodeAll yields a transcript's records. A line may hold several, or the rest of
// a write that was cut short and then a whole one: hosts append without a lock.
func decodeAll(in io.Reader) iter.Seq2[record, error] {
	return func(yield func(record, error) bool) {
		for line, err := range records.All(in) {
			if err != nil {
				if !yield(record{Record: line}, err) {
					return
				}
			} else if !decodeLine(line, yield) {
				return
			}
		}
	}
}

// decodeLine reports false once yield has.
func decodeLine(line records.Record, yield func(record, error) bool) bool {
	for len(line.Text) > 0 {
		value, err := normalize.Decode(line.Text)
		if err == nil {
			return yield(record{line, value}, nil)
		}
		length := firstPart(line)
		part := line
		part.Text, part.Last = line.Text[:length], line.Last && length == len(line.Text)
		isPadding := len(bytes.Trim(part.Text, "\x00 \t\r")) == 0 // a crash leaves zeros
		if !isPadding {
			value, err = normalize.Decode(part.Text)
			if !yield(record{part, value}, err) {
				return false
			}
		}
		line.Text, line.Offset = line.Text[length:], line.Offset+int64(length)
	}
	return true
}

// firstPart returns the length of the object that a line starts with, or else of
// what comes before the object that it ends with. That may be the whole line.
func firstPart(line records.Record) int {
	text := line.Text
	if text[0] == 0 {
		return len(text) - len(bytes.TrimLeft(text, "\x00"))
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	if text[0] == '{' && decoder.Decode(new(json.RawMessage)) == nil {
		return int(decoder.InputOffset())
	}
	start := lastObjectStart(text)
	// After one of these, the object is a part of the record that was cut.
	isNested := start > 0 && bytes.ContainsAny(text[start-1:start], ":,[")
	if start <= 0 || isNested || !json.Valid(text[start:]) {
		return len(text)
	}
	return start
}

// lastObjectStart returns the offset of the brace that a text's last one closes, or -1.
func lastObjectStart(text []byte) int {
	if text[len(text)-1] != '}' {
		return -1
	}
	depth, inString := 0, false
	for i := len(text) - 1; i >= 0; i-- {
		switch c := text[i]; {
		case c == '"':
			backslashes := i - len(bytes.TrimRight(text[:i], `\`))
			inString = inString != (backslashes%2 == 0)
		case inString:
		case c == '}':
			depth++
		case c == '{':
			depth--
			if depth == 0 {
				return i
			}
		}
	}
	return -1
}
