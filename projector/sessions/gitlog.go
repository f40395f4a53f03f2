package sessions

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hookledger/hookledger/internal/gitx"
	"github.com/hookledger/hookledger/projector/sessions/edits"
)

// What git may take for one question. Past either, the commits that it has printed are used.
const (
	gitTimeout   = 3 * time.Second
	maxGitOutput = 32 << 20
)

// A gitCommit is a commit as the repository has it.
type gitCommit struct {
	hash                string
	authored, committed time.Time
	isMerge             bool
	message             string
	files               []*edits.File
}

func (c *gitCommit) subject() string {
	subject, _, _ := strings.Cut(c.message, "\n")
	return strings.TrimSpace(subject)
}

// linesOfSort returns the lines that some changes add, remove or keep, with their text.
func linesOfSort(op edits.Op, files ...*edits.File) map[edits.Fingerprint]string {
	lines := map[edits.Fingerprint]string{}
	for _, f := range files {
		for _, line := range f.Lines {
			if line.Op == op {
				lines[edits.FingerprintOf(line.Text)] = line.Text
			}
		}
	}
	return lines
}

// gitLog returns the commits that "git log" gives for some arguments, with their diffs. It
// returns none where there is no git, no repository or no such commit.
func gitLog(ctx context.Context, git *gitx.Git, args ...string) (commits []gitCommit) {
	// The marks are ASCII's own separators. No line of a diff begins with one.
	const begin, endOfMessage = "\x1e", "\x1f"
	ctx, cancel := context.WithTimeout(ctx, gitTimeout)
	defer cancel()
	log := []string{"log", "--patch", "--root", "--no-notes", "--encoding=UTF-8", "--format=%x1e%H %at %ct %P%n%B%x1f"}
	var out limitedText
	_ = git.RunTo(ctx, &out, slices.Concat(log, gitx.PlainDiff(), args)...)
	for entry := range strings.SplitSeq("\n"+out.String(), "\n"+begin) {
		header, rest, _ := strings.Cut(entry, "\n")
		fields := strings.Fields(header)
		if len(fields) < 3 {
			continue
		}
		message, diff, _ := strings.Cut(rest, endOfMessage)
		commits = append(commits, gitCommit{
			hash: fields[0], authored: fromSeconds(fields[1]), committed: fromSeconds(fields[2]), isMerge: len(fields) > 4,
			message: message, files: edits.OfGitDiff(diff),
		})
	}
	return commits
}

func fromSeconds(text string) time.Time {
	seconds, _ := strconv.ParseInt(text, 10, 64) // git prints nothing else
	return time.Unix(seconds, 0)
}

// limitedText takes up to maxGitOutput bytes.
type limitedText struct{ text strings.Builder }

func (t *limitedText) String() string { return t.text.String() }

func (t *limitedText) Write(p []byte) (int, error) {
	if t.text.Len() > maxGitOutput {
		return 0, errors.New("git prints too much")
	}
	return t.text.Write(p)
}
