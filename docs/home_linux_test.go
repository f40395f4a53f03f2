package docs

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hookledger/hookledger/internal/testenv"
)

// A filledHome is a user who has done enough for every example to make sense.
type filledHome struct {
	*testenv.Machine
	tools         string // the only folder on the PATH but the programs', so that no agent or browser is found
	memory, skill string // ids
}

// The ids by which the examples name a session.
var sessionIDs = []string{"3f2a90c1", "7acdf20c", "5b1e77d0"}

// linkTools returns a folder with the only programs of this machine that examples may run.
func linkTools(t *testing.T) (dir string) {
	dir = t.TempDir()
	for _, tool := range []string{"git", "sh", "cat", "mkdir", "mv", "curl"} {
		path, err := exec.LookPath(tool)
		if err == nil {
			err = os.Symlink(path, filepath.Join(dir, tool))
		}
		if err != nil {
			t.Fatalf("the examples need %s: %v", tool, err)
		}
	}
	return dir
}

func fill(t *testing.T) *filledHome {
	h := &filledHome{Machine: testenv.New(t), tools: linkTools(t)}
	h.enter(h.Machine)
	h.Git("shop", "init", "-q")
	h.Git("shop", "remote", "add", "origin", "https://github.com/acme/shop.git") // only ever read as the project's name

	var firings strings.Builder
	for i, session := range sessionIDs {
		fire := func(event, fields string) {
			fmt.Fprintf(&firings, `{"event":%q,"payload":{"session_id":%q,"cwd":%q%s}}`+"\n", event, session, h.Dir, fields)
		}
		for turn, prompt := range []string{fmt.Sprintf("Remember that staging runs on port 300%d.", i), "Fix the migration", "Cut a release"} {
			fire("UserPromptSubmit", fmt.Sprintf(`,"prompt":%q`, prompt))
			if turn == 2 {
				for _, target := range []string{"generate", "test", "release"} {
					fire("PostToolUse", fmt.Sprintf(`,"tool_name":"Bash","tool_use_id":%q,"tool_input":{"command":"make %s"}`, target, target))
				}
			}
			fire("Stop", fmt.Sprintf(`,"last_assistant_message":"Done with %d."`, turn))
		}
	}
	h.Run("import", "--agent", "claude", h.Write("shop/firings.jsonl", firings.String()))
	h.Hook(fmt.Sprintf(`{"session_id":%q,"cwd":%q,"tool_name":"Bash","tool_use_id":"denied","tool_input":{"command":"git reset --hard"}}`,
		sessionIDs[0], h.Dir), "claude", "PreToolUse")
	h.Run("sync")
	h.memory, h.skill = firstID(t, h.Run("memory", "list", "--json")), firstID(t, h.Run("skills", "--json"))

	transcript := read(t, testenv.CapturePath("claude", "transcript.jsonl"))
	for name, content := range map[string]string{
		".claude/projects/shop/a.jsonl":                transcript,
		".codex/sessions/rollout-a.jsonl":              read(t, testenv.CapturePath("codex", "transcript.jsonl")),
		".gemini/settings.json":                        "{}\n",
		"mnt/old/.claude/projects/shop/a.jsonl":        transcript,
		"mnt/old-laptop/.claude/projects/shop/a.jsonl": transcript,
		"shop/a.jsonl":                                 transcript,
		"shop/opencode.export":                         read(t, testenv.CapturePath("opencode", "transcript.json")),
		"shop/script.sh":                               "make test\ngit reset --hard\n",
	} {
		h.Write(name, content)
	}
	h.Run("replay", "--to", "file://"+filepath.Join(h.UserHome, "mnt/old-laptop/.hookledger"))
	return h
}

// enter puts a machine's user in the project.
func (h *filledHome) enter(m *testenv.Machine) {
	m.Dir = filepath.Join(m.UserHome, "shop")
	m.Env = append(m.Env, "PATH="+testenv.Bin(m.T)+":"+h.tools, "TMPDIR="+m.T.TempDir())
}

// clone gives a test its own copy.
func (h *filledHome) clone(t *testing.T) *testenv.Machine {
	m := testenv.New(t)
	if out, err := exec.Command("cp", "-a", h.UserHome+"/.", m.UserHome).CombinedOutput(); err != nil {
		t.Fatalf("cp: %v: %s", err, out)
	}
	h.enter(m)
	return m
}

func firstID(t *testing.T, lines string) string {
	t.Helper()
	var row struct{ ID string }
	if err := json.NewDecoder(strings.NewReader(lines)).Decode(&row); err != nil || row.ID == "" {
		t.Fatalf("no id in %q: %v", lines, err)
	}
	return row.ID
}
