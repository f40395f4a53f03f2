package dream

import (
	"maps"
	"slices"
	"time"

	"github.com/hookledger/hookledger/projector/memory"
	"github.com/hookledger/hookledger/projector/memory/statement"
	"github.com/hookledger/hookledger/projector/model"
)

const (
	// The most in one question: new memories, and all memories.
	maxNewMemories   = 30
	maxShownMemories = 60
	// maxQuestionBytes is what the memories of one question may take, half of it the new ones. The rest is for the task.
	maxQuestionBytes = model.SmallRequest - 1500
	// noteOverhead is what a memory takes beside its text. Its id and date take more tokens than their bytes suggest.
	noteOverhead = 100
)

// A Question puts live memories of one project, or global ones, to a model.
// It goes by meaning, where the rules go by words. Its methods are pure, and the reply is untrusted.
type Question struct {
	// New are those that no model has seen. Others are what they are compared with.
	New, Others []*memory.Memory
}

// Questions returns what there is to ask about a store: nothing, unless isNew
// picks a live memory that has another beside it.
func Questions(s *memory.Store, isNew func(*memory.Memory) bool) (questions []Question) {
	scopes := map[string][]*memory.Memory{}
	for _, m := range s.Memories {
		if m.Status != memory.Live || m.Type == memory.Lesson {
			continue
		}
		scope := "=" + m.Project
		if m.Global {
			scope = "" // sorts first
		}
		scopes[scope] = append(scopes[scope], m)
	}
	for _, scope := range slices.Sorted(maps.Keys(scopes)) {
		all := scopes[scope]
		fresh := slices.DeleteFunc(slices.Clone(all), func(m *memory.Memory) bool { return !isNew(m) })
		for len(all) > 1 && len(fresh) > 0 {
			n := countFitting(fresh, maxNewMemories, maxQuestionBytes/2)
			questions = append(questions, Question{New: fresh[:n], Others: nearest(all, fresh[:n])})
			fresh = fresh[n:]
			if len(questions) == maxQuestions {
				return questions
			}
		}
	}
	return questions
}

// maxQuestions bounds one dream. The next one goes on from there.
const maxQuestions = 5

// countFitting counts the leading memories that are within a number and a size.
func countFitting(memories []*memory.Memory, most, bytes int) int {
	for i, m := range memories {
		bytes -= len(m.Text) + noteOverhead
		if i == most || bytes < 0 {
			return i
		}
	}
	return len(memories)
}

// nearest returns the memories that share a topic with one of fresh, and then the latest.
func nearest(all, fresh []*memory.Memory) []*memory.Memory {
	topics := map[string]bool{}
	for _, m := range fresh {
		for _, topic := range statement.Topics(m.Text) {
			topics[topic] = true
		}
	}
	var near, far []*memory.Memory
	for _, m := range all {
		switch {
		case slices.Contains(fresh, m):
		case slices.ContainsFunc(statement.Topics(m.Text), func(topic string) bool { return topics[topic] }):
			near = append(near, m)
		default:
			far = append(far, m)
		}
	}
	near = append(near, far...)
	return near[:countFitting(near, maxShownMemories-len(fresh), maxQuestionBytes/2)]
}

const consultTask = `You tidy the dated notes that a person's coding agents are given. List in "rulings" what should change:
- merge: "memory" says nothing that "other" does not say too
- replace: "other" is newer and changes or retracts "memory", so that both cannot hold
- keep: the two may conflict, but you cannot tell
- age: "memory" is about a date or a passing state that is over by "today"; it has no "other"

Notes on one subject that can both be true need no ruling, and an empty list is a good answer. "sure" is false if you have any doubt.`

const consultSchema model.Schema = `{
	"type": "object", "required": ["rulings"],
	"properties": {"rulings": {"type": "array", "maxItems": 20, "items": {
		"type": "object", "required": ["action", "memory", "sure"],
		"properties": {
			"action": {"enum": ["merge", "replace", "keep", "age"]},
			"memory": {"type": "string"},
			"other": {"type": ["string", "null"]},
			"sure": {"type": "boolean"}}}}}}`

// Request returns the question for a model.
func (q *Question) Request(now time.Time) model.Request {
	type note struct {
		ID   string      `json:"id"`
		Said string      `json:"said"`
		Type memory.Type `json:"type"`
		Text string      `json:"text"`
	}
	shown := slices.Concat(q.New, q.Others)
	slices.SortStableFunc(shown, func(a, b *memory.Memory) int { return a.LastSaid.Compare(b.LastSaid) })
	notes := make([]note, len(shown))
	for i, m := range shown {
		notes[i] = note{m.ID, m.LastSaid.UTC().Format(time.DateOnly), m.Type, m.Text}
	}
	material := map[string]any{"today": now.UTC().Format(time.DateOnly), "notes_oldest_first": notes}
	return consultSchema.Request(consultTask, material, model.DefaultMaxTokens)
}
