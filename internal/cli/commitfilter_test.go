package cli

import (
	"slices"
	"strings"
	"testing"

	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/projector/sessions"
)

func (c *checkout) wantSessions(want string, flags ...string) {
	c.Helper()
	var ids []string
	for _, s := range rowsOf[sessions.Session](c, append([]string{"sessions"}, flags...)...) {
		ids = append(ids, s.ID)
	}
	slices.Sort(ids)
	if got := strings.Join(ids, " "); got != want {
		c.Errorf("sessions %v lists %q; want %q", flags, got, want)
	}
}

func (c *checkout) wantSessionsOf(revision, want string) {
	c.Helper()
	c.wantSessions(want, "--commit", c.sh("git rev-parse "+revision))
}

func TestSessionsOfACommit(t *testing.T) {
	for name, try := range map[string]func(c *checkout){
		"the agent committed": func(c *checkout) {
			c.save("cart.go", totalFunc)
			c.turn("a", "Commit").bash("git add cart.go && git commit -m Total")
			c.turn("b", "Look").bash("git log --oneline")
			hash := c.sh("git rev-parse HEAD")
			c.wantSessionsOf("HEAD~", "")
			c.wantSessions("a", "--commit", "HEAD", "--project", c.top)
			c.sh("rm -rf .git")
			for _, name := range []string{hash, hash[:5], strings.ToUpper(hash[:9])} {
				c.wantSessions("a", "--commit", name)
			}
		},
		"git printed no hash": func(c *checkout) {
			c.turn("a", "Commit").bash("git commit -q --allow-empty -m Release")
			c.sh("git commit -q --allow-empty -m Release")
			c.wantSessionsOf("HEAD~", "a")
			c.wantSessionsOf("HEAD", "")
		},
		"the commit failed": func(c *checkout) {
			c.turn("a", "Commit").bash("git commit -m Total; true")
			c.save("cart.go", totalFunc)
			c.wantSessions("", "--commit", c.commit("Total"))
		},
		"a person committed the lines": func(c *checkout) {
			c.turn("a", "Total").write("cart.go", totalFunc)
			first := c.commit("Total")
			c.turn("b", "Ship").edit("cart.go", totalFunc, totalFunc+shippingFunc)
			c.turn("c", "Coupons").write("coupon.go", discountFunc)
			second := c.commit("More")
			c.change("cart.go", "addPrices", "sumOfPrices")
			c.wantSessions("", "--commit", c.commit("Rename"))
			c.wantSessions("a", "--commit", first)
			c.wantSessions("b c", "--commit", second)
		},
		"a person committed an edit within a line": func(c *checkout) {
			c.save("cart.go", totalFunc)
			c.commit("Total")
			c.turn("a", "Round up").edit("cart.go", "HalfEven", "Up")
			c.wantSessions("a", "--commit", c.commit("Round up"))
		},
		"a person committed a removal": func(c *checkout) {
			c.save("cart.go", totalFunc+shippingFunc)
			c.commit("Cart")
			c.turn("a", "No shipping").edit("cart.go", shippingFunc, "")
			c.wantSessions("a", "--commit", c.commit("Drop shipping"))
		},
		"a person repeated the agent's earlier lines": func(c *checkout) {
			c.turn("a", "Total").write("cart.go", totalFunc+shippingFunc)
			c.commit("Cart")
			c.change("cart.go", shippingFunc, shippingFunc+strings.Replace(totalFunc, "total", "subtotal", 1))
			c.wantSessions("", "--commit", c.commit("Subtotal"))
		},
		"a person moved the lines": func(c *checkout) {
			c.turn("a", "Add it").write("cart.go", totalFunc+shippingFunc)
			c.commit("Cart")
			c.save("cart.go", totalFunc)
			c.save("post.go", shippingFunc)
			c.wantSessions("", "--commit", c.commit("Split"))
		},
		"the hash changed": func(c *checkout) {
			c.sh("git checkout -qb topic")
			c.save("cart.go", totalFunc)
			c.turn("a", "Commit").bash("git add cart.go && git commit -m Total")
			c.save("post.go", shippingFunc)
			c.turn("b", "Commit").bash("git add post.go && git commit -m Shipping")
			c.sh("git checkout -q main && git commit -q --allow-empty -m Other")
			c.sh("git rebase -q main topic")
			c.wantSessionsOf("topic~", "a")
			c.sh("git commit -q --amend -m Postage")
			c.wantSessionsOf("topic", "b")
			c.sh("git checkout -q main && git merge -q --squash topic && git commit -qm Checkout")
			c.wantSessionsOf("main", "a b")
			c.sh("git reflog expire --expire=now --all && git gc -q --prune=now")
			c.wantSessionsOf("topic~", "a")
		},
	} {
		t.Run(name, func(t *testing.T) {
			if name != "the agent committed" {
				testenv.Slow(t)
			}
			try(newCheckout(t))
		})
	}
}

func TestSessionsByBranchAndByAHeredocsFile(t *testing.T) {
	c := newCheckout(t)
	c.turn("a", "Branch").bash("git switch -c fix/cart && git switch main")
	c.sh("git switch -qc cart")
	c.turn("b", "Total").bash("cat > cart.go <<'EOF'\n" + totalFunc + "EOF")
	c.wantSessions("a", "--branch", "fix/cart")
	c.wantSessions("a", "--branch", "main")
	c.wantSessions("b", "--branch", "refs/heads/cart")
	c.wantSessions("b", "--file", "cart.go")
	for _, flags := range [][]string{{"--commit", ""}, {"--branch", ""}, {"--commit", "no such thing"}, {"--commit", "--all"}} {
		if _, err := c.try(append([]string{"sessions"}, flags...)...); err == nil {
			t.Errorf("sessions %q is taken", flags)
		}
	}
}

func TestSearchFindsCodeAndCommits(t *testing.T) {
	c := newCheckout(t)
	c.turn("a", "Add it").write("cart.go", totalFunc)
	c.turn("a", "Save it").bash("git add cart.go && git commit -m Total")
	hash := c.sh("git rev-parse HEAD")
	c.turn("b", "What is "+hash+"?").call("Write", fields{"file_path": c.path("post.go"), "content": shippingFunc}, func() (any, string) { return nil, "EACCES" })
	for query, want := range map[string]string{
		"RoundHalfEven": "code", "round half even": "code", `"sum := addPrices(items)"`: "code", hash: "commit", hash[:7]: "commit",
		"lookUpZone": "", `"items addPrices"`: "",
	} {
		hits := rowsOf[sessions.Hit](c, "search", query)
		if want == "" && len(hits) == 0 {
			continue
		}
		if len(hits) == 0 || hits[0].SessionID != "a" || hits[0].Field != want || len(hits[0].Matches) == 0 {
			t.Errorf("%s finds %+v; want %q first", query, hits, want)
		}
	}
}
