package sessions_test

import (
	"slices"
	"testing"

	"github.com/hookledger/hookledger/projector/sessions"
)

// oneByOne projects each event by itself, with a checkpoint after it.
func oneByOne(t *testing.T, events string) (index, *sessions.Session) {
	sessions.SetCheckpointEvery(t, 1)
	x := project(t, nil)
	for batch := range slices.Chunk(script(events), 1) {
		x.add(batch)
	}
	return x, &x.list(sessions.Filter{})[0]
}

func TestATitleIsWhatAPersonTyped(t *testing.T) {
	for name, c := range map[string]struct{ events, want string }{
		"the first prompt":           {"prompt.submit prompt=one\nprompt.submit prompt=two", "one"},
		"not its expansion":          {"prompt.submit prompt=expanded typed=short", "short"},
		"not the host's notice":      {"prompt.submit prompt=notice generated\nprompt.submit prompt=real", "real"},
		"the task, if none is typed": {"prompt.submit prompt=<notice> generated\nprompt.submit prompt=task generated", "task"},
		"never the host's markup":    {"prompt.submit prompt=<notice> generated", "(automatic prompt)"},
		"not a bare command":         {"prompt.submit prompt=/clear\nprompt.submit prompt=real", "real"},
		"the command, if it is all":  {"prompt.submit prompt=/init\nprompt.submit prompt=/clear", "/init"},
		"a path is no command":       {"prompt.submit prompt=/etc/hosts\nprompt.submit prompt=two", "/etc/hosts"},
		"the host's latest":          {"session.start title=old\nprompt.submit prompt=one\nturn.end title=new", "new"},
		"only a subagent is left":    {"subagent.start prompt=task sub=a", "task"},
		"a subagent's task":          {"prompt.submit prompt=task generated parent=p", "task"},
		"words added to a notice":    {"prompt.submit turn=1 prompt=notice generated\nprompt.submit turn=1 prompt=real", "real"},
	} {
		t.Run(name, func(t *testing.T) {
			if _, s := oneByOne(t, c.events); s.Title != c.want {
				t.Errorf("the title is %q, want %q", s.Title, c.want)
			}
		})
	}
}

func TestATitleFromAPromptThatTheHostWrote(t *testing.T) {
	for _, c := range []struct{ agent, first, second, want string }{
		{"claude", "Implement the following plan:\n\n# Split the parser\n\nFirst, ...", "commit this", "Split the parser"},
		{"claude", "Why is it slow?", "Implement the following plan:\n\n# Add a cache", "Why is it slow?"},
		{"codex", "PLEASE IMPLEMENT THIS PLAN:\n## Add a cache\n", "push", "Add a cache"},
		{"codex", "A previous agent produced the plan below. Do it.\n\n# Add a cache", "push", "Add a cache"},
		{"openclaw", "[cron:1f backup] Copy the notes", "[cron:1f backup] Again", "Copy the notes"},
	} {
		events := script("prompt.submit prompt=a\nprompt.submit prompt=b")
		for i, prompt := range []string{c.first, c.second} {
			events[i].Agent, events[i].Data.Prompt = c.agent, prompt
		}
		if got := project(t, events).list(sessions.Filter{})[0].Title; got != c.want {
			t.Errorf("%q: the title is %q, want %q", c.first, got, c.want)
		}
	}
}

func TestATurnKeepsItsWholePromptBesideWhatWasTyped(t *testing.T) {
	x, s := oneByOne(t, `
		prompt.submit prompt=plain
		prompt.submit prompt=expanded typed=short
		prompt.submit prompt=notice generated`)
	prompts := []string{"plain", "expanded", "notice"}
	want := []sessions.Authorship{{}, {Typed: "short"}, {Generated: true}}
	turns, steps := x.turns(s, sessions.Page{}), x.timeline(s, sessions.Page{})
	for i, prompt := range prompts {
		if turns[i].Prompt != prompt || turns[i].Authorship != want[i] || steps[i].Text != prompt || steps[i].Authorship != want[i] {
			t.Errorf("%s: got %+v and %+v", prompt, turns[i], steps[i])
		}
	}
}

func TestASessionIsHeadlessByItsOwnEvents(t *testing.T) {
	for events, want := range map[string]bool{
		"prompt.submit headless\nturn.usage via=history": true,
		"prompt.submit\nprompt.submit sub=a headless":    false,
	} {
		if _, s := oneByOne(t, events); s.Headless != want {
			t.Errorf("%q: headless is %v", events, s.Headless)
		}
	}
}
