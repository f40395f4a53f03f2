package privacy_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// private stands for whatever must reach no file of the home.
const private = "Zanzibar"

type fields = map[string]any

// A session is one of Claude Code's. It writes its transcript as it goes, and
// fires its hooks while it is wired.
type session struct {
	m          *testenv.Machine
	id, cwd    string
	wired      bool
	turnPrefix string
	turns      int
	records    int
	transcript string
}

func newSession(m *testenv.Machine, id, dir string) *session {
	s := &session{m: m, id: id, wired: true, turnPrefix: "a-random-id-of-" + id + "-"}
	s.cd(dir)
	return s
}

// cd goes to a folder, relative to the user's home folder, which it makes if need be.
func (s *session) cd(dir string) {
	s.cwd = filepath.Join(s.m.UserHome, dir)
	if err := os.MkdirAll(s.cwd, 0o700); err != nil {
		s.m.T.Fatal(err)
	}
}

func (s *session) turnID() string { return fmt.Sprint(s.turnPrefix, s.turns) }

func (s *session) encode(common, own fields) string {
	maps.Copy(common, own)
	text, err := json.Marshal(common)
	if err != nil {
		s.m.T.Fatal(err)
	}
	return string(text)
}

func (s *session) write(record fields) {
	time.Sleep(2 * time.Millisecond) // so that each record has a time of its own
	s.records++
	s.transcript += s.encode(fields{
		"uuid": fmt.Sprint(s.id, s.records), "sessionId": s.id, "cwd": s.cwd, "isSidechain": false, "version": "2.1.358",
		"timestamp": time.Now().UTC().Format(envelope.TimeLayout),
	}, record) + "\n"
	s.m.Write(".claude/projects/p/"+s.id+".jsonl", s.transcript)
}

func (s *session) fire(event string, payload fields) {
	if s.wired {
		path := filepath.Join(s.m.UserHome, ".claude", "projects", "p", s.id+".jsonl")
		s.m.Hook(s.encode(fields{"session_id": s.id, "cwd": s.cwd, "prompt_id": s.turnID(), "transcript_path": path}, payload), "claude", event)
	}
}

func (s *session) writeUser(content any) {
	s.write(fields{"type": "user", "promptId": s.turnID(), "message": fields{"role": "user", "content": content}})
}

func (s *session) writeAssistant(block fields, stop string) {
	s.write(fields{"type": "assistant", "message": fields{
		"id": fmt.Sprint("m", s.id, s.records), "role": "assistant", "content": []fields{block}, "stop_reason": stop,
		"usage": fields{"input_tokens": 10},
	}})
}

func (s *session) ask(prompt string) {
	s.turns++
	s.writeUser(prompt)
	s.fire("UserPromptSubmit", fields{"prompt": prompt})
}

func (s *session) call(command, output string) { s.use("Bash", fields{"command": command}, output) }

func (s *session) use(tool string, input fields, output string) {
	id := fmt.Sprint("call", s.id, s.records)
	s.writeAssistant(fields{"type": "tool_use", "id": id, "name": tool, "input": input}, "tool_use")
	s.fire("PreToolUse", fields{"tool_name": tool, "tool_use_id": id, "tool_input": input})
	s.writeUser([]fields{{"type": "tool_result", "tool_use_id": id, "content": output}})
	s.fire("PostToolUse", fields{"tool_name": tool, "tool_use_id": id, "tool_input": input, "tool_response": output})
}

func (s *session) answer(reply string) {
	s.writeAssistant(fields{"type": "text", "text": reply}, "end_turn")
	s.fire("Stop", fields{"last_assistant_message": reply})
}

func (s *session) turn(prompt, reply string) {
	s.ask(prompt)
	s.answer(reply)
}

func (s *session) compact(summary string) {
	s.write(fields{"type": "user", "isCompactSummary": true, "message": fields{"role": "user", "content": summary}})
	s.fire("PostCompact", fields{"trigger": "manual", "compact_summary": summary})
}

func wantNothingPrivate(m *testenv.Machine) {
	m.T.Helper()
	if files := testenv.FilesWith(m.T, m.Home, private); len(files) > 0 {
		m.T.Errorf("the private text is in %v", files)
	}
}

// wantSaid requires exactly these prompts and replies.
func wantSaid(m *testenv.Machine, want ...string) {
	m.T.Helper()
	var got []string
	for _, e := range m.Events() {
		if text := cmp.Or(e.Data.Prompt, e.Data.Response); text != "" {
			got = append(got, text)
		}
	}
	if !slices.Equal(got, want) {
		m.T.Errorf("the ledger has %q, want %q", got, want)
	}
}
