package sessions

import "strings"

const maxTitle = 160

// A titleRank says where a title is from. A higher one replaces a lower.
type titleRank int

const (
	noTitle      titleRank = iota
	taskTitle              // what a subagent was told to do, which nobody typed
	commandTitle           // a bare command, such as /clear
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
	typed := e.authorship.TypedOf(e.prompt)
	switch {
	case isBareCommand(typed):
		r.offerTitle(typed, commandTitle)
	case typed != "":
		r.offerTitle(typed, promptTitle)
	case r.Session.Parent != "":
		r.offerTitle(e.prompt, taskTitle)
	}
}

// isBareCommand reports whether text is a slash command with no arguments. A path is none.
func isBareCommand(text string) bool {
	name, hasSlash := strings.CutPrefix(strings.TrimSpace(text), "/")
	return hasSlash && !strings.ContainsAny(name, "/ \t\r\n")
}
