// Package toolresult reads what hosts say of a tool call that has ended: whether
// it was refused and why, and what a write replaced.
//
// It works on envelopes, so it serves a new event and one that an earlier
// release stored alike. The hook links it.
package toolresult

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/taxonomy"
)

const commandRejected = "exec command rejected by user"

// refusals returns how a host's message starts when the user, a permission
// rule or a hook has stopped a call. To most hosts that is just an error.
func refusals(agent string) []string {
	switch agent {
	case "claude":
		return []string{
			"The user doesn't want to proceed", "The user doesn't want to take this action", "Permission for this tool use was denied",
			"Permission for this action", "Permission to use ", "Claude requested permissions to ", "PreToolUse:",
			"<tool_use_error>File is in a directory that is denied by your permission settings",
		}
	case "codex":
		return []string{"patch rejected", commandRejected, "Command blocked by", "Tool call blocked by"}
	case "copilot":
		return []string{"The user rejected this tool call", "Permission denied and could not request permission", "Denied by preToolUse hook"}
	case "gemini":
		return []string{
			"[Operation Cancelled] Reason: User denied", "[Operation Cancelled] Reason: User did not allow",
			"Tool execution denied by policy", "Tool execution blocked",
		}
	case "hermes":
		return []string{"BLOCKED"}
	case "opencode":
		return []string{"The user rejected permission", "The user has specified a rule which prevents"}
	}
	return nil
}

// Correct sets the outcome of a result whose host tells of a refusal or a
// failure only in words. It may change Error, so a key must be made before it.
func Correct(agent string, t *envelope.Tool) {
	message := t.Error
	// Codex hands these to the model as the call's output. A command's own output could start with anything.
	inOutput := agent == "codex" && message == "" && (t.Class == taxonomy.ClassEdit || t.Output == commandRejected)
	if inOutput {
		message = t.Output
	}
	message = strings.TrimPrefix(message, "Error: ")
	startsWith := func(prefix string) bool { return strings.HasPrefix(message, prefix) }
	switch {
	case message == "":
	case slices.ContainsFunc(refusals(agent), startsWith):
		t.Outcome, t.Error = envelope.Denied, cmp.Or(t.Error, message)
	case inOutput && startsWith("apply_patch verification failed"):
		t.Outcome, t.Error = envelope.Failed, message
	case inOutput && startsWith("aborted"):
		t.Outcome, t.Error = envelope.Cancelled, message
	}
}

// Reason returns what the user typed when refusing a call, which hosts put
// behind a long preamble for the model. Without that it is the whole message.
func Reason(message string) string {
	for _, marker := range [...]string{"the user said:", "The user said:", "with the following feedback:", "User feedback:"} {
		_, words, found := strings.Cut(message, marker)
		words, _, _ = strings.Cut(words, "\n\nNote: The user's next message")
		words = strings.TrimSpace(words)
		if found && words != "" {
			return "The user said: " + words
		}
	}
	return message
}

// Expected reports whether a call that is carried out gets a result, from an
// agent's hooks or its transcript. If so, one without a result changed nothing.
func Expected(agent, via string) bool {
	switch agent {
	case "claude", "codex", "copilot", "gemini", "hermes", "openclaw", "opencode", "pi", "ahp":
		return true
	case "cursor":
		return via != envelope.ViaHistory
	}
	return false
}

// HookSkipsRefusal reports whether an agent's hooks say nothing more of a call once it is refused.
func HookSkipsRefusal(agent string) bool {
	return slices.Contains([]string{"claude", "codex", "copilot", "gemini"}, agent)
}
