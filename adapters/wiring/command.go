package wiring

import (
	"errors"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/internal/textx"
)

const (
	homeVariable = "HOOKLEDGER_HOME"
	maxWords     = 32 // braces can expand to millions
	psString     = `'(?:[^']|'')*'`
	psValue      = `(?:` + psString + `|\(` + psString + `(?:\+` + psString + `)+\))`
)

// A call is how the hook is run, but for the agent and the event.
type call struct {
	Command []string `json:"command"`
	Home    string   `json:"home,omitempty"`
}

// call returns the call to be wired. It keeps another path to the same program,
// so that the result does not depend on the PATH of whoever asks.
func (j *job) call() call {
	c := call{Command: slices.Clone(j.Command)}
	if j.Scope == ProjectScope {
		c.Command[0] = programName(c.Command[0])
		return c
	}
	if len(j.wiredCalls) > 0 {
		old := j.wiredCalls[0].Command[0]
		hasSameName := filepath.IsAbs(old) && programName(old) == programName(c.Command[0])
		if hasSameName && fsx.SameFile(old, c.Command[0]) {
			c.Command[0] = old
		}
	}
	c.Command[0] = filepath.ToSlash(c.Command[0])
	if j.Home != defaultHome(j.User) {
		c.Home = j.Home
	}
	return c
}

var (
	psWord = textx.LazyRegexp(psValue)
	psPart = textx.LazyRegexp(psString)
	psLine = textx.LazyRegexp(`^if \(Get-Command ` + psValue + ` -ErrorAction Ignore\) \{ ` +
		`(?:\$env:` + homeVariable + ` = (` + psValue + `); )?(?:\$input \| )?&((?: ` + psValue + `)+) \}; exit 0$`)
	shGuard  = textx.LazyRegexp(`^(?:\[ -x (.*) \]|command -v (.*) >/dev/null) \|\| exit 0; `)
	undouble = strings.NewReplacer("''", "'", "‘‘", "‘", "’’", "’", "‚‚", "‚", "‛‛", "‛")
	// windowsWords is the line of spellWindowsWords for a path with an apostrophe.
	windowsWords = textx.LazyRegexp(`^"([^"]*'[^"]*)"((?: \w+)+)$`)
)

// split returns the words of a line that spell wrote, or that is one simple
// command. Any other line has none.
func (j *job) split(line string) (words []string) {
	if !strings.Contains(line, "hookledger") && !strings.Contains(line, programName(j.Command[0])) {
		return nil
	}
	if both, ok := strings.CutPrefix(line, portableStart); ok {
		sh, powerShell, _ := strings.Cut(both, portableMiddle)
		words = j.splitSh(sh)
		if len(words) > 0 && slices.Equal(withoutExec(words), splitPowerShell(powerShell)) {
			return words
		}
		return nil
	}
	if match := windowsWords().FindStringSubmatch(line); match != nil && j.OS == "windows" {
		return append([]string{match[1]}, strings.Fields(match[2])...)
	}
	words = splitPowerShell(line)
	if words != nil {
		return words
	}
	return j.splitSh(line)
}

func withoutExec(words []string) []string {
	return slices.DeleteFunc(slices.Clone(words), func(word string) bool { return word == "exec" })
}

func splitPowerShell(line string) (words []string) {
	if block, ok := strings.CutPrefix(line, pipedStart); ok {
		line = strings.TrimSuffix(block, pipedEnd)
	}
	match := psLine().FindStringSubmatch(line)
	if match == nil {
		return nil
	}
	for _, value := range psWord().FindAllString(match[1]+" "+match[2], -1) {
		word := ""
		for _, part := range psPart().FindAllString(value, -1) {
			word += undouble.Replace(part[1 : len(part)-1])
		}
		words = append(words, word)
	}
	if match[1] != "" {
		words[0] = homeVariable + "=" + words[0]
	}
	return words
}

func (j *job) splitSh(line string) (words []string) {
	guard := shGuard().FindStringSubmatch(line)
	if guard == nil {
		return j.fields(line)
	}
	// A test for anything but the program is the user's own condition.
	words = j.fields(line[len(guard[0]):])
	if tested := j.fields(guard[1] + guard[2]); len(tested) != 1 || !slices.Contains(words, tested[0]) {
		return nil
	}
	return words
}

// fields returns the words of one simple command.
func (j *job) fields(line string) (words []string) {
	// WordsSeq reads on over the end of a line.
	if file, err := syntax.NewParser().Parse(strings.NewReader(line), ""); err != nil || len(file.Stmts) != 1 {
		return nil
	}
	config := &expand.Config{
		Env: expand.FuncEnviron(func(name string) string {
			if name == "HOME" {
				return j.User.Home
			}
			return j.User.Getenv(name)
		}),
		ProcSubst: func(*syntax.ProcSubst) (string, error) { return "", errors.ErrUnsupported },
	}
	for word, err := range syntax.NewParser().WordsSeq(strings.NewReader(line)) {
		if err != nil {
			return nil
		}
		for field, err := range expand.FieldsSeq(config, word) {
			words = append(words, field)
			if err != nil || len(words) > maxWords {
				return nil
			}
		}
	}
	return words
}

// recognize reports whether words run the hook for this host and nothing else,
// wherever the program was at the time.
func (j *job) recognize(words []string) (c call, ours bool) {
	for ; len(words) > 0; words = words[1:] {
		if home, ok := strings.CutPrefix(words[0], homeVariable+"="); ok {
			c.Home = home
		} else if words[0] != "exec" && words[0] != "env" {
			break
		}
	}
	if len(words) < 2 {
		return c, false
	}
	switch name, n := programName(words[0]), len(j.Command); {
	case name == slimName:
		c.Command = words[:1]
	case strings.HasPrefix(name, "hookledger") && words[1] == "hook":
		c.Command = words[:2]
	case name == programName(j.Command[0]) && len(words) > n && slices.Equal(words[1:n], j.Command[1:]):
		c.Command = words[:n]
	}
	return c, c.Command != nil && j.ownArguments(words[len(c.Command):])
}

// ownArguments reports whether args are at most this agent and an event.
func (j *job) ownArguments(args []string) bool {
	if len(args) > 2 || len(args) == 2 && strings.HasPrefix(args[1], "-") {
		return false
	}
	return len(args) == 0 || args[0] == j.adapter.Name || args[0] == "auto"
}

// mentions reports whether a line runs the hook for this host, whatever else it does.
func (j *job) mentions(line string) bool {
	const program = `hookledger(-hook)?(\.exe)?['"]?\s+(hook\s+)?`
	return regexp.MustCompile(program + `(auto|` + regexp.QuoteMeta(j.adapter.Name) + `)\b`).MatchString(line)
}
