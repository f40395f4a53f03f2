// Package recall picks the durable memories for a prompt, and formats them for a host.
//
// It also holds the index's format, and the rule for whose prompts count ([SpeakerOf]).
//
// It is all of memory that a hook links. It opens no database and does nothing
// at start-up: it reads a few blocks of the files that package memory publishes,
// one for the project and one for what holds everywhere. Where they are missing
// it recalls nothing.
package recall

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"time"
)

// DefaultBudget is about 1,000 tokens.
const DefaultBudget = 4000

const (
	// standingShare is the part of the budget that standing notes get first. What
	// either part leaves goes to the other.
	standingShare = 0.6
	maxRelevant   = 8
	// usualStanding is about the most standing notes that one file gives.
	usualStanding = 256
)

// A Store recalls from one home.
type Store struct {
	// Dir is the memory projector's folder.
	Dir string
	// SkillsDir, which may be empty, is the skills projector's. Its notes name the approved skills.
	SkillsDir string
	// HeldDir gets a small file for each session, which says what its host holds.
	// Without it, that is sent again at each prompt.
	HeldDir string
	// ShownFile says which notices the user has been shown. Without it they are shown none.
	ShownFile string
	// Headless takes a run that no person drives for one that somebody watches.
	Headless bool
	// Budget is the most bytes for one prompt, markers included. 0 is DefaultBudget.
	Budget int
	// Embedder, which may be nil, also finds notes that share no term with the prompt.
	Embedder Embedder
	// AliasesOf, which may be nil, returns the names that stand for a project. Until
	// the sync after a new alias, some of its notes are filed under those.
	AliasesOf func(project string) []string
}

// A Note is a memory that is recalled.
type Note struct {
	ID, Type, Text string
	// Date is when it was last said.
	Date time.Time
	// Standing says that it is recalled whatever the prompt says.
	Standing bool
	// Score is its relevance, from 0 to 1, beside the best note's.
	Score float64
}

// Recall returns the notes for a prompt in a project, the most relevant first.
// With an empty prompt those are the standing ones.
//
// If the index is damaged, it returns none. If the embedder fails, it returns
// what the terms find. Either comes with an error.
func (s *Store) Recall(ctx context.Context, project, prompt string) ([]Note, error) {
	return s.recall(ctx, project, prompt, 0, conversation{})
}

// recall leaves out the notes that a conversation has in the user's own words.
func (s *Store) recall(ctx context.Context, project, prompt string, limit int, c conversation) ([]Note, error) {
	var files []*Index
	for _, path := range s.paths(project) {
		f, err := OpenIndex(path)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return nil, fmt.Errorf("recall: %w", err)
		}
		defer f.Close()
		files = append(files, f)
	}
	if len(files) == 0 {
		return nil, nil
	}
	relevant, embedErr := search(ctx, files, prompt, s.Embedder, c)
	var standing []Note
	for _, f := range files {
		standing = slices.Grow(standing, min(f.Len(), usualStanding)) // growing by steps would touch four times the pages
		f.Standing(func(n Entry) {
			if !c.has(n.Mentions) {
				standing = append(standing, noteOf(n, 0))
			}
		})
		if f.Err != nil {
			return nil, fmt.Errorf("recall: %w", f.Err)
		}
	}
	slices.SortStableFunc(standing, func(a, b Note) int { return b.Date.Compare(a.Date) })
	budget := cmp.Or(s.Budget, DefaultBudget)
	return choose(standing, relevant, min(budget, cmp.Or(limit, budget))), embedErr
}

// paths returns the index files that may have notes for a project.
func (s *Store) paths(project string) (paths []string) {
	names := ProjectFiles(project)
	if s.AliasesOf != nil {
		for _, alias := range s.AliasesOf(project) {
			names = append(names, FileName(Scope(alias)))
		}
	}
	for _, name := range append(names, FileName(GlobalScope)) {
		paths = append(paths, filepath.Join(s.Dir, name))
	}
	if s.SkillsDir == "" {
		return paths
	}
	for _, name := range names {
		paths = append(paths, filepath.Join(s.SkillsDir, name))
	}
	return paths
}

func noteOf(n Entry, score float64) Note {
	return Note{ID: n.ID, Type: n.Type, Text: n.Text, Date: n.Date, Standing: n.Standing, Score: score}
}

// choose fills the budget with the newest standing notes, then the relevant
// ones, then more standing ones.
func choose(standing, relevant []Note, budget int) (chosen []Note) {
	budget -= 2 * frameSize                  // a host may take the two parts in two places
	used, indexByText := 0, map[string]int{} // a project's note may have a global twin
	var line []byte
	take := func(notes []Note, room int, isRelevant bool) {
		for _, n := range notes {
			if i, taken := indexByText[n.Text]; taken {
				chosen[i].Score = max(chosen[i].Score, n.Score)
				continue
			}
			if used > 0 && used+len(n.Text) > room {
				continue // which spares formatting most of them
			}
			line = appendLine(line[:0], n)
			size := len(line)
			fitsAlone := used == 0 && size <= budget
			if used+size > room && !fitsAlone {
				continue
			}
			// One that is here for its relevance alone must not change the system prompt.
			n.Standing = !isRelevant
			indexByText[n.Text] = len(chosen)
			chosen = append(chosen, n)
			used += size
		}
	}
	take(standing, int(standingShare*float64(budget)), false)
	take(relevant, budget, true)
	take(standing, budget, false)
	slices.SortStableFunc(chosen, func(a, b Note) int { return cmp.Compare(b.Score, a.Score) })
	return chosen
}
