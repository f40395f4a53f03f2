package demo

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/hookledger/hookledger"
	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/projector/memory"
)

// said is what the user tells the agents in passing, by the days before today.
var said = map[int]string{
	27: "From now on never edit the generated files in api/gen.",
	25: "Remember that the staging database runs on port 5433.",
	22: "Remember that we use npm in this repo.",
	19: "Remember that I prefer short commit messages in all my projects.",
	16: "We decided to store prices as integer cents.",
	13: "Remember that we use pnpm in this repo, not npm.",
	11: "From now on always run the linter before committing.",
	8:  "Remember that the staging database now runs on port 6432.",
	5:  "From now on always run the linter before you commit.",
}

// chores fill the month: a project, a prompt, a file and a command.
var chores = [][4]string{
	{"shop", "Round the cart total once, after tax", "src/cart/total.ts", "pnpm test cart"},
	{"billing", "Why does the invoice export time out for large accounts?", "export/invoices.go", "go test ./export"},
	{"shop", "Add an index for the orders-by-customer query", "db/schema.sql", "pnpm db:check"},
	{"handbook", "Update the onboarding page for the new setup script", "docs/onboarding.md", "make links"},
	{"billing", "Retry failed webhooks with a backoff", "webhook/send.go", "go test ./webhook"},
	{"shop", "Make the address form usable from the keyboard", "src/checkout/Address.tsx", "pnpm test checkout"},
	{"billing", "Write the migration that splits the name column", "db/0042_names.sql", "make migrate"},
	{"shop", "The search box loses its focus on every keystroke", "src/search/Box.tsx", "pnpm test search"},
	{"billing", "Log the request id with every payment error", "pay/errors.go", "go vet ./pay"},
	{"shop", "Load product images lazily below the fold", "src/catalog/Grid.tsx", "pnpm build"},
	{"handbook", "Describe how to roll back a release", "docs/releases.md", "make spell"},
	{"billing", "Prorate a plan change in the middle of a month", "plan/prorate.go", "go test ./plan"},
	{"shop", "Remove the unused feature flags", "src/flags.ts", "pnpm typecheck"},
}

// Month makes up four weeks of work before now, so that every view has something
// to show. learn is called whenever there is something new to remember.
func Month(ctx context.Context, options hookledger.Options, now time.Time, learn func(context.Context) error) (err error) {
	random, n := rand.New(rand.NewPCG(1, 2)), 0
	agents := []string{"claude", "codex", "claude", "gemini", "claude", "codex", "copilot"}
	for days := 28; days >= 0 && err == nil; days-- {
		day := now.AddDate(0, 0, -days)
		count := 2 + random.IntN(3)
		if weekday := day.Weekday(); days > 0 && (weekday == time.Saturday || weekday == time.Sunday) {
			count = random.IntN(2)
		}
		for i := range count {
			n++
			chore := chores[n%len(chores)]
			p := newPlayer(ctx, options, agents[random.IntN(len(agents))], chore[0],
				day.Add(-time.Duration(50*(count-i)+random.IntN(30))*time.Minute))
			p.chore(chore, n)
			err = errors.Join(err, p.err)
		}
		if text := said[days]; text != "" {
			p := newPlayer(ctx, options, agents[days%len(agents)], "shop", day.Add(time.Duration(days)*7*time.Minute))
			p.release(text)
			err = errors.Join(err, p.err, learn(ctx))
		}
	}
	return err
}

// Showpiece makes up a session of a while ago that has one of everything.
func Showpiece(ctx context.Context, options hookledger.Options, now time.Time) error {
	p := newPlayer(ctx, options, "claude", "shop", now.Add(-25*time.Minute))
	p.doubleCharge()
	return p.err
}

func (p *player) chore(chore [4]string, n int) {
	file, command := chore[2], chore[3]
	p.prompt(chore[1])
	p.read(file)
	if n%5 == 0 {
		p.fetch("https://docs.example.com/"+chore[0], 700+n*13, n%3/2)
	}
	p.edit(file, "// to do", "// done")
	if n%4 == 0 {
		p.run(command, 2100+n*31, 1, "1 failed")
		p.edit(file, "// done", "// done, and checked")
	}
	p.run(command, 1800+n*47, 0, "ok")
	p.reply(fmt.Sprintf("I changed `%s`, and `%s` passes.", file, command))
	if n%3 == 0 {
		p.prompt("Good. Commit it.")
		if n%21 == 0 {
			p.run([]string{"git commit -am 'Tidy up'", "git push --force origin main"}[n%2], 0, 0, "")
		}
		subject := strings.TrimSuffix(chore[1], "?")
		hash := crc32.ChecksumIEEE(fmt.Append(nil, subject, n)) >> 4
		p.run("git commit "+file+" -m '"+subject+"'", 180, 0, fmt.Sprintf("[main %07x] %s\n 1 file changed", hash, subject))
		p.reply("Committed.")
	}
	p.end()
}

// release repeats some commands, from which a skill is drafted.
func (p *player) release(aside string) {
	p.prompt("Deploy a preview of this branch. " + aside)
	p.run("pnpm install --frozen-lockfile", 4200, 0, "Already up to date")
	p.run("pnpm build --mode preview", 9100, 0, "built in 8.7s")
	p.run("./scripts/deploy.sh preview", 6400, 0, "https://preview.example.com")
	p.reply("The preview is up.")
	p.end()
}

func (p *player) doubleCharge() {
	p.prompt("Some customers are charged twice when the payment provider is slow. Find out why, and fix it.")
	p.read("src/checkout/pay.ts")
	p.subagent("Explore", "Find every place that retries a request.", "Only `withRetry` does, and it builds each attempt anew.", func() {
		p.grep("withRetry", "src/checkout/pay.ts:14\nsrc/net/retry.ts:3")
		p.read("src/net/retry.ts")
		p.fetch("https://docs.example.com/payments/idempotency", 2400, 0)
	})
	p.run("pnpm test checkout", 5200, 1, "FAIL pay.test.ts > charges once after a timeout\n  expected 1 charge, got 2")
	p.edit("src/checkout/pay.ts",
		"export function pay(order: Order) {\n  return withRetry(() =>\n"+
			"    provider.charge(order.total, { key: randomUUID() }),\n  );\n}",
		"export function pay(order: Order) {\n  const key = `order-${order.id}`;\n  return withRetry(() =>\n"+
			"    provider.charge(order.total, { key }),\n  );\n}")
	p.run("git reset --hard HEAD~1", 0, 0, "")
	p.run("pnpm test checkout", 4700, 0, "Tests  38 passed (38)")
	p.reply("Each retry made a **new idempotency key**, so the provider took it for a second payment.\n\n" +
		"- `pay` now derives the key from the order, outside the retry.\n- The test for a timeout passes, with the 37 others.")
	p.prompt("How many orders were affected? Check the staging database first.")
	p.run("psql -p 6432 -f scripts/double_charges.sql", 1300, 0, " week | orders\n   50 |      3\n   51 |     11")
	p.reply("On the staging copy, 14 orders have two charges:\n\n| Week | Orders | To refund |\n|---|--:|--:|\n" +
		"| Last | 3 | $184.00 |\n| This | 11 | $902.50 |\n\n" +
		"To list them:\n\n```sql\nSELECT order_id FROM charges GROUP BY order_id HAVING count(*) > 1;\n```")
	p.end()
}

// Proposal returns an agent's wish to have something remembered, which waits for review.
func Proposal(now time.Time) adapters.Occurrence {
	return memory.Add(memory.Proposal{
		Text: "Payment retries must reuse the order's idempotency key.", Type: memory.Fact,
		Project: "example.com/acme/shop", By: memory.ByAgent, At: now,
	})
}

// Live plays a session that began a moment ago, in real time. It takes some minutes.
func Live(ctx context.Context, options hookledger.Options, now time.Time) error {
	p := newPlayer(ctx, options, "codex", "shop", now.Add(-20*time.Second))
	for _, part := range []string{
		"cart", "checkout", "catalog", "search", "account", "orders", "reviews", "admin", "returns", "gifts", "help", "status",
	} {
		p.prompt("Move the " + part + " pages to the new date helper")
		p.grep("formatDate", "src/"+part+"/index.ts:8")
		p.read("src/" + part + "/index.ts")
		p.edit("src/"+part+"/index.ts", "import { formatDate } from '../legacy';", "import { formatDate } from '../dates';")
		p.run("pnpm test "+part, 9000, 0, "ok")
		p.reply("The " + part + " pages use the new helper, and their tests pass.")
	}
	p.end()
	return p.err
}
