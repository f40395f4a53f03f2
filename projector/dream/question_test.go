package dream_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/hookledger/hookledger/internal/testenv/memorytest"
	"github.com/hookledger/hookledger/projector/dream"
	"github.com/hookledger/hookledger/projector/memory"
	"github.com/hookledger/hookledger/projector/model"
)

func learn(h *memorytest.Home, project string, typ memory.Type, by memory.Author, text string) {
	h.Record(memory.Add(memory.Proposal{Text: text, Type: typ, Project: project, Global: project == "", By: by, At: h.Now}))
}

func everyMemory(*memory.Memory) bool { return true }

func TestWhatAModelMayRule(t *testing.T) {
	h := memorytest.New(t)
	// In the order said. The rules see nothing in common.
	names := []string{"mine", "rule", "old", "new", "undone", "far"}
	learn(h, "shop", memory.Fact, memory.ByUser, "Invoices go out monthly")
	learn(h, "shop", memory.Instruction, memory.ByModel, "Ask before deleting")
	learn(h, "shop", memory.Fact, memory.ByModel, "Priya approves billing")
	learn(h, "shop", memory.Fact, memory.ByModel, "Payments need a nod from Omar")
	learn(h, "shop", memory.Fact, memory.ByModel, "Staging sleeps at night")
	learn(h, "blog", memory.Fact, memory.ByModel, "Drafts live in Notion")
	ids, name := map[string]string{}, map[string]string{}
	for i, m := range h.Store().Memories {
		ids[names[len(names)-1-i]], name[m.ID] = m.ID, names[len(names)-1-i]
	}
	undone := memory.NewChange(memory.Merge, ids["old"], ids["undone"], memory.ByModel, h.Now)
	h.Record(memory.ChangeEvent(h.Store(), undone, h.Now), memory.UndoEvent(h.Store(), undone, memory.ByUser, h.Now))
	store := h.Store()
	questions := dream.Questions(store, everyMemory)
	if len(questions) != 1 || strings.Contains(questions[0].Request(h.Now).Prompt, "Notion") {
		t.Fatalf("the questions are %+v; want one, about one project", questions)
	}
	for said, want := range map[string]string{
		"replace old new true":                    "replace old new",
		"merge new old true":                      "merge new old",
		"age old - true":                          "age old",
		"replace old new false":                   "keep old new",
		"replace new old true":                    "keep old new",
		"replace mine new true":                   "keep mine new",
		"merge rule new true":                     "keep rule new",
		"merge old new true,merge new old true":   "merge old new",
		"merge old new true,merge new mine true":  "merge old new",
		"age rule - true,age mine - true":         "",
		"replace old undone true":                 "",
		"merge old far true,merge old old true":   "",
		"merge nobody old true,merge old - true":  "",
		"keep new old true,keep old new true":     "keep old new",
		"age old - false,replace far undone true": "",
	} {
		var verdicts, got []string
		for verdict := range strings.SplitSeq(said, ",") {
			f := strings.Fields(verdict)
			verdicts = append(verdicts, fmt.Sprintf(`{"action":%q,"memory":%q,"other":%q,"sure":%s}`, f[0], ids[f[1]], ids[f[2]], f[3]))
		}
		changes, err := questions[0].Changes(store, `{"rulings":[`+strings.Join(verdicts, ",")+`]}`, h.Now)
		h.Must(err)
		for _, r := range changes {
			got = append(got, strings.TrimSpace(fmt.Sprint(r.Action, " ", name[r.Memory], " ", name[r.Other])))
		}
		if strings.Join(got, ",") != want {
			t.Errorf("%q gave %q, want %q", said, got, want)
		}
	}
}

func TestQuestionsAreBounded(t *testing.T) {
	h := memorytest.New(t)
	for i := range 200 {
		learn(h, "", memory.Fact, memory.ByModel, fmt.Sprintf("item%d %s", i, strings.Repeat("z", i)))
	}
	learn(h, "", memory.Fact, memory.ByAgent, "This waits for review")
	store := h.Store()
	questions := dream.Questions(store, everyMemory)
	if len(questions) != 5 || slices.ContainsFunc(questions, func(q dream.Question) bool {
		request := q.Request(h.Now)
		return request.Size() > model.SmallRequest || strings.Contains(request.Prompt, "review")
	}) {
		t.Errorf("there are %d questions, or one holds too much", len(questions))
	}
	if none := dream.Questions(store, func(*memory.Memory) bool { return false }); none != nil {
		t.Errorf("with nothing new there are %d questions", len(none))
	}
}
