package sessions

import (
	"context"
	"strings"
	"time"

	"github.com/aymanbagabas/go-udiff/lcs"

	"github.com/hookledger/hookledger/internal/gitx"
	"github.com/hookledger/hookledger/projector/sessions/edits"
)

// committedTimes returns when each of a text's lines was committed to its place in a file.
// The time is zero for a line that HEAD lacks, and for all if git gives no answer.
//
// Git is asked about HEAD and not the file itself, which it would put through the checkout's filters.
func committedTimes(ctx context.Context, git *gitx.Git, inProject string, text *edits.Text) []time.Time {
	ctx, cancel := context.WithTimeout(ctx, gitTimeout)
	defer cancel()
	var out limitedText
	_ = git.RunTo(ctx, &out, "blame", "--porcelain", "-w", "--no-textconv", "HEAD", "--", inProject)
	inHead, timesInHead := parseGitBlame(out.String())

	lines := make([]string, len(text.Fingerprints))
	for i := range lines {
		lines[i] = edits.Squeeze(text.Line(i))
	}
	times := make([]time.Time, len(lines))
	var from, to int
	for _, change := range lcs.DiffLines(inHead, lines) {
		copy(times[to:], timesInHead[from:change.Start])
		from, to = change.End, change.ReplEnd
	}
	copy(times[to:], timesInHead[from:])
	return times
}

// parseGitBlame returns the lines that are not blank, without white space, and their commits' times.
func parseGitBlame(porcelain string) (lines []string, times []time.Time) {
	committed := map[string]time.Time{} // a commit is described only at its first line
	var hash string
	for line := range strings.Lines(porcelain) {
		name, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		switch {
		case line[0] == '\t':
			if squeezed := edits.Squeeze(line); squeezed != "" {
				lines, times = append(lines, squeezed), append(times, committed[hash])
			}
		case name == "committer-time":
			committed[hash] = fromSeconds(value)
		case edits.IsHash(name):
			hash = name
		}
	}
	return lines, times
}
