package recall

import (
	"context"
	"errors"
	"slices"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/taxonomy"
)

// A Request is an event at which a host may take notes.
type Request struct {
	// Event is as the ledger has it.
	Event *envelope.HookEventEnvelope
	// Prompt and Tool are given apart, since the event may hold metadata only. Tool may be nil,
	// and has been through its host's CorrectOutcome.
	Prompt string
	Tool   *envelope.Tool
	// Intake is that of the host's adapter.
	Intake adapters.Intake
}

// Inject gives a host the notes that it lacks, at a recorded event: the standing
// ones at the start of a session, and at a prompt the relevant ones as well. At
// a compaction it records that the host has lost them. A stranger's turn gets
// nothing, since the model could tell the stranger. A host that holds a note which
// is no longer in force is told to disregard what it holds. What the user said in this
// conversation is left out, until a compaction may have lost it.
//
// When a command has failed, it gives the lessons about that command.
//
// It calls deliver at most once, and returns the ids of what was delivered. The
// same event again delivers only what the host does not keep.
func (s *Store) Inject(ctx context.Context, r Request, deliver func(adapters.Injection) error) (ids []string, err error) {
	e, intake := r.Event, r.Intake
	switch e.Kind {
	case taxonomy.ToolAfter:
		return s.injectLessons(ctx, r, deliver)
	case taxonomy.PromptSubmit, taxonomy.SessionStart, taxonomy.CompactBefore, taxonomy.CompactAfter:
	default:
		return nil, nil
	}
	held, conversation := s.heldBy(e, intake), s.conversationOf(e, intake)
	if e.Kind != taxonomy.PromptSubmit {
		err = errors.Join(held.update(e), conversation.update())
		if e.Kind != taxonomy.SessionStart || !intake.AtStart {
			return nil, err
		}
	}
	if SpeakerOf(e) == StrangerSpeaks {
		return nil, err
	}
	current := s.editionOf(e.Project) // before the notes, which may then be newer but not older
	notes, recallErr := s.recall(ctx, e.Project, StripNotes(r.Prompt), intake.Limit, conversation)
	err = errors.Join(err, recallErr)
	if len(notes) == 0 && (current.stamp == "" || !held.exists()) {
		return nil, err
	}
	unlock := held.open(ctx)
	defer unlock()

	missing := held.unchecked(current)
	needsCheck := len(missing) > 0
	checkErr := s.dropPublished(e.Project, missing)
	if checkErr != nil {
		return nil, errors.Join(err, checkErr)
	}
	withdrawn := len(missing) > 0
	if withdrawn {
		held.lines = ""
	}

	system, fresh := held.lacking(notes, e)
	text := adapters.Injection{Context: formatBlock(fresh), System: formatBlock(system)}
	if withdrawn {
		text.Context = frame(withdrawalHeader, fresh)
	}
	if text.Context != "" || text.System != "" {
		deliverErr := deliver(text)
		if deliverErr != nil {
			return nil, errors.Join(err, deliverErr)
		}
	}
	for _, n := range slices.Concat(system, fresh) {
		ids = append(ids, n.ID)
	}
	if len(fresh) > 0 || needsCheck {
		err = errors.Join(err, held.add(fresh, e, current))
	}
	return ids, err
}
