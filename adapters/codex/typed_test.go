package codex

import "testing"

func TestUnwrap(t *testing.T) {
	for _, c := range []struct{ prompt, typed string }{
		{"Use $review on <skills> and <b>this</b>", "Use $review on <skills> and <b>this</b>"},
		{"# Context from my IDE setup:\n\n## Active selection of the file:\n## My request for Codex:\nNever prune.\n## My request for Codex:\nFix it\n", "Fix it"},
		{"\n# Files mentioned by the user:\n\n## a.png: /a.png\n\n## My request:\nLook", "Look"},
		{"Write this:\n## My request:\nA raise", "Write this:\n## My request:\nA raise"},
		{"# AGENTS.md instructions for /w\n\n<INSTRUCTIONS>Always lint.</INSTRUCTIONS>", ""},
		{"<environment_context>\n<cwd>/w</cwd>\n</environment_context>", ""},
		{"<hook_prompt hook_run_id=\"1\">Always test.</hook_prompt>", ""},
		{"[$review](/skills/review/SKILL.md) the [$5] fee", "$review the [$5] fee"},
		{"PLEASE IMPLEMENT THIS PLAN:\nNever push.", ""},
		{"Generate a file named AGENTS.md that serves as a contributor guide for this repository.", "/init"},
	} {
		if got := New().Traits.Unwrap(c.prompt); got != c.typed {
			t.Errorf("Unwrap(%q) = %q, want %q", c.prompt, got, c.typed)
		}
	}
}
