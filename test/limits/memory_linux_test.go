package limits

import (
	"fmt"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/hookledger/hookledger/internal/learner"
	"github.com/hookledger/hookledger/internal/testenv/modeltest"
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
	return edge{within: "<nil>", past: refusal, try: func(_ *rig, n int) string { return fmt.Sprint(learner.Rules{}.Validate(text(n))) }}
}

var memories = trials{
	"A memory that you add": edge{within: "remembered", past: "add it in parts", try: func(r *rig, n int) string {
		return r.run("memory", "add", fill("Use …", "é", n))
	}},
	"A statement that the rules learn": edge{within: "files.", past: "no memories", try: func(r *rig, n int) string {
		r.addTurns(fill("Never edit the …files.", "old ", n), 1)
		return r.run("memory", "list", "--json", "--project", "shop")
	}},
	"Memories that match one prompt": ceiling(func(r *rig, n int) int {
		for _, colour := range strings.Fields("red green blue amber violet grey brown pink teal olive navy white")[:n] {
			r.Run("memory", "add", "--type", "fact", "Zeppelin "+colour+" "+colour+"ish "+colour+"most")
		}
		return strings.Count(r.run("recall", "--json", "zeppelin"), `"text"`)
	}),
	"A model's reply": edge{within: "Billing waits", past: "over 64 KiB", try: func(r *rig, n int) string {
		return r.askModel(fill(`{"summary":"Billing waits.",…"memories":[]}`, " ", n))
	}},
	"A memory from the model": edge{within: "memory.summary", past: "the model's reply is unusable", try: func(r *rig, n int) string {
		return r.askModel(`{"summary":"a","memories":[{"turn":1,"quote":"Priya","type":"fact","text":"` + strings.Repeat("é", n) + `"}]}`)
	}},
	"A summary from the model": ceiling(func(r *rig, n int) int {
		r.askModel(`{"summary":"` + strings.Repeat("x", n) + `","memories":[]}`)
		return len(r.Events("--kind", "memory.summary")[0].Data.Memory.Text)
	}),
	"Turns in one call": ceiling(func(r *rig, n int) (most int) {
		for _, call := range r.modelCalls("Look at zeppelin #.", n) {
			most = max(most, strings.Count(call.Prompt, "zeppelin"))
		}
		return most
	}),
	"Your words that are sent of one turn": edge{within: "whole", past: "cut", try: func(r *rig, n int) string {
		words := fill("Look at …it.", "all of ", n)
		if calls := r.modelCalls(words, 1); strings.Contains(calls[0].Prompt, words) {
			return "whole"
		}
		return "cut"
	}},
	"A skill": skill("longer than", func(n int) string { return fill("---\nname: a\ndescription: b\n---\n…", "x", n) }),
	"A skill's `name`": skill("its name", func(n int) string {
		return "---\nname: " + strings.Repeat("a", n) + "\ndescription: b\n---\nc"
	}),
	"A skill's `description`": skill("its description", func(n int) string {
		return "---\nname: a\ndescription: " + strings.Repeat("é", n) + "\n---\nc"
	}),
	"The text of MCP's `remember`": edge{within: "Proposed", past: "give 1 to", try: func(r *rig, n int) string {
		return r.mcp()("remember", map[string]any{"text": fill("Use …", "é", n)})
	}},
	"Proposals that wait for review": edge{within: "Proposed", past: "wait", try: func(r *rig, n int) (reply string) {
		call := r.mcp()
		for i := range n {
			reply = call("remember", map[string]any{"text": fmt.Sprint("Ticket", i)})
		}
		return reply
	}},
	"A query over MCP": edge{within: `"snippet"`, past: "Nothing matches", try: func(r *rig, n int) string {
		r.addTurns("zeppelin7", 1)
		return r.mcp()("search", map[string]any{"query": fill("x…zeppelin7", " ", n), "all_projects": true})
	}},
	"Hits of MCP's `search`": ceiling(func(r *rig, n int) int {
		r.addTurns("zeppelin #", n)
		return strings.Count(r.mcp()("search", map[string]any{"query": "zeppelin", "all_projects": true, "limit": n}), `"snippet"`)
	}),
}
