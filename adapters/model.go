package adapters

// NestedVariable is set in the environment of a host that hookledger itself has
// started. The hook, the shims and the sync do nothing where it is set, so a
// call to the model is never recorded and cannot lead to another.
const NestedVariable = "HOOKLEDGER_NESTED"

// A ModelCaller has a host's own model answer one prompt, on the user's login.
// Package projector/model runs the processes, and sees to the empty folder, the
// deadline and the pauses after a failure.
//
// The call must offer the model no tools, start no MCP server, leave no
// transcript, keep the prompt off the command line and never read a token.
//
// It is an interface so that the linker leaves it out of the slim hook; see HistorySource.
type ModelCaller interface {
	// Program is the name of the host's command.
	Program() string
	// CallModel makes the call. Its error should hold the host's own message or
	// the HTTP status, by which a missing login and a rate limit are told apart.
	// A reply may come with an error, to say what a failed call cost.
	CallModel(call *ModelCall) (ModelReply, error)
}

// A ModelCall is one prompt, and the means to put it to a host.
type ModelCall struct {
	Site
	// System gives the task. It holds none of the user's text.
	System string
	// Prompt is the material, as JSON. It does not start with a slash, and every
	// @ and $ is escaped, so that no host takes a part for a command, file or skill.
	Prompt string
	// Model is the user's choice. If it is empty, the host's cheap model is wanted.
	Model string
	// MaxTokens bounds the reply, where the host lets it be bounded.
	MaxTokens int

	// Run starts the host's program in an empty folder, and waits for it.
	Run func(HostCommand) HostOutput
	// WriteFile makes a file outside that folder, and returns its path. It is
	// removed after the call.
	WriteFile func(name, text string) (path string, err error)
}

// A HostCommand is one run of a host's program.
type HostCommand struct {
	Args []string
	// Env is added to this process's environment, as NAME=VALUE.
	Env   []string
	Stdin string
	// StopAt, which may be nil, is shown each line of both streams. The program is
	// ended once it returns true, which is for a host that would retry for ever.
	StopAt func(line string) bool
}

// HostOutput is what a run printed.
type HostOutput struct {
	Stdout, Stderr string
	// Err is nil if the exit status was 0, which some hosts also give after a
	// failure. Otherwise it holds the end of Stderr.
	Err error
}

// A ModelReply is a model's answer. The counts are zero if the host gives none.
type ModelReply struct {
	Text string
	// InputTokens includes those read from a cache, or written to one.
	InputTokens, OutputTokens int
}
