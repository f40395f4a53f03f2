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
	maxPromptBytes = 2000 // bytes of one prompt
	maxReplyShown  = 300  // and of the agent's reply
)

// OwnWords returns the owner's own words in an event, if it may be learned from:
// no pasted, quoted or injected text, and of a long prompt its start and end.
func OwnWords(e *envelope.HookEventEnvelope, headless bool) string {
	hasPrompt := e.Kind == taxonomy.PromptSubmit || e.Kind == taxonomy.TurnEnd
	if !hasPrompt || e.Partial {
		return ""
	}
	words := statement.OwnWords(memory.TypedText(e, headless))
	if len(words) > maxPromptBytes {
		const gap = " … "
		words = textx.Head(words, maxPromptBytes/2) + gap + textx.Tail(words, maxPromptBytes/2-len(gap))
	}
	return words
}

// A Batch is new turns of one session, from which a model extracts the durable
// memories that the rules missed, and a summary of the session.
//
// Its methods are pure, and the reply is untrusted. A memory is kept only if it is
// grounded in the owner's own words in a turn that was sent, and is global only if
// those words say so.
type Batch struct {
	// Episode names the session. Its Summary, if any, is carried forward, and
	// SummaryKey is then the key of the event that holds it.
	Episode    memory.Episode
	SummaryKey string
	// Turns are at most MaxTurns. The Prompt of each is what OwnWords returned.
	Turns []memory.Turn
}

const extractTask = `You keep notes for a person who works with coding agents. ` +
	`You get new turns of one session: what the user said, and the start of the agent's reply.

List in "memories" what the USER said that will still be true and useful in later sessions:
- instruction: a standing rule for agents
- preference: what the user likes
- decision: a choice that was made
- fact: about the project, team, environment or person

Most turns hold none, and an empty list is a good answer. Leave out questions, one-off requests, hypotheticals, ` +
	`the state of the task at hand, anything that only the agent said, and whatever "already_noted" covers.

For each, "turn" is the turn's number, "quote" is the passage of that turn's "user" text that says it, copied exactly, ` +
	`and "text" is one sentence that stands by itself, in the user's language and as far as possible in the user's words. ` +
	`"global" is true only if the quote says that it holds in all projects.

"summary" tells in at most three sentences what the whole session was for and where it stands, building on "summary_so_far".`

const extractSchema model.Schema = `{
	"type": "object", "required": ["memories", "summary"],
	"properties": {
		"memories": {"type": "array", "maxItems": 16, "items": {
			"type": "object", "required": ["turn", "quote", "text", "type"],
			"properties": {
				"turn": {"type": "integer"},
				"quote": {"type": "string", "maxLength": 600},
				"text": {"type": "string", "maxLength": 400},
				"type": {"enum": ["instruction", "preference", "decision", "fact"]},
				"global": {"type": "boolean"}}}},
		"summary": {"type": "string", "pattern": "\\S", "maxLength": 2000}}}`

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
		response := textx.Head(recall.StripNotes(t.Response), maxReplyShown)
		material.Turns = append(material.Turns, turn{i + 1, t.Prompt, response, foundByRules(t.Prompt)})
	}
	return extractSchema.Request(extractTask, material, 2048)
}

// foundByRules returns what the rules put in force from a turn.
func foundByRules(words string) (texts []string) {
	for _, c := range statement.Read(words) {
		if c.Tier == statement.InForce {
			texts = append(texts, c.Text)
		}
	}
	return texts
}

// Events returns what to record for a reply: a memory.add for each memory that
// is grounded, and last a memory.summary whose targets are all of the batch.
// A reply that does not fit the schema gives model.ErrBadReply, and no event.
func (b *Batch) Events(reply string) (events []adapters.Occurrence, err error) {
	var got struct {
		Memories []claim
		Summary  string
	}
	if err := extractSchema.Decode(reply, &got); err != nil {
		return nil, err
	}
	for _, c := range got.Memories {
		if c.Turn < 1 || c.Turn > len(b.Turns) {
			continue
		}
		t := &b.Turns[c.Turn-1]
		if !c.isGroundedIn(statement.Learnable(t.Prompt)) || slices.ContainsFunc(foundByRules(t.Prompt), c.repeats) {
			continue
		}
		p := memory.Proposal{
			Text: textx.Printable(collapseSpace(c.Text)), Type: c.Type, Project: b.Episode.Project,
			Global: c.Global && statement.SaysEverywhere(c.Quote),
			By:     memory.ByModel, At: t.At, SourceKeys: []string{t.Key},
		}
		// In the same words it is the same memory, so the suggestion leaves review.
		for _, suggested := range statement.Read(t.Prompt) {
			if suggested.Tier != statement.Retraction && termOverlap(c.Text, suggested.Text) >= 2.0/3 {
				p.Text, p.Global = suggested.Text, suggested.Global
				break
			}
		}
		events = append(events, memory.Add(p))
	}
	var sources []string
	if b.Episode.Summary != "" && b.SummaryKey != "" {
		sources = append(sources, b.SummaryKey) // a purge follows the chain
	}
	for _, t := range b.Turns {
		sources = append(sources, t.Key)
	}
	summary := textx.Printable(collapseSpace(got.Summary))
	return append(events, memory.SummaryEvent(b.Episode.Project, b.Episode.SessionID, summary, string(memory.ByModel), sources)), nil
}
