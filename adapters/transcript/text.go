package transcript

import (
	"errors"
	"path/filepath"
	"strings"

	"github.com/hookledger/hookledger/normalize"
)

// OwnText is Value.Text without the blocks that start with one of the host's tags.
func OwnText(content normalize.Value, tags ...string) string {
	var texts []string
	add := func(block normalize.Value) {
		if text := block.Text(); text != "" && !StartsWithAny(text, tags...) {
			texts = append(texts, text)
		}
	}
	if !content.IsArray() {
		add(content)
	}
	for block := range content.Elements() {
		add(block)
	}
	return strings.Join(texts, "\n")
}

// StartsWithAny reports whether text, but for leading space, has one of the prefixes.
func StartsWithAny(text string, prefixes ...string) bool {
	text = strings.TrimSpace(text)
	for _, prefix := range prefixes {
		if strings.HasPrefix(text, prefix) {
			return true
		}
	}
	return false
}

// Element returns what stands between <name> and </name>.
func Element(text, name string) (inner string, found bool) {
	_, rest, _ := strings.Cut(text, "<"+name+">")
	inner, _, found = strings.Cut(rest, "</"+name+">")
	return strings.TrimSpace(inner), found
}

// RecordError rewords what speaks of a payload.
func RecordError(err error) error {
	if errors.Is(err, normalize.ErrNotObject) || errors.Is(err, normalize.ErrEmpty) {
		return errors.New("not a JSON object")
	}
	return err
}

// Stem returns a file's name without its folder and extensions.
func Stem(path string) string {
	name, _, _ := strings.Cut(filepath.Base(path), ".")
	return name
}

// Heading returns the first line of a Markdown text, without the marks of a heading.
func Heading(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return strings.TrimLeft(line, "# ")
}
