package dream

import "github.com/hookledger/hookledger/projector/model"

// extractTask is what the model is asked about a batch. docs/reference/performance.md gives its measured
// precision and recall, so measure again after changing it.
const extractTask = `You keep notes for a person who works with coding agents. ` +
	`You get new turns of one session: what the user typed, and the start of the agent's reply.

Each note is shown to every later session in the project, so a wrong one does harm. ` +
	`Note something only if the USER states it as settled, ` +
	`and an agent doing a DIFFERENT task next month would go wrong without it. About one turn in thirty has such a thing, ` +
	`often as a clause or a reason inside a request about something else. An empty list is the usual answer.
- instruction: a standing rule or convention
- preference: how the user generally wants agents to work or answer
- decision: a firm choice that binds later work, or something ruled out for good
- fact: a lasting constraint of the project, its environment or the person

Leave out:
- what to build, change or fix now, and how one feature should look or behave, even with "always", "never" or "should"
- bugs, progress, plans, and what the code will show once the task is done
- questions, guesses, leanings, and choices that are still open
- what holds only for a day, task or branch, or is taken back in a later turn
- templates, pasted text, and what only the agent or someone else said
- what "already_noted" covers

For each note, "turn" is the turn's number. ` +
	`"quote" is the shortest unbroken passage of that turn's "user" text that states it, copied exactly. ` +
	`"text" is one short sentence that is clear without the conversation: ` +
	`keep the user's language and words, above all those that rule something out, ` +
	`name what "it" or "this" means, drop the task at hand, and add nothing. ` +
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
