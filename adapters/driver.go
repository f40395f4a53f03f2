package adapters

import (
	"context"

	"github.com/hookledger/hookledger/envelope"
)

// DrivenVariable names the session of a host that a Driver has started. The driver brings
// its own wiring, which unsets the variable for the hook. Wherever it is still set the
// hook ignores that session, so that wiring which the user installed does not record it again.
const DrivenVariable = "HOOKLEDGER_DRIVEN"

func isDriven(sessionID string, getenv func(string) string) bool {
	return sessionID != "" && getenv != nil && getenv(DrivenVariable) == sessionID
}

// A Driver runs a host's sessions for a person who is at another program, such as an editor.
// It is no field of Adapter, so that the slim hook links none.
type Driver interface {
	// Agent returns the name that the sessions are recorded under, and the one to show.
	Agent() (name, title string)
	// Models lists the models that the user can choose from, with the default first.
	Models(ctx context.Context, env []string) ([]OfferedModel, error)
	// Start returns once the host is ready for a turn. If the host has a session with
	// that id in that folder, it is resumed. ctx bounds only the start.
	Start(ctx context.Context, l Launch) (Conversation, error)
}

// An OfferedModel is a model that a driven host can use.
type OfferedModel struct {
	ID, Name      string
	ContextTokens int64
	TakesImages   bool
}

// A Launch says which session to run.
type Launch struct {
	SessionID string
	// Folder is the absolute path that the session works in.
	Folder string
	// Model is the ID of an OfferedModel, or "" to leave the choice to the host.
	Model string
	// Env is the host's whole environment, as NAME=VALUE.
	Env []string
	// Hook is the hook's program, and any arguments that come before the agent and the event.
	Hook []string
	// Files is a private folder for the driver's own files.
	Files string
}

// A Conversation is one running session. It takes one turn at a time.
type Conversation interface {
	// Run returns when the turn is over, with the reason if it failed. Cancelling ctx aborts
	// the turn. report is given what happens, in order, and must not wait for the host.
	Run(ctx context.Context, t Turn, report func(Progress)) error
	// Answer gives the result of a call that was reported with ByClient.
	Answer(callID string, r CallResult)
	// Done is closed once the host and all that it started have ended, for whatever reason.
	Done() <-chan struct{}
	// Close ends them, and waits for that.
	Close()
	// Kill is Close with no time to tidy up, so nothing more is recorded. It may be called during Run.
	Kill()
}

// A Turn is a person's prompt, and what goes with it.
type Turn struct {
	// ID is the id that the turn is recorded under.
	ID string
	// Prompt is plain text. The host must not take any of it for a command.
	Prompt string
	// Attached is text for the model that the person did not type, such as a selection.
	Attached string
	Images   []Image
	// Model is as in Launch. The session keeps it for later turns.
	Model string
	// Tools replace those of the last turn. Their names differ.
	Tools []ClientTool
}

// An Image is in base64.
type Image struct {
	Data, MediaType string
}

// A ClientTool is a tool that the person's program carries out.
type ClientTool struct {
	Name, Description string
	// InputSchema is a JSON Schema, or "" for a tool that takes nothing.
	InputSchema string
}

// A CallResult is what a tool gave.
type CallResult struct {
	Text   string
	Images []Image
	Failed bool
}

// Progress is one of the types below.
type Progress interface{ isProgress() }

// A TextDelta is the next piece of the model's answer or reasoning.
type TextDelta struct {
	Text      string
	Reasoning bool
	// NewBlock says that the piece does not continue the one before it.
	NewBlock bool
}

// CallStarted says that a tool is to run.
type CallStarted struct {
	ID, Tool string
	// Input is JSON.
	Input string
	// ByClient says that the host waits for Conversation.Answer. A call to a ClientTool
	// that the host has refused is reported without it, so that nobody carries it out.
	ByClient bool
}

// CallOutput is all that a running tool has printed so far.
type CallOutput struct {
	ID, Text string
}

// CallEnded follows a CallStarted, unless the turn is cut short.
type CallEnded struct {
	ID     string
	Result CallResult
}

// TokensUsed counts one request to the model.
type TokensUsed struct {
	Model string
	Usage envelope.Usage
}

// A Notice is a line for the person that is not the model's, such as what was remembered.
type Notice struct {
	Text string
}

func (TextDelta) isProgress()   {}
func (CallStarted) isProgress() {}
func (CallOutput) isProgress()  {}
func (CallEnded) isProgress()   {}
func (TokensUsed) isProgress()  {}
func (Notice) isProgress()      {}
