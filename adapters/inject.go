package adapters

// An Injection is recalled text for the model, and a line for the user. Any part may be empty.
type Injection struct {
	// Context goes with the prompt, or with the result of a command.
	Context string
	// System goes into the system prompt. It is given only where Intake.System says so.
	System string
	// Notice is for the user, and never for the model. It is given only at the events of Intake.NoticeAt.
	Notice string
}

// An Intake describes how a host takes an Injection. The zero value is a host
// that takes one at each prompt, and keeps it in the conversation.
type Intake struct {
	// AtStart says that it takes one at the start of a session too.
	AtStart bool
	// AtFailure says that it takes one with the result of a command that has failed.
	AtFailure bool
	// System says that it takes text for the system prompt, which it needs again at every prompt.
	System bool
	// Limit is the most bytes that reach the model whole, or 0 for any number.
	Limit int
	// Keeps says how long the model goes on seeing an Injection's Context.
	Keeps Keeping
	// NoticeAt names the native events at which it shows the user an Injection's Notice.
	NoticeAt []string
}

// Keeping says for how long a host keeps injected text.
type Keeping int

// The ways of keeping.
const (
	KeepsUntilCompaction Keeping = iota // which one of its events announces
	KeepsForAWhile                      // it may compact without saying so
	KeepsNothing                        // the text is for one turn
)
