// Package adaptertest is the suite that every adapter passes.
package adaptertest

import (
	"bytes"
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/builtin"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/rawjson"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/schemas"
	"github.com/hookledger/hookledger/taxonomy"
)

// A Firing is a payload as the host sends it, with the native event's name.
type Firing struct {
	Event   string          `json:"event"`
	Payload json.RawMessage `json:"payload"`
}

// Run holds an adapter to the contract, on firings that cover at least a prompt.
func Run(t *testing.T, a *adapters.Adapter, firings []Firing) {
	t.Helper()
	t.Run("the table is well formed", func(t *testing.T) { checkTable(t, a) })
	t.Run("a denial is JSON that carries its reason", func(t *testing.T) { checkDeny(t, a) })
	t.Run("the firings give whole events", func(t *testing.T) { checkContent(t, a, firings) })
	for _, check := range []struct {
		name string
		run  func(*testing.T, *adapters.Adapter, Firing)
	}{
		{"the form of the JSON does not matter", checkForm},
		{"a stored payload translates to the same event", checkStored},
		{"members of the wrong type do no harm", checkWrongTypes},
		{"no other host claims the payloads", checkOwner},
	} {
		t.Run(check.name, func(t *testing.T) {
			for _, f := range firings {
				check.run(t, a, f)
			}
		})
	}
}

func decode(t *testing.T, payload []byte) normalize.Value {
	t.Helper()
	v, err := normalize.Decode(payload)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

// seal puts an occurrence into an envelope, which must pass the schema.
func seal(t *testing.T, o adapters.Occurrence) envelope.HookEventEnvelope {
	t.Helper()
	at := time.Unix(1e9, 0)
	e := envelope.HookEventEnvelope{
		SchemaVersion: envelope.SchemaVersion, ID: "00000000000000000000000000", Origin: "test", Seq: 1,
		Kind: o.Kind, Agent: o.Agent, SessionID: o.SessionID, TurnID: o.TurnID, SubagentID: o.SubagentID,
		ParentSessionID: o.ParentSessionID, OccurredAt: at, CapturedAt: at, Cwd: o.Cwd, Routing: o.Routing, Data: o.Data,
	}
	e.IdempotencyKey = envelope.Identity{EventID: o.EventID, HostTime: o.Time, Payload: o.Content.JSON()}.Key(&e)
	line, err := e.MarshalJSON()
	if err == nil {
		_, err = schemas.Decode(line)
	}
	if err != nil {
		t.Errorf("%s: %v", o.Native, err)
	}
	return e
}

func checkTable(t *testing.T, a *adapters.Adapter) {
	empty, rows := decode(t, []byte("{}")), map[string]int{}
	for i, row := range a.Events {
		if !slices.Contains(taxonomy.Kinds(), row.Kind) {
			t.Errorf("%s: %q is not a kind that a host can have", row.Name, row.Kind)
		}
		for _, name := range append([]string{row.Name}, row.Aliases...) {
			if other, taken := rows[strings.ToLower(name)]; taken && other != i {
				t.Errorf("%s is in the table twice", name)
			}
			rows[strings.ToLower(name)] = i
			for _, spelling := range []string{name, strings.ToUpper(name), strings.ToLower(name)} {
				if e := seal(t, a.Translate(spelling, empty, nil)); e.Kind != row.Kind {
					t.Errorf("%s gives %s, want %s", spelling, e.Kind, row.Kind)
				}
			}
		}
	}
	for _, name := range a.Noise {
		if _, taken := rows[strings.ToLower(name)]; taken || !a.Translate(name, empty, nil).Skip {
			t.Errorf("%s is noise, and is not skipped", name)
		}
	}
	if o := a.Translate("NoSuchEvent", empty, nil); o.Skip || seal(t, o).Kind != taxonomy.Unknown {
		t.Errorf("an event that no table knows gives %q, skip = %v", o.Kind, o.Skip)
	}
}

func checkDeny(t *testing.T, a *adapters.Adapter) {
	if a.Deny == nil {
		t.Skip("this host's calls are never stopped")
	}
	const reason = "\"},\"allow\":true %s \\ \n \x1b é"
	reply, found := decode(t, a.Deny(&adapters.Occurrence{Kind: taxonomy.ToolBefore}, reason)), false
	rawjson.Rewrite(reply.JSON(), func(s rawjson.Scalar) string {
		found = found || strings.Contains(s.Text, reason)
		return s.Text
	})
	if !found {
		t.Errorf("the reason is not in %s", reply.JSON())
	}
}

func checkContent(t *testing.T, a *adapters.Adapter, firings []Firing) {
	prompts := 0
	for i, f := range firings {
		o := a.Translate(f.Event, decode(t, f.Payload), nil)
		if o.Skip {
			continue
		}
		e, missing := seal(t, o), ""
		isCall := e.Kind == taxonomy.ToolBefore || e.Kind == taxonomy.ToolAfter
		switch tool := e.Data.Tool; {
		case e.Kind == taxonomy.Unknown:
			missing = "a row in the table"
		case e.SessionID == envelope.UnknownSession && e.Kind != taxonomy.SessionEnd:
			missing = "a session id"
		case e.Kind == taxonomy.PromptSubmit && e.Data.Prompt == "":
			missing = "the prompt"
		case isCall && (tool.Name == "" || tool.Class == ""):
			missing = "the tool"
		case e.Kind == taxonomy.ToolBefore && tool.Class == taxonomy.ClassShell && tool.Command == "":
			missing = "the command"
		case (tool.Error != "") != (tool.Outcome != "" && tool.Outcome != envelope.OK):
			missing = "an error and an outcome that agree"
		case e.Data.Prompt != "":
			prompts++
		}
		if missing != "" {
			t.Errorf("firing %d, %s, lacks %s", i+1, f.Event, missing)
		}
	}
	if prompts == 0 {
		t.Error("no firing gave a prompt")
	}
}

func generic(t *testing.T, payload []byte) (tree any) {
	t.Helper()
	d := json.NewDecoder(bytes.NewReader(payload))
	d.UseNumber()
	if err := d.Decode(&tree); err != nil {
		t.Fatal(err)
	}
	return tree
}

func checkForm(t *testing.T, a *adapters.Adapter, f Firing) {
	sorted, err := json.MarshalIndent(generic(t, f.Payload), "", "\t")
	if err != nil {
		t.Fatal(err)
	}
	if o := a.Translate(f.Event, decode(t, f.Payload), nil); !o.Skip {
		if seal(t, o).IdempotencyKey != seal(t, a.Translate(f.Event, decode(t, sorted), nil)).IdempotencyKey {
			t.Errorf("%s: sorting and indenting the payload changes its key", f.Event)
		}
	}
}

func checkStored(t *testing.T, a *adapters.Adapter, f Firing) {
	if o := a.Translate(f.Event, decode(t, f.Payload), nil); !o.Skip {
		want, got := seal(t, o), seal(t, a.Translate(o.Native, decode(t, []byte(o.Raw.JSON())), nil))
		if !reflect.DeepEqual(got, want) {
			t.Errorf("%s:\ngot  %+v\nwant %+v", f.Event, got, want)
		}
	}
}

// checkWrongTypes replaces all the values at one depth at a time.
func checkWrongTypes(t *testing.T, a *adapters.Adapter, f Firing) {
	var replace func(tree any, depth int, with any) any
	replace = func(tree any, depth int, with any) any {
		if depth == 0 {
			return with
		}
		object, ok := tree.(map[string]any)
		for name := range object {
			object[name] = replace(object[name], depth-1, with)
		}
		if ok {
			return object
		}
		return tree
	}
	if a.Translate(f.Event, decode(t, f.Payload), nil).Skip {
		return
	}
	for depth := 1; depth <= 3; depth++ {
		for _, with := range []any{nil, -1e300, []any{nil, []any{}}, "{"} {
			payload, err := json.Marshal(replace(generic(t, f.Payload), depth, with))
			if err != nil {
				t.Fatal(err)
			}
			if o := a.Translate(f.Event, decode(t, payload), nil); !o.Skip {
				seal(t, o)
			}
		}
	}
}

func checkOwner(t *testing.T, a *adapters.Adapter, f Firing) {
	payload, registry := decode(t, f.Payload), builtin.Adapters()
	if i := slices.Index(registry.Names(), a.Name); i >= 0 {
		registry[i] = a
	} else {
		registry = builtin.Adapters(a)
	}
	agents := []string{a.Name}
	if a.Recognize != nil && !a.Translate(f.Event, payload, nil).Skip {
		agents = append(agents, adapters.Auto)
	}
	for _, agent := range agents {
		if got := registry.Resolve(agent, f.Event, payload, nil); got != a {
			t.Errorf("%s, addressed to %s, goes to %s", f.Event, agent, got.Name)
		}
	}
}
