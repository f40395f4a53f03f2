// Package records splits a stream into JSON values. It reads JSON Lines, and
// also what tools make of them: indented objects, one array of them all, UTF-16,
// gzip and zstd. It does not check that a value is valid.
package records

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"iter"

	"github.com/klauspost/compress/zstd"

	"github.com/hookledger/hookledger/internal/rawjson"
	"github.com/hookledger/hookledger/internal/textio"
)

// The limits leave room for what is wrapped round the largest payload.
const (
	maxMiB  = 64
	maxSize = maxMiB<<20 + 64<<10
	// MaxDepth is how deeply a record may be nested.
	MaxDepth = rawjson.EnvelopeDepth
)

var errTooLong = fmt.Errorf("longer than %d MiB", maxMiB)

// A Record is the text of one value, which is valid until the next is read.
type Record struct {
	Text []byte
	// Line and Offset say where it starts. Offset counts decoded bytes, so only
	// in plain UTF-8 is it a place in the input.
	Line, Offset int64
	// Last says that no newline follows it, so its writer may not have finished.
	Last bool
}

// All yields the records in r. After an error it goes on with the next line, if
// the input can still be read.
func All(r io.Reader) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		text, done, err := decode(r)
		if err != nil {
			yield(Record{}, err)
			return
		}
		defer done()
		s := splitter{lines: textio.NewLines(text, maxSize)}
		for {
			record, err := s.next()
			if errors.Is(err, io.EOF) {
				return
			}
			var array []byte
			if err == nil {
				array, err = arrayIn(record)
			}
			if array == nil {
				if !yield(record, err) || s.failed {
					return
				}
				continue
			}
			for element := range rawjson.Elements(string(array)) {
				record.Text = []byte(element)
				if !yield(record, nil) {
					return
				}
			}
		}
	}
}

// arrayIn returns the array that a record is, or nil. An empty one counts only on the first line.
func arrayIn(record Record) ([]byte, error) {
	if !bytes.HasPrefix(record.Text, []byte("[")) {
		return nil, nil
	}
	array, err := rawjson.Repair(nil, string(record.Text), MaxDepth)
	if err != nil || string(array) == "[]" && record.Line > 1 {
		return nil, err
	}
	return array, nil
}

// decode returns r's text in UTF-8, and a function that frees what decodes it.
func decode(r io.Reader) (text io.Reader, done func(), err error) {
	in := bufio.NewReaderSize(r, 64<<10)
	switch magic, _ := in.Peek(4); { // an error comes back with the first read
	case bytes.HasPrefix(magic, []byte{0x1f, 0x8b}):
		z, err := gzip.NewReader(in)
		return textio.NewReader(z), func() {}, err
	case string(magic) == "\x28\xb5\x2f\xfd", len(magic) == 4 && string(magic[1:]) == "\x2a\x4d\x18":
		z, err := zstd.NewReader(in, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(128<<20))
		if err != nil {
			return nil, nil, err
		}
		return textio.NewReader(z), z.Close, nil
	case bytes.HasPrefix(magic, []byte("{")): // with no byte order mark, decoding would only copy
		return in, func() {}, nil
	}
	return textio.NewReader(in), func() {}, nil
}

// A splitter finds the text of each record.
type splitter struct {
	lines  *textio.Lines
	latest Record // the latest line
	end    int64  // the offset after it
	again  bool   // it was read too early
	failed bool   // the input cannot be read further
}

func (s *splitter) line() ([]byte, error) {
	if s.again {
		s.again = false
		return s.latest.Text, nil
	}
	l, err := s.lines.Next()
	s.failed = err != nil
	if l.TooLong && err == nil {
		err = errTooLong
	}
	// Files that were joined together keep a byte order mark at each joint.
	text := bytes.TrimRight(bytes.TrimLeft(l.Text, "\ufeff"), " \t\r")
	s.latest = Record{Text: text, Line: s.latest.Line + 1, Offset: s.end, Last: !l.Whole && !s.failed}
	s.end += l.Size
	return text, err
}

func (s *splitter) next() (Record, error) {
	for {
		text, err := s.line()
		record := s.latest
		if err != nil {
			return record, err
		}
		switch value := bytes.TrimSpace(text); string(value) {
		case "", "[", "]":
		case "{":
			record.Text, err = s.indented(len(text) - 1)
			return record, err
		default:
			record.Text = bytes.TrimSuffix(value, []byte(","))
			return record, nil
		}
	}
}

// indented reads the rest of an object whose brace stood alone, at an indent.
func (s *splitter) indented(indent int) ([]byte, error) {
	for object := []byte("{"); ; {
		text, err := s.line()
		if errors.Is(err, io.EOF) {
			return nil, rawjson.ErrCutOff
		} else if err != nil {
			return nil, err
		}
		value := bytes.TrimSpace(text)
		atEdge := len(value) > 0 && len(text)-len(value) <= indent
		if atEdge && value[0] == '{' { // the next record
			s.again = true
			return nil, rawjson.ErrCutOff
		}
		object = append(append(object, '\n'), value...)
		if len(object) > maxSize {
			return nil, errTooLong
		}
		if atEdge && value[0] == '}' {
			return bytes.TrimSuffix(object, []byte(",")), nil
		}
	}
}
