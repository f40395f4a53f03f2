package wiring

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/common"
	"github.com/hookledger/hookledger/adapters/wiring/internal/edit"
	"github.com/hookledger/hookledger/internal/rawjson"
)

func entryPath(h adapters.Handler) edit.Path { return edit.Path{"hooks", h.Event, h.Entry} }

func handlerPath(h adapters.Handler) edit.Path {
	if h.Inner < 0 {
		return entryPath(h)
	}
	return entryPath(h).To("hooks", h.Inner)
}

// dottedPath returns the path of keys that are joined by dots.
func dottedPath(keys string) (path edit.Path) {
	for key := range strings.SplitSeq(keys, ".") {
		path = append(path, key)
	}
	return path
}

func table(value any) map[string]any {
	t, _ := value.(map[string]any)
	return t
}

func list(value any) []any {
	l, _ := value.([]any)
	return l
}

// handlers lists a file's handlers by event, and each event's in order.
func (j *job) handlers(doc *edit.Doc) (all adapters.Handlers) {
	for _, event := range slices.Sorted(maps.Keys(table(doc.Get("hooks")))) {
		all = append(all, j.handlersOf(doc, event)...)
	}
	return all
}

func (j *job) handlersOf(doc *edit.Doc, event string) (all adapters.Handlers) {
	add := func(entry, inner int, value any) {
		h := adapters.Handler{Event: event, Entry: entry, Inner: inner, Value: table(value)}
		_, h.Ours = j.identify(h.Value)
		all = append(all, h)
	}
	for i, entry := range list(doc.Get("hooks", event)) {
		group, grouped := edit.Get(entry, "hooks").([]any)
		if !grouped {
			add(i, -1, entry)
		}
		for k, value := range group {
			add(i, k, value)
		}
	}
	return all
}

// commandMembers are what the hosts call a handler's command. Its other members are text.
var commandMembers = []string{"bash", "command", "commandWindows", "command_windows", "exec", "powershell"}

// identify takes a handler for ours if each command that it has is, and returns the first.
func (j *job) identify(handler map[string]any) (first call, ours bool) {
	for _, key := range commandMembers {
		line, _ := handler[key].(string)
		if line == "" {
			continue
		}
		words := j.split(line)
		if args := list(handler["args"]); args != nil {
			words = []string{line}
			for _, arg := range args {
				words = append(words, fmt.Sprint(arg))
			}
		}
		c, ok := j.recognize(words)
		if !ok {
			return call{}, false
		}
		if !ours {
			first, ours = c, true
		}
	}
	return first, ours
}

// editHooks leaves the hook file with one entry of ours for each event, or with
// none, and returns its handlers as they were and as they are to be.
func (j *job) editHooks(install bool) (adapters.HookEdit, error) {
	f, err := j.openConfig(j.File, j.Syntax, j.Header)
	if err != nil {
		return adapters.HookEdit{}, err
	}
	before := j.handlers(f.doc)
	j.noteHandlers(f, before)
	wired := map[string]bool{}
	if install {
		for key, value := range rawjson.Members(cmp.Or(j.Header, "{}")) {
			if f.doc.Get(key) == nil || f.hasOurName() {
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
	for _, h := range slices.Backward(before.Ours()) {
		if !wired[h.Event] {
			unwire(f.doc, h)
		}
	}
	return adapters.HookEdit{File: f.doc, Before: before, After: j.handlers(f.doc)}, f.doc.Err()
}

func (j *job) noteHandlers(f *file, handlers adapters.Handlers) {
	seen := map[string]bool{}
	for _, h := range handlers {
		switch {
		case !h.Ours && j.mentionedIn(h.Value):
			j.byHand = f.doc.Errorf(handlerPath(h), "a command of your own runs the hook").Error()
		case h.Ours && seen[h.Event]:
			j.doubled = h.Event
		case h.Ours:
			c, _ := j.identify(h.Value)
			j.wiredCalls, seen[h.Event] = append(j.wiredCalls, c), true
		}
	}
}

func (j *job) entry(event string, c call) string {
	command := j.spell(c, event)
	if j.Entry == nil {
		return `{"command":` + common.Quote(command.Native) + `}`
	}
	return j.Entry(event, command)
}

// wire upgrades the first handler of ours where it stands, because the order of
// hooks matters to some hosts. A new entry goes last for the same reason.
func (j *job) wire(doc *edit.Doc, event, entry string) {
	found := j.handlersOf(doc, event).Ours()
	if len(found) == 0 {
		doc.Append(edit.Path{"hooks", event}, entry)
		return
	}
	for _, h := range slices.Backward(found[1:]) {
		unwire(doc, h)
	}
	h := found[0]
	if alone(doc, h) {
		doc.Set(entryPath(h), entry)
		return
	}
	// It shares a group with the user's hooks, whose matcher may not suit it.
	if sameGroup(doc.Get(entryPath(h)...), edit.Decode(entry)) {
		for key, group := range rawjson.Members(entry) {
			if key == "hooks" {
				doc.Set(handlerPath(h), slices.Collect(rawjson.Elements(group))[0])
				return
			}
		}
	}
	unwire(doc, h)
	doc.Append(edit.Path{"hooks", event}, entry)
}

func alone(doc *edit.Doc, h adapters.Handler) bool {
	return h.Inner < 0 || len(list(doc.Get(entryPath(h).To("hooks")...))) == 1
}

// sameGroup reports whether two groups differ in their handlers only.
func sameGroup(a, b any) bool {
	first, second := maps.Clone(table(a)), maps.Clone(table(b))
	delete(first, "hooks")
	delete(second, "hooks")
	return reflect.DeepEqual(first, second) && len(list(edit.Get(b, "hooks"))) == 1
}

func unwire(doc *edit.Doc, h adapters.Handler) {
	if alone(doc, h) {
		doc.Prune(entryPath(h))
	} else {
		doc.Delete(handlerPath(h))
	}
}
