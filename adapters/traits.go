package adapters

import (
	"slices"
	"strings"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/normalize"
)

// Traits are what readers of a host's stored events must know of the host. They
// apply to a new event and to one that an earlier release stored alike.
type Traits struct {
	// ServesChats says that other people can talk to the host. A prompt from a
	// platform that is not known to be local, or to a subagent, is then not the owner's.
	ServesChats bool
	// Unwrap returns what a person typed of a prompt, without what the host wrapped
	// round it. A command or a skill gives its call as typed, such as "/review 12",
	// and a prompt that is all the host's own gives "".
	Unwrap func(prompt string) string
	// Subject returns a title for a prompt that the host wrote to set a person's task,
	// such as a plan that they accepted. For any other it returns "".
	Subject func(prompt string) string

	// Refusals are how the host's message starts when the user, a permission rule
	// or a hook has stopped a call. To most hosts that is just an error.
	Refusals []string
	// RefusalFeedback returns what the user typed when refusing a call, which the
	// host's message has behind a preamble for the model. Without any it returns "".
	RefusalFeedback func(message string) string
	// OutcomeFromOutput corrects a result with no error, for a host that reports
	// a refusal or a failure as the call's output.
	OutcomeFromOutput func(*envelope.Tool)
	// HooksSkipRefusals says that the hooks say nothing more of a call once it is refused.
	HooksSkipRefusals bool
	// ResultsInHooks and ResultsInHistory say that each call that is carried out gets a result there.
	ResultsInHooks, ResultsInHistory bool
	// TellsOverwrites says that a write's result has what it replaced, so that silence means a new file.
	TellsOverwrites bool
	// Replaced reads what the write of a whole file replaced from the host's details
	// of its result: the old text, or else a unified diff. Both may be empty.
	Replaced func(details normalize.Value) (old, diff string)
	// ResultDetails is the path of those details in a hook's payload, if it has them.
	ResultDetails string
	// KeystrokeTools names the tools that type into a terminal that is already running,
	// and Keystrokes returns the text from the arguments of one. Set both or neither.
	KeystrokeTools []string
	Keystrokes     func(input normalize.Value) string

	// SavesPromptFirst says that the transcript may have a session's first prompt before any hook has fired.
	SavesPromptFirst bool
	// ForksKeepTurnIDs says that a turn has one id in the hooks, the transcript and a fork's copy.
	ForksKeepTurnIDs bool
	// ParentInCalls says that the calls in a subagent's own session are marked as a
	// subagent's, and that their parent is still that session's.
	ParentInCalls bool

	// Provider is OpenTelemetry's name for the vendor of the host's models, if it has just one.
	Provider string
	// Hue picks the host's colour on the page, from 1 to 12. With 0 its name does.
	Hue int
}

// Traits returns an agent's traits, which are all zero if it declares none.
func (r Registry) Traits(agent string) *Traits {
	a := r.Get(agent)
	switch {
	case a != nil && a.Traits != nil:
		return a.Traits
	case agent == AHP:
		return &Traits{ResultsInHooks: true, ResultsInHistory: true}
	}
	return &Traits{}
}

// TypedText returns what a person typed of an event's prompt, which may be nothing.
func (h *Traits) TypedText(d *envelope.Data) string {
	switch {
	case d.Generated:
		return ""
	case d.Typed != "":
		return d.Typed
	case h.Unwrap != nil:
		return h.Unwrap(d.Prompt)
	}
	return d.Prompt
}

// CorrectOutcome sets the outcome of a result whose host tells of a refusal or a
// failure only in words. It may change Error, so a key must be made before it.
func (h *Traits) CorrectOutcome(t *envelope.Tool) {
	if t.Error == "" && h.OutcomeFromOutput != nil {
		h.OutcomeFromOutput(t)
	} else if IsRefusal(t.Error, h.Refusals) {
		t.Outcome = envelope.Denied
	}
}

// ExpectsResult reports whether a call that came by a way gets a result if it is
// carried out. If so, one without a result changed nothing.
func (h *Traits) ExpectsResult(via string) bool {
	if via == envelope.ViaHistory {
		return h.ResultsInHistory
	}
	return h.ResultsInHooks
}

// IsRefusal reports whether a message starts as one of a host's refusals does.
func IsRefusal(message string, refusals []string) bool {
	message = strings.TrimPrefix(message, "Error: ")
	return slices.ContainsFunc(refusals, func(prefix string) bool { return strings.HasPrefix(message, prefix) })
}

// RefusalReason returns what the user typed when refusing a call, or else the whole message.
func (h *Traits) RefusalReason(message string) string {
	if h.RefusalFeedback == nil {
		return message
	}
	words := strings.TrimSpace(h.RefusalFeedback(message))
	if words == "" {
		return message
	}
	return "The user said: " + words
}

// IsKeystrokeTool reports whether a tool is one of KeystrokeTools.
func (h *Traits) IsKeystrokeTool(name string) bool { return hasName(h.KeystrokeTools, name) }

// ShellText returns the text that a call gives to a shell: its command, or what it
// types into a terminal that is already running. Typed text is often an answer to
// a program's question, so it is judged, but not recorded as a command.
func (h *Traits) ShellText(t *envelope.Tool) string {
	if t.Command != "" || !h.IsKeystrokeTool(t.Name) {
		return t.Command
	}
	input, err := normalize.Decode(t.Input)
	if err != nil {
		return ""
	}
	const controlC = "\x03" // after which a new line begins too
	return strings.NewReplacer("\r", "\n", controlC, "\n").Replace(h.Keystrokes(input))
}
