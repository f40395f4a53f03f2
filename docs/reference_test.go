package docs

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net"
	"slices"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/pelletier/go-toml/v2"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/builtin"
	"github.com/hookledger/hookledger/internal/config"
	"github.com/hookledger/hookledger/internal/mcp"
	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/projector/sessions"
	"github.com/hookledger/hookledger/schemas"
	"github.com/hookledger/hookledger/taxonomy"
	"github.com/hookledger/hookledger/veto"
)

func TestReferenceOfSettings(t *testing.T) {
	text, err := toml.Marshal(config.Default())
	if err != nil {
		t.Fatal(err)
	}
	var defaults map[string]any
	if err := toml.Unmarshal(text, &defaults); err != nil {
		t.Fatal(err)
	}
	types := testenv.Fields(config.Config{}, "toml")
	rows := table{{"Key", "Type", "Default", "Meaning"}}
	for _, key := range slices.Sorted(maps.Keys(types)) {
		isTable := types[key] == "object" || types[key+"[]"] == "object"
		isElement := strings.HasSuffix(key, "[]")
		repeatsASinksKey := strings.HasPrefix(key, "serve.nats.") && key != "serve.nats.url"
		if isTable || isElement || repeatsASinksKey {
			continue
		}
		typ := types[key]
		if typ == "any" {
			typ = "string or date"
		}
		rows.add(code(key), typ, defaultOf(defaults, key))
	}
	checkGenerated(t, "config.md", rows.described(t, "config.md"))
}

// defaultOf returns the value at a dotted key as TOML spells it, or nothing if it is unset or empty.
// No list has a default.
func defaultOf(value any, key string) string {
	for name := range strings.SplitSeq(key, ".") {
		members, _ := value.(map[string]any)
		value = members[name]
	}
	_, isList := value.([]any)
	if value == nil || value == "" || isList {
		return ""
	}
	return code(fmt.Sprintf("%#v", value))
}

// A schema is the part of a JSON Schema that describes fields.
type schema struct {
	Type       string
	Ref        string `json:"$ref"`
	Required   []string
	Properties map[string]schema
	Defs       map[string]schema `json:"$defs"`
}

func parseSchema(t *testing.T, text []byte) (s schema) {
	t.Helper()
	if err := json.Unmarshal(text, &s); err != nil {
		t.Fatal(err)
	}
	return s
}

// fields lists the properties of s with their types.
func (s schema) fields(title string, defs map[string]schema) table {
	rows := table{{title, "Type", "Meaning"}}
	for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
		field := s.Properties[name]
		typ := cmp.Or(field.Type, defs[strings.TrimPrefix(field.Ref, "#/$defs/")].Type, "any")
		if slices.Contains(s.Required, name) {
			typ += ", required"
		}
		rows.add(code(name), typ)
	}
	return rows
}

func TestReferenceOfTheEnvelope(t *testing.T) {
	envelope := parseSchema(t, []byte(schemas.Envelope()))
	envelope.Properties["schema_version"] = schema{Type: "integer"} // the schema gives only its value
	checkGenerated(t, "format.md", envelope.fields("Field", envelope.Defs).described(t, "format.md"))
}

func TestReferenceOfEvents(t *testing.T) {
	kinds := table{{"Kind", "Meaning, and the fields of `data`"}}
	for _, kind := range taxonomy.Kinds() {
		kinds.add(code(string(kind)))
	}
	defs := parseSchema(t, []byte(schemas.Envelope())).Defs
	tool := defs["tool"].fields("Field of `data.tool`", defs)
	var native strings.Builder
	for _, a := range builtin.Adapters() {
		if a.Name != adapters.Generic {
			native.WriteString(nativeEvents(a))
		}
	}
	checkGenerated(t, "taxonomy.md", kinds.described(t, "taxonomy.md"), tool.described(t, "taxonomy.md"), native.String())
}

func nativeEvents(a *adapters.Adapter) string {
	rows := table{{"Native event", "Kind"}}
	for _, e := range a.Events {
		kind := code(string(e.Kind))
		if e.Echo {
			kind = "judged by the veto, not recorded"
		}
		rows.add(code(append([]string{e.Name}, e.Aliases...)...), kind)
	}
	var b strings.Builder
	fmt.Fprintf(&b, "\n### %s\n\n%s\n", a.Name, rows)
	list := func(label string, names []string) {
		if len(names) > 0 {
			fmt.Fprintf(&b, "- %s: %s\n", label, code(names...))
		}
	}
	list("Skipped", a.Noise)
	list("Session id", a.Fields.Session)
	list("Turn id", a.Fields.Turn)
	list("Platform", a.Fields.Platform)
	list("Source", a.Fields.Source)
	list("Model", a.Fields.Model)
	list("Sender", a.Fields.Sender)
	return b.String()
}

func TestReferenceOfTheVeto(t *testing.T) {
	rules := table{{"Rule", "Denies", "Safer way", "In `destructive`"}}
	for _, r := range (veto.Policy{Preset: veto.Destructive}).Rules() {
		enabled := "no"
		if r.Enabled {
			enabled = "yes"
		}
		rules.add(code(r.Name), r.Denies, r.Suggestion, enabled)
	}
	sets := table{{"Set", "Denies", "Rules"}}
	for _, set := range veto.RuleSets() {
		var names []string
		for _, rule := range set.Rules() {
			names = append(names, rule.Name)
		}
		sets.add(code(set.Name), set.Covers, code(names...))
	}
	checkGenerated(t, "veto.md", rules.String(), sets.String())
}

func TestReferenceOfSQL(t *testing.T) {
	rows := table{{"View", "Columns", "One row for each"}}
	for _, view := range sessions.Views() {
		var names []string
		for _, column := range view.Columns {
			names = append(names, column.Name)
		}
		rows.add(code(view.Name), code(names...))
	}
	checkGenerated(t, "sql.md", rows.described(t, "sql.md"))
}

func TestReferenceOfContinue(t *testing.T) {
	rows := table{{"Agent", "Reopens with", "Starts with"}}
	for _, a := range builtin.Adapters() {
		if a.Terminal == nil {
			continue
		}
		id := "ID"
		if a.Terminal.Key != nil {
			id = "KEY"
		}
		resume, start := a.Terminal.ResumeCommand(id, "PROFILE"), a.Terminal.StartCommand("TIME", "PROMPT")
		rows.add(code(a.Name), code(strings.Join(resume, " ")), code(strings.Join(start, " ")))
	}
	checkGenerated(t, "continue.md", rows.String())
}

func TestReferenceOfMCP(t *testing.T) {
	rows := table{{"Tool", "Description", "Arguments"}}
	for _, tool := range mcpTools(t) {
		text, err := json.Marshal(tool.InputSchema)
		if err != nil {
			t.Fatal(err)
		}
		input := parseSchema(t, text)
		var arguments []string
		for _, name := range slices.Sorted(maps.Keys(input.Properties)) {
			argument := code(name)
			if slices.Contains(input.Required, name) {
				argument += " (required)"
			}
			arguments = append(arguments, argument)
		}
		rows.add(code(tool.Name), tool.Description, strings.Join(arguments, ", "))
	}
	checkGenerated(t, "mcp.md", rows.String())
}

func mcpTools(t *testing.T) []*sdk.Tool {
	ours, theirs := net.Pipe()
	go func() { _ = mcp.Serve(t.Context(), theirs, theirs, "", nil) }() // the client notices a failure
	client := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil)
	session, err := client.Connect(t.Context(), &sdk.IOTransport{Reader: ours, Writer: ours}, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	list, err := session.ListTools(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	return list.Tools
}
