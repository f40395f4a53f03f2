// Package adapters turns a host's native events into canonical ones.
//
// An Adapter is a table of events plus the places where its payloads keep their
// ids. Translating is pure: it reads the payload and the environment that it is
// given, and nothing else. The built-in hosts are listed by package builtin.
package adapters

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/taxonomy"
)

// DefaultTimeout is the time that install asks a host to give the hook.
const DefaultTimeout = 10 * time.Second

// An Adapter describes one host. Only Name and Events are required.
type Adapter struct {
	// Name is the envelope's agent: lower-case letters, digits, - and _.
	Name string
	// Events is the table. A native event in neither it nor Noise is recorded
	// as taxonomy.Unknown. Names match in any letter case.
	Events []Event
	// Noise names native events that are never recorded.
	Noise []string
	// Fields says where every event keeps its ids and routing.
	Fields Fields

	// Trim drops what must not be stored: repeats of the whole conversation, and
	// the host's own config. Translators see the trimmed payload, so that a
	// stored one can be translated again.
	Trim func(payload normalize.Value) normalize.Value
	// Infer names an event from the shape of a payload that does not name it.
	Infer func(payload normalize.Value) string
	// Finish runs after any event's translator, for what all events share.
	Finish Translator

	// Recognize reports whether a payload can only have come from this host.
	Recognize func(payload normalize.Value) bool
	// Environment lists variables that only this host sets.
	Environment []string
	// Borrows names another host whose hooks this host runs as well. A firing
	// meant for that one is given to this one if it recognizes the payload.
	Borrows string
	// RunsElsewhere says that the hook's working directory is not the project's.
	RunsElsewhere bool

	// Inject returns the reply that gives the model recalled memories, at the
	// start of a session, at a prompt or after a command. Without it the host gets none.
	Inject func(o *Occurrence, text Injection) []byte
	// Intake says when the host takes that reply, and what becomes of it.
	Intake Intake

	// Deny returns the reply that stops a tool call and gives the model the
	// reason. Without it the host's calls are never stopped.
	Deny func(o *Occurrence, reason string) []byte
	// Files describes the tools of its own with which the host reads and changes files.
	Files FileTools
	// PersistentShell says that the host's shell keeps its folder and its variables
	// from call to call, and that the payload need not say which folder that is.
	PersistentShell bool

	// Timeout returns how long the host lets the hook run, given the event that the
	// command line names. Install always names one, so a line with none was written
	// by hand, and has the host's default. Without it the time is DefaultTimeout.
	Timeout func(event string) time.Duration

	// Wiring says how the host is made to call the hook. Without it package
	// wiring passes the host over. The hook never calls it.
	Wiring func(User) Wiring
	// History says how the host's own transcripts are found and read. Without it
	// nothing is imported, and a turn has only what its hooks gave.
	History HistorySource
	// Model puts a prompt to the host's own model, for provider = "host". Without
	// it the host's turns go to no model, unless the config names another host for all.
	Model ModelCaller
	// Terminal says how a person opens the host. Without it, continue cannot.
	Terminal *Terminal
	// Traits says what readers of the host's stored events must know of it.
	Traits *Traits
}

// An Event is one row of an adapter's table.
type Event struct {
	Name    string
	Aliases []string
	Kind    taxonomy.Kind
	// Translate fills in the data. It may also change the kind, or skip the event.
	Translate Translator
	// Unique says that the host's ids name this one event, so that the same
	// payload is a duplicate however much later it comes.
	Unique bool
	// Echo says that another event reports the same occurrence. This one is
	// answered, but not recorded.
	Echo bool
}

// A Translator reads a payload into an occurrence whose Fields are already set.
type Translator func(payload normalize.Value, o *Occurrence)

// Fields holds the sources of each part of an Occurrence that is not data.
type Fields struct {
	Event         normalize.Sources // the native name, used when the caller gives none
	Session       normalize.Sources
	Turn          normalize.Sources
	Subagent      normalize.Sources
	ParentSession normalize.Sources
	EventID       normalize.Sources
	Time          normalize.Sources // payload paths only
	Cwd           normalize.Sources
	Project       normalize.Sources
	Transcript    normalize.Sources

	Platform, Source, Model, Profile, Sender normalize.Sources
	// Headless reports whether the hook's environment says that no person drives the run.
	Headless func(getenv func(string) string) bool
}

// An Occurrence is a translated event: not yet redacted, keyed or stored.
type Occurrence struct {
	Agent  string
	Native string // as the table spells it, unless the table does not know it
	Kind   taxonomy.Kind

	SessionID, TurnID, SubagentID, ParentSessionID string
	// EventID is one more id of the host's that tells this event from others.
	EventID string
	// Time is the host's timestamp, or zero.
	Time time.Time

	Cwd string
	// Project is set only where the host names it; otherwise Cwd decides.
	Project string
	Routing envelope.Routing
	// SenderIsLogin says that Routing.Sender is a name on this machine, so that
	// the owner's name means the owner. On a chat host anyone can take any name.
	SenderIsLogin bool

	Data envelope.Data
	// Raw is the trimmed payload.
	Raw normalize.Value
	// Content stands for the event in its key if Kind is taxonomy.Unknown: Raw
	// without its routing.
	Content normalize.Value

	// Unique is the table row's. Skip says that there is nothing to record.
	Unique, Skip bool
}

// Translate turns one firing into an occurrence. With no event name it takes
// the payload's. getenv may be nil.
func (a *Adapter) Translate(event string, payload normalize.Value, getenv func(string) string) Occurrence {
	if event == "" {
		event = a.nameOf(payload)
	}
	row, spelled := a.lookup(event)
	o := Occurrence{Agent: a.Name, Native: spelled, Kind: row.Kind, Unique: row.Unique, Skip: row.Echo}
	if row.Kind == "" {
		o.Skip = true
		return o
	}
	if a.Trim != nil {
		payload = a.Trim(payload)
	}
	a.Fields.resolve(payload, getenv, &o)
	if isDriven(o.SessionID, getenv) {
		return Occurrence{Agent: a.Name, Native: spelled, Skip: true}
	}
	for _, translate := range [...]Translator{row.Translate, a.Finish} {
		if translate != nil {
			translate(payload, &o)
		}
	}
	o.SessionID = cmp.Or(o.SessionID, envelope.UnknownSession)
	return o
}

func (a *Adapter) nameOf(payload normalize.Value) string {
	name := a.Fields.Event.Resolve(payload, nil)
	if name == "" && a.Infer != nil {
		return a.Infer(payload)
	}
	return name
}

// lookup returns the row for a name, and the name as the table spells it. The
// row for noise has no kind.
func (a *Adapter) lookup(name string) (row Event, spelled string) {
	same := func(s string) bool { return strings.EqualFold(s, name) }
	for _, row := range a.Events {
		// An alias may differ from the name in letter case alone.
		if slices.Contains(row.Aliases, name) {
			return row, name
		}
		if same(row.Name) {
			return row, row.Name
		}
		if i := slices.IndexFunc(row.Aliases, same); i >= 0 {
			return row, row.Aliases[i]
		}
	}
	if i := slices.IndexFunc(a.Noise, same); i >= 0 {
		return Event{Name: a.Noise[i]}, a.Noise[i]
	}
	return Event{Kind: taxonomy.Unknown}, name
}

func (f *Fields) resolve(p normalize.Value, getenv func(string) string, o *Occurrence) {
	get := func(s normalize.Sources) string { return s.Resolve(p, getenv) }
	o.Raw = p
	o.SessionID, o.TurnID, o.EventID = get(f.Session), get(f.Turn), get(f.EventID)
	o.SubagentID, o.ParentSessionID = get(f.Subagent), get(f.ParentSession)
	o.Time = p.Get(f.Time...).Time()
	o.Cwd, o.Project = get(f.Cwd), get(f.Project)
	o.Routing = envelope.Routing{
		Platform: get(f.Platform), Source: get(f.Source), Model: get(f.Model), Profile: get(f.Profile), Sender: get(f.Sender),
	}
	o.Routing.Headless = f.Headless != nil && getenv != nil && f.Headless(getenv)
	switch o.Kind {
	case taxonomy.SessionStart, taxonomy.PromptSubmit, taxonomy.TurnEnd, taxonomy.SessionEnd:
		o.Data.Transcript = get(f.Transcript)
	case taxonomy.Unknown:
		o.Content = p.Without(slices.Concat(f.Platform, f.Source, f.Model, f.Profile, f.Sender)...)
	default:
	}
}
