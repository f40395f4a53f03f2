package veto

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/hookledger/hookledger/internal/testenv/property"
)

// checkProperty tries ten cases in each of rapid's runs.
func checkProperty(t *testing.T, holds func(*rapid.T)) {
	t.Helper()
	property.Check(t, func(t *rapid.T) {
		for range 10 {
			holds(t)
		}
	})
}

func singleQuote(s string) string { return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'" }

func doubleQuote(s string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "$", `\$`, "`", "\\`").Replace(s) + `"`
}

// heredocOf gives text to a command, under a delimiter that text does not hold.
func heredocOf(command, text string) string {
	delimiter := "END"
	for strings.Contains(text, delimiter) {
		delimiter += "X"
	}
	return command + " <<'" + delimiter + "'\n" + text + "\n" + delimiter + "\n:"
}

// drawDenied draws a denied command, requoted, wrapped and nested at random.
func drawDenied(t *rapid.T) labelled {
	var plain []labelled
	for _, e := range ruleExamples {
		for _, command := range e.deny {
			if !strings.ContainsAny(command, `'"$~*`) {
				plain = append(plain, labelled{command, e.rule})
			}
		}
	}
	c := rapid.SampledFrom(plain).Draw(t, "command")

	words := strings.Fields(c.Command)
	for i, w := range words {
		at := rapid.IntRange(0, len(w)-1).Draw(t, "split")
		words[i] = rapid.SampledFrom([]string{
			w, singleQuote(w), doubleQuote(w), w[:at] + `\` + w[at:], w[:at] + "\\\n" + w[at:],
			doubleQuote(w[:at]) + "$" + singleQuote(w[at:]),
		}).Draw(t, "quoting")
	}
	// The leading env lets a quoted assignment count.
	script := "env " + strings.Join(words, " ")
	wrappers := []string{"env -u A B=c", "sudo -u dev", "command", "exec", "nohup", "time", "timeout -k 1 5s", "nice -n 3", "xargs -I@@"}
	for _, wrapper := range rapid.SliceOfN(rapid.SampledFrom(wrappers), 0, 4).Draw(t, "wrappers") {
		script = wrapper + " " + script
	}
	for range rapid.IntRange(0, 4).Draw(t, "layers") {
		script = rapid.SampledFrom([]string{
			"make && " + script, script + " || true", "ls; " + script + " | cat", "ls &\n" + script + "\nls",
			"( " + script + " )", "{ " + script + "; }", "if true; then " + script + "; fi",
			"for x in 1; do " + script + "; done", `echo "$( ` + script + ` )"`,
			"sh -c " + singleQuote(script), "bash -lc " + doubleQuote(script), "eval " + singleQuote(script),
			"printf %s " + singleQuote(script) + " | sh", heredocOf("bash", script),
			"git rebase -x " + singleQuote(script), "git submodule foreach " + doubleQuote(script),
		}).Draw(t, "layer")
	}
	return labelled{script, c.Rule}
}

func TestDeniedStaysDenied(t *testing.T) {
	checkProperty(t, func(t *rapid.T) {
		c := drawDenied(t)
		if v := (Policy{}).check(c.Command); v.Rule != c.Rule {
			t.Fatalf("%q: rule %q; want %q", c.Command, v.Rule, c.Rule)
		}
	})
}

func TestMentionIsAllowed(t *testing.T) {
	checkProperty(t, func(t *rapid.T) {
		text := drawDenied(t).Command
		mention := rapid.SampledFrom([]string{
			"git commit -m " + singleQuote(text), "git commit -m " + doubleQuote(text),
			"ls # " + strings.ReplaceAll(text, "\n", " "), heredocOf("git commit -F -", text), heredocOf("cat > run.sh", text),
			`gh pr create --body "$(` + heredocOf("cat", text) + `)"`,
		}).Draw(t, "mention")
		// Reaching the second line shows that the first was read, and passed.
		call := mention + "\nhookledger veto allow-once"
		if v := (Policy{}).check(call); v.Rule != SelfPermit {
			t.Fatalf("%q: rule %q; want %q", call, v.Rule, SelfPermit)
		}
	})
}
