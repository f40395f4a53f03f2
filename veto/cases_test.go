package veto

import (
	"bytes"
	"encoding/json"
	"os"
	"testing"
	"time"
)

// A labelled command breaks Rule, or is allowed if that is empty.
type labelled struct {
	Command string `json:"command"`
	Rule    string `json:"rule"`
}

func loadCases(tb testing.TB) []labelled {
	tb.Helper()
	data, err := os.ReadFile("testdata/cases.jsonl")
	if err != nil {
		tb.Fatal(err)
	}
	var cases []labelled
	for line := range bytes.Lines(data) {
		var c labelled
		if err := json.Unmarshal(line, &c); err != nil {
			tb.Fatal(err)
		}
		cases = append(cases, c)
	}
	if len(cases) == 0 {
		tb.Fatal("no cases")
	}
	return cases
}

// check is Check without its time limit, which a busy machine could reach, and without its recover.
func (p Policy) check(command string) Verdict {
	return p.analyze(Call{Command: command}, time.Now().Add(time.Hour)).verdict
}

func (p Policy) analyze(c Call, deadline time.Time) *analysis {
	a := &analysis{policy: p, site: c.Site}
	a.judge(c, deadline)
	return a
}

// expect judges below Check's recover, so that a panic cannot pass for "allow".
func expect(t *testing.T, p Policy, rule string, commands ...string) {
	t.Helper()
	for _, command := range commands {
		if v := p.check(command); v.Rule != rule || v.Deny != (rule != "") {
			t.Errorf("%.200q: rule %q, deny %v; want rule %q", command, v.Rule, v.Deny, rule)
		}
	}
}

func TestLabelledCases(t *testing.T) {
	for _, c := range loadCases(t) {
		expect(t, Policy{}, c.Rule, c.Command)
	}
}
