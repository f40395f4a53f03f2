package sessions

import (
	"strings"

	"github.com/hookledger/hookledger/adapters/builtin"
)

const maxTitle = 160

// A titleRank says where a title is from. A higher one replaces a lower.
type titleRank int

const (
	noTitle          titleRank = iota
	placeholderTitle           // the prompts have no words to show
	taskTitle                  // what a timer or another agent asked for, which nobody typed
	commandTitle               // a bare command, such as /clear
	promptTitle
	hostTitle
)

// offerTitle keeps the first title of the highest rank, or the host's latest.
func (r *replay) offerTitle(text string, rank titleRank) {
	text = strings.TrimSpace(text)
	isBetter := rank > r.TitleRank || rank == hostTitle
	if text == "" || !isBetter {
		return
	}
	words := strings.Fields(excerpt(text, 8*maxTitle))
	r.Session.Title, r.TitleRank = excerpt(strings.Join(words, " "), maxTitle), rank
}

func (r *replay) offerPromptAsTitle(e *event) {
	typed := e.Authorship.TypedOf(e.Prompt)
	switch {
	case isBareCommand(typed):
		r.offerTitle(typed, commandTitle)
	case typed != "":
		r.offerTitle(typed, promptTitle)
	case e.Prompt != "":
		r.offerGeneratedPrompt(e.Prompt)
	}
}

func (r *replay) offerGeneratedPrompt(prompt string) {
	if subject := builtin.TraitsOf(r.Session.Agent).Subject; subject != nil {
		r.offerTitle(subject(prompt), promptTitle)
	}
	task := withoutLabels(prompt)
	isMarkup := strings.HasPrefix(task, "<") || strings.HasPrefix(task, "#")
	if !isMarkup || r.Session.Parent != "" {
		r.offerTitle(task, taskTitle)
	}
	r.offerTitle("(automatic prompt)", placeholderTitle)
}

// withoutLabels drops the times and ids in square brackets that a text starts with,
// unless they are all of it.
func withoutLabels(text string) string {
	for {
		text = strings.TrimSpace(text)
		_, rest, _ := strings.Cut(text, "] ")
		if !strings.HasPrefix(text, "[") || rest == "" {
			return text
		}
		text = rest
	}
}

// isBareCommand reports whether text is a slash command with no arguments. A path is none.
func isBareCommand(text string) bool {
	name, hasSlash := strings.CutPrefix(strings.TrimSpace(text), "/")
	return hasSlash && !strings.ContainsAny(name, "/ \t\r\n")
}
