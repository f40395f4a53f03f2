//go:build slow

package limits

import (
	"fmt"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/hookledger/hookledger/internal/testenv/modeltest"
	"github.com/hookledger/hookledger/projector/skills"
)

// mcp starts the server, and returns a function that calls its tools.
func (r *rig) mcp() func(tool string, arguments map[string]any) string {
	cmd, judge := r.command("hookledger", "mcp")
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(r.T.Context(), &sdk.CommandTransport{Command: cmd}, nil)
	r.must(err)
	r.T.Cleanup(func() {
		r.must(session.Close())
		judge()
	})
	return func(tool string, arguments map[string]any) string {
		result, err := session.CallTool(r.T.Context(), &sdk.CallToolParams{Name: tool, Arguments: arguments})
		r.must(err)
		return result.Content[0].(*sdk.TextContent).Text
	}
}

// useModel configures a model that always gives one reply.
func (r *rig) useModel(reply string) *modeltest.Server {
	model := modeltest.New(r.T, modeltest.Say(reply))
	r.configure(fmt.Sprintf("[model]\nprovider = 'openai'\nbase_url = %q\nname = 'm'\nevery_turns = 1", model.URL))
	return model
}

// askModel syncs one turn, and returns what came of the reply.
func (r *rig) askModel(reply string) string {
	r.useModel(reply)
	r.addTurns("Can you ask Priya, since she signs off on billing?", 1)
	return r.run("sync") + r.Run("events", "--json", "--agent", "hookledger")
}

// modelCalls syncs n turns, and returns what the model was asked.
func (r *rig) modelCalls(prompt string, n int) []modeltest.Call {
	model := r.useModel(`{"summary":"a","memories":[]}`)
	r.addTurns(prompt, n)
	if out := r.run("sync"); len(model.Calls()) == 0 {
		r.T.Fatal("the model was not called: ", out)
	}
	return model.Calls()
}

// skill tries a draft. No command takes one: it comes from a model or a drafter.
func skill(refusal string, text func(n int) string) edge {
	return edge{within: "<nil>", past: refusal, try: func(_ *rig, n int) string { return fmt.Sprint(skills.Rules{}.Validate(text(n))) }}
}

func TestLimitsOfMemorySkillsAndMCP(t *testing.T) {
	check(t, memories)
}

var memories = []limit{
	{"A memory that you add", 1000, edge{within: "remembered", past: "add it in parts", try: func(r *rig, n int) string {
		return r.run("memory", "add", fill("Use …", "é", n))
	}}},
	{"A statement that the rules learn", 400, edge{within: "files.", past: "no memories", try: func(r *rig, n int) string {
		r.addTurns("Remember: "+fill("Never edit the …files.", "old ", n), 1)
		return r.run("memory", "list", "--json", "--project", "shop")
	}}},
	{"Statements from one prompt", 16, ceiling(func(r *rig, n int) int {
		r.addTurns(numbered("Remember: never edit file#. ", n), 1)
		return strings.Count(r.run("memory", "list", "--json", "--project", "shop"), `"text"`)
	})},
	{"A prompt that is nothing but a rule", 320, edge{within: "files.", past: "has suggestions", try: func(r *rig, n int) string {
		r.addTurns(fill("Never edit old …files.", "old ", n), 1)
		return r.run("memory", "list", "--json", "--project", "shop")
	}}},
	{"Your own words in a prompt that puts a memory in force", 1500, edge{within: "zeppelin", past: "has suggestions", try: func(r *rig, n int) string {
		r.addTurns(fill("Thanks…. From now on, never edit the zeppelin files.", ". Thanks a lot", n), 1)
		return r.run("memory", "list", "--json", "--project", "shop")
	}}},
	{"Your own words in one prompt", 8 << 10, edge{within: "zeppelin", past: "no memories", try: func(r *rig, n int) string {
		r.addTurns(fill("Thanks…. From now on, never edit the zeppelin files.", ". Thanks a lot", n), 1)
		return r.run("memory", "list", "--all", "--json", "--project", "shop")
	}}},
	{"Memories that share a topic", 32, edge{within: "[1 live]", past: "[all live]", try: func(r *rig, n int) string {
		r.addTurns("Remember that the dev server runs on port 30# now.", n)
		live := strings.Count(r.run("memory", "list", "--json", "--project", "shop"), `"text"`)
		return strings.Replace(fmt.Sprintf("[%d live]", live), fmt.Sprint(n), "all", 1)
	}}},
	{"Edited files in a session's episode", 10, ceiling(func(r *rig, n int) int {
		r.fire(prompt, "claude")
		for i := range n {
			r.fire(fmt.Sprintf(`{"session_id":"s","tool_name":"Write","tool_input":{"file_path":"zeppelin%d"}}`, i), "claude", "PostToolUse")
		}
		return strings.Count(r.run("memory", "view", "--json"), "zeppelin")
	})},
	{"Memories that match one prompt", 8, ceiling(func(r *rig, n int) int {
		for _, colour := range strings.Fields("red green blue amber violet grey brown pink teal olive navy white")[:n] {
			r.Run("memory", "add", "--type", "fact", "Zeppelin "+colour+" "+colour+"ish "+colour+"most")
		}
		return strings.Count(r.run("recall", "--json", "zeppelin"), `"text"`)
	})},
	{"A model's reply", 64 << 10, edge{within: "Billing waits", past: "over 64 KiB", try: func(r *rig, n int) string {
		return r.askModel(fill(`{"summary":"Billing waits.",…"memories":[]}`, " ", n))
	}}},
	{"A memory from the model", 400, edge{within: "memory.summary", past: "the model's reply is unusable", try: func(r *rig, n int) string {
		return r.askModel(`{"summary":"a","memories":[{"turn":1,"quote":"Priya","type":"fact","text":"` + strings.Repeat("é", n) + `"}]}`)
	}}},
	{"A summary from the model", 1000, ceiling(func(r *rig, n int) int {
		r.askModel(`{"summary":"` + strings.Repeat("x", n) + `","memories":[]}`)
		return len(r.Events("--kind", "memory.summary")[0].Data.Memory.Text)
	})},
	{"Turns in one call", 10, ceiling(func(r *rig, n int) (most int) {
		for _, call := range r.modelCalls("Look at zeppelin #.", n) {
			most = max(most, strings.Count(call.Prompt, "zeppelin"))
		}
		return most
	})},
	{"Your words that are sent of one turn", 4000, edge{within: "whole", past: "cut", try: func(r *rig, n int) string {
		words := fill("Look at …it.", "it all. Look at ", n)
		if calls := r.modelCalls(words, 1); strings.Contains(calls[0].Prompt, words) {
			return "whole"
		}
		return "cut"
	}}},
	{"What is sent of the agent's reply", 300, edge{within: `Z"`, past: "Z…", try: func(r *rig, n int) string {
		model := r.useModel(`{"summary":"a","memories":[]}`)
		r.fire(`{"sessionId":"s","userMessage":"Look at it.","assistantResponse":"`+strings.Repeat("Z", n)+`"}`, "generic", "turn")
		r.run("sync")
		return model.Calls()[0].Prompt
	}}},
	{"Turns with old dates that arrive at once", 100, edge{within: "[sent]", past: "[]", try: func(r *rig, n int) string {
		model := r.useModel(`{"summary":"a","memories":[]}`)
		r.addTurns("Look at it.", 1)
		r.run("sync")
		before := len(model.Calls())
		r.pipe(numbered(`{"event":"turn","payload":{"sessionId":"old","turnId":"#","timestamp":"2020-01-02T03:04:05Z","userMessage":"Look at #."}}`+"\n", n), "import", "--agent", "generic", "-")
		r.run("sync")
		if len(model.Calls()) > before {
			return "[sent]"
		}
		return "[]"
	}}},
	{"A skill", 8 << 10, skill("longer than", func(n int) string { return fill("---\nname: a\ndescription: b\n---\n…", "x", n) })},
	{"A skill's name", 64, skill("its name", func(n int) string {
		return "---\nname: " + strings.Repeat("a", n) + "\ndescription: b\n---\nc"
	})},
	{"A skill's description", 1024, skill("its description", func(n int) string {
		return "---\nname: a\ndescription: " + strings.Repeat("é", n) + "\n---\nc"
	})},
	{"The text of MCP's remember", 1000, edge{within: "Proposed", past: "give 1 to", try: func(r *rig, n int) string {
		return r.mcp()("remember", map[string]any{"text": fill("Use …", "é", n)})
	}}},
	{"Proposals that wait for review", 50, edge{within: "Proposed", past: "wait", try: func(r *rig, n int) (reply string) {
		call := r.mcp()
		for i := range n {
			reply = call("remember", map[string]any{"text": fmt.Sprint("Ticket", i)})
		}
		return reply
	}}},
	{"A query over MCP", 2000, edge{within: `"snippet"`, past: "Nothing matches", try: func(r *rig, n int) string {
		r.addTurns("zeppelin7", 1)
		return r.mcp()("search", map[string]any{"query": fill("x…zeppelin7", " ", n), "all_projects": true})
	}}},
	{"Recorded text in an MCP reply", 16_000, edge{within: "[whole]", past: "1 more did not fit", try: func(r *rig, n int) string {
		reply := func(r *rig, padding int) string {
			r.addEvents(event("prompt.submit", "", `"prompt":"a"`), messages(10, padding))
			_, rows, _ := strings.Cut(r.mcp()("show_session", map[string]any{"session": "s", "turn": 1}), "\n")
			return strings.Replace(rows, "</hookledger-data>", "", 1)
		}
		rows := reply(r, n-len(reply(newRig(r.T, r.caps), 0)))
		if len(rows) == n {
			return "[whole]"
		}
		return rows
	}}},
	{"Hits of MCP's search", 25, ceiling(func(r *rig, n int) int {
		r.addTurns("zeppelin #", n)
		return strings.Count(r.mcp()("search", map[string]any{"query": "zeppelin", "all_projects": true, "limit": n}), `"snippet"`)
	})},
}
