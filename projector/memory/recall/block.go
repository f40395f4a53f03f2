package recall

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/hookledger/hookledger/internal/textx"
)

const (
	blockHeader = "<" + notesTag + ` kind="dated notes">` + "\n" +
		"What the user said in earlier sessions, and when. If two notes disagree the newer holds; what the user says now comes first.\n"

	withdrawalHeader = "<" + notesTag + ` kind="dated notes">` + "\n" +
		"Disregard the notes in earlier messages: some were taken back. Of any below, the newer holds; the user's word comes first.\n"

	frameSize = max(len(blockHeader), len(withdrawalHeader)) + len(notesClose)
)

// formatBlock formats notes for a model, or returns "" for none. They come oldest first,
// so that the same notes give the same text, and a host's prompt cache holds.
func formatBlock(notes []Note) string {
	if len(notes) == 0 {
		return ""
	}
	return frame(blockHeader, notes)
}

func frame(header string, notes []Note) string {
	var b strings.Builder
	b.WriteString(header)
	oldestFirst := func(a, b Note) int { return cmp.Or(a.Date.Compare(b.Date), strings.Compare(a.ID, b.ID)) }
	for _, n := range slices.SortedFunc(slices.Values(notes), oldestFirst) {
		b.WriteString(formatLine(n))
	}
	b.WriteString(notesClose)
	return b.String()
}

func formatLine(n Note) string {
	return "- " + n.Date.Format(time.DateOnly) + " (" + n.Type + "): " + neutralize(n.Text) + "\n"
}

// neutralize keeps text from opening or closing the block, and from closing any tag
// that a host puts round it.
func neutralize(text string) string {
	b := []byte(textx.Printable(text))
	for i := range len(b) - len(notesTag) + 1 {
		if b[i]|0x20 == notesTag[0] && strings.EqualFold(string(b[i:i+len(notesTag)]), notesTag) {
			b[i+strings.IndexByte(notesTag, '-')] = ' '
		}
	}
	return strings.ReplaceAll(string(b), "</", `<\/`)
}
