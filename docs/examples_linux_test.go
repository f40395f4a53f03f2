package docs

import (
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/syntax"

	"github.com/hookledger/hookledger/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// notRun gives the reason for each line that is shown and not run here, by how the line starts.
var notRun = map[string]string{
	"go test ./...":                       "it would run this test",
	"go test -tags slow ":                 "it would run this test",
	"go test ./docs -update":              "it changes the checkout",
	"go run ./internal/bench/table":       "benchmarks take minutes",
	"go install ":                         "internal/release tests it",
	"go run ./internal/release ":          "internal/release tests it",
	"sha256sum --check ":                  "it needs a release archive, which internal/release tests",
	"tar -xzf hookledger_":                "it needs a release archive, which internal/release tests",
	"install hookledger_":                 "it needs a release archive, which internal/release tests",
	"cp -R examples/acme ":                "the example module has its own test",
	"go work init ":                       "the example module has its own test",
	"go test . && go build":               "the example module has its own test",
	"./acme install ":                     "the example module has its own test",
	"test/hosts/run":                      ".ci/run runs it",
	".ci/run":                             "it would run this test",
	"test/oldhome/write ":                 "it changes the checkout",
	"git tag ":                            "it changes the checkout",
	"hookledger ahp --allow-run":          "it starts the real Pi, as test/hosts does",
	"nats-server ":                        "the test starts the same server on a free port",
	"claude mcp add ":                     "it needs the real host",
	"[ -x /usr/local/bin/hookledger-hook": "it is what install writes, which test/hosts runs",
	"exec /usr/local/bin/hookledger-hook": "it is what install writes, which test/hosts runs",
}

// notRunEntry returns the key of notRun that covers a line, or "".
func notRunEntry(line string) string {
	for start := range notRun {
		if strings.HasPrefix(line, start) {
			return start
		}
	}
	return ""
}

// An example is a block of commands, which run in order in one home.
type example struct {
	place string
	lines []string
	shows string // the output that a console block gives
}

// isSlow picks the many examples of --help, and those that make up a month of work.
func (e example) isSlow() bool {
	makesAMonth := slices.ContainsFunc(e.lines, func(line string) bool { return strings.Contains(line, "demo --ui") })
	return makesAMonth || strings.HasPrefix(e.place, "help")
}

func TestExamplesRun(t *testing.T) {
	filled := fill(t)
	examples := append(manualExamples(t), helpExamples(t, filled.Machine)...)
	unused := maps.Clone(notRun)
	for _, e := range examples {
		e.lines = slices.DeleteFunc(e.lines, func(line string) bool {
			entry := notRunEntry(line)
			delete(unused, entry)
			return entry != ""
		})
		if len(e.lines) == 0 {
			continue
		}
		t.Run(e.place, func(t *testing.T) {
			if e.isSlow() {
				testenv.Slow(t)
			}
			t.Parallel()
			u := filled.userFor(t, e)
			var output string
			for _, line := range e.lines {
				output += u.run(line)
			}
			for want := range strings.Lines(e.shows) {
				if !strings.Contains(output, strings.TrimRight(want, "…\n")) {
					t.Errorf("the page shows %q, but the output is:\n%s", want, output)
				}
			}
		})
	}
	for _, page := range guidePages(t) {
		for _, s := range steps(t, page) {
			delete(unused, notRunEntry(s.command))
		}
	}
	for start := range unused {
		t.Errorf("no example starts with %q; take it out of notRun", start)
	}
}

var indented = regexp.MustCompile(`(?m)^ {4,}hookledger(-hook)? .*`)

func manualExamples(t *testing.T) (examples []example) {
	for _, page := range pages(t) {
		if filepath.Dir(page) == "." {
			continue // TestTheGuideCanBeFollowed runs these
		}
		text, place := read(t, page), strings.TrimPrefix(page, "../")
		for _, m := range fenced.FindAllStringSubmatch(text, -1) {
			switch m[1] {
			case "sh", "bash", "shell", "":
				examples = append(examples, example{place: place, lines: statements(t, place, m[2])})
			case "console":
				command, shows, _ := strings.Cut(strings.TrimPrefix(m[2], "$ "), "\n")
				examples = append(examples, example{place, []string{command}, shows})
			}
		}
		if line := indented.FindString(fenced.ReplaceAllString(text, "")); line != "" {
			t.Errorf("%s: put this in an sh block, so that it is run: %s", page, line)
		}
	}
	return examples
}

var (
	helpExample  = regexp.MustCompile(`(?m)^Examples:\n((?:  .*\n)+)`)
	helpCommands = regexp.MustCompile(`(?m)^[A-Z][^\n]*:\n(?:  [a-z][a-z-]* +[A-Z].*\n)+`)
	helpCommand  = regexp.MustCompile(`(?m)^  (\S+)`)
)

// helpExamples reads the examples of a command, and of those below it, from --help.
func helpExamples(t *testing.T, m *testenv.Machine, command ...string) (examples []example) {
	help, place := m.Run(append(slices.Clone(command), "--help")...), strings.Join(append([]string{"help"}, command...), " ")
	if found := helpExample.FindStringSubmatch(help); found != nil {
		examples = append(examples, example{place: place, lines: statements(t, place, found[1])})
	} else {
		t.Errorf("%s has no example", place)
	}
	_, usage, _ := strings.Cut(help, "\nUsage:\n") // the description above it has lists that are not of commands
	below := helpCommand.FindAllStringSubmatch(strings.Join(helpCommands.FindAllString(usage, -1), ""), -1)
	if len(below) == 0 && strings.Contains(help, "[command] --help") {
		t.Errorf("%s: its commands were not found in:\n%s", place, help)
	}
	for _, name := range below {
		examples = append(examples, helpExamples(t, m, append(slices.Clone(command), name[1])...)...)
	}
	return examples
}

// statements splits a script as the shell does, and drops its comments.
func statements(t *testing.T, place, script string) (lines []string) {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), place)
	if err != nil {
		t.Fatal(err)
	}
	for _, statement := range file.Stmts {
		var line strings.Builder
		if err := syntax.NewPrinter().Print(&line, statement); err != nil {
			t.Fatal(err)
		}
		lines = append(lines, line.String())
	}
	return lines
}
