package textx

import (
	"slices"
	"strings"
)

// Labelled returns text after its label, or nothing for no text.
func Labelled(label, text string) string {
	if text == "" {
		return ""
	}
	return label + text
}

// Join joins the parts that are not empty.
func Join(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(parts), func(s string) bool { return s == "" }), separator)
}

// Inline puts the lines of a message, as errors.Join makes them, on one line.
func Inline(message string) string { return strings.ReplaceAll(message, "\n", "; ") }
