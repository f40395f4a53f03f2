package search

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/hookledger/hookledger/internal/textx"
)

var matching = []struct {
	text          string
	found, missed []string
}{
	{"call parseConfig here", []string{"parse config", "parseConfig", "parseconfig", "PARSE_CONFIG", "config", "cfg.parseConfig()", `"parse config"`, `"call parseconfig here"`},
		[]string{"loadConfig", "parser", `"config parse"`, `"call config"`}},
	{"def parse_config(path):", []string{"parseConfig", "parseconfig", "parse config", "parse-config"}, []string{"parse_args"}},
	{"we parse the config", []string{"parseConfig"}, []string{`"parse config"`}},
	{"see parseconfig", []string{"parseConfig", "parse config"}, []string{"config"}},
	{"internal/auth/token_store.go", []string{"token_store.go", "tokenStore", "auth/token_store.go", "token store", `"internal/auth"`}, []string{"store.py"}},
	{"the HTTPServer on GitHub Actions", []string{"http server", "github", `"github actions"`, `"on git hub"`}, []string{"gitlab"}},
	{"the github actions", []string{`"GitHub Actions"`}, []string{`"GitHub runners"`}},
	{"fix the login page", []string{"log in", "pages", "fixed"}, []string{"the logout"}},
	{"Café in Zürich, Straße, Łódź", []string{"cafe", "ZURICH", "strasse", "lodz", "cafe\u0301"}, nil},
	{"resume the naive plan", []string{"résumé", "naïve", "ｐｌａｎ"}, nil},
	{"she wrote two indices and ran migrations", []string{"write", "index", "running", "migrate"}, []string{"read"}},
	{"it won't start", []string{"wont", "won’t"}, []string{"win"}},
	{"to be or not to be", []string{"to be", `"not to be"`}, []string{`"be to"`, "to be zebra"}},
	{"请修复数据库迁移的错误", []string{"迁移", "数据库", "库", "迁移失败", `"数据库迁移"`}, []string{"移动", `"迁移数据库"`}},
	{"設定ファイルを猫がサーバーで読む", []string{"設定", "ファイル", "猫", "猫は", "ｻｰﾊﾞｰ"}, []string{"予定", "ファン"}},
	{"用parseConfig读取", []string{"parse config", "读取"}, nil},
	{"데이터베이스를 집에서 고쳤다", []string{"데이터베이스", "집", "\u110c\u1175\u11b8"}, []string{"서버"}},
	{"แก้ไขฐานข้อมูลแล้ว", []string{"ฐานข้อมูล", "แก้"}, []string{"งาน"}},
	{"Ошибка в файле; ΟΔΌΣ", []string{"ошибка", "οδος"}, nil},
	{"NEAR(a b) AND title:x* OR -y", []string{"NEAR(", "title:x*", `near "`, "^title", "' OR title; --"}, []string{"", `"`, `""`, "*", "\x00\xff", "()"}},
}

func TestWhatAQueryFinds(t *testing.T) {
	for _, c := range matching {
		x := newIndex(t, prompts(c.text)...)
		for _, text := range c.found {
			result := x.search(Request{Text: text, Limit: 1})
			if len(result.Hits) != 1 || len(result.Snippet(x.load(1)).Matches) == 0 {
				t.Errorf("%q does not find and mark %q", text, c.text)
			}
		}
		for _, text := range c.missed {
			if len(x.ids(text)) != 0 {
				t.Errorf("%q finds %q", text, c.text)
			}
		}
	}
}

func TestEveryFieldIsSearchedButNoPhraseSpansTwo(t *testing.T) {
	x := newIndex(t, Turn{ID: 1, Prompt: "alpha", Response: "bravo", Commands: []string{"make", "test"}, Errors: []string{"echo"}, Files: []string{"golf.c"}})
	for text, want := range map[string]Field{"alpha": Prompt, "bravo": Response, "test": Command, "echo": Error, "golf": File} {
		result := x.search(Request{Text: text, Limit: 1})
		if got := result.Snippet(x.load(1)).Field; len(result.Hits) != 1 || got != want {
			t.Errorf("%q: %d hits, in %s", text, len(result.Hits), got)
		}
	}
	if got := x.ids(`"alpha bravo" `); len(got)+len(x.ids(`"make test"`)) != 0 {
		t.Error("a phrase ran from one text into the next")
	}
}

func TestOrder(t *testing.T) {
	for _, c := range []struct {
		name, query string
		texts       []string
		want        []int64
	}{
		{"all words before some", "redis timeout", []string{"redis", "timeout redis", "other"}, []int64{2, 1}},
		{"a rare word before a common one", "test flaky", []string{"test", "test", "flaky"}, []int64{3, 1, 2}},
		{"words in the query's order", "connection refused", []string{"refused connection", "connection refused"}, []int64{2, 1}},
		{"the very name before its parts", "parseConfig", []string{"parse config", "parseConfig"}, []int64{2, 1}},
		{"the phrase, then the other words", `"disk full" nginx`, []string{"nginx nginx", "full disk", "disk full", "nginx disk full"}, []int64{4, 3, 1}},
		{"every phrase", `"a b" "c d"`, []string{"a b d c", "c d a b"}, []int64{2}},
	} {
		if got := newIndex(t, prompts(c.texts...)...).ids(c.query); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", c.name, got, c.want)
		}
	}
}

func TestAPhraseIsFoundBehindAnyNumberOfBetterTurns(t *testing.T) {
	texts := append(slices.Repeat([]string{"full disk"}, 2*shortlist), "a long story of a disk full of logs")
	if got := newIndex(t, prompts(texts...)...).ids(`"disk full"`); !slices.Equal(got, []int64{int64(len(texts))}) {
		t.Errorf("got %v", got)
	}
}

func TestANeighbourHelpsButIsNoHit(t *testing.T) {
	x := newIndex(t,
		Turn{ID: 1, Session: 1, Position: 1, Prompt: "ideas?", Response: "We could shard the queue."},
		Turn{ID: 2, Session: 1, Position: 2, Prompt: "try it on staging"},
		Turn{ID: 3, Session: 1, Position: 3, Prompt: "thanks"},
		Turn{ID: 4, Session: 1, Position: 4, Prompt: "try it on staging", Time: noon},
	)
	if got := x.ids("shard"); !slices.Equal(got, []int64{1}) {
		t.Errorf("shard: %v", got)
	}
	if got := x.ids("shard staging"); slices.Index(got, 2) > slices.Index(got, 4) || len(got) != 3 {
		t.Errorf("shard staging: %v", got)
	}
}

func TestFiltersAndLimit(t *testing.T) {
	turns := prompts("same", "same", "same", "same")
	turns[0].Agent, turns[1].Project, turns[3].Time = "pi", "shop", turns[2].Time
	x := newIndex(t, turns...)
	for _, c := range []struct {
		Request
		want []int64
	}{
		{Request{Limit: 9, Agent: "pi"}, []int64{1}},
		{Request{Limit: 9, Project: "shop"}, []int64{2}},
		{Request{Limit: 9, Project: "sho"}, nil},
		{Request{Limit: 9, Since: turns[1].Time}, []int64{1, 2}},
		{Request{Limit: 9, Until: turns[1].Time}, []int64{3, 4}},
		{Request{Limit: 2}, []int64{1, 2}},
		{Request{Limit: 3}, []int64{1, 2, 3, 4}}, // the last two tie
	} {
		c.Text = "same"
		var got []int64
		for _, hit := range x.search(c.Request).Hits {
			got = append(got, hit.ID)
		}
		slices.Sort(got)
		if !slices.Equal(got, c.want) {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestDatesFavourTurnsFromThen(t *testing.T) {
	turns := prompts("the migration", "the migration", "the migration", "lunch on the 8")
	turns[1].Time, turns[2].Time, turns[3].Time = noon.AddDate(0, -1, 0), noon.AddDate(-1, 1, -7), noon.AddDate(0, 0, -1)
	x := newIndex(t, turns...)
	for text, want := range map[string][]int64{
		"migration":               {1, 2, 3},
		"migration last month":    {2, 1, 3},
		"migration in March 2026": {2, 1, 3},
		"migration on 8 May":      {3, 1, 2},
		"migration on 2025-05-03": {3, 1, 2}, // a few days later
		"what did I do yesterday": {4},
		"zebra yesterday":         nil,
	} {
		if got := x.ids(text); !slices.Equal(got, want) {
			t.Errorf("%q: got %v, want %v", text, got, want)
		}
	}
}

func TestReadingDates(t *testing.T) {
	now := noon.In(time.FixedZone("", 13*60*60)) // already Thursday the 16th
	for text, want := range map[string]string{
		"on 8 May, 2023":       "2023-05-08 2023-05-09",
		"May 8th 2023":         "2023-05-08 2023-05-09",
		"the 3rd of Sept 2024": "2024-09-03 2024-09-04",
		"2026-03-04T09:00:00Z": "2026-03-04 2026-03-05",
		"2026/03":              "2026-03-01 2026-04-01",
		"dec 2025":             "2025-12-01 2026-01-01",
		"during 2024":          "2024-01-01 2025-01-01",
		"in May":               "1970-05-01 2100-06-01",
		"Yesterday":            "2026-04-15 2026-04-16",
		"this morning":         "2026-04-16 2026-04-16",
		"last week":            "2026-04-06 2026-04-13",
		"this month":           "2026-04-01 2026-05-01",
		"last year":            "2025-01-01 2026-01-01",
		"two months ago":       "2026-02-01 2026-03-01",
		"the past 3 days":      "2026-04-13 2026-04-16",
		"last Thursday":        "2026-04-09 2026-04-10",
		"it may march on 8080": "",
		`"yesterday"`:          "",
	} {
		got := ""
		for _, d := range parse(text, now).dates {
			day := func(unix int64) string { return time.Unix(unix, 0).In(now.Location()).Format(time.DateOnly) }
			got += day(d[0].start) + " " + day(d[len(d)-1].end)
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
	if got := parse("yesterday", time.Time{}).dates; got != nil {
		t.Errorf("with no now: %v", got)
	}
}

func bracketed(s Snippet) string {
	for _, m := range slices.Backward(s.Matches) {
		s.Text = s.Text[:m.Start] + "[" + s.Text[m.Start:m.End] + "]" + s.Text[m.End:]
	}
	return s.Text
}

func TestSnippets(t *testing.T) {
	filler := func(n int) string { return strings.Repeat("filler ", n) }
	for _, c := range []struct{ query, text, want string }{
		{"the parse config", "  Call the\n\tparseConfig, then parse.\n", "Call the [parseConfig], then [parse]."},
		{"cafe ran", "Café \x1b[31m running\u202e", "[Café] ␛[31m [running]\ufffd"},
		{`"of the disk"`, "the disk of the\ndisk", "the disk [of the disk]"},
		{"数据库", "修复数据库迁移", "修复[数据库]迁移"},
		{"redis timeout", "redis redis " + filler(50) + "redis timeout " + filler(50), "…" + filler(5) + "[redis] [timeout] " + filler(20) + "filler…"},
		{"end", filler(50) + "end", "…" + filler(28) + "[end]"},
		{"today", "nothing to mark", "nothing to mark"},
	} {
		x := newIndex(t, prompts(c.text)...)
		if got := bracketed(x.search(Request{Text: c.query, Now: noon, Limit: 1}).Snippet(x.load(1))); got != c.want {
			t.Errorf("%q:\n got %q\nwant %q", c.query, got, c.want)
		}
	}
}

func TestAHugeQueryIsBounded(t *testing.T) {
	var text strings.Builder
	for i := range 100_000 {
		fmt.Fprintf(&text, `w%d "a-b" `, i)
	}
	if q := parse(text.String(), noon); len(q.terms) != maxTerms || len(q.phrases) > maxWords {
		t.Errorf("%d terms and %d phrases", len(q.terms), len(q.phrases))
	}
	if got := newIndex(t, prompts("w3")...).ids(text.String()); len(got) != 1 {
		t.Errorf("got %v", got)
	}
}

// Any query gives a sound snippet of any text, and a text is a phrase of itself.
func FuzzQuery(f *testing.F) {
	for _, c := range matching {
		f.Add(c.found[0], c.text)
	}
	f.Add(`"a a" 2 days ago 31 feb`, "a a a")
	f.Fuzz(checkQuery)
}

func checkQuery(t *testing.T, text, prompt string) {
	result := func(text string) *Result {
		return &Result{query: parse(text, noon), weights: slices.Repeat([]float32{1}, maxTerms)}
	}
	s := result(text).Snippet(Turn{Prompt: prompt})
	if s.Text != textx.Printable(s.Text) || strings.ContainsFunc(s.Text, unicode.IsControl) || len(s.Text) > 4*snippetSize {
		t.Errorf("snippet %q", s.Text)
	}
	end := -1
	for _, m := range s.Matches {
		if m.Start <= end || m.End <= m.Start || m.End > len(s.Text) || !utf8.ValidString(s.Text[m.Start:m.End]) {
			t.Fatalf("matches %v in %q", s.Matches, s.Text)
		}
		end = m.End
	}
	if r := result(`"` + prompt + `"`); len(quotes(prompt+`"`)) == 0 && len(r.query.phrases) == 1 && len(r.matches(prompt)) == 0 {
		t.Errorf("%q is not a phrase of itself", prompt)
	}
}

// The sketch that rules turns out must never lose one, however far apart its words are.
func TestPhrasesAreFoundAtAnyDistance(t *testing.T) {
	r, words := rand.New(rand.NewPCG(1, 1)), strings.Fields("git hub GitHub app the")
	texts := make([]string, 300)
	for i := range texts {
		for range 12 {
			texts[i] += words[r.IntN(len(words))] + " " + strings.Repeat("x ", r.IntN(2)*r.IntN(2)*r.IntN(200))
		}
	}
	x := newIndex(t, prompts(texts...)...)
	for _, text := range []string{`"the app"`, `"the GitHub app"`, `"github the"`, `"app app the"`, `"git hub"`} {
		result, want := x.search(Request{Text: text, Limit: len(texts)}), 0
		for _, prompt := range texts {
			want += min(len(result.matches(prompt)), 1)
		}
		if len(result.Hits) != want || want == 0 {
			t.Errorf("%s: %d hits, want %d", text, len(result.Hits), want)
		}
	}
}
