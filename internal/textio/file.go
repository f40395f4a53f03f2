package textio

import (
	"errors"
	"strings"

	"golang.org/x/text/encoding"
)

// A File is a text file that is edited line by line. Its byte order mark, and every
// byte of the lines that are not replaced, stay as they were.
type File struct {
	Lines []FileLine

	mark     string
	encoding encoding.Encoding
	newline  string // encoded, as the first line ends
}

// A FileLine is one line of a File.
type FileLine struct {
	// Text is UTF-8, without the line ending.
	Text  string
	raw   string
	ended bool
}

// ErrNotText is the error for a file that is binary, or UTF-16 without its mark or cut short.
var ErrNotText = errors.New("it is not text in UTF-8, or in UTF-16 with a byte order mark")

// ParseFile splits a file's content into lines.
func ParseFile(content string) (*File, error) {
	f := &File{}
	f.mark, f.encoding = encodingOf(content)
	content = content[len(f.mark):]
	err := f.split(content, "\n")
	endsLinesWithCR := len(f.Lines) == 1 && strings.Contains(f.Lines[0].Text, "\r")
	if endsLinesWithCR {
		err = f.split(content, "\r")
	}
	if err != nil {
		return nil, err
	}
	crlf := encode(f.encoding, "\r\n")
	if len(f.Lines) > 0 && strings.HasSuffix(f.Lines[0].raw, crlf) {
		f.newline = crlf
	}
	return f, nil
}

// split sets the file's lines, each of which ends with one character.
func (f *File) split(content, ending string) error {
	f.Lines, f.newline = nil, encode(f.encoding, ending)
	unit := len(f.newline)
	if len(content)%unit != 0 {
		return ErrNotText
	}
	start := 0
	for end := unit; end <= len(content); end += unit {
		ended := content[end-unit:end] == f.newline
		if !ended && end < len(content) {
			continue
		}
		raw := content[start:end]
		text, err := f.encoding.NewDecoder().String(raw)
		if err != nil || strings.ContainsRune(text, 0) {
			return ErrNotText
		}
		f.Lines = append(f.Lines, FileLine{Text: strings.TrimRight(text, "\r\n"), raw: raw, ended: ended})
		start = end
	}
	return nil
}

// NewLine returns a line in the file's encoding, and with its line ending.
func (f *File) NewLine(text string) FileLine {
	return FileLine{Text: text, raw: encode(f.encoding, text) + f.newline, ended: true}
}

// String returns the file's content.
func (f *File) String() string {
	var b strings.Builder
	b.WriteString(f.mark)
	for i, line := range f.Lines {
		b.WriteString(line.raw)
		if !line.ended && i < len(f.Lines)-1 {
			b.WriteString(f.newline)
		}
	}
	return b.String()
}
