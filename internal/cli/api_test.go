package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/hookledger/hookledger/adapters/builtin"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/internal/testenv/natstest"
	"github.com/hookledger/hookledger/projector/sessions"
)

// commands returns every command by its path, such as "memory add".
func commands() map[string]*cobra.Command {
	root := Commands(Parts{Adapters: builtin.Adapters()})
	root.InitDefaultVersionFlag()
	all := map[string]*cobra.Command{}
	for queue := []*cobra.Command{root}; len(queue) > 0; queue = append(queue[1:], queue[0].Commands()...) {
		all[strings.TrimPrefix(queue[0].CommandPath(), "hookledger ")] = queue[0]
	}
	return all
}

func TestAPIOfCommands(t *testing.T) {
	var offered []string
	for name, c := range commands() {
		offered = append(offered, name)
		for _, alias := range c.Aliases {
			offered = append(offered, name+", also "+alias)
		}
		add := func(f *pflag.Flag) {
			if f.Hidden { // for the program's own use
				return
			}
			offered = append(offered, name+" --"+f.Name+" "+f.Value.Type())
			if f.Shorthand != "" {
				offered = append(offered, name+" --"+f.Name+", also -"+f.Shorthand)
			}
		}
		c.LocalFlags().VisitAll(add)
		c.InheritedFlags().VisitAll(add)
	}
	testenv.Promise(t, "commands.txt", offered)
}

func TestAPIOfJSON(t *testing.T) {
	snakeCase := regexp.MustCompile(`^[a-z][a-z0-9_.*\[\]]*$`)
	var offered []string
	for name, shapes := range jsonShapes {
		for _, fields := range shapes {
			for path, typ := range fields {
				if !snakeCase.MatchString(path) || isTimeField(path[strings.LastIndex(path, ".")+1:]) != (typ == "time") {
					t.Errorf("%s prints %s: a name is in snake_case, and ends in _at if and only if it is a time", name, path)
				}
			}
			offered = append(offered, testenv.Facts(name+": ", fields)...)
		}
	}
	testenv.Promise(t, "json.txt", offered)
}

func TestAPIOfSQL(t *testing.T) {
	var offered []string
	for _, view := range sessions.Views() {
		for _, column := range view.Columns {
			offered = append(offered, view.Name+"."+column.Name)
		}
	}
	testenv.Promise(t, "sql.txt", offered)
}

// undeclared returns a path at or below the given one whose value is not as the fields say.
func undeclared(v any, path string, fields map[string]string) string {
	typ, fits := cmp.Or(fields[path], "nothing"), false
	switch v := v.(type) {
	case map[string]any:
		fits = typ == "object" || path == ""
		for name, member := range v {
			if fields[path+".*"] != "" {
				name = "*"
			}
			if wrong := undeclared(member, strings.TrimPrefix(path+"."+name, "."), fields); fits && wrong != "" {
				return wrong
			}
		}
	case []any:
		fits = typ == "array"
		for _, element := range v {
			if wrong := undeclared(element, path+"[]", fields); fits && wrong != "" {
				return wrong
			}
		}
	case string:
		_, err := time.Parse(envelope.TimeLayout, v)
		fits = typ == "string" || typ == "time" && err == nil
	case float64:
		fits = typ == "number" || typ == "integer"
	case bool:
		fits = typ == "boolean"
	}
	if fits || typ == "any" {
		return ""
	}
	return fmt.Sprintf("%s, declared as %s, is %v", path, typ, v)
}

// api/json.txt comes from jsonShapes. This holds the commands to that table.
func TestEveryCommandPrintsItsShapes(t *testing.T) {
	m, all := testenv.New(t), commands()
	m.Env = append(m.Env, "TZ=Asia/Kolkata")
	unseen := map[string]bool{}
	for name, c := range all {
		hasFixedFields := name != "sql"
		if c.Flags().Lookup("json") != nil && hasFixedFields {
			for i := range max(len(jsonShapes[name]), 1) {
				unseen[fmt.Sprint(name, ", shape ", i)] = true
			}
		}
	}
	run := func(name string, args ...string) (last map[string]any) {
		out, declared := m.Try(slices.Concat(strings.Fields(name), []string{"--json"}, args)...), jsonShapes[name]
		if out.Stdout == "" {
			t.Errorf("%s prints nothing: %s", name, out.Stderr)
		}
		for line := range strings.Lines(out.Stdout) {
			last = nil
			if err := json.Unmarshal([]byte(line), &last); err != nil {
				t.Fatalf("%s: %v: %s", name, err, line)
			}
			var wrong []string
			i := slices.IndexFunc(declared, func(fields map[string]string) bool {
				wrong = append(wrong, undeclared(last, "", fields))
				return wrong[len(wrong)-1] == ""
			})
			delete(unseen, fmt.Sprint(name, ", shape ", i))
			if i < 0 {
				t.Errorf("%s prints a line of no shape in jsonShapes: %q", name, wrong)
				break
			}
		}
		return last
	}

	stream := natstest.Start(t).ClientURL()
	m.Write(".hookledger/config.toml", fmt.Sprintf("[[sinks]]\nurl = %q\nsince = 'all'\n", stream))
	m.Run("install", "claude", "--apply")
	run("import", "--agent", "claude", testenv.CapturePath("claude", "events.jsonl"))
	for i, prompt := range []string{"Our package manager is Yarn.", "We switched from Yarn to pnpm.", "Cut a release."} {
		var firings strings.Builder
		fire := func(event, members string) {
			fmt.Fprintf(&firings, `{"event":%q,"payload":{"session_id":"s%d","cwd":"/shop"%s}}`+"\n", event, i, members)
		}
		fire("UserPromptSubmit", `,"prompt":"`+prompt+`"`)
		for _, target := range []string{"generate", "test", "release"} {
			fire("PostToolUse", `,"tool_name":"Bash","tool_input":{"command":"make `+target+`"}`)
		}
		fire("PreToolUse", `,"tool_name":"Bash","tool_input":{"command":"git add ."}`)
		fire("Stop", "")
		// One import would give the sessions one time, and so no order.
		run("import", "--agent", "claude", m.Write(fmt.Sprintf("firings%d.jsonl", i), firings.String()))
	}
	run("dream", "--force")
	run("sync", "--dry-run")
	run("sync")
	run("consume", "--from", stream, "--until-idle")
	run("replay", "--from", stream)
	id, _ := run("memory add", "--project", "/shop", "Always run the linter")["id"].(string)
	id, _ = run("memory review edit", id, "Always run both linters")["id"].(string)
	run("memory why", id)
	for _, name := range []string{"memory list", "memory stats", "memory view", "memory diagnose"} {
		run(name, "--project", "/shop")
	}
	run("memory review", "--all", "--project", "/shop")
	run("recall", "--project", "/shop", "pnpm")
	session, _ := run("sessions", "--file", "notes.txt")["session_id"].(string)
	run("show", session)
	run("handoff", session)
	run("digest")
	notes := m.Write("notes.txt", "Releases are cut on Fridays.\n")
	m.Hook(fmt.Sprintf(`{"session_id":"s1","tool_name":"Write","tool_input":{"file_path":%q,"content":"Releases are cut on Fridays."}}`, notes), "claude", "PostToolUse")
	run("blame", notes)
	run("search", "release")
	run("token create", "ana")
	run("veto check", "git reset --hard")
	m.Hook(fmt.Sprintf(`{"session_id":"r","tool_name":"Write","tool_input":{"file_path":%q}}`, m.Write("draft", "x")), "claude", "PreToolUse")
	run("restore")
	for _, name := range []string{
		"config show", "doctor", "dream log", "events", "skills", "skills list", "stats", "token list",
		"verify", "version", "veto audit", "veto rules", "veto sets", "compress",
	} {
		run(name)
	}
	run("purge", "--session", "s2")
	m.Write(".hookledger/sessions/claude/damaged/events.jsonl", "no event\n")
	run("check")
	if len(unseen) > 0 {
		t.Errorf("this test never sees these printed: %q", slices.Sorted(maps.Keys(unseen)))
	}
}
