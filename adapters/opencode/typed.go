package opencode

import (
	"slices"
	"strings"

	"github.com/hookledger/hookledger/adapters/transcript"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/normalize"
)

// textOf joins the text of a message's parts, but for those that OpenCode marks as its own.
func textOf(parts []normalize.Value) string {
	var texts []string
	for _, part := range parts {
		if text := part.Text(); text != "" {
			texts = append(texts, text)
		}
	}
	return strings.Join(texts, "\n")
}

// promptOf reads a user's message. Plugins add notices to one, as parts that the model is not sent.
func promptOf(parts []normalize.Value) envelope.Data {
	prompt := envelope.Data{Prompt: unquotePrompt(textOf(parts))}
	isNotice := func(part normalize.Value) bool { return part.Get("ignored").Bool() }
	if slices.ContainsFunc(parts, isNotice) {
		prompt.Typed = unquotePrompt(textOf(slices.DeleteFunc(slices.Clone(parts), isNotice)))
		prompt.Generated = prompt.Typed == ""
	}
	return prompt
}

// unwrap turns /init and a skill back into their commands. Nothing in a prompt
// marks a command of the user's own, which only the shim can tell.
func unwrap(prompt string) string {
	isInit := transcript.StartsWithAny(prompt,
		"Create or update `AGENTS.md` for this repository.\n", "Please analyze this codebase and create an AGENTS.md file containing")
	if isInit {
		return "/init"
	}
	_, footer, isSkill := strings.Cut(prompt, "\n\nBase directory for this skill: ")
	dir, footer, _ := strings.Cut(footer, "\n")
	_, arguments, complete := strings.Cut(footer, "are relative to this base directory.")
	if isSkill && complete {
		name := dir[strings.LastIndexAny(dir, `/\`)+1:]
		return strings.TrimSpace("/" + name + " " + strings.TrimSpace(arguments))
	}
	if line, ok := strings.CutSuffix(prompt, "\n"); ok { // older versions of "opencode run" add it behind their quotes
		return unquotePrompt(line)
	}
	return prompt
}

// unquotePrompt removes the quotes that `opencode run` puts round an argument
// that holds a space.
func unquotePrompt(text string) string {
	quoted := len(text) >= 2 && text[0] == '"' && text[len(text)-1] == '"'
	if !quoted || !strings.Contains(text, " ") {
		return text
	}
	inner := text[1 : len(text)-1]
	if strings.Count(inner, `"`) != strings.Count(inner, `\"`) {
		return text
	}
	return strings.ReplaceAll(inner, `\"`, `"`)
}
