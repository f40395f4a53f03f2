package sessions

import (
	"cmp"
	"strings"
)

// Authorship says how much of a prompt a person typed. Its zero value says all of it.
type Authorship struct {
	// Typed is what they typed, where the host wrapped or expanded that.
	Typed string `json:"typed,omitempty"`
	// Generated marks a prompt that is all the host's own.
	Generated bool `json:"generated,omitempty"`
}

func newAuthorship(prompt, typed string) Authorship {
	if strings.TrimSpace(typed) == strings.TrimSpace(prompt) {
		return Authorship{}
	}
	return Authorship{Typed: typed, Generated: typed == ""}
}

// TypedOf returns what was typed of the prompt that a describes, which may be nothing.
func (a Authorship) TypedOf(prompt string) string {
	if a.Generated {
		return ""
	}
	return cmp.Or(a.Typed, prompt)
}
