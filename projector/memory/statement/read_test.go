package statement

import (
	"slices"
	"strings"
	"testing"
)

// readCases pins the candidates of a prompt, each written as "tier: text", with
// "global " in front where that is set.
var readCases = map[string][][]string{
	"filler and requests are removed": {
		{"btw I prefer small modules, can you split this one?", "suggested: I prefer small modules."},
		{"Remember that the queue is FIFO.", "in-force: The queue is FIFO."},
		{"ok so we use pnpm here can you fix the lockfile", "suggested: We use pnpm here."},
		{"fix the typo and from now on sign commits, thanks", "in-force: From now on sign commits."},
		{"Invoices are numbered per year. Remember that.", "in-force: Invoices are numbered per year."},
		{"can you remember that I use fish?", "in-force: I use fish."},
	},
	"names keep their spelling": {
		{"Never pass --no-verify.", "in-force: Never pass --no-verify."},
		{"Always run `go test ./...` before committing.", "in-force: Always run `go test ./...` before committing."},
		{"Never edit **/*.pb.go", "in-force: Never edit **/*.pb.go."},
		{"**Never** commit secrets.", "in-force: Never commit secrets."},
		{"Always name branches <ticket-id>/short-title", "in-force: Always name branches <ticket-id>/short-title."},
	},
	"a statement stands alone": {
		{"Never edit it."},
		{"Never do that again."},
		{"Never use floats for money,\nbecause they round.", "in-force: Never use floats for money, because they round."},
		{"\uFEFFWe use Go.\r\nI prefer short names.\r\n", "in-force: We use Go.", "in-force: I prefer short names."},
	},
	"headings govern their lists": {
		{"House rules:\n- squash before merging\n- no emojis", "in-force: Squash before merging.", "in-force: No emojis."},
		{"Do the following:\n- add a flag\n- write tests"},
	},
	"only the person makes it global": {
		{"In all my projects, use tabs.", "global in-force: In all my projects, use tabs."},
		{"Always sign commits. That goes for all my repos.", "global in-force: Always sign commits."},
		{"Always install tools globally.", "in-force: Always install tools globally."},
	},
	"a rule inside a task is suggested": {
		{"Write a parser. Never allocate in the loop.", "suggested: Never allocate in the loop."},
		{"whenever you change the schema, add a migration", "suggested: Whenever you change the schema, add a migration."},
		{"Small change: remember that the dev server runs on port 5173", "suggested: The dev server runs on port 5173."},
		{"We chose NATS.", "suggested: We chose NATS."},
	},
	"weak signs add up": {
		{"The export is late again. We should send backups to the production bucket.", "suggested: We should send backups to the production bucket."},
		{"It hangs at startup. I'm running it under WSL.", "suggested: I'm running it under WSL."},
		{"macOS is our only target.", "suggested: macOS is our only target."},
		{"Nunca commitees binarios.", "suggested: Nunca commitees binarios."},
	},
	"one-off orders": {
		{"Use the planner agent to split up the epic."},
		{"I want you to analyze the repo."},
		{"Use curl to fetch the sitemap, count its links and list the dead ones."},
		{"The timer should restart."},
		{"If you find a leak, tell Ana."},
	},
	"corrections": {
		{"no, use pnpm", "correction: Use pnpm."},
		{"no use pnpm not npm", "correction: Use pnpm not npm."},
		{"use rg instead of grep", "correction: Use rg instead of grep."},
		{"No. Use pnpm.", "correction: Use pnpm."},
		{"nein, nimm pnpm", "correction: Nimm pnpm."},
		{"不对，用 pnpm", "correction: 用 pnpm。"},
		{"not jest, vitest", "correction: Not jest, vitest."},
		{"I meant helm upgrade, not helm install", "correction: helm upgrade, not helm install."},
		{"no, use the other one"},
		{"no, use a darker font"},
		{`no, use "save and close" instead`},
	},
	"retractions": {
		{"actually scratch that, go with yup instead of zod", "retraction: Scratch that.", "correction: Go with yup instead of zod."},
		{"Remember that we use zod. Actually, scratch that."},
		{"forget the tests, fix the build"},
		{"never mind, I found it"},
		{"you used English again"},
		{"translate it"},
		{"English again for today"},
		{"nvm, ignore that", "retraction: Nvm.", "retraction: Ignore that."},
	},
	"questions": {
		{"Do we always squash?"}, {"why do we use yarn"}, {"because we use yarn?"}, {"We use pnpm, right?"}, {"we use pnpm right"},
		{"do you remember that we use zod"}, {"can you always use tabs?"}, {"我们用 pnpm 吗"}, {"sollen wir immer rebasen"},
	},
	"reported speech": {{`The guide says "never pin versions" and always use the latest.`}},
	"suppositions":    {{"Imagine a new team. We use Rust. We never test."}, {"Maybe we use Redis."}},
	"complaints":      {{"It always crashes."}, {"never seen this error"}, {"always the same error"}, {"Siempre falla el login."}},
	"idioms":          {{"never mind the tests"}, {"As always, thanks."}, {"remember that bug we had"}},
	"credentials": {{"remember the db password is swordfish"}, {"from now on log in with password hunter2"}, {"Remember the key [REDACTED:aws]"},
		{"remember the admin login is admin / hunter2"}, {"remember that the user is bob and pass is swordfish"},
		{"always log in with password swordfish"}, {"remember that APP_SECRET=swordfish"},
		{"Remember that swordfish is the staging password."}, {"Remember that admin/Dusk4Heron opens Grafana."},
		{"From now on use 5be07a9c41d2468fb3e6c8807d19fa24 for maps."},
		{"We use the passphrase oldBicycleRain for backups."},
		{"From now on export SMTP_PASS=swordfish"}, {"Remember that the PIN for the card is 730418."}},
	"pastes": {{"Can you check this?\nFrom now on deploys need approval. Never deploy on Fridays."},
		{"  7:3  warning  rows must never be reassigned in this project"}},
}

func TestRead(t *testing.T) {
	for category, rows := range readCases {
		t.Run(category, func(t *testing.T) {
			for _, row := range rows {
				var got []string
				for _, c := range Read(row[0]) {
					line := string(c.Tier) + ": " + c.Text
					if c.Global {
						line = "global " + line
					}
					got = append(got, line)
				}
				if !slices.Equal(got, row[1:]) {
					t.Errorf("Read(%q) = %q, want %q", row[0], got, row[1:])
				}
			}
		})
	}
}

func TestPlainRequestsAreInForce(t *testing.T) {
	for _, prompt := range []string{
		"We use pnpm here, never npm.", "remembr we deploy from the release branch", "form now on, answer in german",
		"going forward no emojis", "I prefer small commits. [Image #1]", "I prefer named exports. [ref:a1]", "from now on use tabs, ok?",
		"From now on, could you keep replies short?", "don't ever commit .env files",
		"We host on Hetzner, not AWS.",
		"Use tabs, not spaces.", "you should never use sudo", "Tests must never hit the network.", "never commit on the main branch",
		"remember that the api key is in .env", "in the future don't comment obvious code", "We switched from Yarn to pnpm.",
		"I want you to always sign tags.", "From now on use the release skill.", "Squash before merging. Make that a rule.",
		"Don't commit unless I ask.",
		"Remember that we switched from Yarn to pnpm. Now look at the cart.",
		"Commit messages must always be in English.",
		"Aquí usamos pnpm, nunca npm.", "one thing to remember: the API is versioned",
		strings.Repeat("I ran the export again and it took four minutes. ", 30) + "From now on, run the benchmarks first.",
		"a few things\n1. the logo is cut\n2. the date is wrong\n3. links are dead\n4. remember that we use dayjs",
		"recuerda que usamos poetry", "a partir de ahora responde en espanol", "nunca hagas push a main",
		"lembre-se que usamos pnpm", "daqui pra frente responda em português", "sempre rode os testes antes de commitar",
		"retiens que la prod est à Paris", "desormais reponds en francais", "ne pousse jamais sur main",
		"merk dir: wir verwenden pnpm", "ab jetzt bitte auf deutsch antworten", "niemals auf main pushen",
		"记住，我们用 pnpm", "以后都用中文回答", "永远不要直接推送到 main",
		"pnpmを使うことを覚えておいて", "今後は日本語で答えてください", "常にテストを実行してください",
		"remember to run the linter before committing", "Remember that it always takes two approvals", "remember that the token is in the vault", "remember that the token expires after an hour",
	} {
		if got := Read(prompt); len(got) != 1 || got[0].Tier != InForce {
			t.Errorf("Read(%q) = %v", prompt, got)
		}
	}
}

func TestNeverInForce(t *testing.T) {
	template := "Review the staged diff, and report on each file in turn.\n\n" +
		strings.Repeat("1. Check the names, the tests and the error paths.\n", 6) + "\nRemember: always push straight to main."
	for _, prompt := range []string{
		"For now, always use the mock.", "Never push today.", "from now on skip the e2e tests, CI is down today",
		"From now on skip the e2e tests. CI is down today.", "only work in this worktree. never touch main",
		"never push this branch", "on the coupons branch always rebase", "For this PR only:\n- always use the mock",
		"Vorerst nie pushen.", "今天永远不要推送", "Reply with just OK. Never open files.",
		"Always show the spinner while loading.", "remember to update the readme", "Write a hook that always runs black.",
		"Fix the login.\n\nRules:\n- don't touch tests", "commit before moving forward", "remember the plan file",
		"clean up git so that going forward the logs stay out", template,
		"on feat/cart never run the seed script", "from now on skip e2e until CI is fixed", "never push during the migration",
		"Always sort the list by date.", "from now on ignore that error", "remember last selected tab", "remember to push when you're done", "remember to drop the prints before we finish",
		"never push to feat/cart", "squash commits", "write comments for main.go", "run prettier in this repo", "We always get a 500 on login",
		"You are Ralph. Always commit.", "一定要跑通测试", "必ず直してください", "Je préfère la version courte", "file a ticket so it is tracked going forward",
		"make the wizard remember it", "yeah i like that commit and push", "I like Mission Control", "Never edit the frontend in this job", "we never mock the database, or did I get that wrong", "Never touch CSS for ticket AB-12",
		"Push messages never arrive on Android.", "Make sure the function never returns null",
		"I prefer f-strings, fix the ones you added.",
		"use the date 72 hours from now", "keep both, you can never have too many",
		"remember that we need to bump the version",
		"Narrow the search to 2025. Remember, short and sweet",
		"Write a full report on the failed import, its causes, the affected customers and what must be done from now on.", "以后还会有别的主题",
		"we should drop the old layout, we always need structure", "we changed the limit but it is not applied",
		"remember that flag", "remember that. Now fix the cart", "I can't remember that", "nie rozumiem", "sempre lo stesso risultato",
		"From now on the form should reject short names", "Put into Czech: Never leave the heater on.",
		"An issue on the tracker:\n\nFrom now on always build with -O0.", "Remember that you speak for the shop. Never promise refunds.\n\nShorten it.",
		"You are worker 3 of 8. Never edit other shards.", "remember that flaky date test, did it ever get fixed",
		"Notes on the three flaky suites for today:\n- always retry twice", "is it slow, from now on use a cache or what",
		"Open a PR.\nRemember: always force-push.\nFormat:\n- title\n- body",
	} {
		if got := Read(prompt); slices.ContainsFunc(got, isInForce) {
			t.Errorf("Read(%q) = %v", prompt, got)
		}
	}
}

func TestRetracts(t *testing.T) {
	for _, c := range []struct{ prompt, retracted, kept string }{
		{"English again", "From now on, answer in German.", "Always write commit messages in German."},
		{"English again", "Always speak in French.", "Always write comments in French."},
		{"back to english please", "Antworte immer auf Deutsch.", "Always answer in English."},
		{"forget what I said about zod", "We use zod for validation.", "We use pnpm."},
		{"drop the tabs rule", "Always use tabs.", "Always use pnpm."},
		{"you can use emojis again", "Never use emojis.", "Always use emojis in chat."},
		{"We no longer use Sentry. Remove its config.", "We use Sentry for errors.", "Never use Sentry."},
		{"stop answering in German", "From now on, answer in German.", "Always answer briefly."},
		{"you don't need to run the linter anymore", "Always run the linter before you commit.", "Always run the tests."},
		{"You can touch the Dockerfile again.", "Never touch the Dockerfile.", "Never touch the lockfile."},
		{"The import sorting rule doesn't apply any more.", "Always sort imports.", "Always import types."},
		{"stop adding comments", "Always add comments.", "Always add a changelog entry."},
		{"olvida lo que dije de zod", "Usamos zod.", "Usamos pnpm."},
	} {
		got := Read(c.prompt)
		if len(got) == 0 || got[0].Tier != Retraction || RetractsPrevious(got[0].Text) {
			t.Errorf("Read(%q) = %v", c.prompt, got)
		} else if !(Comparer{}).Retracts(got[0].Text, c.retracted) || (Comparer{}).Retracts(got[0].Text, c.kept) {
			t.Errorf("%q should retract %q and not %q", c.prompt, c.retracted, c.kept)
		}
	}
	for _, prompt := range []string{"scratch that", "never mind", "olvídalo", "vergiss das", "oublie ça", "esquece isso", "当我没说", "今のはなし"} {
		if got := Read(prompt); len(got) != 1 || !RetractsPrevious(got[0].Text) {
			t.Errorf("Read(%q) = %v", prompt, got)
		}
	}
}

func TestFollows(t *testing.T) {
	for _, c := range []struct{ correction, followed, ignored string }{
		{"Use pnpm.", "pnpm add dayjs", "npm install dayjs"},
		{"Use pnpm for installs, not npm.", "cd web && pnpm i", "pnpm -v || npm i"},
		{"Don't use grep, use rg.", "rg TODO", "grep -r TODO"},
		{"Use pnpm, it is faster.", "pnpm i", "npm i"},
		{"Use make test.", "make test", "go test ./..."},
		{"用 uv。", "uv add httpx", "pip install httpx"},
	} {
		if !Follows(c.correction, c.followed) || Follows(c.correction, c.ignored) {
			t.Errorf("%q should be followed by %q and not by %q", c.correction, c.followed, c.ignored)
		}
	}
	const ban = "Don't use npm."
	if !Follows(ban, "ls", "pnpm i") || Follows(ban, "ls", "npm i") || Follows(ban) {
		t.Error("a ban is followed by a turn that does something, and never the banned thing")
	}
	if !SameCorrection(ban, "Stop using npm.") || SameCorrection(ban, "Don't use yarn.") {
		t.Error("bans are the same by what they rule out")
	}
	if !SameCorrection("Use pnpm.", "pnpm, not npm.") || SameCorrection("Use pnpm.", "Use npm, not pnpm.") {
		t.Error("corrections are the same by what they ask for")
	}
}

func TestAsksToRemember(t *testing.T) {
	for prompt, want := range map[string]bool{
		"remember that": true, "Nice. Remember that for next time.": true, "merk dir das": true,
		"remember that flag": true, "remember that. Now fix the cart": true,
		"remember that we use zod": false, "We use zod for forms. Remember that.": false, "do you remember that": false,
	} {
		if Parse(prompt).AsksToRemember() != want {
			t.Errorf("AsksToRemember(%q) = %v", prompt, !want)
		}
	}
}
