package memory

// A StepKind says what a row of the skills projector's steps means for a procedure.
type StepKind int

// The kinds. The last three are tool calls.
const (
	Nothing   StepKind = iota
	Asked              // the owner's prompt
	Barred             // a prompt from whose turn nothing may be learned
	Finished           // the end of a turn
	Succeeded          // a command that is known to have
	Failed             // any other command
	UsedTool           // any other tool call
)
