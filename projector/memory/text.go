package memory

import (
	"strings"

	"github.com/hookledger/hookledger/internal/textx"
)

// MaxText is the most bytes in a durable memory. Longer text is cut.
const MaxText = 1000

// Tidy makes text one line of at most MaxText bytes.
func Tidy(text string) string {
	return Clip(strings.Join(strings.Fields(textx.Head(text, 4*MaxText)), " "), MaxText)
}

// Clip cuts the end off a text of more than limit bytes, and marks that.
func Clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return textx.Head(text, limit-len("…")) + "…"
}
