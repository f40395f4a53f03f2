package sessions

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/hookledger/hookledger/internal/gitx"
	"github.com/hookledger/hookledger/projector/sessions/edits"
)

// A past is what git knows of a file.
type past struct {
	commits     []gitCommit                 // oldest first
	addedBy     map[edits.Fingerprint][]int // indexes into commits
	formerNames []string
}

func readPast(ctx context.Context, git *gitx.Git, inProject string) *past {
	// --text is for UTF-16, whose zero bytes a fingerprint passes over.
	return newPast(gitLog(ctx, git, "--follow", "--unified=0", "--text", "--", ":(literal)"+inProject))
}

// FormerNames returns the names that git says a file of the workspace has had, the earliest first.
func FormerNames(ctx context.Context, w Workspace, inProject string) []string {
	if w.Top == "" || inProject == "" {
		return nil
	}
	return readPast(ctx, gitx.New(w.Getenv, w.Top), inProject).formerNames
}

func newPast(commits []gitCommit) *past {
	slices.Reverse(commits)
	// Git goes on into the file that this one is a copy of, or that had its name before.
	// What that one held came here no earlier than this one's creation.
	created := 0
	for i := range commits {
		if slices.ContainsFunc(commits[i].files, func(f *edits.File) bool { return f.Change == edits.Created }) {
			created = i
		}
	}
	p := &past{commits: commits, addedBy: map[edits.Fingerprint][]int{}}
	for i := range commits {
		for line := range linesOfSort(edits.Add, commits[i].files...) {
			p.addedBy[line] = append(p.addedBy[line], max(i, created))
		}
		for _, f := range commits[i].files {
			if f.From != "" && i >= created {
				p.formerNames = append(p.formerNames, f.From)
			}
		}
	}
	return p
}

func (p *past) hadLine(line edits.Fingerprint) bool { return len(p.addedBy[line]) > 0 }

// linesBefore returns a test of whether the file had a line before an edit, which claims some lines.
//
// A commit counts by the time at which it was authored, which a rebase keeps. But so does an
// amend, and git counts in seconds. So unless a commit was also committed in an earlier
// second, it is taken to be the edit's own if the claimed lines are all there with it.
func (p *past) linesBefore(edit *storedEdit, claimed []edits.Fingerprint) func(edits.Fingerprint) bool {
	complete := 0 // the commit with which the claimed lines are all there
	for _, line := range claimed {
		if !p.hadLine(line) {
			complete = len(p.commits)
			break
		}
		complete = max(complete, p.addedBy[line][0])
	}
	isEarlier := func(i int) bool {
		c := &p.commits[i]
		return edit.follows(c.committed) || !c.authored.After(edit.at) && i < complete
	}
	return func(line edits.Fingerprint) bool { return slices.ContainsFunc(p.addedBy[line], isEarlier) }
}

// A pastReader asks git about a file while the index is read. A nil one knows no past.
type pastReader struct {
	ctx    context.Context
	cancel context.CancelFunc
	getenv func(string) string

	logging, blaming sync.WaitGroup
	past             *past
	committed        []time.Time
}

func startReadingPast(ctx context.Context, w Workspace, inProject string, text *edits.Text) *pastReader {
	if w.Top == "" || inProject == "" {
		return nil
	}
	r := &pastReader{getenv: w.Getenv}
	r.ctx, r.cancel = context.WithCancel(ctx)
	git := gitx.New(w.Getenv, w.Top)
	r.logging.Go(func() { r.past = readPast(r.ctx, git, inProject) })
	r.blaming.Go(func() { r.committed = committedTimes(r.ctx, git, inProject, text) })
	return r
}

func (r *pastReader) get() *past {
	if r == nil {
		return new(past)
	}
	r.logging.Wait()
	return r.past
}

// committedTimes returns a time for each line of the text, or nil.
func (r *pastReader) committedTimes() []time.Time {
	if r == nil {
		return nil
	}
	r.blaming.Wait()
	return r.committed
}

func (r *pastReader) stop() {
	if r != nil {
		r.cancel()
		r.logging.Wait()
		r.blaming.Wait()
	}
}

// sharesHistoryWith reports whether another repository has the file's first commit, as a clone or a fork does.
func (r *pastReader) sharesHistoryWith(top string) bool {
	commits := r.get().commits
	if len(commits) == 0 {
		return false
	}
	_, err := gitx.New(r.getenv, top).Run(r.ctx, "cat-file", "-e", commits[0].hash)
	return err == nil
}

// knownPast returns the past that one commit shows of one of its files: the lines that were there before it.
func knownPast(ctx context.Context, w Workspace, commit *gitCommit, file *edits.File) *pastReader {
	parent := gitCommit{hash: commit.hash + "^", authored: commit.committed.Add(time.Hour), files: []*edits.File{{From: file.From}}}
	parent.committed = parent.authored // when they came is not known, so they count against no edit
	for _, line := range file.Lines {
		if line.Op == edits.Remove {
			parent.files[0].Lines = append(parent.files[0].Lines, edits.Line{Op: edits.Add, Text: line.Text})
		}
	}
	return &pastReader{ctx: ctx, cancel: func() {}, getenv: w.Getenv, past: newPast([]gitCommit{parent})}
}
