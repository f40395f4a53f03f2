package sessions_test

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/terms"
	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/projector/sessions"
	"github.com/hookledger/hookledger/sinks/jsonl"
)

const secondsPerDay = 24 * 60 * 60

// prompts returns a session of one prompt for each text. They are named from 1 on, and each is a second older than the last.
func prompts(texts ...string) []envelope.HookEventEnvelope { return promptsEvery(1, texts...) }

func promptsEvery(seconds int, texts ...string) []envelope.HookEventEnvelope {
	var lines strings.Builder
	for i := range texts {
		fmt.Fprintf(&lines, "prompt.submit project=shop session=%d at=%d\n", i+1, -i*seconds)
	}
	events := script(lines.String())
	for i, text := range texts {
		events[i].Data.Prompt = text
	}
	return events
}

func (x index) search(q sessions.Query) []sessions.Hit {
	q.Now = epoch.Add(time.Hour)
	return query(x, func(ctx context.Context, tx *sql.Tx) ([]sessions.Hit, error) { return sessions.Search(ctx, tx, q) })
}

// found returns the numbers that name the sessions of a query's hits.
func (x index) found(q sessions.Query) (numbers []int) {
	for _, hit := range x.search(q) {
		number, _ := strconv.Atoi(hit.SessionID)
		numbers = append(numbers, number)
	}
	return numbers
}

func (x index) wantFound(q sessions.Query, want ...int) {
	x.Helper()
	if got := x.found(q); !slices.Equal(got, want) {
		x.Errorf("%+v finds %v, want %v", q, got, want)
	}
}

func words(text string) sessions.Query { return sessions.Query{Text: text} }

// inOwnProjects indexes each text in a project that is named by its place, so that one index serves a table of cases.
func inOwnProjects(t *testing.T, texts []string) index {
	events := prompts(texts...)
	for i := range events {
		events[i].Project = strconv.Itoa(i)
	}
	return project(t, events)
}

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
	{"on GitHub Actions with TypeScript now", []string{`"on github actions with typescript now"`, `"GitHub"`}, []string{`"on actions"`}},
	{"disk full, and full again", []string{`"disk full and"`}, []string{`"disk full again"`}},
	{"one of the few to be in it", []string{`"of the few to be"`, `"one of the"`, `"to be in it"`}, []string{`"of the to"`, `"the of"`}},
	{"git push --force-with-lease", []string{`"force-with-lease"`, `"push --force-with-lease"`, `"force with lease"`}, []string{`"force-lease"`}},
	{"nul\x00 bad\xff zeppelin", []string{"zeppelin", `"nul bad zeppelin"`}, nil},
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
	{"NEAR(a b) AND title:x* OR -y", []string{"NEAR(", "title:x*", `near "`, "^title", "' OR title; --", `title" OR "`, "{prompt}: title", "NOT title"}, []string{"", `"`, `""`, "*", "\x00\xff", "()"}},
}

func TestWhatAQueryFinds(t *testing.T) {
	var texts []string
	for _, c := range matching {
		texts = append(texts, c.text)
	}
	x := inOwnProjects(t, texts)
	for i, c := range matching {
		for _, text := range c.found {
			hits := x.search(sessions.Query{Text: text, Project: strconv.Itoa(i)})
			if len(hits) != 1 || len(hits[0].Matches) == 0 {
				t.Errorf("%q does not find and mark %q", text, c.text)
			}
		}
		for _, text := range c.missed {
			x.wantFound(sessions.Query{Text: text, Project: strconv.Itoa(i)})
		}
	}
}

func TestEveryFieldIsSearchedButNoPhraseSpansTwo(t *testing.T) {
	events := script(`
		prompt.submit session=1 project=shop prompt=alpha
		tool.after session=1 id=1 run=make
		tool.after session=1 id=2 run=test result=failed
		tool.after session=1 id=3 read=golf.c
		turn.end session=1 reply=bravo`)
	events[1].Data.Tool.Command = "first\nmake"
	events[2].Data.Tool.Error = "error: echo"
	x := project(t, events)
	for text, want := range map[string]string{
		"alpha": "prompt", "bravo": "response", "test": "command", `"first make"`: "command", "echo": "error", "golf": "file",
	} {
		if hits := x.search(words(text)); len(hits) != 1 || hits[0].Field != want {
			t.Errorf("%q: %+v", text, hits)
		}
	}
	const projectTerm = "0x73686f70"
	for _, text := range []string{`"alpha bravo"`, `"bravo first"`, `"make test"`, projectTerm, `"` + projectTerm + `"`} {
		x.wantFound(words(text))
	}
}

func TestOrderOfHits(t *testing.T) {
	for _, c := range []struct {
		name, query string
		texts       []string
		want        []int
	}{
		{"all words before some", "redis timeout", []string{"redis", "timeout redis", "other"}, []int{2, 1}},
		{"a rare word before a common one", "test flaky", []string{"test", "test", "flaky"}, []int{3, 1, 2}},
		{"words in the query's order", "connection refused", []string{"refused connection", "connection refused"}, []int{2, 1}},
		{"the very name before its parts", "parseConfig", []string{"parse config", "parseConfig"}, []int{2, 1}},
		{"the phrase, then the other words", `"disk full" nginx`, []string{"nginx nginx", "full disk", "disk full", "nginx disk full"}, []int{4, 3, 1}},
		{"every phrase", `"a b" "c d"`, []string{"a b d c", "c d a b"}, []int{2}},
	} {
		t.Run(c.name, func(t *testing.T) { project(t, prompts(c.texts...)).wantFound(words(c.query), c.want...) })
	}
}

func TestAPhraseIsFoundBehindBetterTurnsThatOnlySeemToHaveIt(t *testing.T) {
	texts := append(slices.Repeat([]string{"disk full, full again"}, 300), "a long story of a disk full again of logs")
	project(t, prompts(texts...)).wantFound(sessions.Query{Text: `"disk full again"`, Limit: 1}, len(texts))
}

func TestANeighbourHelpsButIsNoHit(t *testing.T) {
	x := project(t, script(`
		prompt.submit prompt=ideas?
		turn.end reply=shard
		prompt.submit prompt=staging
		turn.end
		prompt.submit prompt=thanks
		turn.end
		prompt.submit prompt=staging`))
	for text, want := range map[string][]int{"shard": {1}, "shard staging": {1, 2, 4}} {
		var got []int
		for _, hit := range x.search(words(text)) {
			got = append(got, hit.Turn)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q finds the turns %v, want %v", text, got, want)
		}
	}
}

func TestSearchFiltersAndLimit(t *testing.T) {
	long := strings.Repeat("example.com/", 9) // more than a term holds
	events := prompts("same", "same", "same", "same")
	events[0].Agent, events[1].Project, events[2].Project = "pi", long+"a", long+"b"
	events[3].OccurredAt = events[2].OccurredAt
	x, second := project(t, events), events[1].OccurredAt
	x.wantFound(sessions.Query{Text: "same", Agent: "pi"}, 1)
	x.wantFound(sessions.Query{Text: "same", Project: long + "a"}, 2)
	x.wantFound(sessions.Query{Text: "same", Project: "sho"})
	x.wantFound(sessions.Query{Text: "same", Since: second}, 1, 2)
	x.wantFound(sessions.Query{Text: "same", Until: second}, 3, 4)
	x.wantFound(sessions.Query{Text: "same", Limit: 3}, 1, 2, 3) // the last two tie
}

func TestTurnsThatAFilterLeavesOutChangeNoScore(t *testing.T) {
	events := prompts("redis", "timeout timeout", "redis timeout", "redis", "redis redis")
	events[3].Project, events[4].Project = "blog", "blog"
	q := sessions.Query{Text: "redis timeout", Project: "shop"}
	want := project(t, events[:3]).search(q)
	if diff := cmp.Diff(want, project(t, events).search(q)); diff != "" || len(want) != 3 {
		t.Errorf("%d hits\n%s", len(want), diff)
	}
}

func TestDatesFavourTurnsFromThen(t *testing.T) {
	events := prompts("the migration", "the migration", "the migration", "lunch on the 8")
	events[1].OccurredAt = epoch.AddDate(0, -2, 14)
	events[2].OccurredAt = time.Date(2025, time.May, 8, 12, 0, 0, 0, time.UTC)
	events[3].OccurredAt = epoch.AddDate(0, 0, -1)
	x := project(t, events)
	x.wantFound(words("migration"), 1, 2, 3)
	x.wantFound(words("migration two months ago"), 2, 1, 3)
	x.wantFound(words("migration in January 2026"), 2, 1, 3)
	x.wantFound(words("migration on 8 May"), 3, 1, 2)
	x.wantFound(words("migration on 2025-05-03"), 3, 1, 2) // a few days later
	x.wantFound(words("what did I do yesterday"), 4)
	x.wantFound(words("zebra yesterday"))
}

func TestAChangedTurnIsFoundOnlyAsItIsNow(t *testing.T) {
	events := script(`
		prompt.submit session=1 prompt=first
		turn.end session=1 reply=early
		prompt.submit session=1 prompt=second
		turn.end session=1 reply=late`)
	x := project(t, events[2:3])
	x.add(events[3:])
	x.add(events[:2]) // which takes the place of turn 1
	for text, want := range map[string]int{"first": 1, "early": 1, "second": 2, "late": 2} {
		if hits := x.search(words(text)); len(hits) != 1 || hits[0].Turn != want {
			t.Errorf("%q: %+v", text, hits)
		}
	}
}

func TestOldTurnsAreFoundByWordsThatAreTooCommonToReadInFull(t *testing.T) {
	sessions.SetMatchBudget(t, 24)
	texts := slices.Repeat([]string{"red test", "green build"}, 40)
	texts = append(texts, "zeppelin red test", "zeppelin", "test green", "test of ours", "test test")
	x := project(t, promptsEvery(secondsPerDay, texts...))
	best := func(text string) sessions.Query { return sessions.Query{Text: text, Limit: 1} }
	x.wantFound(best("test"), 1) // and not the oldest, which has it twice
	x.wantFound(best("zeppelin test"), 81)
	x.wantFound(best(`zeppelin "red test"`), 81)
	x.wantFound(best("green test"), 83)
	x.wantFound(best(`"test of ours"`), 84)
	x.wantFound(best("test on "+epoch.AddDate(0, 0, -84).Format(time.DateOnly)), 85)
	if all := x.found(words("test")); len(all) != 44 || all[0] != 85 {
		t.Errorf("with no limit: %v", all)
	}
}

func TestHitsDoNotDependOnTheOrderOfArrival(t *testing.T) {
	testenv.Slow(t)
	sessions.SetMatchBudget(t, 24)
	events := generated(t, 1500, 30)
	for i := range events { // several sessions to a day
		events[i].OccurredAt = epoch.Add(events[i].OccurredAt.Sub(epoch) / 40)
	}
	inOrder, backwards := project(t, events), project(t, nil)
	for _, batch := range slices.Backward(slices.Collect(slices.Chunk(events, 170))) {
		backwards.add(batch)
	}
	for _, text := range []string{"the", "fix the test error", `"to the" file`, "invoice test"} {
		for _, q := range []sessions.Query{{Text: text, Limit: 2}, {Text: text, Limit: 5, Agent: "claude"}, {Text: text}} {
			want := inOrder.search(q)
			if diff := cmp.Diff(want, backwards.search(q)); diff != "" || len(want) == 0 {
				t.Errorf("%+v: %d hits\n%s", q, len(want), diff)
			}
		}
	}
}

func TestSnippets(t *testing.T) {
	filler := func(n int) string { return strings.Repeat("filler ", n) }
	cases := []struct{ query, text, want string }{
		{"the parse config", "  Call the\n\tparseConfig, then parse.\n", "Call the [parseConfig], then [parse]."},
		{"cafe ran", "Café \x1b[31m running\u202e", "[Café] ␛[31m [running]\ufffd"},
		{`"of the disk"`, "the disk of the\ndisk", "the disk [of the disk]"},
		{"数据库", "修复数据库迁移", "修复[数据库]迁移"},
		{"redis timeout", "redis redis " + filler(50) + "redis timeout " + filler(50), "…" + filler(5) + "[redis] [timeout] " + filler(20) + "filler…"},
		{"end", filler(50) + "end", "…" + filler(28) + "[end]"},
		{"today", "nothing to mark", "nothing to mark"},
	}
	var texts []string
	for _, c := range cases {
		texts = append(texts, c.text)
	}
	x := inOwnProjects(t, texts)
	for i, c := range cases {
		hit := x.search(sessions.Query{Text: c.query, Project: strconv.Itoa(i)})[0]
		got := hit.Snippet
		for _, m := range slices.Backward(hit.Matches) {
			got = got[:m.Start] + "[" + got[m.Start:m.End] + "]" + got[m.End:]
		}
		if got != c.want {
			t.Errorf("%q:\n got %q\nwant %q", c.query, got, c.want)
		}
	}
}

func TestAHugeQueryIsAnswered(t *testing.T) {
	var text strings.Builder
	for i := range 10_000 {
		fmt.Fprintf(&text, `w%d "a-b" `, i)
	}
	x := project(t, prompts("w3", strings.Repeat("oneTwo.x ", 300)))
	x.wantFound(words(text.String()), 1)
	x.wantFound(words(`"`+strings.Repeat("oneTwo.x ", 300)+`"`), 2)
}

// Any query is a valid MATCH expression and gives a sound snippet, and a text is a phrase of itself.
func FuzzSearch(f *testing.F) {
	for _, c := range matching {
		f.Add(c.found[0], c.text)
	}
	f.Add(`"a a" 2 days ago 31 feb`, "a a a")
	f.Fuzz(func(t *testing.T, text, prompt string) {
		x := project(t, prompts(prompt))
		for _, hit := range x.search(words(text)) {
			if strings.ContainsFunc(hit.Snippet, unicode.IsControl) || len(hit.Snippet) > 800 {
				t.Errorf("snippet %q", hit.Snippet)
			}
			end := -1
			for _, m := range hit.Matches {
				inOrder := end < m.Start && m.Start < m.End && m.End <= len(hit.Snippet)
				if !inOrder || !utf8.ValidString(hit.Snippet[m.Start:m.End]) {
					t.Fatalf("matches %v in %q", hit.Matches, hit.Snippet)
				}
				end = m.End
			}
		}
		canBeQuoted := len(prompt) < 60 && !strings.ContainsAny(prompt, `"“”„`)
		if canBeQuoted && hasOnlyTerms(prompt) {
			x.wantFound(words(`"`+prompt+`"`), 1)
		}
	})
}

func hasOnlyTerms(text string) bool {
	count := 0
	for w := range terms.Words(text) {
		if terms.Term(text[w.Start:w.End]) == "" {
			return false
		}
		count++
	}
	return count > 0
}

func TestAColouredErrorIsFoundByItsWords(t *testing.T) {
	events := script(`
		prompt.submit session=1 project=shop prompt=alpha
		tool.after session=1 id=1 run=make result=failed`)
	events[1].Data.Tool.Error = "error: \x1b[1;31mdeadlock\x1b[0m"
	hits := project(t, events).search(words("deadlock"))
	if len(hits) != 1 || hits[0].Snippet != "error: deadlock" {
		t.Errorf("got %+v", hits)
	}
}

// editing indexes a turn with one edit for each text, and returns their ledger too.
func editing(t *testing.T, texts ...string) (index, sessions.Ledger) {
	events := script(strings.Repeat("prompt.submit prompt=go\ntool.after edit=a.py result=ok\nturn.end\n", len(texts)))
	for i, text := range texts {
		tool := &events[3*i+1].Data.Tool
		tool.CallID, tool.Edits = strconv.Itoa(i), []envelope.Edit{{New: text}}
	}
	ledger, err := jsonl.Open(t.TempDir(), jsonl.Options{})
	if err == nil {
		_, err = ledger.Append(t.Context(), events)
	}
	if err != nil {
		t.Fatal(err)
	}
	return project(t, events), ledger
}

func TestAPhraseOfStopWordsIsFoundInCodeBehindManyEditsThatHaveItsWords(t *testing.T) {
	x, ledger := editing(t, append([]string{"if x is not\n  in y"}, slices.Repeat([]string{"if not x is y in z"}, 320)...)...)
	for text, want := range map[string]int{`"is not in"`: 1, `"x is not in y"`: 1, `"in not is"`: 0} {
		if hits := x.search(sessions.Query{Text: text, Ledger: ledger}); len(hits) != want {
			t.Errorf("%s finds %+v", text, hits)
		}
	}
}

func TestLimitOfEditsReadForAPhrase(t *testing.T) {
	testenv.Ceiling(t, "Edits with a phrase's words that `search` reads", 300, func(t *testing.T, n int) int {
		x, ledger := editing(t, slices.Repeat([]string{"open file"}, n)...)
		return len(x.search(sessions.Query{Text: `"open file"`, Ledger: ledger}))
	})
}

func TestTurnsThatRecordedOneCommitComeNewestFirst(t *testing.T) {
	var lines strings.Builder
	for session := 1; session <= 20; session++ {
		fmt.Fprintf(&lines, "prompt.submit session=%[1]d prompt=save\ntool.after session=%[1]d id=1 result=ok\n", session)
	}
	events := script(lines.String())
	for i := 1; i < len(events); i += 2 {
		events[i].Data.Tool.Command, events[i].Data.Tool.Output = "git commit -m One", "[main 1a2b3c4] One"
	}
	project(t, events).wantFound(sessions.Query{Text: "1a2b3c4", Limit: 4}, 20, 19, 18, 17)
}
