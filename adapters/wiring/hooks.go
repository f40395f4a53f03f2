package wiring

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/hookledger/hookledger/adapters/wiring/internal/edit"
	"github.com/hookledger/hookledger/internal/rawjson"
)

// A handler is one command in a hook file.
type handler struct {
	event string
	// entry is its place in the event's list, and inner its place in that
	// entry's own list, or -1 if it is the entry.
	entry, inner int
	value        map[string]any
	call         call
	ours         bool
}

func (h handler) entryPath() edit.Path { return edit.Path{"hooks", h.event, h.entry} }

func (h handler) path() edit.Path {
	if h.inner < 0 {
		return h.entryPath()
	}
	return h.entryPath().To("hooks", h.inner)
}

func (h handler) command() string {
	line, _ := h.value["command"].(string)
	return line
}

func table(value any) map[string]any {
	t, _ := value.(map[string]any)
	return t
}

func list(value any) []any {
	l, _ := value.([]any)
	return l
}

func quote(text string) string { return string(rawjson.AppendQuote(nil, text)) }

// handlers lists a file's handlers by event, and each event's in order.
func (j *job) handlers(doc *edit.Doc) (all []handler) {
	for _, event := range slices.Sorted(maps.Keys(table(doc.Get("hooks")))) {
		all = append(all, j.handlersOf(doc, event)...)
	}
	return all
}

func (j *job) handlersOf(doc *edit.Doc, event string) (all []handler) {
	for i, entry := range list(doc.Get("hooks", event)) {
		group, grouped := edit.Get(entry, "hooks").([]any)
		if !grouped {
			all = append(all, j.identify(handler{event: event, entry: i, inner: -1, value: table(entry)}))
		}
		for k, value := range group {
			all = append(all, j.identify(handler{event: event, entry: i, inner: k, value: table(value)}))
		}
	}
	return all
}

// commandMembers are what the hosts call a handler's command. Its other members are text.
var commandMembers = []string{"bash", "command", "commandWindows", "command_windows", "exec", "powershell"}

// identify takes a handler for ours if each command that it has is.
func (j *job) identify(h handler) handler {
	for _, key := range commandMembers {
		line, _ := h.value[key].(string)
		if line == "" {
			continue
		}
		words := j.split(line)
		if args := list(h.value["args"]); args != nil {
			words = []string{line}
			for _, arg := range args {
				words = append(words, fmt.Sprint(arg))
			}
		}
		c, ok := j.recognize(words)
		if !ok {
			h.ours = false
			break
		}
		if !h.ours {
			h.call, h.ours = c, true
		}
	}
	return h
}

func ours(handlers []handler) []handler {
	return slices.DeleteFunc(slices.Clone(handlers), func(h handler) bool { return !h.ours })
}

// theirs are the user's own.
func theirs(handlers []handler) []handler {
	return slices.DeleteFunc(slices.Clone(handlers), func(h handler) bool { return h.ours })
}

func installHooks(j *job) error {
	_, _, err := j.editHooks(true)
	return err
}

func uninstallHooks(j *job) error {
	_, _, err := j.editHooks(false)
	return err
}

// editHooks leaves the hook file with one entry of ours for each event, or with
// none, and returns its handlers as they were and as they are to be.
func (j *job) editHooks(install bool) (before, after []handler, err error) {
	f, err := j.openConfig(j.File, edit.Syntax(j.Syntax), j.Header)
	if err != nil {
		return nil, nil, err
	}
	before = j.handlers(f.doc)
	j.meet(f, before)
	wired := map[string]bool{}
	if install {
		for key, value := range rawjson.Members(cmp.Or(j.Header, "{}")) {
			if f.doc.Get(key) == nil || f.named() {
				f.doc.Set(edit.Path{key}, value)
			}
		}
		c := j.call()
		for _, event := range j.adapter.Events {
			wired[event.Name] = !event.Echo
			if !event.Echo {
				j.wire(f.doc, event.Name, j.entry(event.Name, c))
			}
		}
	}
	for _, h := range slices.Backward(ours(before)) {
		if !wired[h.event] {
			unwire(f.doc, h)
		}
	}
	return before, j.handlers(f.doc), f.doc.Err()
}

func (j *job) meet(f *file, handlers []handler) {
	seen := map[string]bool{}
	for _, h := range handlers {
		switch {
		case !h.ours && j.mentionedIn(h.value):
			j.byHand = f.doc.Errorf(h.path(), "a command of your own runs the hook").Error()
		case h.ours && seen[h.event]:
			j.doubled = h.event
		case h.ours:
			j.met, seen[h.event] = append(j.met, h.call), true
		}
	}
}

func (j *job) entry(event string, c call) string {
	command := j.spell(c, event)
	if j.Entry == nil {
		return `{"command":` + quote(command.Native) + `}`
	}
	return j.Entry(event, command)
}

// wire upgrades the first handler of ours where it stands, because the order of
// hooks matters to some hosts. A new entry goes last for the same reason.
func (j *job) wire(doc *edit.Doc, event, entry string) {
	found := ours(j.handlersOf(doc, event))
	if len(found) == 0 {
		doc.Append(edit.Path{"hooks", event}, entry)
		return
	}
	for _, h := range slices.Backward(found[1:]) {
		unwire(doc, h)
	}
	h := found[0]
	if alone(doc, h) {
		doc.Set(h.entryPath(), entry)
		return
	}
	// It shares a group with the user's hooks, whose matcher may not suit it.
	if sameGroup(doc.Get(h.entryPath()...), edit.Decode(entry)) {
		for key, group := range rawjson.Members(entry) {
			if key == "hooks" {
				doc.Set(h.path(), slices.Collect(rawjson.Elements(group))[0])
				return
			}
		}
	}
	unwire(doc, h)
	doc.Append(edit.Path{"hooks", event}, entry)
}

func alone(doc *edit.Doc, h handler) bool {
	return h.inner < 0 || len(list(doc.Get(h.entryPath().To("hooks")...))) == 1
}

// sameGroup reports whether two groups differ in their handlers only.
func sameGroup(a, b any) bool {
	first, second := maps.Clone(table(a)), maps.Clone(table(b))
	delete(first, "hooks")
	delete(second, "hooks")
	return reflect.DeepEqual(first, second) && len(list(edit.Get(b, "hooks"))) == 1
}

func unwire(doc *edit.Doc, h handler) {
	if alone(doc, h) {
		doc.Prune(h.entryPath())
	} else {
		doc.Delete(h.path())
	}
}
