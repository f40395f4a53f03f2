package memory_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/internal/testenv/memorytest"
	"github.com/hookledger/hookledger/projector/memory"
	"github.com/hookledger/hookledger/projector/memory/recall"
)

func TestWhatAModelFoundIsAnnouncedAndNotSentBack(t *testing.T) {
	const found = "Keep migrations reversible"
	h := memorytest.New(t)
	source := *h.Say("ugh, that migration had no way down")
	h.Record(memory.Add(memory.Proposal{
		Text: found, Type: memory.Instruction, Project: memorytest.Project,
		By: memory.ByModel, At: source.OccurredAt, SourceKeys: []string{source.IdempotencyKey},
	}))
	s := h.Recall()
	s.ShownFile = filepath.Join(t.TempDir(), "shown")
	line, err := s.TakeNotice(t.Context(), &source)
	if err != nil || !strings.Contains(line, found) {
		t.Errorf("the notice is %q, %v", line, err)
	}
	for session, want := range map[string]int{source.SessionID: 0, "other": 1} {
		e := source
		e.SessionID = session
		ids, err := s.Inject(t.Context(), recall.Request{Event: &e, Prompt: "add a migration"}, func(adapters.Injection) error { return nil })
		if err != nil || len(ids) != want {
			t.Errorf("session %s is given %q, %v", session, ids, err)
		}
	}
}
