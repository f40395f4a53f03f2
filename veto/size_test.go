package veto

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hookledger/hookledger/internal/testenv"
)

const hugeSize = 100 << 10

// A hugeInput is a unit, repeated between two texts. CMD is a denied command.
type hugeInput struct {
	before, unit, after string
	rule                string
}

func (h hugeInput) text(size int) string {
	text := h.before + strings.Repeat(h.unit, size/len(h.unit)) + h.after
	return strings.ReplaceAll(text, "CMD", "git reset --hard")
}

var hugeInputs = map[string]hugeInput{
	"list":                {"", "a;", "CMD", "reset-hard"},
	"lines":               {"", "echo 'a;b' \"c|d\" # e;f\n", "CMD", "reset-hard"},
	"and":                 {"", "a&&", "CMD", "reset-hard"},
	"pipe":                {"", "a|", "CMD", "reset-hard"},
	"continuations":       {"git reset", " a \\\n", "--hard", "reset-hard"},
	"block":               {"f() { if a; then b; else for x; do (", "a;", "CMD) done fi }", "reset-hard"},
	"substitution":        {"x=$(", "a;", "CMD)", "reset-hard"},
	"quoted substitution": {`echo "$(`, "a|", `CMD)"`, "reset-hard"},
	"case":                {"case a in b) c;; d) ", "a;", "CMD;; esac", "reset-hard"},
	"backquotes":          {"a `", "a;", "CMD`", "reset-hard"},
	"words":               {"git reset ", "a ", "--hard", "reset-hard"},
	"bundle":              {"git reset -", "q", " --hard", "reset-hard"},
	"heredoc":             {"cat <<E\n", "git clean -f; a\n", "E\nCMD", "reset-hard"},
	"message":             {"git commit -m '", "a; git clean -f\n", "'; CMD", "reset-hard"},
	"comment":             {"# ", "a; git clean -f;", "\nCMD", "reset-hard"},
	"script":              {"sh -c '", "a;", "CMD'", "reset-hard"},
	"sum":                 {"a $((", "1+", "$(CMD)))", "reset-hard"},
	"elif":                {"if a; then b; ", "elif a; then b; ", "else CMD; fi", "reset-hard"},
	"eval":                {"", "eval ", "CMD", "reset-hard"},
	"wrappers":            {"", "sudo xargs xargs -I@ ", "CMD", "reset-hard"},
	"cd":                  {"", "cd a;", "CMD", "reset-hard"},
	"many shells":         {"", "sh -c 'eval a';", "sh -c 'CMD'", "reset-hard"},
	"printf":              {"printf '" + strings.Repeat("a ", 5000) + "%s' ", "b ", "| sh; CMD", Unreadable},
	"quoted evals":        {"", "eval ", `"'\"a\"'"; sh -c 'CMD'`, "reset-hard"},
	"finds":               {"", "find -exec ", `a \; ; CMD`, "reset-hard"},
	"foreach":             {"", "git submodule foreach ", "a; CMD", Unreadable},
	"open substitutions":  {"CMD\n", "$(", "", Unreadable},
	"open arithmetic":     {"CMD\n", "(", "", Unreadable},
	"open subshells":      {"", "( ", "", Unreadable},
	"open blocks":         {"", "{ a;", "", Unreadable},
	"open parameters":     {"", `"${a:-`, "", Unreadable},
	"open tests":          {"[[ ", "! a && ", "", Unreadable},
	"bad expansions":      {"cat <<E\n", "a `f()` and ${a.b} here\n", "E\nCMD", "reset-hard"},
	"open sums":           {"CMD\n${a.b}", "$((a) ", "", Unreadable},
	"times":               {"", "time ", "", ""},
}

// Allocation stands in for time, which a shared machine cannot measure: work
// that grew faster than the input would show in it.
func TestHugeInput(t *testing.T) {
	testenv.Slow(t)
	const maxAllocationPerByte = 1500
	defer debug.SetMaxStack(debug.SetMaxStack(128 << 20))
	for name, h := range hugeInputs {
		t.Run(name, func(t *testing.T) {
			text := h.text(hugeSize)
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			expect(t, Policy{}, h.rule, text)
			runtime.ReadMemStats(&after)
			if got := (after.TotalAlloc - before.TotalAlloc) / uint64(len(text)); got > maxAllocationPerByte {
				t.Errorf("allocated %d bytes for each byte of input", got)
			}
		})
	}
}

func wantUnread(t *testing.T, v Verdict, cause string) {
	t.Helper()
	if !v.Deny || v.Rule != Unreadable || !strings.Contains(v.Reason, "because "+cause) {
		t.Errorf("verdict = %+v; want a denial because %s", v, cause)
	}
}

// padded returns ls and end, with a comment between them that makes size bytes.
func padded(end string, size int) string {
	const start = "ls"
	return start + " #" + strings.Repeat("x", size-len(start)-len(end)-len(" #\n")) + "\n" + end
}

func TestCommandIsReadUpToOneMiB(t *testing.T) {
	expect(t, Policy{}, "", padded("ls", 1<<20))
	expect(t, Policy{}, "reset-hard", padded("git reset --hard", 1<<20))

	tooLong := padded("ls", 1<<20+1)
	wantUnread(t, Policy{}.check(tooLong), "it is longer than 1 MiB")
	wantUnread(t, Policy{Preset: Destructive, Disabled: []string{Unreadable}}.check(tooLong), "it is longer")
	if v := (Policy{Preset: Warn}).check(tooLong); v.Deny || v.Rule != Unreadable {
		t.Errorf("under warn, verdict = %+v", v)
	}
}

func TestLongCommandIsParsedWhole(t *testing.T) {
	testenv.Slow(t)
	chain := strings.Repeat("a&&", 50_000)
	expect(t, Policy{}, "", "git reset --hard; "+chain+"a; fi")
	expect(t, Policy{}, "reset-hard", "a # comment \\\ngit reset --hard && "+chain+"a")
}

func nest(opener, inner, closer string, depth int) string {
	return strings.Repeat(opener, depth) + inner + strings.Repeat(closer, depth)
}

func inShells(script string, depth int) string {
	for i := range depth {
		script = fmt.Sprintf("sh <<E%d\n%s\nE%[1]d", i, script)
	}
	return script
}

func TestNestingWithinTheLimitsIsRead(t *testing.T) {
	testenv.Slow(t)
	for command, rule := range map[string]string{"ls": "", "git reset --hard": "reset-hard"} {
		expect(t, Policy{}, rule,
			nest("a $(", command, ")", 3000),
			nest("( ", command, " )", 3000),
			nest("{ ", "a", "; }", 3000)+"; "+command,
			inShells(command, 64),
			inShells(padded(command, 1000<<10), 2),
		)
	}
}

func TestNestingPastTheLimitsIsDenied(t *testing.T) {
	const tooDeep, tooMuch = "it is nested too deeply", "the scripts nested in it add up to more than 2 MiB"
	for command, cause := range map[string]string{
		nest("( ", "ls", " )", 30_000):                     tooDeep,
		inShells("ls", 65):                                 tooDeep,
		"echo ${a.b} " + nest("$(", "ls", ")", 300):        tooDeep,
		inShells(padded("ls", 700<<10), 3):                 tooMuch,
		"printf '" + nest("a", "%s' ", "b ", 2000) + "|sh": tooMuch,
	} {
		wantUnread(t, Policy{}.check(command), cause)
	}
}

func TestCommandThatTakesTooLongIsDenied(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		checkTaking := func(d time.Duration) Verdict {
			slowDisk := func(string, string) bool {
				time.Sleep(d)
				return false
			}
			return Policy{IsFile: slowDisk}.Check("git checkout main; ls")
		}
		if v := checkTaking(2 * time.Second); v.Deny {
			t.Errorf("in time, verdict = %+v", v)
		}
		wantUnread(t, checkTaking(2*time.Second+1), "reading it took too long")
	})
}
