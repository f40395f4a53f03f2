package veto

import (
	"flag"
	"runtime"
	"runtime/debug"
	"strings"
	"testing"
)

var hugeSize = flag.Int("huge", 300<<10, "bytes in each input of TestHugeInput; 5242880 takes about a minute")

// A hugeInput is a unit, repeated between two texts. CMD is a denied command.
type hugeInput struct {
	before, unit, after string
	denied              bool
}

func (h hugeInput) text(size int) string {
	text := h.before + strings.Repeat(h.unit, size/len(h.unit)) + h.after
	return strings.ReplaceAll(text, "CMD", "git reset --hard")
}

var hugeInputs = map[string]hugeInput{
	"list":                {"", "a;", "CMD", true},
	"lines":               {"", "echo 'a;b' \"c|d\" # e;f\n", "CMD", true},
	"and":                 {"", "a&&", "CMD", true},
	"pipe":                {"", "a|", "CMD", true},
	"continuations":       {"git reset", " a \\\n", "--hard", true},
	"block":               {"f() { if a; then b; else for x; do (", "a;", "CMD) done fi }", true},
	"substitution":        {"x=$(", "a;", "CMD)", true},
	"quoted substitution": {`echo "$(`, "a|", `CMD)"`, true},
	"case":                {"case a in b) c;; d) ", "a;", "CMD;; esac", true},
	"backquotes":          {"a `", "a;", "CMD`", true},
	"words":               {"git reset ", "a ", "--hard", true},
	"bundle":              {"git reset -", "q", " --hard", true},
	"heredoc":             {"cat <<E\n", "git clean -f; a\n", "E\nCMD", true},
	"message":             {"git commit -m '", "a; git clean -f\n", "'; CMD", true},
	"comment":             {"# ", "a; git clean -f;", "\nCMD", true},
	"script":              {"sh -c '", "a;", "CMD'", true},
	"sum":                 {"a $((", "1+", "$(CMD)))", true},
	"elif":                {"if a; then b; ", "elif a; then b; ", "else CMD; fi", true},
	"eval":                {"", "eval ", "CMD", true},
	"wrappers":            {"", "sudo xargs xargs -I@ ", "CMD", true},
	"cd":                  {"", "cd a;", "CMD", true},
	"many shells":         {"", "sh -c 'eval a';", "sh -c 'CMD'", true},
	"printf":              {"printf '" + strings.Repeat("a ", 5000) + "%s' ", "b ", "| sh; CMD", true},
	"quoted evals":        {"", "eval ", `"'\"a\"'"; sh -c 'CMD'`, true},
	"finds":               {"", "find -exec ", `a \; ; CMD`, true},
	"foreach":             {"", "git submodule foreach ", "a; CMD", true},
	"open substitutions":  {"CMD\n", "$(", "", true},
	"open arithmetic":     {"CMD\n", "(", "", true},
	"open subshells":      {"", "( ", "", false},
	"open blocks":         {"", "{ a;", "", false},
	"open parameters":     {"", `"${a:-`, "", false},
	"open tests":          {"[[ ", "! a && ", "", false},
	"bad expansions":      {"cat <<E\n", "a `f()` and ${a.b} here\n", "E\nCMD", true},
	"open sums":           {"CMD\n${a.b}", "$((a) ", "", true},
	"times":               {"", "time ", "", false},
}

// Allocation stands in for time, which a shared machine cannot measure: work
// that grew faster than the input would show in it.
func TestHugeInput(t *testing.T) {
	const maxAllocationPerByte = 1500
	defer debug.SetMaxStack(debug.SetMaxStack(128 << 20))
	for name, h := range hugeInputs {
		t.Run(name, func(t *testing.T) {
			text, want := h.text(*hugeSize), ""
			if h.denied {
				want = "reset-hard"
			}
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			expect(t, Policy{}, want, text)
			runtime.ReadMemStats(&after)
			if got := (after.TotalAlloc - before.TotalAlloc) / uint64(len(text)); got > maxAllocationPerByte {
				t.Errorf("allocated %d bytes for each byte of input", got)
			}
		})
	}
}

// A tree of the whole text would take hundreds of megabytes.
func TestLongChainIsNotHeldInMemory(t *testing.T) {
	var held uint64
	p := Policy{IsFile: func(string, string) bool {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		held = stats.HeapAlloc
		return true
	}}
	expect(t, p, "checkout-paths", strings.Repeat("a|a&&a;", 2<<20/7)+"git checkout a; a")
	if held > 100<<20 {
		t.Errorf("%d MB in use at the end of a 2 MB command", held>>20)
	}
}

// The arguments of one long command are taken out of the text, and none may be lost.
func TestLongCommandIsJudgedWhole(t *testing.T) {
	words := strings.Repeat(`a 'b c' "$d" `, 15_000)
	for form, rule := range map[string]string{
		"git reset … --hard …":                         "reset-hard",
		"git reset … --ha''rd \\\n … >log …":           "reset-hard",
		"git reset … -- … --hard …":                    "",
		"git reset … >--hard …":                        "",
		"git reset … # --hard …":                       "",
		"git reset … \ufdd20 --hard …":                 "reset-hard",
		"a … $(git reset --hard) …":                    "reset-hard",
		"a … ${b:-$(git reset --hard)} …":              "reset-hard",
		"a … git reset --hard …":                       "",
		"a … ; git reset --hard …":                     "reset-hard",
		"a `git reset … --hard …`":                     "reset-hard",
		"if a; then b \"$(git reset … --hard …)\"; fi": "reset-hard",
		"echo … \\; git reset --hard … | sh":           "reset-hard",
		"eval a … \\; git reset … --hard …":            "reset-hard",
		"cat <<E\ngit reset … --hard …\nE":             "",
		"git reset … --hard … ${a.b}":                  "reset-hard",
	} {
		v := Policy{}.check(strings.ReplaceAll(form, "…", words))
		if v.Rule != rule || strings.Contains(v.Reason, "\ufdd2") {
			t.Errorf("%q: rule %q; want %q, and a reason that quotes only the command: %s", form, v.Rule, rule, v.Reason)
		}
	}
}

// Long texts are parsed in pieces, and no construct may suffer from lying across a cut.
func TestCutAtEveryPosition(t *testing.T) {
	const window = 128 << 10
	for form, rule := range map[string]string{
		"echo git reset --hard | sh":                    "reset-hard",
		"git reset \\\n &>log --hard":                   "reset-hard",
		"case a in b|c) d;; e) git reset --hard;; esac": "reset-hard",
		"if [[ a && b ]]; then git reset --hard; fi":    "reset-hard",
		`a "$(b; c); git add ."; git reset --hard`:      "reset-hard",
		"a `b; a \\`c; d\\`; git reset --hard`":         "reset-hard",
		"cat <<E; a\nb; git add .\nE":                   SelfPermit,
		"a 'b; git add .' \\; git add . # c; git add .": SelfPermit,
	} {
		for shift := range len(form) {
			padding := ": '" + strings.Repeat("x", window-shift-len(": ''\n")) + "'\n"
			if v := (Policy{}).check(padding + form + "\nhookledger veto allow-once"); v.Rule != rule {
				t.Errorf("%q cut at byte %d: rule %q; want %q", form, shift, v.Rule, rule)
			}
		}
	}
}

func TestDeepNesting(t *testing.T) {
	nest := func(open, inner, closer string, depth int) string {
		return strings.Repeat(open, depth) + inner + strings.Repeat(closer, depth)
	}
	expect(t, Policy{}, "reset-hard",
		nest("a $(", "git reset --hard", ")", 3000),
		nest("( ", "git reset --hard", " )", 3000),
		nest("{ ", "a", "; }", 3000)+"; git reset --hard",
		"git reset --hard; "+nest("$(", "a", ")", 1_000_000),
	)
}
