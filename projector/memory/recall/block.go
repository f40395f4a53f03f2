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

	// mixedHeader is for notes with a lesson, which must not pass for the user's word.
	mixedHeader = "<" + notesTag + ` kind="dated notes">` + "\n" +
		"What the user said earlier, or agents observed (lessons), and when. The newer note holds; the user's word now comes first.\n"

	withdrawalHeader = "<" + notesTag + ` kind="dated notes">` + "\n" +
		"Disregard the notes in earlier messages: some were taken back. Of any below, the newer holds; the user's word comes first.\n"

	frameSize = max(len(blockHeader), len(mixedHeader), len(withdrawalHeader)) + len(notesClose)
)

// formatBlock formats notes for a model, or returns "" for none. They come oldest first,
// so that the same notes give the same text, and a host's prompt cache holds.
func formatBlock(notes []Note) string {
	if len(notes) == 0 {
		return ""
	}
	if slices.ContainsFunc(notes, func(n Note) bool { return n.Type == "lesson" }) {
		return frame(mixedHeader, notes)
	}
	return frame(blockHeader, notes)
}

func frame(header string, notes []Note) string {
	block := append(make([]byte, 0, DefaultBudget), header...)
	oldestFirst := func(a, b Note) int { return cmp.Or(a.Date.Compare(b.Date), strings.Compare(a.ID, b.ID)) }
	for _, n := range slices.SortedFunc(slices.Values(notes), oldestFirst) {
		block = appendLine(block, n)
	}
	return string(append(block, notesClose...))
}

func appendLine(block []byte, n Note) []byte {
	block = n.Date.AppendFormat(append(block, "- "...), time.DateOnly)
	for _, part := range [...]string{" (", n.Type, "): ", neutralize(n.Text), "\n"} {
		block = append(block, part...)
	}
	return block
}

// neutralize keeps text from opening or closing the block, and from closing any tag
// that a host puts round it.
func neutralize(text string) string {
	text = textx.Printable(text)
	var changed []byte
	for i := range len(text) - len(notesTag) + 1 {
		if text[i]|0x20 != notesTag[0] || !strings.EqualFold(text[i:i+len(notesTag)], notesTag) {
			continue
		}
		if changed == nil {
			changed = []byte(text)
		}
		changed[i+strings.IndexByte(notesTag, '-')] = ' '
	}
	return strings.ReplaceAll(cmp.Or(string(changed), text), "</", `<\/`)
}
