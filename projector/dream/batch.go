package dream

import (
	"slices"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/projector/memory"
	"github.com/hookledger/hookledger/projector/memory/recall"
	"github.com/hookledger/hookledger/projector/memory/statement"
	"github.com/hookledger/hookledger/projector/model"
	"github.com/hookledger/hookledger/taxonomy"
)

// MaxTurns is the most turns in a batch.
const MaxTurns = 10

const (
	maxPromptBytes = 4000 // bytes of one prompt
	maxReplyShown  = 300  // and of the agent's reply
)

// OwnWords returns what a model is shown of an event's prompt, if it may be learned from:
// no pasted, quoted or injected text, and of a long prompt its start and end.
func OwnWords(e *envelope.HookEventEnvelope, headless bool) string {
	hasPrompt := e.Kind == taxonomy.PromptSubmit || e.Kind == taxonomy.TurnEnd
	if !hasPrompt || e.Partial {
		return ""
	}
	words, _ := shownWords(memory.TypedText(e, headless))
	return words
}

// shownWords returns the owner's own words in a typed text, and reports whether all of them fit.
func shownWords(typed string) (words string, whole bool) {
	words = statement.OwnWords(typed)
	if len(words) <= maxPromptBytes {
		return words, true
	}
	const gap = " … "
	return textx.Head(words, maxPromptBytes/2) + gap + textx.Tail(words, maxPromptBytes/2-len(gap)), false
}

// A Batch is new turns of one session. From them a model extracts durable memories, which
// settles the rules' suggestions, and writes a summary of the session.
//
// Its methods are pure, and the reply is untrusted. A memory is kept only if it is
// grounded in the owner's own words in a turn that was sent, and is global only if
// those words say so.
type Batch struct {
	// Episode names the session. Its Summary, if any, is carried forward, and
	// SummaryKey is then the key of the event that holds it.
	Episode    memory.Episode
	SummaryKey string
	// Turns are at most MaxTurns. The Prompt of each is what memory.TypedText returned.
	Turns []memory.Turn
	// Store, which may be nil, tells which suggestions the user has already decided on.
	Store *memory.Store
}

// Request returns the question about the batch.
func (b *Batch) Request() model.Request {
	type turn struct {
		Turn  int      `json:"turn"`
		User  string   `json:"user"`
		Agent string   `json:"agent,omitempty"`
		Noted []string `json:"already_noted,omitempty"`
	}
	var material struct {
		Summary string `json:"summary_so_far,omitempty"`
		Turns   []turn `json:"turns"`
	}
	material.Summary = b.Episode.Summary
	for i, t := range b.Turns {
		words, _ := shownWords(t.Prompt)
		response := textx.Head(recall.StripNotes(t.Response), maxReplyShown)
		material.Turns = append(material.Turns, turn{i + 1, words, response, b.readByRules(t).inForce})
	}
	return extractSchema.Request(extractTask, material, model.DefaultMaxTokens)
}

// fit leaves out the last turns until the request is within a small context. The first always stays.
func (b *Batch) fit() {
	for len(b.Turns) > 1 && b.Request().Size() > model.SmallRequest {
		b.Turns = b.Turns[:len(b.Turns)-1]
	}
}

// Events returns what to record for a reply: a memory.add for each memory that is grounded,
// a memory.suggest for each turn whose other suggestions lapse, and last a memory.summary
// whose targets are all of the batch.
// A reply that does not fit the schema gives model.ErrBadReply, and no event.
func (b *Batch) Events(reply string) (events []adapters.Occurrence, err error) {
	var got struct {
		Memories []claim
		Summary  string
	}
	if err := extractSchema.Decode(reply, &got); err != nil {
		return nil, err
	}
	var sources []string
	if b.Episode.Summary != "" && b.SummaryKey != "" {
		sources = append(sources, b.SummaryKey) // a purge follows the chain
	}
	for i, t := range b.Turns {
		claims := slices.DeleteFunc(slices.Clone(got.Memories), func(c claim) bool { return c.Turn != i+1 })
		events = append(events, b.settle(t, claims)...)
		sources = append(sources, t.Key)
	}
	summary := textx.Printable(collapseSpace(got.Summary))
	return append(events, memory.SummaryEvent(b.Episode.Project, b.Episode.SessionID, summary, string(memory.ByModel), sources)), nil
}
