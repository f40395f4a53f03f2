package sessions_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/hookledger/hookledger/projector/sessions"
)

func TestLongTextsAreReadAndFoundWhole(t *testing.T) {
	t.Parallel()
	filler := strings.Repeat("the same words again ", 300)
	want := []string{filler + "aardvark", filler + "badger", filler + "capybara"}
	events := script("prompt.submit\nmessage.assistant\nturn.end")
	events[0].Data.Prompt, events[1].Data.Response, events[2].Data.Response = want[0], want[1], want[2]
	x := project(t, events)

	s := &x.list(sessions.Filter{})[0]
	var got []string
	for _, step := range x.timeline(s, sessions.Page{}) {
		got = append(got, step.Text)
	}
	if !slices.Equal(got, want) {
		t.Errorf("the steps have %q", got)
	}
	if turn := x.turns(s, sessions.Page{})[0]; turn.Prompt != want[0] || turn.Response != want[2] {
		t.Errorf("the turn is %+v", turn)
	}
	for _, word := range []string{"aardvark", "badger", "capybara"} {
		if hits := x.search(words(word)); len(hits) != 1 || !strings.Contains(hits[0].Snippet, word) {
			t.Errorf("%s finds %+v", word, hits)
		}
	}
}
