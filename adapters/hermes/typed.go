package hermes

import (
	"strings"

	"github.com/hookledger/hookledger/adapters/transcript"
)

// ownPrompts are how the prompts start that Hermes writes itself.
var ownPrompts = [...]string{
	"[SYSTEM: ", "[System: ", "[IMPORTANT: You are running as a scheduled", "[IMPORTANT: Background process ",
	"[IMPORTANT: MCP servers have been", "[IMPORTANT: The following skill(s)", "[IMPORTANT: The user launched",
	"[ASYNC DELEGATION", "[Continuing toward ", "[Session was just handed off", "[Your active task list was preserved",
	"[CONTEXT COMPACTION", "[CONTEXT SUMMARY", "[PRIOR CONTEXT",
	"You just executed tool calls but returned an empty response", "You've reached the maximum number of tool-calling iterations",
	"[Content of ", // an attached document, whose end nothing marks
}

// notes are how the notes in brackets start that Hermes puts before a message.
var notes = [...]string{
	"[System note: ", "[Note: model was just switched", "[Replying to", "[Triggering message id: ", "[USER INITIATED SKILLS RELOAD",
	"[The user sent ", "[The user attached ", "[If you need a closer look",
}

// trailers are how the additions start that run from the end of a message.
var trailers = [...]string{
	"\n\n--- Context Warnings ---", "\n\n--- Attached Context ---", "\n\n[Your active task list was preserved", "\n\n[System: ",
}

// unwrap returns what the user typed of a prompt.
func unwrap(prompt string) string {
	text := strings.TrimSpace(withoutNotes(decodeParts(prompt)))
	// Older versions open a skill with SYSTEM.
	header := strings.TrimPrefix(strings.TrimPrefix(text, "[IMPORTANT: "), "[SYSTEM: ")
	invocation, isInvocation := strings.CutPrefix(header, `The user has invoked the "`)
	firstLine, _, _ := strings.Cut(text, "\n")
	switch {
	case isInvocation:
		return skillCommand(invocation)
	case header != text && strings.Contains(firstLine, `" skill is auto-loaded`):
		typed := afterLast(text, "with the terminal tool using the absolute path.") // the end of a skill
		return strings.TrimSpace(typed)
	case strings.HasPrefix(text, steerBegin):
		return steeringText(text)
	case transcript.StartsWithAny(text, ownPrompts[:]...), isReview(text):
		return ""
	}
	for _, trailer := range trailers {
		text, _, _ = strings.Cut(text, trailer)
	}
	return text
}

func withoutNotes(text string) string {
	for {
		text = strings.TrimSpace(text)
		switch {
		case transcript.StartsWithAny(text, "[Recent channel messages]", "[Thread context", "[Observed "):
			text = afterOthersMessages(text)
		case transcript.StartsWithAny(text, notes[:]...):
			note, rest, _ := strings.Cut(text+"\n\n", "]\n\n")
			_, spoken, isVoice := strings.Cut(note, `voice message~ Here's what they said: "`)
			if isVoice {
				return strings.TrimSuffix(spoken, `"`) + "\n\n" + rest
			}
			text = rest
		default:
			return text
		}
	}
}

// afterOthersMessages returns the message that follows what was said earlier in a group.
func afterOthersMessages(text string) string {
	for _, mark := range [...]string{"\n[New message]", "\n[Current addressed message", "\n[End of thread context]"} {
		if strings.Contains(text, mark) {
			_, rest, _ := strings.Cut(afterLast(text, mark), "\n")
			return rest
		}
	}
	return ""
}

// skillCommand returns the command that a skill or a bundle of them was expanded
// from, given the text from the skill's name on.
func skillCommand(text string) string {
	name, text, _ := strings.Cut(text, `"`)
	var arguments string
	if strings.HasPrefix(text, " skill bundle") || strings.HasPrefix(name, "/") {
		text, _, _ = strings.Cut(text, "\n\n[Loaded as part of the ")
		_, arguments, _ = strings.Cut(text, "\nUser instruction: ")
	} else {
		arguments = afterLast(text, "The user has provided the following instruction alongside the skill invocation: ")
		arguments, _, _ = strings.Cut(arguments, "\n\n[Runtime note:")
	}
	return strings.TrimSpace("/" + strings.TrimPrefix(name, "/") + " " + strings.TrimSpace(arguments))
}

// afterLast returns what follows the last mark in a text, or "" if there is none.
func afterLast(text, mark string) string {
	i := strings.LastIndex(text, mark)
	if i < 0 {
		return ""
	}
	return text[i+len(mark):]
}

// isReview reports whether a prompt is the one with which Hermes looks for memories and skills to save.
func isReview(prompt string) bool {
	return strings.HasPrefix(prompt, "Review the conversation above and ") && strings.Contains(prompt, "Nothing to save")
}
