package skills

import (
	"context"
	"errors"
)

// A Drafter words a procedure as a skill. It should return once ctx is done.
// Whenever it fails, or its draft is not valid, the rule's draft stands.
type Drafter interface {
	Draft(ctx context.Context, p Procedure) (Draft, error)
}

// ErrNoSkill is for a Drafter that finds nothing worth keeping. It is not asked
// about that procedure again.
var ErrNoSkill = errors.New("no skill can be made of these commands")

// A Draft is the parts of a SKILL.md. The front matter is made from them, and
// the name of the project is added.
type Draft struct {
	// Name is a few words.
	Name string `json:"name"`
	// Description says what it does and when to use it. Hosts choose a skill by it.
	Description string `json:"description"`
	// Body is the instructions, in Markdown.
	Body string `json:"body"`
}

// A Procedure is a sequence of shell commands that succeeded.
type Procedure struct {
	Project string
	// Commands are those of its latest run, from the top of the checkout.
	Commands []string
	// Prompts are the start of what the user had asked for, the latest first.
	Prompts []string
	// Sessions counts those in which it succeeded.
	Sessions int
	// Agent, if set, is the one agent that all of this is from.
	Agent string
}
