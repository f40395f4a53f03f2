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
		"none, if nothing was typed": {"prompt.submit prompt=notice generated", ""},
		"not a bare command":         {"prompt.submit prompt=/clear\nprompt.submit prompt=real", "real"},
		"the command, if it is all":  {"prompt.submit prompt=/init\nprompt.submit prompt=/clear", "/init"},
		"a path is no command":       {"prompt.submit prompt=/etc/hosts\nprompt.submit prompt=two", "/etc/hosts"},
		"the host's latest":          {"session.start title=old\nprompt.submit prompt=one\nturn.end title=new", "new"},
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
