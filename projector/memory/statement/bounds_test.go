package statement

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/hookledger/hookledger/internal/testenv"
)

func ordinaryRequests(t testing.TB) []string {
	t.Helper()
	data, err := os.ReadFile("testdata/ordinary.txt")
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSpace(string(data)), "\n")
}

// checkBounds holds every function to what it promises for any input.
func checkBounds(t *testing.T, a, b string) {
	t.Helper()
	statements := Read(a)
	if len(statements) > maxCandidates {
		t.Errorf("%d statements", len(statements))
	}
	for _, s := range statements {
		if s.Text == "" || len(s.Text) > maxText || !utf8.ValidString(s.Text) ||
			strings.Contains(s.Text, "[REDACTED:") || strings.ContainsAny(s.Text, "\n\x00\x01\x02\x1b") {
			t.Errorf("bad statement %#v", s)
		}
	}
	if own := OwnWords(a); !utf8.ValidString(own) || strings.Contains(own, "[REDACTED:") || strings.ContainsAny(own, "\x01\x02") {
		t.Errorf("bad own words %.200q", own)
	}
	_, _, _, _ = Comparer{}.Retracts(a, b), Follows(a, b), SameCorrection(a, b), Parse(a).AsksToRemember()
	if Classify(a) == "" {
		t.Error("no type")
	}
	if n := len(Topics(a)); n == 0 || n > maxTopics {
		t.Errorf("%d topics", n)
	}
	if Compare(a, a) != Same {
		t.Error("a text differs from itself")
	}
	if Compare(a, b) != Unrelated && !shareTopic(a, b) {
		t.Error("related texts share no topic")
	}
}

func FuzzStatement(f *testing.F) {
	for _, rows := range readCases {
		for _, row := range rows {
			f.Add(row[0], row[len(row)-1])
		}
	}
	for _, tc := range ownWordsCases {
		f.Add(tc.prompt, tc.want)
	}
	for _, pairs := range compareCases {
		for _, p := range pairs {
			f.Add(p[0], p[1])
		}
	}
	f.Fuzz(func(t *testing.T, a, b string) {
		checkBounds(t, a, b)
		if strings.Contains(strings.ToLower(a), "hookledger-memory") {
			return
		}
		if got := Read("<hookledger-memory>\n" + a + "\n</hookledger-memory>"); got != nil {
			t.Errorf("extracted %v from an injected block", got)
		}
	})
}

// Quadratic work on any of these would take minutes.
func TestMegabyteInputs(t *testing.T) {
	testenv.Slow(t)
	for _, unit := range []string{
		"a", "a ", "\n", "\xff", "<", "<a>", "<a ", "</a-b>", "<a-b> ", " <a-b>", `"`, "“", " 'a", "`", "```\n", ", ", "and ", "ok ", "if ", "if a, ", "in a ", "when you ",
		"always ", "we use Go, ", "Never push. ", "he says: ", "he says, ", "a:\n", "rule: ", "here ", "我们用", "in Go ", "that is ", "We always use the\n", "going ", "it is used ",
	} {
		text := strings.Repeat(unit, 1<<20/len(unit))
		if got := Read(text); len(got) > 1 {
			t.Errorf("%q repeated gave %d statements", unit, len(got))
		}
		checkBounds(t, text[:1<<12], text)
	}
}

func TestOutputIsBounded(t *testing.T) {
	var prompt strings.Builder
	for i := range 20 {
		fmt.Fprintf(&prompt, "Remember that shard %d is in Oslo.\n", i)
	}
	if got := Read(prompt.String()); len(got) != maxCandidates {
		t.Errorf("%d statements, want %d", len(got), maxCandidates)
	}
	if got := Read("Never push to " + strings.Repeat("very ", 90) + "old branches unless Ana agrees."); got != nil {
		t.Errorf("an overlong rule gave %v", got)
	}
	log := strings.Repeat("12:00:01 INFO never use tabs\n", 1<<15)
	if got := Read(log + "From now on, use spaces."); len(got) != 1 {
		t.Errorf("a rule after a long log gave %v", got)
	}
}

func BenchmarkRead(b *testing.B) {
	prompts := ordinaryRequests(b)
	for _, turn := range load[turn](b, "testdata/extraction-0.jsonl") {
		prompts = append(prompts, turn.User)
	}
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		Read(prompts[i%len(prompts)])
	}
}

func BenchmarkCompare(b *testing.B) {
	pairs := load[pair](b, "testdata/supersession-0.jsonl")
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		Compare(pairs[i%len(pairs)].First, pairs[i%len(pairs)].Then)
	}
}
