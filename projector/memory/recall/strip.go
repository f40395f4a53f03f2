package recall

import (
	"bytes"
	"strings"
)

// The name and the closing tag of a block of recalled notes.
const (
	notesTag   = "hookledger-memory"
	notesClose = "</" + notesTag + ">"
)

// StripNotes removes the blocks of recalled notes from a text, in which a host has
// echoed them. Gemini CLI escapes their angle brackets.
func StripNotes(text string) string {
	if !strings.Contains(text, notesTag) {
		return text
	}
	text = stripBlocks(text, "<"+notesTag, notesClose)
	return stripBlocks(text, "&lt;"+notesTag, "&lt;/"+notesTag+"&gt;")
}

// HasLessons reports whether a host has added recalled lessons to a command's output.
func HasLessons(output string) bool { return strings.Contains(output, failureMark) }

// stripBlocks removes each block between two tags, and the line breaks after it.
func stripBlocks(text, opening, closing string) string {
	var kept []byte
	for {
		before, after, closed := strings.Cut(text, closing)
		if !closed {
			return string(kept) + text
		}
		// The last opening counts: an earlier one is the user's own mention.
		start := strings.LastIndex(before, opening)
		if start < 0 {
			kept = append(kept, text[:len(text)-len(after)]...)
			text = after
			continue
		}
		kept = append(kept, before[:start]...)
		text = strings.TrimLeft(after, "\r\n")
		if text == "" {
			kept = bytes.TrimRight(kept, "\r\n")
		}
	}
}
