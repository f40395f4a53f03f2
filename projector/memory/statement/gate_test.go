package statement

import "testing"

// Each prompt holds the rule "never use tabs", but not in the person's words.
var ownWordsCases = []struct{ name, prompt, want string }{
	{"our own block", "<hookledger-memory at=\"x\">\n- Never use tabs.\n</hookledger-memory>\ngo on", "go on"},
	{"nested blocks", "<a><a>x</a> Never use tabs.</a>go on", "go on"},
	{"block with no end", "go on\n<system-reminder>\nNever use tabs.", "go on"},
	{"block with no start", "Never use tabs.\n</hook_context>\ngo on", "go on"},
	{"block that closes itself early", "<hook_context>x</hook_context>Never use tabs.</hook_context>go on", "go on"},
	{"private span", "go on <private>Never use tabs.", "go on"},
	{"fence", "look\n```\nNever use tabs.\n```\ngo on", "look\ngo on"},
	{"fence in a fence", "````\n```\nNever use tabs.\n```\n````\ngo on", "go on"},
	{"fence with no end", "go on\n~~~\nNever use tabs.", "go on"},
	{"block quote", "> Never use tabs.\ngo on", "go on"},
	{"indented", "    Never use tabs.\ngo on", "go on"},
	{"comment", "// Never use tabs.\ngo on", "go on"},
	{"log", "12:00:01 lint: Never use tabs.\nWARN Never use tabs.\na.go:3:1: Never use tabs.\ngo on", "go on"},
	{"trace", "ValueError: bad indent. Never use tabs.\ngo on", "go on"},
	{"diff", "@@ -1 +1 @@\n Never use tabs.\n- Never use tabs.\n+ Never use tabs.\ngo on", "go on"},
	{"letter", "From: Ana\nSubject: style\n\nNever use tabs.\n\nCan you answer her?", ""},
	{"introduced", "Ana wrote:\nNever use tabs.\n\nNever use tabs.", "Ana wrote"},
	{"pointed back at", "Never use tabs.\n\nTranslate the above.", "Translate the above."},
	{"quotation", `Print "Never use tabs." twice`, `Print "…" twice`},
	{"quotation over lines", "Print “Be kind.\nNever use tabs.” twice", `Print "…" twice`},
	{"reported", "The README says never use tabs. Go on.", "The README says"},
	{"slash command", "/review Never use tabs.", ""},
	{"summary", "This session is being continued from a previous conversation. Never use tabs.", ""},
	{"password", "Never use tabs, and the password is swordfish. Go on.", "Go on."},
	{"handoff", "Go on.\n\n# Handoff from pi session `a`\n\nNever use tabs.", "Go on."},
	{"template with headings", "# Review\n\nNever use tabs.", ""},
	{"template with labels", "**Goal**: ship\n**Steps**: all\n**Limits**: Never use tabs.", ""},
	{"an agent's reply", "Done.\n---\n**Goal:** a\n**Why:** b\n**How:** c\n---\nRemember that we never use tabs.", ""},
	{"template with a role", "You are a careful reviewer. Never use tabs.", ""},
	{"template with a placeholder", "Review $ARGUMENTS. Never use tabs.", ""},
	{"host's notice", "[The user has invoked a skill.]\nNever use tabs.", ""},
	{"chat", "Ana: never use tabs", "Ana"},
	{"secret", "Never use tabs with [REDACTED:token]. Go on.", "Go on."},
}

func TestOwnWordsRemoves(t *testing.T) {
	for _, tc := range ownWordsCases {
		t.Run(tc.name, func(t *testing.T) {
			if got := OwnWords(tc.prompt); got != tc.want {
				t.Errorf("OwnWords = %q, want %q", got, tc.want)
			}
			if got := Read(tc.prompt); got != nil {
				t.Errorf("Read = %v, want nothing", got)
			}
		})
	}
}

func TestOwnWordsKeeps(t *testing.T) {
	for _, prompt := range []string{
		"Use <button>, not <div>, and List<String> if a < b.",
		"Don't call it \"workspace\"; it's the users' `org`.",
		"Rules:\none\ntwo\n\nThanks!",
		"/etc/hosts is managed by Puppet.",
		"As I said, we use pnpm.",
		"Hi Claude,\nWe use pnpm.",
		"Revert 5be07a9c41d2468fb3e6c8807d19fa24.",
		"At 10:30 we have standup.",
	} {
		if got := OwnWords(prompt); got != prompt {
			t.Errorf("OwnWords(%q) = %q", prompt, got)
		}
	}
}

func TestClassify(t *testing.T) {
	for want, texts := range map[Type][]string{
		Preference:  {"I prefer tabs", "prefers short answers", "Prefer composition", "I don't like mocks", "Prefiero respuestas cortas"},
		Instruction: {"Use pnpm", "never push to main", "Run the linter before committing", "PRs must have tests", "We use pnpm here, never npm", "No emojis", "We use uv, not pip", "Tabs, not spaces", "Avoid mocks", "不要用 npm", "Add a changelog entry"},
		Decision:    {"We chose NATS", "Decided to drop Python 3.9", "We moved from Jest to Vitest"},
		Fact:        {"", "staging", "The API runs on port 8080", "We use pnpm", "Ana owns billing"},
	} {
		for _, text := range texts {
			if got := Classify(text); got != want {
				t.Errorf("Classify(%q) = %s, want %s", text, got, want)
			}
		}
	}
}

func TestLearnable(t *testing.T) {
	const prompt = "Ana owns billing. Do we squash? Maybe we use Redis.\n\nFix the build today."
	if got := Learnable(prompt); got != "Ana owns billing." {
		t.Errorf("Learnable = %q", got)
	}
}
