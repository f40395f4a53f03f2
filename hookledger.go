// Package hookledger turns one native hook payload, from any coding agent, into
// one canonical, redacted and deduplicated event, and answers the host.
//
// Process is the whole path of a hook. It takes its environment, files and
// clock as arguments, so a server can call it for other machines' hooks as well.
package hookledger

import (
	"context"
	"io"
	"time"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/projector/memory/recall"
	"github.com/hookledger/hookledger/sinks"
	"github.com/hookledger/hookledger/veto"
)

// A Firing is one run of a host's hook.
type Firing struct {
	// Agent is an adapter's name, or "auto" or empty to work it out.
	Agent string
	// Event is the native event's name, or empty to take it from the payload.
	Event   string
	Payload []byte
	// TimedOut says that the host was still sending when the wait for Payload ended.
	TimedOut bool
	// Reply gets the answer for the host, if there is one: a denial before the
	// ledger is touched, memories after the event is in it. Without it no command
	// is judged and nothing is recalled.
	Reply io.Writer
}

// A Ledger stores events as they are fired. A jsonl.Ledger is one.
type Ledger interface {
	// Record stores e unless it is a duplicate, and gives it its origin and seq.
	// e has the key of a first occurrence. If it is repeatable, Record changes that
	// to the key of the repeat that it is: see [envelope.Repeats]. An outcome
	// counts even if an error comes with it. The host waits, so Record must be quick.
	Record(ctx context.Context, e *envelope.HookEventEnvelope, repeatable bool) (sinks.Outcome, error)
}

// Options are the surroundings of a firing. The zero value records nothing, and
// applies the default veto for the built-in hosts.
type Options struct {
	// Adapters defaults to the built-in ones.
	Adapters adapters.Registry
	// Ledger is nil while capture is off.
	Ledger Ledger

	// Getenv is the hook's environment, and Files its machine. Either may be nil.
	Getenv func(string) string
	Files  normalize.Files
	// Dir returns the hook's working directory, for a payload that names none.
	Dir func() (string, error)
	// Now defaults to time.Now.
	Now func() time.Time
	// User is the owner of the ledger, and Machine the name of the machine.
	User, Machine string

	// Redactor holds the user's own patterns. The built-in rules always apply.
	Redactor normalize.Redactor
	// Review sees each event before it is redacted, may change its project and
	// routing, and says how much of it to keep. The default keeps everything.
	Review func(e *envelope.HookEventEnvelope, place normalize.Place) Capture

	// Memory, which may be nil, answers a recorded prompt or start of a session
	// with recalled notes. What it gave is recorded as a memory.inject event.
	Memory *recall.Store

	// Policy returns the veto's policy for a place. The default is the zero policy.
	Policy func(place normalize.Place) veto.Policy
	// Permit is asked before a call is denied, and lets it run by returning true.
	Permit func(call *adapters.Occurrence, place normalize.Place, verdict veto.Verdict) bool
	// Keep, which may be nil, copies what a call would destroy before the call is allowed. An error denies
	// the call, and its text follows "because". permitted says that Permit has let the call run, so
	// Keep is to copy what it can and return nil.
	Keep func(call *adapters.Occurrence, place normalize.Place, losses []veto.Loss, permitted bool) error
	// Shells, which may be nil, is called only for a host whose shell keeps its folder between calls.
	Shells func() Shells
}

// Shells remembers where each session's shell has gone, for a host that does not say.
type Shells interface {
	// Folders returns those that the call's shell may be in, the likeliest first.
	Folders(call *adapters.Occurrence) []string
	// Enter notes that an allowed call leaves its shell in a folder.
	Enter(call *adapters.Occurrence, place normalize.Place, folder string)
}

// Capture says how much of an event is stored.
type Capture string

// The choices.
const (
	CaptureFull     Capture = "full"
	CaptureMetadata Capture = "metadata" // see envelope.HookEventEnvelope.MetadataOnly
	CaptureOff      Capture = "off"
)

// A Status says what became of a firing.
type Status string

// The statuses.
const (
	Recorded  Status = "recorded"
	Duplicate Status = "duplicate"
	// Skipped is noise, an excluded event, or one that the ledger could not take.
	Skipped Status = "skipped"
	// Vetoed is a call that was denied, whether or not it could be recorded.
	Vetoed Status = "vetoed"
)

// A Result is what Process did.
type Result struct {
	Status Status
	// Envelope is the event as the ledger has it. It is nil if nothing was to be stored.
	Envelope *envelope.HookEventEnvelope
}
