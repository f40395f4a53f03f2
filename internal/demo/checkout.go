package demo

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/hookledger/hookledger"
	"github.com/hookledger/hookledger/internal/gitx"
	"github.com/hookledger/hookledger/internal/rescue"
)

// The files of a Checkout, from its top.
const (
	// BlamedFile is written by two agents and a person.
	BlamedFile = "src/cart.js"
	// LostFile is the person's own, was never committed, and is deleted by an agent.
	LostFile = "notes/launch.md"
)

const launchNotes = `# Launch
- Announce free shipping on Monday.
- Ask the warehouse about returns.
`

const cartTotal = `export function total(items) {
  const goods = items.reduce((sum, item) => sum + item.cents, 0);
  return goods + SHIPPING_CENTS;
}
`

// A Checkout is a small project on disk. Its sessions are made up, but their calls
// really change its files, so that restore and blame have something to work on.
type Checkout struct {
	// Dir is a scratch folder.
	Dir    string
	Getenv func(string) string
	// NewKeeper returns what copies the files that one call would destroy.
	NewKeeper func() *rescue.Keeper
}

// Play makes the project, and has two agents work on it in the minutes before now.
func (c Checkout) Play(ctx context.Context, options hookledger.Options, now time.Time) error {
	if err := c.write(LostFile, launchNotes); err != nil {
		return err
	}
	c.initGit(ctx)

	p := c.newPlayer(ctx, options, "claude", now.Add(-9*time.Minute))
	p.prompt("Add a function that totals the cart")
	input := map[string]string{"file_path": c.path(BlamedFile), "content": cartTotal}
	p.perform(firing{Tool: "Write", Input: input}, 40, func() error { return c.write(BlamedFile, cartTotal) })
	p.reply("`total` in `src/cart.js` adds up the items and the shipping.")
	p.end()

	const header, byHand = "export function", "const SHIPPING_CENTS = 499;\n\n"
	if err := cmp.Or(p.err, c.replace(BlamedFile, header, byHand+header)); err != nil {
		return err
	}

	p = c.newPlayer(ctx, options, "codex", now.Add(-time.Minute))
	p.prompt("Make shipping free for orders of $50 or more")
	const before, after = "  return goods + SHIPPING_CENTS;", "  if (goods >= 5000) return goods;\n  return goods + SHIPPING_CENTS;"
	input = map[string]string{"file_path": c.path(BlamedFile), "old_string": before, "new_string": after}
	p.perform(firing{Tool: "Edit", Input: input}, 45, func() error { return c.replace(BlamedFile, before, after) })
	p.reply("Orders of $50 or more now ship for free.")
	p.prompt("Clean up the files that the build does not need")
	input = map[string]string{"command": "rm -rf notes"}
	p.perform(firing{Tool: "Bash", Input: input}, 30, func() error { return os.RemoveAll(c.path("notes")) })
	p.reply("I removed `notes/`, which nothing imports.")
	p.end()
	return p.err
}

func (c Checkout) newPlayer(ctx context.Context, options hookledger.Options, agent string, start time.Time) *player {
	p := playerAt(ctx, options, agent, start)
	p.common.Cwd, p.newKeeper = c.Dir, c.NewKeeper
	p.fire("session.start", 0, firing{})
	return p
}

// initGit makes the folder a repository. Without git it stays a plain folder, in which restore and blame work too.
func (c Checkout) initGit(ctx context.Context) {
	git := gitx.New(c.Getenv, c.Dir)
	if _, err := git.Run(ctx, "init", "--initial-branch=main"); err == nil {
		_, _ = git.Run(ctx, "remote", "add", "origin", "https://"+projectPrefix+"shop.git") // it only names the project
	}
}

func (c Checkout) path(name string) string { return filepath.Join(c.Dir, filepath.FromSlash(name)) }

func (c Checkout) write(name, text string) error {
	return errors.Join(os.MkdirAll(filepath.Dir(c.path(name)), 0o700), os.WriteFile(c.path(name), []byte(text), 0o600))
}

func (c Checkout) replace(name, before, after string) error {
	text, err := os.ReadFile(c.path(name))
	if err != nil {
		return err
	}
	return c.write(name, strings.Replace(string(text), before, after, 1))
}
