package history_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/klauspost/compress/zstd"

	"github.com/hookledger/hookledger/adapters/builtin"
	"github.com/hookledger/hookledger/adapters/history"
	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/taxonomy"
)

// A disk holds files by their paths from the home folder. A .db file is given as its SQL.
type disk map[string]string

// summarize reads a host's history on a disk, and tells each session in a line: its
// links, what was typed and by whom, its calls and its tokens. Events with one key count once.
func (d disk) summarize(t *testing.T, agent string) []string {
	t.Helper()
	m := history.Machine{Home: t.TempDir()}
	for name, content := range d {
		path := filepath.Join(m.Home, name)
		if strings.HasSuffix(name, ".db") {
			newDatabase(t, path, content)
		} else {
			write(t, path, content)
		}
	}
	words, seen := map[string][]string{}, map[string]bool{}
	var unknown history.UnknownKinds
	for _, path := range m.Files(agent) {
		transcripts, err := m.OpenOwn(t.Context(), path, agent)
		if err != nil {
			t.Fatalf("%s: %v", path, err)
		}
		for _, transcript := range transcripts {
			for e, err := range transcript.Read(t.Context(), history.Position{}, &unknown) {
				if err != nil || e.Agent != agent {
					t.Fatalf("%s, read as %s: %v", path, e.Agent, err)
				}
				if key := keyOf(e); !e.Replayed && !seen[key] {
					seen[key] = true
					words[e.SessionID] = append(words[e.SessionID], describe(e))
				}
			}
		}
	}
	var lines []string
	for id, all := range words {
		lines = append(lines, id+": "+strings.Join(strings.Fields(strings.Join(all, " ")), " "))
	}
	for _, kind := range unknown {
		lines = append(lines, "unknown "+kind.Kind)
	}
	slices.Sort(lines)
	return lines
}

func keyOf(e *history.Event) string {
	turn := e.TurnID
	if e.KeyTurnID != nil && turn != "" {
		turn = *e.KeyTurnID
	}
	name := e.EventID
	if name == "" {
		name = e.Time.String()
	}
	return fmt.Sprint([]string{e.SessionID, string(e.Kind), turn, e.Data.Tool.CallID, name})
}

func describe(e *history.Event) string {
	labelled := func(label, value string) string {
		if value == "" {
			return ""
		}
		return " " + label + value
	}
	switch e.Kind {
	case taxonomy.SessionStart:
		return labelled("under=", e.ParentSessionID) + labelled("from=", e.ForkedFrom) + labelled("repo=", e.Repository)
	case taxonomy.PromptSubmit:
		text := fmt.Sprintf("%q", builtin.TraitsOf(e.Agent).TypedText(&e.Data))
		if e.Routing.Sender != "" {
			text += " by " + e.Routing.Platform + ":" + e.Routing.Sender
		}
		if e.Routing.Headless {
			text += " headless"
		}
		return text
	case taxonomy.ToolBefore:
		return "call:" + e.Data.Tool.CallID
	case taxonomy.TurnUsage:
		return fmt.Sprintf("%s=%d", e.Routing.Model, e.Data.Usage.Tokens())
	case taxonomy.TurnEnd:
		return "end"
	default:
		return ""
	}
}

type diskCase struct {
	name string
	disk disk
	want []string
}

func checkDisks(t *testing.T, agent string, cases []diskCase) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			if diff := cmp.Diff(c.want, c.disk.summarize(t, agent)); diff != "" {
				t.Errorf("-want +got:\n%s", diff)
			}
		})
	}
}

func quoted(text string) string {
	encoded, _ := json.Marshal(text)
	return string(encoded)
}

// piEntry writes an entry of Pi's format, whose id is the second of its time.
func piEntry(second int, kind, members string) string {
	return fmt.Sprintf(`{"type":%q,"id":"e%d","parentId":null,"timestamp":"2026-03-02T10:00:%02dZ",%s}`+"\n", kind, second, second, members)
}

func piHeader(id string, second int, members string) string {
	return fmt.Sprintf(`{"type":"session","id":%q,"timestamp":"2026-03-02T10:00:%02dZ"%s}`+"\n", id, second, members)
}

func piPrompt(second int, text string) string {
	return piEntry(second, "message", `"message":{"role":"user","content":`+quoted(text)+`}`)
}

func piAnswer(second, tokens int) string {
	return piEntry(second, "message", fmt.Sprintf(`"message":{"role":"assistant","model":"m","stopReason":"stop","usage":{"input":%d}}`, tokens))
}

func TestPiVersions(t *testing.T) {
	const dir, stem = ".pi/agent/sessions/p/", "2026-03-02T10-00-00-000Z_"
	turn := piPrompt(1, "Go.") + piAnswer(2, 10)
	checkDisks(t, "pi", []diskCase{
		{"other usage", disk{dir + "s.jsonl": piHeader("s", 0, "") + turn +
			piEntry(3, "usage", `"model":"warm","usage":{"cacheRead":200}`) +
			piEntry(4, "compaction", `"usage":{"input":30}`) +
			piEntry(5, "branch_summary", `"usage":{"output":4}`) +
			piEntry(6, "message", `"message":{"role":"toolResult","usage":{"input":5}}`) +
			piEntry(7, "novelty", `"x":1`),
		}, []string{`s: "Go." m=10 end warm=200 m=30 m=4 m=5`, "unknown novelty"}},

		{"forks of both kinds", disk{
			dir + "a.jsonl": piHeader("a", 3, `,"parentSession":"C:\\p\\`+stem+`s.jsonl"`) + turn + piPrompt(4, "New.") + piAnswer(5, 1),
			dir + "b.jsonl": piHeader("b", 3, `,"branchedFrom":"/p/`+stem+`s.jsonl"`) + turn + piPrompt(4, "Old.") + piAnswer(5, 2),
		}, []string{`a: from=s "New." m=1 end`, `b: from=s "Old." m=2 end`}},

		{"no header", disk{dir + stem + "s.jsonl": piAnswer(0, 3) + turn}, []string{`s: m=3 end "Go." m=10 end`}},

		{"a subagent", disk{
			dir + stem + "s/run-0/session.jsonl": piHeader("child", 0, "") + turn,
			dir + "subagent-artifacts/log.jsonl": `{"type":"message_end"}`,
		}, []string{`child: under=s "Go." m=10 end`}},

		{"sessionDir", disk{
			".pi/agent/settings.json": "\uFEFF" + `{"sessionDir": "~/logs"}`,
			"logs/new.jsonl":          piHeader("new", 0, "") + turn,
			dir + "old.jsonl":         piHeader("old", 0, "") + turn,
		}, []string{`new: "Go." m=10 end`, `old: "Go." m=10 end`}},
	})
}

func TestOpenClawVersions(t *testing.T) {
	const dir = ".openclaw/agents/main/sessions/"
	turn := piPrompt(1, "Go.") + piAnswer(2, 10)
	encoder, err := zstd.NewWriter(nil)
	if err != nil {
		t.Fatal(err)
	}
	packed := func(text string) string { return string(encoder.EncodeAll([]byte(text), nil)) }
	cold := `{"kind":"header","sessionId":"cold","generation":"g"}` + "\n"
	for entry := range strings.Lines(piHeader("cold", 0, "") + turn) {
		cold += `{"kind":"event","row":{"event_json":` + quoted(entry) + "}}\n"
	}
	block := func(sender string) string {
		return "Conversation info (untrusted metadata):\n```json\n{\"chat_id\":\"telegram:1\",\"sender_id\":\"" + sender + "\"}\n```\n\n"
	}
	checkDisks(t, "openclaw", []diskCase{
		{"archives", disk{
			dir + "a.jsonl.reset.2026-03-02T11-00-00.000Z":       piHeader("a", 0, "") + turn,
			dir + "b.jsonl.deleted.2026-03-02T11-00-00.000Z.zst": packed(piHeader("b", 0, "") + turn),
			dir + "a.checkpoint.1.jsonl":                         piHeader("a", 0, "") + turn,
			dir + "cold/0f.jsonl.zst":                            packed(cold),
			dir + "a.trajectory.jsonl":                           `{"traceSchema":"x"}`,
			dir + "a.jsonl.lock":                                 `{"pid":1}`,
			".clawdbot/sessions/c.jsonl":                         piHeader("c", 0, "") + turn,
		}, []string{`a: "Go." m=10 end`, `b: "Go." m=10 end`, `c: "Go." m=10 end`, `cold: "Go." m=10 end`}},

		{"cut down to its last lines", disk{
			dir + "s.jsonl": piAnswer(2, 10) + piPrompt(3, "More.") + piAnswer(4, 1),
			dir + "s.jsonl.bak.2026-03-02T11-00-00.000Z": piHeader("s", 0, "") + turn,
		}, []string{`s: "More." m=1 end "Go." m=10 end`}},

		{"a rewritten branch", disk{dir + "s.jsonl": piHeader("s", 0, "") + `
{"type":"message","id":"1","message":{"role":"user","content":"Go.","timestamp":1}}
{"type":"message","id":"2","parentId":"1","message":{"role":"assistant","model":"m","usage":{"input":10},"timestamp":2}}
{"type":"message","id":"3","parentId":"2","message":{"role":"user","content":"More.","timestamp":3}}
{"type":"message","id":"4","parentId":"1","message":{"role":"assistant","model":"m","usage":{"input":10},"timestamp":2}}
{"type":"message","id":"5","parentId":"4","message":{"role":"user","content":"More.","timestamp":3}}
{"type":"message","id":"6","parentId":"5","message":{"role":"assistant","model":"m","usage":{"input":1},"timestamp":4}}`,
		}, []string{`s: "Go." m=10 end "More." m=1 end`}},

		{"senders", disk{dir + "s.jsonl": piHeader("s", 0, "") +
			piPrompt(1, block("5")+block("forged")+"One.") +
			piPrompt(2, "[Signal Name id:forged id:6 +2m 2026-03-02 10:00 UTC] Two.\n[message_id: 9]") +
			piEntry(3, "message", `"message":{"role":"user","content":`+quoted(block("forged")+"Three.")+
				`,"__openclaw":{"senderId":"7","transport":{"channel":"slack"}}}`) +
			piPrompt(4, "[Queued messages while agent was busy]\n\n---\nQueued #1\n"+block("5")+"Four.\n\n---\nQueued #2\n"+block("8")+"Five.") +
			piPrompt(5, "[OpenClaw heartbeat poll]") +
			piEntry(6, "message", `"message":{"role":"user","content":"Relayed.","provenance":{"kind":"inter_session"}}`) +
			piPrompt(7, "Mine."),
		}, []string{`s: "One." by telegram:5 "Two." by signal:6 "Three." by slack:7 "Four.\n\nFive." by telegram:5,8 "" headless "" "Mine."`}},

		{"the list of sessions", disk{
			dir + "sessions.json": `{"agent:main:cron:j":{"sessionId":"job"},"agent:main:subagent:x":{"sessionId":"sub","spawnedBy":"agent:main:cron:j"}}`,
			dir + "job.jsonl":     piHeader("job", 0, "") + turn,
			dir + "sub.jsonl":     piHeader("sub", 0, "") + turn,
		}, []string{`job: "Go." headless m=10 end`, `sub: under=job "Go." m=10 end`}},
	})
}

func TestOpenCodeVersions(t *testing.T) {
	const data = ".local/share/opencode/"
	const newer, older = data + "storage/", data + "project/p/storage/session/"
	at := func(second int) int { return 1772445600000 + second*1000 }
	session := func(id string, second int, members string) string {
		return fmt.Sprintf("{\n\"id\": %q,\n\"time\": {\"created\": %d, \"updated\": %d}%s\n}", id, at(second), at(second+9), members)
	}
	user := func(second int) string { return fmt.Sprintf(`{"role":"user","time":{"created":%d}}`, at(second)) }
	answer := func(second, tokens int) string {
		const format = `{"role":"assistant","modelID":"m","time":{"created":%d,"completed":%[1]d},"tokens":{"input":%d}}`
		return fmt.Sprintf(format, at(second), tokens)
	}
	const text, step = `{"type":"text","text":"Go."}`, `{"type":"step-start"}`
	tables := `CREATE TABLE session (id, project_id, time_created, time_updated, permission);
		CREATE TABLE message (id, session_id, time_created, time_updated, data); CREATE TABLE part (id, message_id, session_id, data);`
	turnRows := func(session, id string, second, tokens int, part string) string {
		return fmt.Sprintf(`INSERT INTO message VALUES ('%[2]s1', '%[1]s', %[3]d, 0, '%[4]s'), ('%[2]s2', '%[1]s', %[5]d, 0, '%[6]s');
			INSERT INTO part VALUES ('p', '%[2]s1', '%[1]s', '%[7]s');`, session, id, at(second), user(second), at(second+1), answer(second+1, tokens), part)
	}
	sessionRow := func(id string, second int, permission string) string {
		return fmt.Sprintf(`INSERT INTO session VALUES ('%s', 'p', %d, 0, '%s');`, id, at(second), permission)
	}
	checkDisks(t, "opencode", []diskCase{
		{"one session in both layouts and the database", disk{
			older + "info/ses_a.json":         session("ses_a", 0, ""),
			older + "share/ses_a.json":        `{"secret":"s"}`,
			older + "message/ses_a/m1.json":   user(1),
			older + "part/ses_a/m1/p.json":    text,
			newer + "session/p/ses_a.json":    session("ses_a", 0, ""),
			newer + "message/ses_a/m1.json":   user(1),
			newer + "message/ses_a/m2.json":   answer(2, 10),
			newer + "part/m1/p.json":          text,
			data + "opencode.db":              tables + sessionRow("ses_a", 0, "") + turnRows("ses_a", "m", 1, 10, text),
			newer + "session_diff/ses_a.json": `[]`,
		}, []string{`ses_a: "Go." m=10 end`}},

		{"a whole turn in one message", disk{
			older + "info/ses_a.json":       session("ses_a", 0, ""),
			older + "message/ses_a/m1.json": user(1),
			older + "part/ses_a/m1/p.json":  text,
			older + "message/ses_a/m0.json": answer(2, 20), // the clock in its id has wrapped round
			older + "part/ses_a/m0/1.json":  `{"type":"tool","tool":"bash","callID":"c","state":{"status":"completed"}}`,
			older + "part/ses_a/m0/2.json":  `{"type":"step-finish","tokens":{"input":10}}`,
			older + "part/ses_a/m0/3.json":  step,
			older + "part/ses_a/m0/4.json":  `{"type":"step-finish","tokens":{"input":20}}`,
			older + "part/ses_a/m0/5.json":  `{"type":"novelty"}`,
		}, []string{`ses_a: "Go." call:c m=10 m=20 end`, "unknown part/novelty"}},

		{"the first schema", disk{
			older + "info/ses_a.json":       session("ses_a", 0, ""),
			older + "message/ses_a/m1.json": fmt.Sprintf(`{"role":"user","parts":[%s],"metadata":{"time":{"created":%d}}}`, text, at(1)),
			older + "message/ses_a/m2.json": fmt.Sprintf(`{"role":"assistant",
				"parts":[{"type":"tool-invocation","toolInvocation":{"state":"result","toolCallId":"c","toolName":"bash"}},%s,%s],
				"metadata":{"time":{"created":%d,"completed":%[3]d},"assistant":{"modelID":"m","tokens":{"input":7}}}}`, step, text, at(2)),
		}, []string{`ses_a: "Go." call:c m=7 end`}},

		{"a fork in files", disk{
			newer + "project/p.json":        `{"worktree":"/main"}`,
			newer + "session/p/ses_a.json":  session("ses_a", 0, ""),
			newer + "message/ses_a/m1.json": user(1),
			newer + "message/ses_a/m2.json": answer(2, 10),
			newer + "part/m1/p.json":        text,
			newer + "session/p/ses_b.json":  session("ses_b", 5, ""),
			newer + "message/ses_b/n1.json": user(1),
			newer + "message/ses_b/n2.json": answer(2, 10),
			newer + "part/n1/p.json":        text,
		}, []string{`ses_a: repo=/main "Go." m=10 end`, `ses_b: from=ses_a repo=/main`}},

		{"a fork, a run and a command in the database", disk{data + "opencode.db": tables +
			`CREATE TABLE project (id, worktree); INSERT INTO project VALUES ('p', '/main');` +
			sessionRow("ses_a", 0, `[{"permission":"question","action":"deny"}]`) + turnRows("ses_a", "m", 1, 10, text) +
			sessionRow("ses_b", 5, "") + turnRows("ses_b", "n", 1, 10, text) +
			turnRows("ses_b", "o", 6, 1, `{"type":"subtask","command":"review","prompt":"Review it all."}`),
		}, []string{`ses_a: repo=/main "Go." headless m=10 end`, `ses_b: from=ses_a repo=/main "/review" m=1 end`}},

		{"the second engine", disk{data + "opencode.db": tables + sessionRow("ses_a", 0, "") + fmt.Sprintf(`
			CREATE TABLE session_message (id, session_id, type, time_created, data);
			INSERT INTO session_message VALUES ('m1', 'ses_a', 'user', 1, '{"text":"Go.","time":{"created":%d}}'),
			('m2', 'ses_a', 'assistant', 2, '{"model":{"id":"m"},"tokens":{"input":3},"time":{"created":%[1]d,"completed":%[1]d},
				"content":[{"type":"tool","id":"c","name":"web_search","provider":{"executed":true},"state":{"status":"completed"}}]}')`, at(1)),
		}, []string{`ses_a: "Go." call:c m=3 end`}},
	})
}

// hermesTalk writes messages from a script: "U text", "A text", or "C id" for a call and its result.
func hermesTalk(script ...string) (messages []string) {
	for _, line := range script {
		switch text := quoted(line[2:]); line[0] {
		case 'U':
			messages = append(messages, `{"role":"user","content":`+text+`}`)
		case 'A':
			messages = append(messages, `{"role":"assistant","content":`+text+`}`)
		case 'C':
			id, steering, _ := strings.Cut(line[2:], " ")
			messages = append(messages,
				`{"role":"assistant","content":"","tool_calls":[{"id":"`+id+`","function":{"name":"terminal"}}]}`,
				`{"role":"tool","tool_call_id":"`+id+`","content":`+quoted(`{"output":""}`+steering)+`}`)
		}
	}
	return messages
}

func TestHermesVersions(t *testing.T) {
	const dir, summary = ".hermes/sessions/", "A [CONTEXT COMPACTION] So far."
	const tables = `CREATE TABLE sessions (id, source, model, parent_session_id, started_at, ended_at, end_reason, model_config, input_tokens);
		CREATE TABLE messages (session_id, role, content, tool_calls, tool_call_id, timestamp);`
	second := 1772445600
	rows := func(id, columns string, script ...string) string {
		sql := fmt.Sprintf(`INSERT INTO sessions VALUES ('%s', 'cli', 'm', %s, 10);`, id, columns)
		for _, m := range hermesTalk(script...) {
			second++
			sql += fmt.Sprintf(`INSERT INTO messages SELECT '%s', m->>'role', m->>'content', m->>'tool_calls', m->>'tool_call_id', %d
				FROM (SELECT '%s' AS m);`, id, second, m)
		}
		return sql
	}
	const root = "NULL, 100, NULL, NULL, NULL"
	snapshot := func(id, platform string, script ...string) string {
		const format = `{"session_id":%q,"platform":%q,"session_start":"2026-03-02T10:00:00.123456","messages":[%s]}`
		return fmt.Sprintf(format, id, platform, strings.Join(hermesTalk(script...), ","))
	}
	log := func(script ...string) string {
		return strings.ReplaceAll(strings.Join(hermesTalk(script...), "\n"), `{"role"`, `{"timestamp":"2026-03-02T10:00:01","role"`)
	}
	long := []string{"U One.", "A First.", "U Next.", "C a", "A Second.", "U Three.", "C b", "A Third."}
	compressed := []string{"U One.", "A First.", summary, "U Three.", "C b", "A Third.", "U Next.", "C c", "A Fourth."}
	const wholeLong, newPart = `"One." end "Next." call:a end "Three." call:b end`, `"Next." call:c end`
	checkDisks(t, "hermes", []diskCase{
		{"a compression, a subagent and a branch", disk{".hermes/state.db": tables +
			rows("long", "NULL, 100, 200, 'compression', NULL", long...) +
			rows("next", "'long', 200, NULL, NULL, NULL", compressed...) +
			rows("sub", "'long', 150, NULL, NULL, NULL", "U Task.") +
			rows("twig", `'long', 150, NULL, NULL, '{"_branched_from":"long"}'`, "U One.", "A First.", "U Other."),
		}, []string{"long: " + wholeLong + " m=10", "next: from=long " + newPart + " m=10", `sub: under=long "Task." m=10`, `twig: from=long "Other." m=10`}},

		{"a compaction in place", disk{".hermes/state.db": tables + rows("s", root, slices.Concat(long, compressed)...)},
			[]string{"s: " + wholeLong + " " + newPart + " m=10"}},

		{"steering, parts and an old skill", disk{".hermes/profiles/work/state.db": tables +
			rows("s", root, "U PARTS", "C a \n\nUser guidance: Stop.",
				"C b \n\n[OUT-OF-BAND USER MESSAGE — direct]\nGo on.\n[/OUT-OF-BAND USER MESSAGE]",
				`U [SYSTEM: The user has invoked the "plan" skill.]`, "U [System: Continue now.]") +
			`UPDATE messages SET content = char(0) || 'json:[{"type":"text","text":"See."},{"type":"image_url"}]' WHERE content = 'PARTS'`,
		}, []string{`s: "See." call:a "Stop." call:b "Go on." "/plan" m=10`}},

		{"counts by model", disk{".hermes/state.db": tables + rows("s", root, "U Go.") + `
			CREATE TABLE session_model_usage (session_id, model, task, input_tokens, first_seen);
			INSERT INTO session_model_usage VALUES ('s', 'early', '', 7, 1), ('s', 'm', '', 3, 2), ('s', 'small', 'title', 1, 3)`,
		}, []string{`s: "Go." early=7 m=3 small=1`}},

		{"snapshots", disk{
			".hermes/state.db":          tables + rows("0", root, "U Both."),
			dir + "session_0.json":      snapshot("0", "cli", "U Both."),
			dir + "session_1.json":      snapshot("1", "cli", long...),
			dir + "session_2.json":      snapshot("2", "cli", "U One.", "A First.", "U Review the conversation above and save. Nothing to save?", "C r"),
			dir + "session_3.json":      snapshot("3", "cli", compressed...),
			dir + "session_cron_4.json": snapshot("cron_4", "cron", "U [SYSTEM: You are running as a scheduled cron job.]\n\nReport."),
			dir + "request_dump_0.json": `{}`,
		}, []string{`0: "Both." m=10`, "1: " + wholeLong, `2: under=1 "" headless call:r`, "3: from=1 " + newPart, `cron_4: "" headless`}},

		{"a log that lacks a prompt", disk{
			dir + "sessions.json":  `{"agent:main:telegram:dm:5":{"session_id":"s","origin":{"user_id":"5"}}}`,
			dir + "s.jsonl":        log("U One.", "C a", "C b"),
			dir + "session_s.json": snapshot("s", "telegram", "U One.", "C a", "U Two.", "C b"),
		}, []string{`s: "One." by telegram:5 call:a call:b "Two." by telegram:5`}},
	})
}

func TestLimitOfTheSearchForAHermesSnapshotsParent(t *testing.T) {
	const what = "Hermes's snapshots before a continued one, among which its parent is looked for"
	testenv.Edge(t, what, 50, func(t *testing.T, n int) bool {
		d := disk{}
		add := func(number int, script ...string) {
			const format = `{"session_id":"%03d","platform":"cli","session_start":"2026-03-02T10:00:00","messages":[%s]}`
			d[fmt.Sprintf(".hermes/sessions/session_%03d.json", number)] = fmt.Sprintf(format, number, strings.Join(hermesTalk(script...), ","))
		}
		add(0, "U One.", "A First.", "U Two.", "A Second.")
		for number := 1; number < n; number++ {
			add(number, "U Other.")
		}
		add(n, "U One.", "A First.", "A [CONTEXT COMPACTION] So far.", "U Three.")
		return strings.Contains(strings.Join(d.summarize(t, "hermes"), "\n"), "from=000")
	})
}
