package recall

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/envelope"
)

const (
	failureMark   = notesTag + ` kind="lessons"`
	failureHeader = "<" + failureMark + ">\nWhat agents observed when this command failed before, and when. It may no longer hold.\n"

	maxLessons = 3
)

// injectLessons gives a host the lessons about a command that has just failed, even if it
// holds them: they were evidently not heeded. It reads no file for any other call.
func (s *Store) injectLessons(ctx context.Context, r Request, deliver func(adapters.Injection) error) (ids []string, err error) {
	e := r.Event
	if !r.Intake.AtFailure || r.Tool == nil || r.Tool.Command == "" {
		return nil, nil
	}
	triggers := triggersOf(e, r.Tool)
	if len(triggers) == 0 || SpeakerOf(e) == StrangerSpeaks {
		return nil, nil
	}
	notes, err := s.lessonsFor(e.Project, triggers)
	if len(notes) == 0 {
		return nil, err
	}
	err = deliver(adapters.Injection{Context: frame(failureHeader, notes)})
	if err != nil {
		return nil, err
	}
	for _, n := range notes {
		ids = append(ids, n.ID)
	}
	held := s.heldBy(e, r.Intake)
	unlock := held.open(ctx)
	defer unlock()
	// With no stamp, the next prompt still looks whether any held note has been withdrawn.
	unchecked := edition{project: s.editionOf(e.Project).project}
	return ids, held.add(notes, e, unchecked)
}

// triggersOf returns the keys of the steps of a call that have failed.
func triggersOf(e *envelope.HookEventEnvelope, call *envelope.Tool) (triggers []string) {
	result := correctedResult(e, *call)
	for _, step := range result.FailedSteps() {
		triggers = slices.Concat(triggers, step.PartKeys(), []string{step.ShapeKey()})
	}
	return triggers
}

// lessonsFor returns a project's newest lessons that have one of the triggers.
func (s *Store) lessonsFor(project string, triggers []string) (notes []Note, err error) {
	for _, path := range s.paths(project) {
		index, err := OpenIndex(path)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return nil, fmt.Errorf("recall: %w", err)
		}
		for _, trigger := range triggers {
			postings := index.Postings(triggerTerm(trigger))
			for i := range min(postings.Len(), maxLessons) {
				number, _ := postings.At(i)
				note := noteOf(index.Entry(number), 1)
				if !slices.ContainsFunc(notes, func(n Note) bool { return n.ID == note.ID }) {
					notes = append(notes, note)
				}
			}
		}
		index.Close()
		if index.Err != nil {
			return nil, fmt.Errorf("recall: %w", index.Err)
		}
	}
	slices.SortStableFunc(notes, func(a, b Note) int { return b.Date.Compare(a.Date) })
	return notes[:min(len(notes), maxLessons)], nil
}

// triggerTerm is the term of the notes that have a trigger. No text has it.
func triggerTerm(trigger string) string { return "trigger:" + trigger }
