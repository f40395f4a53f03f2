package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestRender(t *testing.T) {
	s := section{method: "How.", rows: []row{
		{what: "slow", bench: "Hook/pre-tool", figure: timesEmpty, aim: aim{most: 1.3}},
		{what: "range", bench: "Import/*", figure: jqSpeed, aim: aim{least: 1}},
		{what: "rate", bench: "Forward", figure: perSecond},
		{what: "share", bench: "Forward", figure: ofBare},
		{what: "skipped", bench: "LoCoMo", figure: growth, aim: aim{least: 82}},
	}}
	got := s.render(parse(`goos: linux
BenchmarkHook/pre-tool-2   	       1	 9 ms	 9.9 ratio
BenchmarkHook/pre-tool-2   	       1	 2.512 ms	 1.5 ratio	 5.04 peak-MB
BenchmarkImport/one-session-2 	1	 30000 ms	 0.5 ratio
BenchmarkImport/coding-2 	1	 20000 ms	 0.8 ratio
BenchmarkForward 	1	 44321 events/s	 84 %-of-bare	 116.4 peak-MB
--- SKIP: BenchmarkLoCoMo
`))
	const want = "How.\n\n| What | Figure | Aim | Time | Peak memory |\n|---|---|---|---|---|\n" +
		"| slow | 1.5 times an empty Go program | at most 1.3: **missed** | 2.51 ms | 5.04 MB |\n" +
		"| range | 1.25 to 2 times the speed of `jq -c .` | at least 1 | 20 to 30 s | |\n" +
		"| rate | 44300 events a second | | | 116 MB |\n" +
		"| share | 84% of bare nats.go's rate | | | |\n" +
		"| skipped | not run | at least 82 | | |\n"
	if got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func TestEveryBenchmarkHasARow(t *testing.T) {
	var declared []string
	listed := []string{"BenchmarkCheckpoints"} // it is run on several repositories, and has a table of its own
	files, _ := filepath.Glob("../*_test.go")
	for _, file := range files {
		for _, m := range regexp.MustCompile(`(?m)^func (Benchmark\w+)`).FindAllStringSubmatch(read(t, file), -1) {
			declared = append(declared, m[1])
		}
	}
	for _, s := range sections {
		for _, r := range s.rows {
			listed = append(listed, r.function())
		}
	}
	slices.Sort(declared)
	slices.Sort(listed)
	listed = slices.Compact(listed)
	if !slices.Equal(declared, listed) {
		t.Errorf("the benchmarks are %v, and the tables list %v", declared, listed)
	}
}

func TestTheManualHasEveryTable(t *testing.T) {
	page := read(t, "../../../"+manual)
	for _, s := range sections {
		if _, err := replace(page, s.name, ""); err != nil || !strings.Contains(page, s.method) {
			t.Errorf("the manual lacks the section %s, or its method (%v)", s.name, err)
		}
		for _, r := range s.rows {
			if !strings.Contains(page, "\n| "+r.what+" |") {
				t.Errorf("the manual lacks the row %q", r.what)
			}
		}
	}
}
