package adapters

import (
	"fmt"
	"strings"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/taxonomy"
)

// NoteOverwrite adds to the write of a whole file what it replaced, from the
// host's details of its result: the old text, or else the host's own diff.
func NoteOverwrite(t *envelope.Tool, details normalize.Value) {
	isWrite := t.Class == taxonomy.ClassWrite && len(t.Edits) > 0
	if !isWrite || HasOverwrite(t) {
		return
	}
	if old := details.Get("originalFile", "originalContent", "filediff.before").String(); old != "" {
		t.Edits = []envelope.Edit{{Old: old, New: t.Edits[0].New}} // the call shares the old list
		return
	}
	diff := details.Get("fileDiff", "patch", "filediff.patch", "diff", "detailedContent").String()
	if diff == "" {
		diff = unified(details.Get("structuredPatch"))
	}
	if hadContent(diff) {
		t.Patch = diff
	}
}

// NoteOverwriteFromPayload is NoteOverwrite for a hook's whole payload. The hook
// leaves this to readers, since the payload is stored anyway.
func NoteOverwriteFromPayload(t *envelope.Tool, payload []byte) {
	if t.Class != taxonomy.ClassWrite {
		return
	}
	p, err := normalize.Decode(payload)
	if err != nil {
		return // it is missing, or was clipped
	}
	for _, path := range [...]string{"tool_response", "tool_response.returnDisplay", "event.result.details", "output.metadata"} {
		NoteOverwrite(t, p.Get(path))
	}
}

// HasOverwrite reports whether a write says what it replaced.
func HasOverwrite(t *envelope.Tool) bool {
	isWrite := t.Class == taxonomy.ClassWrite && len(t.Edits) > 0
	return isWrite && (t.Edits[0].Old != "" || t.Patch != "")
}

// unified writes Claude Code's list of hunks as a unified diff.
func unified(hunks normalize.Value) string {
	var diff strings.Builder
	for hunk := range hunks.Elements() {
		fmt.Fprintf(&diff, "@@ -%d,%d +%d,%d @@\n",
			hunk.Get("oldStart").Count(), hunk.Get("oldLines").Count(), hunk.Get("newStart").Count(), hunk.Get("newLines").Count())
		for line := range hunk.Get("lines").Elements() {
			diff.WriteString(line.String() + "\n")
		}
	}
	return diff.String()
}

// hadContent reports whether a unified diff is of a file that had content.
func hadContent(diff string) bool {
	_, hunks, found := strings.Cut(diff, "@@ -")
	return found && (strings.Contains(hunks, "\n-") || strings.Contains(hunks, "\n "))
}
