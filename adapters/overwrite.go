package adapters

import (
	"strings"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/taxonomy"
)

// NoteOverwrite adds to the write of a whole file what it replaced, from the host's details of its result.
func (h *Traits) NoteOverwrite(t *envelope.Tool, details normalize.Value) {
	if h.Replaced == nil || !writesWholeFile(t) || HasOverwrite(t) {
		return
	}
	old, diff := h.Replaced(details)
	switch {
	case old != "":
		t.Edits = []envelope.Edit{{Old: old, New: t.Edits[0].New}} // the call shares the old list
	case hadContent(diff):
		t.Patch = diff
	}
}

// NoteOverwriteFromPayload is NoteOverwrite for a hook's whole payload. The hook
// leaves this to readers, since the payload is stored anyway.
func (h *Traits) NoteOverwriteFromPayload(t *envelope.Tool, payload []byte) {
	if h.ResultDetails == "" || !writesWholeFile(t) {
		return
	}
	p, _ := normalize.Decode(payload) // one that is missing or was clipped has no details
	h.NoteOverwrite(t, p.Get(h.ResultDetails))
}

// HasOverwrite reports whether a write says what it replaced.
func HasOverwrite(t *envelope.Tool) bool {
	return writesWholeFile(t) && (t.Edits[0].Old != "" || t.Patch != "")
}

func writesWholeFile(t *envelope.Tool) bool {
	return t.Class == taxonomy.ClassWrite && len(t.Edits) > 0
}

// hadContent reports whether a unified diff is of a file that had content.
func hadContent(diff string) bool {
	_, hunks, found := strings.Cut(diff, "@@ -")
	return found && (strings.Contains(hunks, "\n-") || strings.Contains(hunks, "\n "))
}
