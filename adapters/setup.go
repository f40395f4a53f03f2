package adapters

import (
	"fmt"
	"slices"
	"strings"
)

// PluginID is the name under which hosts know a shim, and the MCP server.
const PluginID = "hookledger"

// A Setup is one pass of install, uninstall or verify over a host's files. Edits
// are made in memory. They are later shown as a plan, and written all or none,
// in the order in which the files were opened. A second pass must change nothing.
type Setup interface {
	Target() Target

	// EditHooks makes the usual edit of the hook file: one entry of ours for each
	// event when installing, and none when uninstalling.
	EditHooks() (HookEdit, error)
	// WiredHandlers returns the handler that install writes for each event.
	WiredHandlers() []Handler
	// RunsHook reports whether an object's command runs the hook and nothing else.
	RunsHook(object map[string]any) bool

	// OpenConfig opens one more of the host's files, which need not exist. The header
	// is a JSON object of the keys that may be there for our sake alone, or "".
	OpenConfig(path string, syntax Syntax, header string) (Document, error)
	// Original returns an open config as it was before it was wired, or nil if that is not known.
	Original(path string) Document

	// PutShim writes Wiring.Shim. It refuses to replace a file that is not ours.
	PutShim(path string) error
	// RemoveShim removes the shim, and reports whether a file that is not ours stays at its path.
	RemoveShim(path string) (foreign bool, err error)
	// PutFile and RemoveFile are for a file that is wholly ours.
	PutFile(path, text string) error
	RemoveFile(path string) error

	// MarkWired says that the host has some of our wiring, even if no hook was found.
	MarkWired()
	// NeedsApproval says that the host holds the hook back, and how the user approves it there.
	NeedsApproval(how string)
	// Disabled names a setting that turns the hook off.
	Disabled(setting error)
	// Note tells the user something else.
	Note(format string, args ...any)
}

// A Target is what a Setup is for.
type Target struct {
	User User
	// File is the hook file, and UserFile the user's, which differs in a project.
	File, UserFile string
	// Dir is the host's folder.
	Dir       string
	InProject bool
	// NamedByHand says that the user gave File, in place of the one that the host declares.
	NamedByHand bool
	// Trust says that the user has reviewed the hook, so that consent may be recorded.
	Trust bool
	// Model says that the host's model is to be asked, so that install adds whatever that needs.
	Model bool
}

// A HookEdit is a hook file with its handlers as they were, and as they are to be.
type HookEdit struct {
	File          Document
	Before, After Handlers
}

// A Handler is one command in a hook file.
type Handler struct {
	Event string
	// Entry is its place in the event's list, and Inner its place in that entry's
	// own list, or -1 if it is the entry.
	Entry, Inner int
	Value        map[string]any
	// Ours says that all it does is run the hook.
	Ours bool
}

// Command returns the handler's "command".
func (h Handler) Command() string {
	line, _ := h.Value["command"].(string)
	return line
}

// Handlers are in order of their event's name, and then of their place.
type Handlers []Handler

// Ours returns those that run the hook.
func (all Handlers) Ours() Handlers {
	return slices.DeleteFunc(slices.Clone(all), func(h Handler) bool { return !h.Ours })
}

// Theirs returns the user's own.
func (all Handlers) Theirs() Handlers {
	return slices.DeleteFunc(slices.Clone(all), func(h Handler) bool { return h.Ours })
}

// A Document is a config file that is edited in place: every other byte stays.
// An edit that cannot be made safely fails the whole pass. Values are given as JSON.
type Document interface {
	// Get returns a map[string]any, a []any, a string, a bool, something comparable
	// for any other scalar, or nil if there is no value.
	Get(path ...any) any
	// Set and Append make whatever leads to the path.
	Set(path Path, json string)
	Append(list Path, json string)
	Delete(path Path)
	// Prune is Delete, and also removes the lists and tables that held nothing else.
	Prune(path Path)
	// Rename gives a TOML table another key.
	Rename(path Path, key string)
	// Errorf returns an error that names the file and line of a value.
	Errorf(path Path, format string, args ...any) error
}

// A Path leads to a value. Each step is a key (string) or an index (int).
type Path []any

// To returns a longer path.
func (p Path) To(steps ...any) Path { return slices.Concat(p, steps) }

// Parent returns the path without its last step.
func (p Path) Parent() Path { return p[:len(p)-1] }

// Within reports whether the path is outer, or leads through it.
func (p Path) Within(outer Path) bool {
	return len(p) >= len(outer) && slices.Equal(p[:len(outer)], outer)
}

func (p Path) String() string {
	steps := make([]string, len(p))
	for i, step := range p {
		steps[i] = fmt.Sprint(step)
	}
	return strings.Join(steps, ".")
}
