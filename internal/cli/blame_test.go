package cli

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/projector/sessions"
)

// wantBlame takes a letter for each line: the first of its session's id, or a dot for nobody. Spaces are for the reader.
func (c *checkout) wantBlame(name, want string) {
	c.Helper()
	got := ""
	for _, line := range rowsOf[sessions.BlamedLine](c, "blame", c.path(name)) {
		if line.Writer == nil {
			got += "."
		} else {
			got += line.SessionID[:1]
		}
	}
	if got != strings.ReplaceAll(want, " ", "") {
		c.Errorf("%s is blamed on %s; want %s\n%s", name, got, want, c.run("blame", c.path(name)))
	}
}

func TestBlame(t *testing.T) {
	testenv.Slow(t)
	for name, try := range map[string]func(c *checkout){
		"each line goes to its last writer": func(c *checkout) {
			c.turn("a", "Add it").write("cart.go", totalFunc+"\n"+shippingFunc)
			c.turn("b", "Tax").edit("cart.go", "\tsum := addPrices(items)\n\treturn", "\tsum := addPrices(items)\n\tsum += salesTax(sum)\n\treturn")
			c.wantBlame("cart.go", "aabaa . aaaa")
		},
		"a person's lines": func(c *checkout) {
			c.save("cart.go", totalFunc)
			c.turn("a", "Ship").edit("cart.go", totalFunc, totalFunc+shippingFunc)
			c.change("cart.go", "lookUpZone(warehouse)", "lookUpZone(nearestDepot)")
			c.wantBlame("cart.go", ".... a.aa")
		},
		"common lines": func(c *checkout) {
			const check = "\tif err != nil {\n\t\treturn err\n\t}\n"
			c.turn("a", "Save").write("save.go", "\terr := saveBasket(basket)\n"+check)
			c.save("save.go", "\terr = chargeCard(card)\n"+check+"\terr := saveBasket(basket)\n"+check)
			c.wantBlame("save.go", ".... aaaa")
			c.save("save.go", "\terr = chargeCard(card)\n"+check)
			c.wantBlame("save.go", "....")
		},
		"lines that a person moved": func(c *checkout) {
			c.turn("a", "Total").write("cart.go", totalFunc)
			c.turn("b", "Ship").edit("cart.go", totalFunc, totalFunc+shippingFunc)
			c.save("cart.go", shippingFunc+discountFunc+totalFunc)
			c.wantBlame("cart.go", "bbbb .... aaaa")
		},
		"lines that an agent moved": func(c *checkout) {
			c.save("cart.go", discountFunc)
			c.turn("a", "Total").edit("cart.go", discountFunc, discountFunc+totalFunc+"// Rates follow.\n")
			c.turn("b", "Sort").edit("cart.go", discountFunc+totalFunc, "").
				edit("cart.go", "// Rates follow.\n", "// Rates follow.\n"+shippingFunc+totalFunc+discountFunc)
			c.wantBlame("cart.go", "a bbbb aaaa ....")
		},
		"lines moved to another file": func(c *checkout) {
			c.turn("a", "Add it").write("cart.go", totalFunc+shippingFunc)
			c.save("cart.go", totalFunc)
			c.save("post.go", discountFunc+shippingFunc)
			c.wantBlame("post.go", ".... aaaa")
		},
		"a person's lines that an agent moved to another file": func(c *checkout) {
			c.save("cart.go", totalFunc+shippingFunc+discountFunc)
			c.turn("a", "Split").write("post.go", "// Postage by weight and zone.\n"+shippingFunc+discountFunc).edit("cart.go", shippingFunc+discountFunc, "")
			c.wantBlame("post.go", "a .... ....")
		},
		"a copy is not the agent's": func(c *checkout) {
			c.turn("a", "Add it").write("cart.go", totalFunc+shippingFunc)
			c.save("post.go", shippingFunc)
			c.wantBlame("post.go", "....")
		},
		"white space": func(c *checkout) {
			c.turn("a", "Total").write("cart.go", totalFunc)
			c.turn("b", "Indent").edit("cart.go", "\tsum :=", "        sum :=")
			c.save("cart.go", strings.NewReplacer("\t", "  ", " := ", ":=", "{\n", "{ \n\n").Replace(totalFunc))
			c.wantBlame("cart.go", "a.aaa")
		},
		"however it is saved": func(c *checkout) {
			c.turn("a", "Total").write("cart.go", totalFunc)
			saved := testenv.Saved(totalFunc)
			delete(saved, "blank lines")
			for _, text := range saved {
				c.save("cart.go", text)
				c.wantBlame("cart.go", "aaaa")
			}
		},
		"an edit within a line": func(c *checkout) {
			c.save("cart.go", totalFunc)
			c.commit("Total")
			c.turn("a", "Round up").edit("cart.go", "HalfEven", "Up")
			c.wantBlame("cart.go", "..a.")
		},
		"a rename throughout the file": func(c *checkout) {
			c.save("cart.go", totalFunc+"var doubled = sum + sum\n")
			c.commit("Total")
			rename := fields{"file_path": "cart.go", "old_string": "sum", "new_string": "subtotal", "replace_all": true}
			c.turn("a", "Rename").call("Edit", rename, func() (any, string) { return c.sh("sed -i.old s/sum/subtotal/g cart.go"), "" })
			c.sh("echo 'var own = subtotal' >> cart.go")
			c.wantBlame("cart.go", ".aa. a.")
		},
		"a whole file written over a person's": func(c *checkout) {
			c.save("cart.go", totalFunc)
			c.commit("Total")
			c.turn("a", "Ship").write("cart.go", totalFunc+shippingFunc)
			c.commit("Shipping")
			c.wantBlame("cart.go", ".... aaa.")
		},
		"a whole file written over one that was only read": func(c *checkout) {
			c.save("cart.go", totalFunc)
			c.turn("a", "Ship").bash("cat -n cart.go").write("cart.go", totalFunc+shippingFunc)
			c.wantBlame("cart.go", ".... aaa.")
		},
		"a whole file written over an agent's": func(c *checkout) {
			c.turn("a", "Total").write("cart.go", totalFunc)
			c.commit("Total")
			c.turn("b", "Ship").write("cart.go", shippingFunc+totalFunc)
			c.wantBlame("cart.go", "bbb. aaaa")
		},
		"a failed edit": func(c *checkout) {
			c.turn("a", "Total").call("Write", fields{"file_path": c.path("cart.go"), "content": totalFunc}, func() (any, string) { return nil, "EACCES" })
			c.save("cart.go", totalFunc)
			c.wantBlame("cart.go", "....")
		},
		"an edit that git undid": func(c *checkout) {
			c.turn("a", "Add it").write("cart.go", totalFunc+shippingFunc)
			c.commit("Cart")
			c.turn("b", "Swap").edit("cart.go", shippingFunc, discountFunc)
			c.sh("git checkout -q cart.go")
			c.wantBlame("cart.go", "aaaa aaaa")
		},
		"renames": func(c *checkout) {
			c.turn("a", "Total").write("cart.go", totalFunc)
			c.commit("Total")
			c.sh("mkdir shop && git mv cart.go shop/basket.go")
			c.wantBlame("shop/basket.go", "aaaa")
			c.commit("Rename")
			c.turn("b", "Ship").edit("shop/basket.go", totalFunc, totalFunc+shippingFunc).write("cart.go", discountFunc)
			c.wantBlame("shop/basket.go", "aaaa bbbb")
			c.wantBlame("cart.go", "bbb.")
		},
		"a rebase": func(c *checkout) {
			c.save("cart.go", totalFunc)
			c.commit("Total")
			c.sh("git checkout -qb shipping")
			c.turn("a", "Ship").write("cart.go", totalFunc+shippingFunc).bash("git commit -am Shipping")
			c.sh("git checkout -q main")
			c.turn("b", "Coupons").edit("cart.go", "func total", discountFunc+"func total").bash("git commit -am Coupons")
			c.sh("git rebase -q main shipping")
			c.wantBlame("cart.go", "bbbb .... aaa.")
		},
		"a worktree that is gone": func(c *checkout) {
			c.sh("git worktree add -q -b shipping ../other")
			other := c.at("../other")
			other.turn("a", "Ship").write("src/post.go", shippingFunc)
			other.commit("Shipping")
			c.sh("git merge -q shipping && git worktree remove ../other")
			c.wantBlame("src/post.go", "aaaa")
		},
		"a namesake in another project": func(c *checkout) {
			c.sh("git init -q ../blog")
			c.at("../blog").turn("a", "Total").write("cart.go", totalFunc)
			c.save("cart.go", totalFunc)
			c.wantBlame("cart.go", "....")
		},
		"a later copy of common code": func(c *checkout) {
			const setUp = "\tbasket := newBasket(t)\n\tbasket.Add(apples)\n\tbasket.Add(pears)\n"
			c.save("cart.go", "// Tests of totals\n"+setUp)
			c.commit("Totals")
			c.turn("a", "Test").edit("cart.go", "// Tests of totals\n", "// Tests of shipping\n"+setUp+shippingFunc+"// Tests of totals\n")
			c.sh("git checkout -q cart.go")
			c.wantBlame("cart.go", "....")
		},
		"a transcript with no times": func(c *checkout) {
			c.save("cart.go", totalFunc)
			hash := c.commit("Total")
			c.pass(time.Hour)
			turn := c.turn("a", "Total")
			turn.hook("PostToolUse", fields{"tool_name": "Write", "tool_input": fields{"file_path": "cart.go", "content": totalFunc}})
			c.wantBlame("cart.go", "aaaa")
			c.wantSessions("a", "--commit", hash)
		},
		"a checkout that was gone before its history came": func(c *checkout) {
			gone := c.at("../laptop/shop")
			gone.turn("a", "Add it").write("cart.go", totalFunc).write("src/post.go", shippingFunc)
			c.sh("rm -r ../laptop")
			c.save("cart.go", totalFunc+shippingFunc)
			c.wantBlame("cart.go", "aaaa aaaa")
		},
		"a folder that has since been renamed": func(c *checkout) {
			old := c.at("../store")
			old.turn("a", "Add it").write("cart.go", totalFunc+shippingFunc).write("post.go", "// Postage\n")
			old.turn("b", "Note").edit("cart.go", shippingFunc, shippingFunc+"\n"+"var currency = euro\n")
			c.sh("mv ../store/* . && rmdir ../store")
			c.change("cart.go", "var currency", discountFunc+"var currency")
			c.wantBlame("cart.go", "aaaa aaaa . .... b")
			c.wantBlame("post.go", ".")
		},
		"a repository that would start programs": func(c *checkout) {
			c.turn("a", "Total").write("cart.go", totalFunc)
			c.save(".gitattributes", "*.go diff=own filter=own\n")
			hash := c.commit("Total")
			c.sh("for key in diff.own.textconv diff.own.command filter.own.clean core.fsmonitor core.pager; do git config $key 'touch started'; done")
			c.wantBlame("cart.go", "aaaa")
			c.wantSessions("a", "--commit", hash)
			c.sh("test ! -e started")
		},
		"outside git": func(c *checkout) {
			c.sh("rm -rf .git")
			c.turn("a", "Total").write("cart.go", totalFunc)
			c.wantBlame("cart.go", "aaaa")
		},
		"heredocs": func(c *checkout) {
			c.turn("a", "Total").bash("mkdir src && cd src && cat > cart.go <<'EOF'\n" + totalFunc + "EOF")
			c.turn("b", "Ship").bash("cat <<EOF | tee -a src/cart.go\n" + shippingFunc + "EOF\nfalse")
			c.turn("c", "Note").bash("echo '// Prices are in cents.' >> src/cart.go")
			c.wantBlame("src/cart.go", "aaaa bbbb c")
		},
		"a heredoc that could not be written": func(c *checkout) {
			c.turn("a", "Total").bash("cat > src/cart.go <<'EOF'\n" + totalFunc + "EOF\necho done")
			c.save("src/cart.go", totalFunc)
			c.wantBlame("src/cart.go", "....")
		},
		"a patch given to git": func(c *checkout) {
			c.save("cart.go", "// Cart\n")
			c.turn("a", "Note").bash("git apply <<'EOF'\n--- a/cart.go\n+++ b/cart.go\n@@ -1 +1,2 @@\n // Cart\n+// Prices are in cents.\nEOF")
			c.wantBlame("cart.go", ".a")
		},
	} {
		t.Run(name, func(t *testing.T) { try(newCheckout(t)) })
	}
}

func TestBlameOfAFileTooLargeForItsEvent(t *testing.T) {
	testenv.Slow(t)
	c := newCheckout(t)
	var text strings.Builder
	const lines = 12_000
	for i := range lines {
		fmt.Fprintf(&text, "price of the item number %d in the spring catalogue\n", i)
	}
	c.turn("a", "Prices").write("prices.txt", text.String())
	c.wantBlame("prices.txt", strings.Repeat("a", lines))
}

// In each capture the agent writes "hello" to notes.txt, and most go on to edit it.
func TestBlameOfEachHostsCapture(t *testing.T) {
	testenv.Slow(t)
	for _, host := range testenv.Hosts {
		t.Run(host, func(t *testing.T) {
			c := newCheckout(t)
			text := "hello"
			for _, f := range testenv.Capture(t, host) {
				payload := strings.ReplaceAll(string(f.Payload), "/home/dev/project", c.top)
				if strings.Contains(payload, "goodbye") { // the file is written over
					break
				}
				if strings.Contains(payload, "hello, world") {
					text = "hello, world"
				}
				c.pass(time.Millisecond)
				c.fire(host, f.Event, []byte(payload))
			}
			c.save("notes.txt", text+"\n")
			line := rowsOf[sessions.BlamedLine](c, "blame", c.path("notes.txt"))[0]
			if line.Writer == nil || line.Agent != host || line.TurnID == "" || line.Prompt == "" {
				t.Errorf("%q is blamed on %+v", text, line.Writer)
			}
		})
	}
}

func TestBlamePrintsPromptsAndTakesARange(t *testing.T) {
	c := newCheckout(t)
	c.turn("a1", "Add a total").write("cart.go", totalFunc)
	c.turn("a1", "Now\nshipping \x1b[2J").edit("cart.go", totalFunc, totalFunc+"\n"+shippingFunc)
	c.change("cart.go", "lookUpZone", "\x1b[2J")
	before := c.sh("find . -type f | sort | xargs cksum")

	got := c.run("blame", c.path("cart.go"), "-L", "4,+4")
	for _, want := range []string{"a1 claude turn 1 4 | }\n", "a1 claude turn 2 6 | func shipping", "  7 | \tzone := ", "\n  Add a total\n", "\n  Now shipping"} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in\n%s", want, got)
		}
	}
	if strings.Contains(got, "\x1b") || strings.Count(got, " | ") != 4 {
		t.Errorf("got %q", got)
	}
	if c.sh("find . -type f | sort | xargs cksum") != before {
		t.Error("blame changed the repository")
	}
}

func TestBlameRefusesWhatHasNoSuchLines(t *testing.T) {
	c := newCheckout(t)
	c.save("cart.go", totalFunc)
	c.save("logo.png", "\x89PNG\x00\x00\x00\rIHDR")
	c.save("empty", "")
	for args, want := range map[string]string{
		"gone.go": "there is no file", ".": "is a folder", "logo.png": "binary",
		"cart.go -L 5": "has only 4 lines", "cart.go -L 3,2": "comes before", "cart.go -L 0,2": "from 1 up", "cart.go -L x": "from 1 up",
	} {
		words := strings.Fields(args)
		_, err := c.try(append([]string{"blame", c.path(words[0])}, words[1:]...)...)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("blame %s: %v; want %q", args, err, want)
		}
	}
	c.wantBlame("empty", "")
}

func TestPurgeLeavesNothingOfEditsAndCommits(t *testing.T) {
	testenv.Slow(t)
	c := newCheckout(t)
	c.turn("a", "Add it").write("zeppelin.go", "var zeppelin = hangar.Open()\n").bash("git switch -c zeppelin && git add zeppelin.go && git commit -m zeppelin")
	hash := c.sh("git rev-parse --short HEAD && git switch -q main && git restore -s zeppelin .")
	c.turn("b", "Total").write("cart.go", totalFunc)
	c.wantBlame("zeppelin.go", "a")
	c.run("purge", "--session", "a", "--apply")
	for _, text := range []string{"zeppelin", "hangar", hash} {
		if files := testenv.FilesWith(t, c.home().Dir, text); len(files) > 0 {
			t.Errorf("%s is still in %q", text, files)
		}
	}
	c.wantBlame("zeppelin.go", ".")
	c.wantBlame("cart.go", "bbbb")
}

func TestLimitOfABlamedFile(t *testing.T) {
	testenv.Slow(t)
	testenv.Edge(t, "A file for `blame`", 8<<20, func(t *testing.T, n int) bool {
		d := newDesk(t)
		file := filepath.Join(d.dir, "long.txt")
		d.must(os.WriteFile(file, bytes.Repeat([]byte("x"), n), 0o600))
		_, err := d.try("blame", file, "--json")
		return err == nil
	})
}

// importEdits records edits that each add some text to a file.
func (d *desk) importEdits(file string, texts ...string) {
	const edit = `{"event":"PostToolUse","payload":{"session_id":"s","tool_use_id":"%d","tool_name":"Edit","tool_input":{"file_path":%q,"new_string":%q}}}`
	firings := []string{`{"event":"UserPromptSubmit","payload":{"session_id":"s","prompt":"Go on"}}`}
	for i, text := range texts {
		firings = append(firings, fmt.Sprintf(edit, i, file, text))
	}
	name := filepath.Join(d.dir, "firings.jsonl")
	d.must(os.WriteFile(name, []byte(strings.Join(firings, "\n")), 0o600))
	d.run("import", "--agent", "claude", name)
}

func numbered(format string, count int) (lines []string) {
	for i := range count {
		lines = append(lines, fmt.Sprintf(format, i))
	}
	return lines
}

func TestLimitOfBlamedEdits(t *testing.T) {
	testenv.Slow(t)
	testenv.Edge(t, "A file's edits, for `blame`", 2000, func(t *testing.T, n int) bool {
		d, lines := newDesk(t), numbered("the price of item %d\n", n)
		file := filepath.Join(d.dir, "prices.txt")
		d.importEdits(file, lines...)
		d.must(os.WriteFile(file, []byte(strings.Join(lines, "")), 0o600))
		return strings.Count(d.run("blame", file, "--json"), "session_id") == n
	})
}

func TestLimitOfAnEditsWords(t *testing.T) {
	testenv.Slow(t)
	testenv.Edge(t, "Distinct words of one edit's code, for `search`", 5000, func(t *testing.T, n int) bool {
		d := newDesk(t)
		d.importEdits("/shop/numbers.txt", strings.Join(numbered("%d\n", n-1), "")+"zeppelin")
		return d.run("search", "zeppelin") != ""
	})
}
