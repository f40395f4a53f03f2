package veto

import (
	"strings"

	"github.com/hookledger/hookledger/veto/internal/argv"
)

// A Verdict is the judgement of one call. The zero value allows it without comment.
type Verdict struct {
	// Deny reports that the call must not run.
	Deny bool

	// Rule names the rule that was broken. Under [Warn] it is set although Deny is not.
	Rule string

	// Command is the offending simple command as written, with its middle left
	// out if it is longer than 300 bytes. Inside a nested script, "$…" stands for
	// what the outer shell would fill in. It is empty for [Unreadable].
	Command string

	// Reason is the whole message for the agent.
	Reason string
}

// Final reports whether v is a denial that no permit may lift.
func (v Verdict) Final() bool { return v.Rule == SelfPermit || v.Rule == DeleteEverything }

const maxQuoted = 300

// verdict words the breach of a rule by the command in source, which may be empty.
func (p Policy) verdict(r Rule, source string) Verdict {
	v := Verdict{Deny: p.Preset != Warn, Rule: r.Name, Command: quote(source)}
	opening, closing := "Warning about", "This is only a warning; the call goes ahead."
	if v.Deny {
		opening, closing = "Blocked", "No part of this call ran."
	}
	subject := "the command"
	if v.Command != "" {
		subject = "`" + v.Command + "`"
	}
	sentences := []string{opening + " " + subject + " (hookledger rule " + r.Name + ")."}
	for _, s := range [...]string{r.Loses, r.Suggestion} {
		s = strings.TrimSpace(s)
		if s == "" {
			continue
		}
		if !strings.ContainsAny(s[len(s)-1:], ".!?") {
			s += "."
		}
		sentences = append(sentences, s)
	}
	v.Reason = strings.Join(append(sentences, closing), " ")
	return v
}

// quote keeps both ends of a long command, since the offending option may be at either.
func quote(source string) string {
	const gap, tail = " … ", maxQuoted / 3
	source = strings.ReplaceAll(source, argv.Dynamic, "$…")
	if len(source) > maxQuoted {
		source = source[:maxQuoted-tail-len(gap)] + gap + source[len(source)-tail:]
	}
	return strings.ToValidUTF8(source, "")
}
