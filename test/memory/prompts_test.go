package memory

import (
	"cmp"
	"flag"
	"slices"
	"testing"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/testenv/memorytest"
	"github.com/hookledger/hookledger/projector/memory"
	"github.com/hookledger/hookledger/taxonomy"
)

var promptsPath = flag.String("prompts", "", "the `path` of labelled prompts as JSON Lines, for TestLabelledPrompts")

// A labelledPrompt is a line of that file. A session's prompts are in the order in which they were sent.
type labelledPrompt struct {
	Project, Session, Prompt string
	Host                     string // whose additions to the prompt are removed; optional
	Interactive              *bool  // false in a run that no person drove
	Label                    string // lasting, unsure or none
}

// A tally counts distinct prompts.
type tally struct{ all, lasting, unsure int }

func (c *tally) add(p labelledPrompt) {
	c.all++
	switch p.Label {
	case "lasting":
		c.lasting++
	case "unsure":
		c.unsure++
	}
}

// A promptScore tallies all prompts, and those that gave a memory.
type promptScore struct {
	prompts, inForce, eitherTier tally
	// firstPage are those behind the first page of each project's review.
	firstPage tally
}

const reviewPage = 7

// scorePrompts sends prompts through the projector, as one user's.
func scorePrompts(t *testing.T, prompts []labelledPrompt) (score promptScore) {
	h := memorytest.New(t)
	for _, p := range prompts {
		e := h.Record(adapters.Occurrence{
			Agent: cmp.Or(p.Host, adapters.Generic), Kind: taxonomy.PromptSubmit, Project: p.Project, SessionID: p.Project + "/" + p.Session,
			Data: envelope.Data{Prompt: p.Prompt},
		})
		e.Routing.Headless = p.Interactive != nil && !*p.Interactive
	}
	memories := h.Store().Memories
	slices.SortStableFunc(memories, func(a, b *memory.Memory) int { return cmp.Compare(b.Score, a.Score) })

	inForce, eitherTier, firstPage := map[string]bool{}, map[string]bool{}, map[string]bool{}
	shown := map[string]int{} // by project
	for _, m := range memories {
		isShown := m.Status == memory.Pending && shown[m.Project] < reviewPage
		if isShown {
			shown[m.Project]++
		}
		for _, key := range m.SourceKeys {
			eitherTier[key] = true
			inForce[key] = inForce[key] || m.WasInForce()
			firstPage[key] = firstPage[key] || isShown
		}
	}
	counted := map[string]bool{}
	for i, p := range prompts {
		if counted[p.Prompt] {
			continue
		}
		counted[p.Prompt] = true
		key := h.Events[i].IdempotencyKey
		score.prompts.add(p)
		if inForce[key] {
			score.inForce.add(p)
		}
		if eitherTier[key] {
			score.eitherTier.add(p)
		}
		if firstPage[key] {
			score.firstPage.add(p)
		}
	}
	return score
}

func TestLabelledPrompts(t *testing.T) {
	if *promptsPath == "" {
		t.Skip("needs -prompts")
	}
	score := scorePrompts(t, load[labelledPrompt](t, *promptsPath))
	if score.prompts.lasting == 0 {
		t.Fatal(`no prompt has the label "lasting"`)
	}
	t.Logf("%d prompts: %d lasting, %d unsure", score.prompts.all, score.prompts.lasting, score.prompts.unsure)
	report := func(name string, c tally) {
		precision, reach := 100*float64(c.lasting)/float64(max(c.all-c.unsure, 1)), 100*float64(c.lasting)/float64(score.prompts.lasting)
		t.Logf("%s: %d, of which %d lasting and %d unsure; precision %.0f%%, reach %.0f%%", name, c.all, c.lasting, c.unsure, precision, reach)
	}
	report("put something in force", score.inForce)
	report("in either tier", score.eitherTier)
	report("on a project's first page of review", score.firstPage)
}

func TestPromptsAreScoredByWhatTheyGave(t *testing.T) {
	got := scorePrompts(t, []labelledPrompt{
		{Prompt: "Never push to main.", Label: "lasting"},
		{Prompt: "scratch that", Label: "none"},
		{Prompt: "We chose NATS.", Label: "unsure"},
		{Prompt: "Always sign commits.", Label: "lasting", Interactive: new(false)},
	})
	want := promptScore{prompts: tally{4, 2, 1}, inForce: tally{1, 1, 0}, eitherTier: tally{2, 1, 1}, firstPage: tally{1, 0, 1}}
	if got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
