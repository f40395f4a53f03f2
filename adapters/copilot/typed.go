package copilot

import (
	"strings"

	"github.com/hookledger/hookledger/adapters/transcript"
)

// contextTags are the elements that Copilot puts round a prompt.
var contextTags = []string{
	"current_datetime", "reminder", "system_reminder", "system_notification", "skill-context", "tagged_files",
	"ide_selection", "agent_instructions",
}

// unwrap returns what a person typed of a prompt. Hooks get a command or a skill as it was expanded.
func unwrap(prompt string) string {
	prompt = transcript.WithoutElements(prompt, contextTags...)
	prompt = strings.TrimSpace(strings.TrimPrefix(prompt, "[[PLAN]]"))
	switch {
	case strings.HasPrefix(prompt, "You have not yet marked the task as complete"):
		return ""
	case strings.HasPrefix(prompt, "Analyze this codebase and create a .github/copilot-instructions.md"):
		return "/init"
	}
	for _, form := range skillForms {
		rest, isSkill := strings.CutPrefix(prompt, form.beforeName)
		if isSkill {
			name, rest, _ := strings.Cut(rest, `"`)
			_, arguments, _ := strings.Cut(rest, form.beforeArguments)
			return strings.TrimSpace("/" + strings.TrimPrefix(name, "/") + " " + strings.TrimSpace(arguments))
		}
	}
	return prompt
}

// skillForms are the sentences that "/NAME ARGUMENTS" has been expanded into.
var skillForms = [...]struct{ beforeName, beforeArguments string }{
	{`Use the skill tool to invoke the "`, "to help with:"},
	{`The user explicitly invoked the "`, "Follow its instructions now."},
}
