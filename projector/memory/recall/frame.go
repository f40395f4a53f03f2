package recall

import (
	"bytes"
	"strings"
)

// notesTag is the tag's name, and Close its end.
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
	for _, tags := range [...][2]string{{"<" + notesTag, notesClose}, {"&lt;" + notesTag, "&lt;/" + notesTag + "&gt;"}} {
		var kept []byte
		for {
			before, after, closed := strings.Cut(text, tags[1])
			if !closed {
				break
			}
			// The last opening counts: an earlier one is the user's own mention.
			if start := strings.LastIndex(before, tags[0]); start < 0 {
				kept, text = append(kept, text[:len(text)-len(after)]...), after
			} else if kept, text = append(kept, before[:start]...), strings.TrimLeft(after, "\r\n"); text == "" {
				kept = bytes.TrimRight(kept, "\r\n")
			}
		}
		text = string(kept) + text
	}
	return text
}
