package history_test

import (
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/ncruces/go-sqlite3"

	"github.com/hookledger/hookledger/adapters/history"
)

// newDatabase returns a host's connection, which stays open.
func newDatabase(t *testing.T, path, sql string) *sqlite3.Conn {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	db, err := sqlite3.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	execute(t, db, "PRAGMA journal_mode = wal; PRAGMA synchronous = off; CREATE TABLE credential (secret); INSERT INTO credential VALUES ('hunter2');"+sql)
	return db
}

func execute(t *testing.T, db *sqlite3.Conn, sql string) {
	t.Helper()
	if err := db.Exec(sql); err != nil {
		t.Fatal(err)
	}
}

// openCodeRows turns the captured export back into the rows that it came from.
func openCodeRows(t *testing.T) string {
	return `CREATE TEMP TABLE export AS SELECT ` + sqlite3.Quote(capture(t, "opencode", "transcript.json")) + ` AS doc;
		CREATE TABLE session AS SELECT doc->>'$.info.id' AS id, NULL AS parent_id, doc->>'$.info.directory' AS directory,
			doc->>'$.info.title' AS title, doc->>'$.info.time.created' AS time_created, 0 AS time_updated FROM export;
		CREATE TABLE message AS SELECT value->>'$.info.id' AS id, value->>'$.info.sessionID' AS session_id, value->>'$.info.time.created' AS time_created,
			0 AS time_updated, json_remove(value->'info', '$.id', '$.sessionID') AS data FROM export, json_each(doc, '$.messages');
		CREATE TABLE part AS SELECT p.value->>'id' AS id, p.value->>'messageID' AS message_id, p.value->>'sessionID' AS session_id,
			json_remove(p.value, '$.id', '$.sessionID', '$.messageID') AS data FROM export, json_each(doc, '$.messages') m, json_each(m.value, '$.parts') p;`
}

func openClawRows(t *testing.T) string {
	const id = "'ad3110e7-bb15-40b9-9518-5412b5e324dc'"
	sql := `CREATE TABLE session_windows (session_id, session_key, channel); INSERT INTO session_windows VALUES (` + id + `, 'agent:main:main', 'telegram');
		CREATE TABLE transcript_events (session_id, seq, event_json, event_zstd);`
	z, err := zstd.NewWriter(nil)
	if err != nil {
		t.Fatal(err)
	}
	for i, line := range slices.Collect(strings.Lines(capture(t, "openclaw", "transcript.jsonl"))) {
		columns := sqlite3.Quote(line) + ", NULL"
		if i%2 == 1 {
			columns = "NULL, x'" + hex.EncodeToString(z.EncodeAll([]byte(line), nil)) + "'"
		}
		sql += fmt.Sprintf("INSERT INTO transcript_events VALUES (%s, %d, %s);", id, i, columns)
	}
	return sql
}

const hermesRows = `
	CREATE TABLE sessions (id, source, model, parent_session_id, started_at, cwd, input_tokens, output_tokens, ended_at);
	CREATE TABLE messages (id INTEGER PRIMARY KEY, session_id, role, content, api_content, tool_calls, tool_call_id, tool_name, timestamp, active);
	INSERT INTO sessions VALUES ('s', 'telegram', 'mock', 'parent', 1798169940.0, '/w', 300, 30, 1798169950.5);
	INSERT INTO messages VALUES
		(1, 's', 'user', 'Check.', 'Check. RECALLED', NULL, NULL, NULL, 1798169941.25, 0),
		(2, 's', 'assistant', NULL, NULL, '[{"id":"c","function":{"name":"terminal","arguments":"{\"command\":\"ls x\"}"}}]', NULL, NULL, 1798169942.5, 0),
		(3, 's', 'tool', '{"output":"no x","exit_code":2}', NULL, NULL, 'c', 'terminal', 1798169943.5, 0),
		(4, 's', 'assistant', 'No x.', NULL, NULL, NULL, NULL, 1798169944.5, 0),
		(5, 's', 'user', 'Check.', NULL, NULL, NULL, NULL, 1798169941.25, 1),
		(6, 's', 'assistant', '[CONTEXT COMPACTION] So far.', NULL, NULL, NULL, NULL, 1798169945.5, 1),
		(7, 's', 'user', 'Check.', NULL, NULL, NULL, NULL, 1798169946.5, 1),
		(8, 's', 'assistant', 'Still none.', NULL, NULL, NULL, NULL, 1798169947.5, 1);`

const hermesStory = `
session.start
prompt.submit Check.
tool.before shell ls x
tool.after failed 2
turn.end No x. ok
compact.after [CONTEXT COMPACTION] So far.
prompt.submit Check.
turn.end Still none. ok
session.end
tokens 300 in, 30 out, 0 cached`

// withoutLines makes events from a database and from an export comparable.
func withoutLines(events []*history.Event) []string {
	for _, e := range events {
		e.Line = 0
	}
	return names(events)
}

func TestDatabasesInUse(t *testing.T) {
	for _, c := range []struct {
		agent, rows, change, want string
		export                    func(*sqlite3.Conn) string
	}{
		{"opencode", openCodeRows(t), "UPDATE message SET time_updated = 1", pluginStory("Repo check", "failed", "scripted model failure"),
			func(*sqlite3.Conn) string { return capture(t, "opencode", "transcript.json") }},
		{"openclaw", openClawRows(t), "DELETE FROM transcript_events WHERE seq = 1", pluginStory("", "denied", "400 scripted model failure"),
			func(*sqlite3.Conn) string { return capture(t, "openclaw", "transcript.jsonl") }},
		{"hermes", hermesRows, "UPDATE sessions SET input_tokens = 400", hermesStory, func(db *sqlite3.Conn) string {
			stmt, _, err := db.Prepare(`SELECT json_object('id', id, 'source', source, 'started_at', started_at, 'ended_at', ended_at, 'cwd', cwd,
				'input_tokens', input_tokens, 'output_tokens', output_tokens, 'messages', json((SELECT json_group_array(json_object('role', role,
				'content', content, 'tool_calls', json(tool_calls), 'tool_call_id', tool_call_id, 'timestamp', timestamp)) FROM messages))) FROM sessions`)
			if err != nil || !stmt.Step() {
				t.Fatal(err)
			}
			defer stmt.Close()
			return stmt.ColumnText(0)
		}},
	} {
		t.Run(c.agent, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "odd name #1 100%.db")
			host := newDatabase(t, path, c.rows)
			exported := read(t, write(t, "export.json", c.export(host)))
			execute(t, host, "BEGIN IMMEDIATE;"+c.change) // the host is in the middle of a write
			before := open(t, path)[0]
			all := events(t, history.Position{}, before)
			tells(t, all, c.want)
			if before.Agent != c.agent || !slices.Equal(withoutLines(all), withoutLines(exported)) {
				t.Errorf("%s's database gives\n%q\nand the export\n%q", before.Agent, names(all), names(exported))
			}
			if n := resumes(t, before); n == 0 && c.agent != "hermes" {
				t.Error("there is no place to resume at")
			}
			if open(t, path)[0].Version != before.Version {
				t.Error("the version changed, but not the session")
			}
			execute(t, host, "COMMIT")
			if open(t, path)[0].Version == before.Version {
				t.Error("the session changed, but not the version")
			}
		})
	}
}

func TestAClosedDatabaseIsLeftAsItWas(t *testing.T) {
	path := filepath.Join(t.TempDir(), "state.db")
	if err := newDatabase(t, path, hermesRows).Close(); err != nil {
		t.Fatal(err)
	}
	before, _ := os.ReadFile(path)
	all := read(t, path)
	tells(t, all, hermesStory)
	if e := all[0]; e.ParentSessionID != "parent" || e.Routing.Platform != "telegram" {
		t.Errorf("the session has parent %q and routing %+v", e.ParentSessionID, e.Routing)
	}
	after, _ := os.ReadFile(path)
	if files, _ := os.ReadDir(filepath.Dir(path)); len(files) != 1 || !slices.Equal(before, after) {
		t.Errorf("the folder holds %v; the file is the same: %t", files, slices.Equal(before, after))
	}
}

func TestAnotherProgramsDatabaseIsNoTranscript(t *testing.T) {
	path := filepath.Join(t.TempDir(), "other.db")
	newDatabase(t, path, "CREATE TABLE messages (id); CREATE VIEW sessions AS SELECT secret AS id FROM credential")
	if _, err := (history.Machine{}).Open(t.Context(), path, ""); !errors.Is(err, history.ErrFormat) {
		t.Errorf("got %v", err)
	}
}

func TestMachine(t *testing.T) {
	home, moved := t.TempDir(), t.TempDir()
	for _, c := range []struct{ agent, usual, variable, below string }{
		{"claude", ".claude/projects/p/s/subagents/agent-a.jsonl", "CLAUDE_CONFIG_DIR", "projects/p/s.jsonl"},
		{"codex", ".codex/sessions/2026/01/02/rollout-s.jsonl", "CODEX_HOME", "archived_sessions/rollout-s.jsonl"},
		{"gemini", ".gemini/tmp/p/chats/session-s.jsonl", "GEMINI_CLI_HOME", ".gemini/tmp/p/chats/session-s.json"},
		{"copilot", ".copilot/session-state/s/events.jsonl", "COPILOT_HOME", "session-state/s/events.jsonl"},
		{"cursor", ".cursor/projects/p/agent-transcripts/s/s.jsonl", "", ""},
		{"pi", ".pi/agent/sessions/p/s.jsonl", "PI_CODING_AGENT_DIR", "sessions/p/s.jsonl"},
		{"pi", ".pi/agent/sessions/p/s.jsonl", "PI_CODING_AGENT_SESSION_DIR", "s.jsonl"},
		{"opencode", ".local/share/opencode/opencode.db", "XDG_DATA_HOME", "opencode/opencode.db"},
		{"openclaw", ".openclaw/agents/main/agent/openclaw-agent.sqlite", "OPENCLAW_STATE_DIR", "agents/a/sessions/s.jsonl"},
		{"openclaw", ".openclaw/agents/main/agent/openclaw-agent.sqlite", "OPENCLAW_HOME", ".openclaw/agents/a/agent/openclaw-agent.sqlite"},
		{"hermes", ".hermes/state.db", "HERMES_HOME", "profiles/work/state.db"},
	} {
		usual := write(t, filepath.Join(home, c.usual), "")
		if got := (history.Machine{Home: home}).Files(c.agent); !slices.Equal(got, []string{usual}) {
			t.Errorf("%s: found %q", c.agent, got)
		}
		if c.variable == "" {
			continue
		}
		dir := filepath.Join(moved, c.variable)
		want := write(t, filepath.Join(dir, c.below), "")
		m := history.Machine{Home: home, Getenv: func(name string) string { return map[string]string{c.variable: dir}[name] }}
		if got := m.Files(c.agent); !slices.Equal(got, []string{want}) {
			t.Errorf("%s with %s: found %q", c.agent, c.variable, got)
		}
	}
}

func TestSessionTakesOnlyThatSessionsTranscripts(t *testing.T) {
	const id = "7acdf20c-b589-4a47-8a1c-334a5aaf43c0"
	m := history.Machine{Home: t.TempDir()}
	project := filepath.Join(m.Home, ".claude", "projects", "p")
	main := write(t, filepath.Join(project, id+".jsonl"), capture(t, "claude", "transcript.jsonl"))
	write(t, filepath.Join(project, id, "subagents", "agent-a.jsonl"), capture(t, "claude", "transcript.subagent.jsonl"))
	newDatabase(t, filepath.Join(m.Home, ".hermes", "state.db"), hermesRows+"INSERT INTO sessions (id) VALUES ('other')")
	useless := []string{m.Home, os.DevNull, filepath.Join(m.Home, "missing"), write(t, "notes", "text"), write(t, "pi", capture(t, "pi", "transcript.jsonl"))}
	for _, c := range []struct {
		agent, id string
		hints     []string
		want      int
	}{
		{"claude", id, nil, 2},
		{"claude", id, append(useless, main, main), 2},
		{"claude", id, useless, 0},
		{"claude", "another", []string{main}, 0},
		{"claude", "../p/" + id, nil, 0},
		{"hermes", "s", nil, 1},
	} {
		if got := m.Session(t.Context(), c.agent, c.id, c.hints...); len(got) != c.want {
			t.Errorf("%s %s %q: found %d, want %d", c.agent, c.id, c.hints, len(got), c.want)
		}
	}
}
