package skills_test

import (
	"strings"
	"testing"

	"github.com/hookledger/hookledger/internal/testenv/memorytest"
	"github.com/hookledger/hookledger/projector/memory"
	"github.com/hookledger/hookledger/taxonomy"
)

// drafted returns a home with a skill that was drafted from a request.
func drafted(t *testing.T, request string) *home {
	h := newHome(t)
	h.sessions(release, "ls", release)
	for i := range h.Events {
		if h.Events[i].Kind == taxonomy.PromptSubmit {
			h.Events[i].Data.Prompt = request
		}
	}
	if len(h.learn()) != 1 {
		t.Fatal("no skill was drafted")
	}
	return h
}

func (h *home) wantDescription(has, lacks string) {
	h.Helper()
	s := h.list()[0]
	for _, text := range []string{s.Description, s.Text} {
		if !strings.Contains(text, has) || strings.Contains(text, lacks) {
			h.Errorf("want %q and not %q in:\n%s", has, lacks, text)
		}
	}
}

func TestADraftRepeatsNoMemory(t *testing.T) {
	h := drafted(t, "Cut a release. From now on never edit the vendor directory.")
	h.wantDescription("like “Cut a release.”", "vendor")
}

func TestForgettingAMemoryTakesItOutOfAnApprovedSkill(t *testing.T) {
	h := drafted(t, "Cut a release. Ask Priya about the walrus tag.")
	approved := h.list()[0]
	h.Record(approved.Approve(h.Now))
	h.wantDescription("walrus", "vendor")

	h.Record(memory.Add(memory.Proposal{Text: "Ask Priya about the walrus tag", Project: memorytest.Project, By: memory.ByModel}))
	h.Record(h.Store().Memories[0].Forget(h.Now)...)
	h.wantDescription("like “Cut a release.”", "walrus")
}
