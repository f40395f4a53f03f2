package statement

import (
	"slices"
	"strings"
	"testing"
)

// extractCases pins, by category, the exact statements of a prompt, each
// written as "type: text", with "global " in front where that is set.
var extractCases = map[string][][]string{
	"filler and requests are removed": {
		{"btw I prefer small modules, can you split this one?", "preference: I prefer small modules."},
		{"Remember that the queue is FIFO.", "fact: The queue is FIFO."},
		{"ok so we use pnpm here can you fix the lockfile", "fact: We use pnpm here."},
		{"Fix the typo. Also, never push to main, thanks", "instruction: Never push to main."},
		{"Invoices are numbered per year. Remember that.", "fact: Invoices are numbered per year."},
		{"From now on, could you keep replies short?", "instruction: From now on, could you keep replies short."},
	},
	"names keep their spelling": {
		{"Never pass --no-verify.", "instruction: Never pass --no-verify."},
		{"Always run `go test ./...` before committing.", "instruction: Always run `go test ./...` before committing."},
		{"Never edit **/*.pb.go", "instruction: Never edit **/*.pb.go."},
		{"**Never** commit secrets.", "instruction: Never commit secrets."},
		{"pnpm is our package manager", "fact: pnpm is our package manager."},
		{"Always name branches <ticket-id>/short-title", "instruction: Always name branches <ticket-id>/short-title."},
	},
	"a statement stands alone": {
		{"We release from the stable branch. Never rebase it.", "fact: We release from the stable branch. Never rebase it."},
		{"We chose NATS. Kafka needs a bigger team.", "decision: We chose NATS. Kafka needs a bigger team."},
		{"Never do that again."},
		{"We use Go. I prefer short names.", "fact: We use Go.", "preference: I prefer short names."},
		{"Never deploy on Fridays, unless it is a hotfix.", "instruction: Never deploy on Fridays, unless it is a hotfix."},
		{"Never use floats for money,\nbecause they round.", "instruction: Never use floats for money, because they round."},
	},
	"headings govern their lists": {
		{"House rules:\n- squash before merging\n- no emojis", "instruction: Squash before merging.", "instruction: No emojis."},
		{"For this PR only:\n- never touch the schema\n- always use the mock"},
		{"Do the following:\n- add a flag\n- write tests"},
	},
	"only the person makes it global": {
		{"In all my projects, use tabs.", "global instruction: In all my projects, use tabs."},
		{"Always sign commits. That goes for all my repos.", "global instruction: Always sign commits. That goes for all my repos."},
		{"Always use tabs everywhere.", "instruction: Always use tabs everywhere."},
		{"Always install tools globally.", "instruction: Always install tools globally."},
		{"我的所有项目都用 MIT 协议。", "global instruction: 我的所有项目都用 MIT 协议。"},
	},
	"questions":        {{"Do we always squash?"}, {"why do we use yarn"}, {"We use pnpm, right?"}, {"我们用 pnpm 吗"}},
	"scoped to now":    {{"For now, always use the mock."}, {"Never push today."}, {"Always use the mock, just for this PR."}, {"Vorerst nie pushen."}},
	"hypotheticals":    {{"Imagine a new team. We use Rust. We never test."}, {"Maybe we use Redis."}, {"If we switched to Bun, builds would be faster."}},
	"complaints":       {{"It always crashes."}, {"The job never finishes."}, {"I always forget the flag."}, {"Siempre falla el login."}},
	"idioms":           {{"Never mind."}, {"As always, thanks."}, {"Better late than never."}},
	"details of tasks": {{"Write a parser. Never allocate in the loop."}, {"Always show the spinner while loading."}},
	"other languages": {
		{"记住，我们用 Gradle。", "fact: 我们用 Gradle。"},
		{"Por cierto, usamos Maven.", "fact: Usamos Maven."},
		{"Übrigens, wir nutzen Bazel.", "fact: Wir nutzen Bazel."},
		{"Nous avons décidé de garder Django.", "decision: Nous avons décidé de garder Django."},
		{"Nunca faça push na main.", "instruction: Nunca faça push na main."},
		{"今後は絵文字を使わないでください。", "instruction: 今後は絵文字を使わないでください。"},
	},
}

func TestExtract(t *testing.T) {
	for category, rows := range extractCases {
		t.Run(category, func(t *testing.T) {
			for _, row := range rows {
				var got []string
				for _, s := range Extract(row[0]) {
					line := string(s.Type) + ": " + s.Text
					if s.Global {
						line = "global " + line
					}
					got = append(got, line)
				}
				if !slices.Equal(got, row[1:]) {
					t.Errorf("Extract(%q) = %q, want %q", row[0], got, row[1:])
				}
			}
		})
	}
}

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
	{"letter", "From: Ana\nSubject: style\n\nNever use tabs.\n\nCan you answer her?", "Can you answer her?"},
	{"introduced", "Ana wrote:\nNever use tabs.\n\nNever use tabs.", "Ana wrote:"},
	{"pointed back at", "Never use tabs.\n\nTranslate the above.", "Translate the above."},
	{"quotation", `Print "Never use tabs." twice`, `Print "…" twice`},
	{"quotation over lines", "Print “Be kind.\nNever use tabs.” twice", `Print "…" twice`},
	{"reported", "The README says never use tabs. Go on.", "Go on."},
	{"slash command", "/review Never use tabs.", ""},
	{"expanded command", "<command-name>/x</command-name>\nNever use tabs.", ""},
	{"summary", "This session is being continued from a previous conversation. Never use tabs.", ""},
	{"secret", "Never use tabs with [REDACTED:token]. Go on.", "Go on."},
}

func TestOwnWordsRemoves(t *testing.T) {
	for _, tc := range ownWordsCases {
		t.Run(tc.name, func(t *testing.T) {
			if got := OwnWords(tc.prompt); got != tc.want {
				t.Errorf("OwnWords = %q, want %q", got, tc.want)
			}
			if got := Extract(tc.prompt); got != nil {
				t.Errorf("Extract = %v, want nothing", got)
			}
		})
	}
}

func TestOwnWordsKeeps(t *testing.T) {
	for _, prompt := range []string{
		"Use <button>, not <div>, and List<String> if a < b.",
		"Don't call it \"workspace\"; it's the users' `org`.",
		"Rules:\n- one\n- two\n\nThanks!",
		"/etc/hosts is managed by Puppet.",
		"As I said, we use pnpm.",
		"Hi Claude,\nWe use pnpm.",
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
		Instruction: {"Use pnpm", "never push to main", "Run the linter before committing", "PRs must have tests", "No emojis", "不要用 npm", "Add a changelog entry"},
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

func TestOrdinaryRequestsGiveNothing(t *testing.T) {
	for _, prompt := range ordinaryRequests(t) {
		if got := Extract(prompt); got != nil {
			t.Errorf("Extract(%q) = %v", prompt, got)
		}
	}
}

func TestCuesAreWellFormed(t *testing.T) {
	all := alphabetic()
	for _, l := range append(all[:], &chinese, &japanese) {
		for _, list := range l.cues() {
			for text := range phrases(list) {
				if strings.ContainsAny(text, "(|)") || len(tokenize(text)) == 0 {
					t.Errorf("cue %q is malformed", text)
				}
			}
		}
	}
}
