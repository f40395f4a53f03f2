package dream

import (
	"slices"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/projector/memory"
	"github.com/hookledger/hookledger/projector/memory/statement"
)

// findings are what the rules make of one turn.
type findings struct {
	inForce   []string
	suggested []memory.Proposal
}

func (b *Batch) readByRules(t memory.Turn) (found findings) {
	for _, c := range statement.Read(t.Prompt) {
		switch c.Tier {
		case statement.InForce:
			found.inForce = append(found.inForce, c.Text)
		case statement.Suggested, statement.Correction:
			found.suggested = append(found.suggested, memory.Proposal{Text: c.Text, Project: b.Episode.Project, Global: c.Global})
		case statement.Retraction:
		}
	}
	return found
}

// suggestionOf returns the id of the suggestion that a claim is about, or "".
func (f findings) suggestionOf(c *claim) (id string) {
	var best float64
	for _, s := range f.suggested {
		overlap := max(termOverlap(c.Quote, s.Text), termOverlap(s.Text, c.Quote), termOverlap(c.Text, s.Text))
		if overlap >= mostTerms && overlap > best {
			id, best = s.ID(), overlap
		}
	}
	return id
}

// settle returns the events for what a model claims of one turn.
func (b *Batch) settle(t memory.Turn, claims []claim) (events []adapters.Occurrence) {
	found := b.readByRules(t)
	learnable := statement.Learnable(t.Prompt)
	// What the model has not seen, or wanted to keep but worded badly, is left for the user to review.
	_, isSettled := shownWords(t.Prompt)
	for _, c := range claims {
		suggestion := found.suggestionOf(&c)
		switch {
		case slices.ContainsFunc(found.inForce, c.repeats):
		case b.Store != nil && b.Store.IsDecided(suggestion):
		case !c.isGroundedIn(learnable):
			isSettled = isSettled && suggestion == ""
		default:
			events = append(events, memory.Add(memory.Proposal{
				Text: textx.Printable(collapseSpace(c.Text)), Type: c.Type, Project: b.Episode.Project,
				Global: c.Global && statement.SaysEverywhere(c.Quote),
				By:     memory.ByModel, At: t.At, SourceKeys: []string{t.Key}, Rewords: suggestion,
			}))
		}
	}
	if isSettled && len(found.suggested) > 0 {
		events = append(events, memory.Dismiss(b.Episode.Project, t.Key))
	}
	return events
}
