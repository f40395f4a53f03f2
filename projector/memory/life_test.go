package memory_test

import (
	"fmt"
	"testing"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/testenv/memorytest"
	"github.com/hookledger/hookledger/projector/memory"
	"github.com/hookledger/hookledger/taxonomy"
)

func TestManySuggestionsBringNothingBack(t *testing.T) {
	h := memorytest.New(t)
	h.Add(memory.Fact, port3000)
	h.Add(memory.Fact, port5173)
	for i := range 40 {
		h.Record(proposal(h, memory.ByAgent, fmt.Sprintf("The dev server now runs on port %d.", 8000+i)))
	}
	h.WantLive(port5173)
	for _, text := range []string{"The dev server now runs on port 8038.", "The dev server now runs on port 8039."} {
		h.Record(h.Memory(text).Accept(h.Now))
		h.WantLive(text)
	}
}

func TestAPromptThatTheTurnsEndRepeatsIsNotSaidAgain(t *testing.T) {
	h := memorytest.New(t)
	h.Record(inSession(taxonomy.PromptSubmit, "s", envelope.Data{Prompt: vendor}))
	h.Record(h.Memory(vendor).Forget(h.Now)...)
	h.Record(inSession(taxonomy.TurnEnd, "s", envelope.Data{Prompt: vendor, Response: "Noted."}))
	h.WantLive()
}

func TestWhatAModelFindsIsInForceUnlessItWasRejected(t *testing.T) {
	h := memorytest.New(t)
	said := h.Say("Add a csv export to the billing page. " + vendor + " " + develop).IdempotencyKey
	h.WantLive()
	h.Record(h.Memory(develop).Reject(h.Now)...)
	h.Record(proposal(h, memory.ByModel, vendor, said), proposal(h, memory.ByModel, develop, h.Say("Go on").IdempotencyKey))
	h.WantLive(vendor)
}

func TestWhatEarlierRulesKeptThroughAPurgeIsJudgedAnew(t *testing.T) {
	h := memorytest.New(t)
	for _, text := range []string{vendor, "Reply with just OK."} {
		h.Record(proposal(h, memory.ByRules, text, "erased")).Data.Reason = "kept"
	}
	h.WantLive(vendor)
}

func TestAValueThatWasUndoneAndForgottenReplacesWhenItIsSaidAgain(t *testing.T) {
	for _, forgetsFirst := range []bool{false, true} {
		h := memorytest.New(t)
		h.Add(memory.Fact, port3000)
		h.Add(memory.Fact, port5173)
		if forgetsFirst {
			h.Record(h.Memory(port5173).Forget(h.Now)...)
		}
		s := h.Store()
		h.Record(memory.UndoEvent(s, s.Changes[0], memory.ByUser, h.Now))
		if !forgetsFirst {
			h.Record(h.Memory(port5173).Forget(h.Now)...)
		}
		h.WantLive(port3000)
		h.Add(memory.Fact, port5173)
		h.WantLive(port5173)
	}
}

func TestScratchThatLeavesAMemoryThatWasOnlyRepeatedInPassing(t *testing.T) {
	h := memorytest.New(t)
	h.Add(memory.Instruction, vendor)
	for _, prompt := range []string{"Add a csv export to the billing page. " + vendor, "scratch that"} {
		h.Record(inSession(taxonomy.PromptSubmit, "s", envelope.Data{Prompt: prompt}))
	}
	h.WantLive(vendor)
}

func TestScratchThatTakesBackRememberThat(t *testing.T) {
	h := memorytest.New(t)
	for _, prompt := range []string{"Add a csv export to the billing page. " + vendor, "remember that"} {
		h.Record(inSession(taxonomy.PromptSubmit, "s", envelope.Data{Prompt: prompt}))
	}
	h.WantLive(vendor)
	h.Record(inSession(taxonomy.PromptSubmit, "s", envelope.Data{Prompt: "scratch that"}))
	h.WantLive()
}

func TestForgettingAnUndoneEditLeavesTheWordingInForce(t *testing.T) {
	const said, edited = "Always squash PRs.", "Always squash pull requests."
	h := memorytest.New(t)
	h.Say(said)
	h.Record(h.Memory(said).Edit(edited, "", h.Now))
	h.Say(said)
	h.WantLive(edited)
	s := h.Store()
	h.Record(memory.UndoEvent(s, s.Changes[0], memory.ByUser, h.Now))
	h.Record(h.Memory(edited).Forget(h.Now)...)
	h.WantLive(said)
}
