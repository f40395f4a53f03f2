package codex

import (
	"strings"

	"github.com/hookledger/hookledger/adapters/transcript"
)

// contextTags are the elements in which Codex and its apps give the model context as if the user had.
var contextTags = []string{
	"environment_context", "user_instructions", "skill", "turn_aborted", "subagent_notification", "user_shell_command",
	"user_action", "hook_prompt", "goal_context", "codex_internal_context", "codex_delegation", "recommended_plugins",
	"in-app-browser-context", "heartbeat", "image",
}

// An accepted plan follows one of these. The second is the start of a paragraph.
const (
	planStart       = "PLEASE IMPLEMENT THIS PLAN:"
	handedPlanStart = "A previous agent produced the plan below"
)

// hostPrompts are how the prompts start that Codex writes from first word to last.
var hostPrompts = []string{
	"# AGENTS.md instructions",
	"# Context from my IDE setup:",
	"# Files mentioned by the user:",
	planStart,
	handedPlanStart,
	"Another language model started to solve this problem",
	"You are performing a CONTEXT CHECKPOINT COMPACTION",
	"You were originally given instructions from a user",
	"You have exceeded the maximum number of tokens",
	"Start Summarization",
	"The following is the Codex agent history",
	"Warning: apply_patch was requested via",
	"Warning: The maximum number of unified exec processes",
	"Warning: Your account was flagged",
}

// initPrompt is how the expansion of /init starts.
const initPrompt = "Generate a file named AGENTS.md that serves as a contributor guide"

// unwrap returns what a person typed of a prompt.
func unwrap(prompt string) string {
	prompt = afterAppContext(prompt)
	switch {
	case transcript.StartsWithAny(prompt, hostPrompts...):
		return ""
	case transcript.StartsWithAny(prompt, initPrompt):
		return "/init"
	}
	return withoutSkillLinks(transcript.WithoutElements(prompt, contextTags...))
}

// planHeading returns the first line of an accepted plan, or "" for any other prompt.
func planHeading(prompt string) string {
	prompt = strings.TrimSpace(afterAppContext(prompt))
	switch {
	case strings.HasPrefix(prompt, planStart):
		return transcript.Heading(prompt[len(planStart):])
	case strings.HasPrefix(prompt, handedPlanStart):
		_, plan, _ := strings.Cut(prompt, "\n\n")
		return transcript.Heading(plan)
	}
	return ""
}

// withoutSkillLinks turns each [$NAME](PATH), into which the apps expand a skill's mention, back into $NAME.
func withoutSkillLinks(prompt string) string {
	pieces := strings.Split(prompt, "[$")
	for i, piece := range pieces[1:] {
		name, target, isLink := strings.Cut(piece, "](")
		_, rest, closed := strings.Cut(target, ")")
		if isLink && closed && !strings.ContainsAny(name, " \n]") {
			pieces[i+1] = "$" + name + rest
		} else {
			pieces[i+1] = "[$" + piece
		}
	}
	return strings.Join(pieces, "")
}

// afterAppContext drops the sections that the IDE extension and the desktop app put
// before a request. The last heading counts, since selected text may hold one too.
func afterAppContext(prompt string) string {
	headings := []string{"\n## My request for Codex:"}
	if transcript.StartsWithAny(prompt, "# ", "<") {
		headings = append(headings, "\n## My request:")
	}
	lines := "\n" + prompt
	for _, heading := range headings {
		i := strings.LastIndex(lines, heading)
		if i >= 0 {
			return lines[i+len(heading):]
		}
	}
	return prompt
}

// isContext reports whether a user message to the model is all Codex's own. It adds
// tags with most releases, so any message that is one element counts.
func isContext(text string) bool {
	text = strings.TrimSpace(text)
	name, _, _ := strings.Cut(strings.Replace(text, " ", ">", 1), ">")
	name, isTag := strings.CutPrefix(name, "<")
	isOneElement := isTag && strings.HasSuffix(text, "</"+name+">")
	return isOneElement || transcript.StartsWithAny(text, "<environment_context>", "<user_instructions>") || unwrap(text) == ""
}
