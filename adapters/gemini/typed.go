package gemini

import (
	"strings"

	"github.com/hookledger/hookledger/adapters/transcript"
)

// hostPrompts are how the prompts start that Gemini CLI writes from first word to last.
var hostPrompts = []string{
	"System: Please continue.",
	"System: Potential loop detected.",
	"[System: ",
	"Here is the user's editor context as a JSON object.",
	"Here is a summary of changes in the user's editor context",
	"This is the Gemini CLI. We are setting up the context for our chat.",
	"I ran the following shell command:\n```sh",
	"Background execution update:\n",
}

// hintPrompts are how a prompt starts that was typed while the agent worked.
var hintPrompts = []string{"User steering update:\n", "User hints:\n"}

// appendedContext is how the sections start that follow what was typed. The first holds
// the files that it names with @, and Gemini Code Assist adds the others.
var appendedContext = [...]string{
	"\n--- Content from referenced files ---",
	"\nCurrent File Path:\n```",
	"\nCurrent Selection:\n```",
	"\n PRIOR CHAT HISTORY:",
}

// initPrompt is how the expansion of /init starts.
const initPrompt = "You are an AI agent that brings the power of Gemini directly into the terminal. Your task is to analyze"

// unwrap returns what a person typed of a prompt. Only the transcript has that for a custom command.
func unwrap(prompt string) string {
	switch {
	case transcript.StartsWithAny(prompt, hostPrompts...):
		return ""
	case transcript.StartsWithAny(prompt, initPrompt):
		return "/init"
	case transcript.StartsWithAny(prompt, hintPrompts...):
		hint, _ := transcript.Element(prompt, "user_input")
		return hint
	}
	for _, heading := range appendedContext {
		prompt, _, _ = strings.Cut(prompt, heading)
	}
	return transcript.WithoutElements(prompt, "hook_context", "session_context", "activated_skill")
}

// runsInCI reports whether Gemini CLI started the hook in continuous integration, where it
// is always headless. Of GitHub's variables it passes on only one.
func runsInCI(getenv func(string) string) bool {
	isCI := getenv("CI") == "true" || getenv("GITHUB_ENV") != ""
	return isCI && getenv("GEMINI_SESSION_ID") != ""
}
