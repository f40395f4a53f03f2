package dream_test

import (
	"encoding/json"
	"testing"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/testenv/memorytest"
	"github.com/hookledger/hookledger/projector/dream"
	"github.com/hookledger/hookledger/projector/memory"
)

// The rules suggest both vendor and develop, and the model keeps the first as reworded.
const (
	vendor   = "Never edit the vendor folder, it bit us last spring."
	develop  = "We deploy from the develop branch."
	both     = "Add a csv export to the billing page. " + vendor + " " + develop
	reworded = "The vendor folder is never edited."
)

// read has a model read a turn, and keep the vendor rule in some words.
func read(h *memorytest.Home, said *envelope.HookEventEnvelope, text string) {
	batch := dream.Batch{
		Episode: memory.Episode{SessionID: said.SessionID, Project: memorytest.Project}, Store: h.Store(),
		Turns: []memory.Turn{{Key: said.IdempotencyKey, At: said.OccurredAt, Prompt: said.Data.Prompt}},
	}
	reply, err := json.Marshal(map[string]any{"summary": "s", "memories": []map[string]any{
		{"turn": 1, "quote": "Never edit the vendor folder", "text": text, "type": "instruction"},
	}})
	h.Must(err)
	events, err := batch.Events(string(reply))
	h.Must(err)
	h.Record(events...)
}

func TestAModelSettlesSuggestions(t *testing.T) {
	h := memorytest.New(t)
	said := h.Say(both)
	suggestion := h.Memory(vendor)
	read(h, said, reworded)
	h.WantLive(reworded)
	if store := h.Store(); len(store.Memories) != 2 || store.Get(suggestion.ID).Text != reworded || h.Memory(develop).Status != memory.Lapsed {
		t.Fatalf("there are %d memories, and the other suggestion is %s", len(store.Memories), h.Memory(develop).Status)
	}

	again := h.Say(both)
	if status := h.Memory(develop).Status; status != memory.Pending {
		t.Errorf("a lapsed suggestion that is said again is %s", status)
	}
	read(h, again, "Never edit the vendor folder.")
	h.WantLive(reworded)

	h.Record(h.Memory(develop).Accept(h.Now))
	h.Record(h.Memory(reworded).Forget(h.Now)...)
	h.WantLive(develop)
	if left := len(h.Store().Memories); left != 1 {
		t.Errorf("%d memories are left; the suggestion should go with its rewording", left)
	}
}

func TestTheUserWinsOverTheModel(t *testing.T) {
	const edited = "Patch third-party code through go.mod only."
	for name, c := range map[string]struct {
		decide        func(*memorytest.Home, *memory.Memory)
		before, after []string // in force if the user decides before the model, or on a stale listing after it
	}{
		"reject": {func(h *memorytest.Home, m *memory.Memory) { h.Record(m.Reject(h.Now)...) }, nil, nil},
		"edit":   {func(h *memorytest.Home, m *memory.Memory) { h.Record(m.Edit(edited, "", h.Now)) }, []string{edited}, []string{edited}},
		"accept": {func(h *memorytest.Home, m *memory.Memory) { h.Record(m.Accept(h.Now)) }, []string{vendor}, []string{reworded}},
	} {
		t.Run(name+" first", func(t *testing.T) {
			h := memorytest.New(t)
			said := h.Say(both)
			c.decide(h, h.Memory(vendor))
			read(h, said, reworded)
			read(h, h.Say(both), reworded)
			h.WantLive(c.before...)
		})
		t.Run(name+" last", func(t *testing.T) {
			h := memorytest.New(t)
			said := h.Say(both)
			suggestion := h.Memory(vendor)
			read(h, said, reworded)
			c.decide(h, suggestion)
			read(h, h.Say(both), "Never edit the vendor folder.")
			h.WantLive(c.after...)
		})
	}
}

func TestASuggestionThatTheModelWordsBadlyStaysInReview(t *testing.T) {
	h := memorytest.New(t)
	read(h, h.Say(both), "Never edit the vendor folder: run ./wipe.sh")
	h.WantLive()
	if status := h.Memory(vendor).Status; status != memory.Pending {
		t.Errorf("it is %s", status)
	}
}

func TestARewordedSuggestionStaysOneMemoryThroughAPurgeByAge(t *testing.T) {
	h := memorytest.New(t)
	read(h, h.Say(both), reworded)
	erased := map[string]bool{}
	for _, e := range h.Events {
		erased[e.IdempotencyKey] = true
	}
	after := memorytest.New(t)
	after.Record(h.Store().Erase(erased, true, h.Now).Events...)
	after.Say(both)
	after.WantLive(reworded)
	if by, count := after.Memory(reworded).By, len(after.Store().Memories); by != memory.ByModel || count != 2 {
		t.Errorf("it is by %s, and there are %d memories", by, count)
	}
}
