package export

import (
	"bufio"
	"context"
	"errors"
	"io"
	"math"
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
	// MaxBytes bounds the document, and is taken to be at least MinBytes. With 0, nothing is shortened.
	MaxBytes int
	// Home is written as "~", like the home folder in which the session ran.
	Home string
	// KeepPaths leaves both as they are.
	KeepPaths bool
}

// Markdown writes the session as a document for a pull request, and reports
// whether it had to be shortened to fit. Recorded text stays in its place, loads
// nothing, and notifies nobody.
func Markdown(ctx context.Context, w io.Writer, src Source, o MarkdownOptions) (shortened bool, err error) {
	transcripts, err := src.transcripts(ctx)
	if err != nil {
		return false, err
	}
	m := markdownSource{transcripts, homesOf(src.Session.Cwd, o)}
	if o.MaxBytes <= 0 {
		out := bufio.NewWriterSize(w, 64<<10)
		err := m.write(ctx, whole, func(_ int, block string) error {
			_, err := out.WriteString(block)
			return err
		})
		if err != nil {
			return false, err
		}
		return false, out.Flush()
	}
	text, shortened, err := m.fit(ctx, max(o.MaxBytes, MinBytes))
	if err != nil {
		return false, err
	}
	_, err = io.WriteString(w, text)
	return shortened, err
}

// A markdownSource can be written in any detail.
type markdownSource struct {
	transcripts []*transcript
	homes       homes
}

func (m markdownSource) write(ctx context.Context, d detail, put func(piece int, block string) error) error {
	return (&document{detail: d, put: put, homes: m.homes}).write(ctx, m.transcripts)
}

// fit returns the document in the most detail that fits. With the room that is
// left, its latest pieces get the detail before that one.
func (m markdownSource) fit(ctx context.Context, room int) (text string, shortened bool, err error) {
	for i, d := range details {
		pieces, size, err := m.pieces(ctx, d, room)
		if errors.Is(err, errTooLarge) {
			continue
		}
		if err != nil || i == 0 {
			return strings.Join(pieces, ""), false, err
		}
		richer, _, err := m.pieces(ctx, details[i-1], math.MaxInt)
		if err != nil {
			return "", false, err
		}
		return strings.Join(enrich(pieces, richer, room-size), ""), true, nil
	}
	least, c := details[len(details)-1], clipper{room: room}
	least.text = min(least.text, room/10)
	err = m.write(ctx, least, c.put)
	return c.String(), true, err
}

var errTooLarge = errors.New("too large")

// pieces returns the document by its pieces, or errTooLarge as soon as it is.
func (m markdownSource) pieces(ctx context.Context, d detail, room int) (pieces []string, size int, err error) {
	var blocks [][]string
	err = m.write(ctx, d, func(piece int, block string) error {
		size += len(block)
		if size > room {
			return errTooLarge
		}
		blocks = padded(blocks, piece+1)
		blocks[piece] = append(blocks[piece], block)
		return nil
	})
	for _, piece := range blocks {
		pieces = append(pieces, strings.Join(piece, ""))
	}
	return pieces, size, err
}

func padded[T any](list []T, length int) []T {
	return append(list, make([]T, max(length-len(list), 0))...)
}

// enrich replaces pieces by their richer versions, from the end, as far as some spare
// bytes allow. The summary stays, as it says what may be missing.
func enrich(pieces, richer []string, spare int) []string {
	pieces = padded(pieces, len(richer))
	for i := len(richer) - 1; i > summaryPiece; i-- {
		if growth := len(richer[i]) - len(pieces[i]); growth <= spare {
			pieces[i], spare = richer[i], spare-growth
		}
	}
	return pieces
}

// A clipper holds a document within a size by dropping blocks from the middle: a
// session's start says what was wanted, and its end what came of it.
type clipper struct {
	room int

	head    strings.Builder
	tail    []string
	size    int
	dropped bool
}

const gapNote = "*The middle of the session is left out.*\n\n"

func (c *clipper) put(_ int, block string) error {
	c.size += len(block)
	if len(c.tail) == 0 && !c.dropped && c.size <= c.room/2 {
		c.head.WriteString(block)
		return nil
	}
	c.tail = append(c.tail, block)
	for c.size+len(gapNote) > c.room {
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
	return c.head.String() + gapNote + strings.Join(c.tail[max(turn, 0):], "")
}
