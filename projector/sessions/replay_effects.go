package sessions

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/projector/sessions/edits"
)

const maxBranches = 64

// effects are what a call does to files and to git, if it is carried out.
type effects struct {
	Edits    []placedEdit    `json:",omitempty"`
	Attempts []edits.Attempt `json:",omitempty"`
	Git      edits.GitOutput `json:",omitzero"`
	// WriteRefused says that a shell command could not write, whatever its outcome.
	WriteRefused bool `json:",omitempty"`
	// ResultDue says that the host reports each call that it carries out.
	ResultDue bool `json:",omitempty"`
}

// A placedEdit is a fileEdit whose Path and From are as a File's.
type placedEdit struct {
	fileEdit
	InProject string
}

// noteEffects takes what an event says of its call. A result knows better than the call's start.
func (r *replay) noteEffects(c *call, e *event) {
	if len(e.Facts.Edits) > 0 {
		c.Effects.Edits = r.placeEdits(e)
	}
	if len(e.Facts.Attempts) > 0 {
		c.Effects.Attempts = e.Facts.Attempts
	}
	hasHashes := len(c.Effects.Git.Summaries) > 0
	if len(c.Effects.Attempts) > 0 && !hasHashes {
		c.Effects.Git = e.Git
		for _, commit := range e.Git.Summaries {
			r.addBranch(commit.Branch)
		}
	}
	c.Effects.WriteRefused = c.Effects.WriteRefused || e.WriteRefused
	for _, branch := range e.SwitchedTo {
		r.addBranch(branch)
	}
}

func (r *replay) placeEdits(e *event) (placed []placedEdit) {
	dir := cmp.Or(e.Cwd, r.Session.Cwd)
	if e.Dir != "" {
		dir = locate(e.Dir, dir, "").Path
	}
	for _, edit := range e.Facts.Edits {
		file := filePath{Path: edit.Path}
		if !strings.HasPrefix(edit.Path, edits.UnknownFolder) {
			file = locate(edit.Path, dir, e.Worktree)
		}
		edit.Path = file.Path
		if edit.From != "" {
			edit.From = locate(edit.From, dir, "").Path
		}
		placed = append(placed, placedEdit{edit, file.InProject})
	}
	return placed
}

func (r *replay) addBranch(name string) {
	branches := &r.Session.Branches
	if name != "" && len(*branches) < maxBranches && !slices.Contains(*branches, name) {
		*branches = append(*branches, name)
	}
}

// ran reports whether the call was carried out and did not fail. Unlike succeeded,
// it does not presume that of a command that may still wait for permission.
func (c *call) ran() bool {
	if c.Outcome == "" {
		return c.Call.answered() || !c.Effects.ResultDue
	}
	return c.Outcome == envelope.OK
}

// appliedEdits returns the edits that reached their files.
func (c *call) appliedEdits() []placedEdit {
	switch {
	case len(c.Effects.Edits) == 0 || c.Effects.WriteRefused:
		return nil
	case c.ran():
		return c.Effects.Edits
	case c.Outcome == envelope.Failed && c.Call.ExitCode != nil: // as when a test is written, and then run
		return slices.DeleteFunc(slices.Clone(c.Effects.Edits), func(edit placedEdit) bool { return !edit.Early })
	}
	return nil
}

// commits returns the commits that the call made.
func (c *call) commits() []edits.Commit {
	if len(c.Effects.Attempts) == 0 || c.Outcome == envelope.Denied {
		return nil
	}
	return edits.Commits(c.Effects.Attempts, c.Effects.Git, c.ran())
}
