package export

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

const (
	// PullRequest is a size that GitHub takes as a description or a comment,
	// with a little room for words of one's own.
	PullRequest = 60_000
	// MinBytes is the lowest limit that leaves room for a summary and some text.
	MinBytes = 4_000
)

// MarkdownOptions adjust Markdown.
type MarkdownOptions struct {
	// MaxBytes bounds the document, and is taken to be at least MinBytes. 0 means no bound.
	MaxBytes int
	// Home is written as "~", like the home folder in which the session ran.
	Home string
	// KeepPaths leaves both as they are.
	KeepPaths bool
}

// A detail says how much of each thing is shown.
type detail struct {
	text, output, failure int // bytes
	diffLines, files      int
	calls                 bool // otherwise they are counted, and only denials are shown
	note                  string
}

// details are tried in order, until the document fits.
var details = [...]detail{
	{text: 1 << 20, output: 4000, failure: 4000, diffLines: 1000, files: 100, calls: true},
	{
		text: 6000, failure: 600, diffLines: 40, files: 30, calls: true,
		note: "long text and diffs are cut, and only failed calls show their output",
	},
	{text: 2000, failure: 300, files: 10, note: "long text is cut, and tool calls are only counted"},
}

var errTooLarge = errors.New("too large")

// Markdown writes the session as a document for a pull request, and reports
// whether it had to be shortened to fit. Recorded text stays in its place, loads
// nothing, and notifies nobody.
func Markdown(ctx context.Context, w io.Writer, src Source, o MarkdownOptions) (shortened bool, err error) {
	transcripts, err := src.transcripts(ctx)
	if err != nil {
		return false, err
	}
	write := func(d detail, put func(block string) error) error {
		return (&document{detail: d, put: put, homes: homesOf(src.Session.Cwd, o)}).write(ctx, transcripts)
	}
	if o.MaxBytes <= 0 {
		out := bufio.NewWriterSize(w, 64<<10)
		err := write(details[0], func(block string) error {
			_, err := out.WriteString(block)
			return err
		})
		if err != nil {
			return false, err
		}
		return false, out.Flush()
	}
	for i, d := range details {
		c := clipper{room: max(o.MaxBytes, MinBytes), strict: i < len(details)-1}
		if !c.strict {
			d.text = min(d.text, c.room/10)
		}
		err := write(d, c.put)
		if errors.Is(err, errTooLarge) {
			continue
		}
		if err != nil {
			return false, err
		}
		_, err = io.WriteString(w, c.String())
		return i > 0, err
	}
	return false, errTooLarge
}

// A clipper holds a document within a size. Unless it is strict, it makes room
// by dropping blocks from the middle: a session's start says what was wanted,
// and its end what came of it.
type clipper struct {
	room   int
	strict bool

	head    strings.Builder
	tail    []string
	size    int
	dropped bool
}

const gapNote = "*The middle of the session is left out.*\n\n"

func (c *clipper) put(block string) error {
	c.size += len(block)
	if c.strict && c.size > c.room {
		return errTooLarge
	}
	if len(c.tail) == 0 && !c.dropped && c.size <= c.room/2 {
		c.head.WriteString(block)
		return nil
	}
	c.tail = append(c.tail, block)
	for !c.strict && c.size+len(gapNote) > c.room {
		c.size -= len(c.tail[0])
		c.tail = c.tail[1:]
		c.dropped = true
	}
	return nil
}

func (c *clipper) String() string {
	if !c.dropped {
		return c.head.String() + strings.Join(c.tail, "")
	}
	turn := slices.IndexFunc(c.tail, func(block string) bool { return strings.HasPrefix(block, "#") })
	return fmt.Sprint(c.head.String(), gapNote, strings.Join(c.tail[max(turn, 0):], ""))
}
