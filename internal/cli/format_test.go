package cli

import (
	"fmt"
	"io/fs"
	"maps"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/spf13/cobra"

	"github.com/hookledger/hookledger/adapters/builtin"
	"github.com/hookledger/hookledger/internal/testenv"
)

// sizesAndTimes returns the size and time of everything below dir.
func sizesAndTimes(t *testing.T, dir string) map[string]string {
	all := map[string]string{}
	err := filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error {
		info, err := os.Stat(path)
		if err == nil {
			all[path] = fmt.Sprint(info.Size(), info.ModTime())
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return all
}

func TestAHomeOfANewerFormatIsRefusedAndUntouched(t *testing.T) {
	testenv.Slow(t)
	const call = `{"session_id":"s","tool_use_id":"%s","tool_name":"Bash","tool_input":{"command":"git reset --hard"}}`
	m := testenv.New(t)
	m.Run("memory", "add", "--global", "Always use pnpm")
	m.Hook(fmt.Sprintf(call, "before"), "claude", "PreToolUse")
	m.Run("veto", "allow-once")
	origin, err := os.ReadFile(filepath.Join(m.Home, "data", "origin.json"))
	if err != nil {
		t.Fatal(err)
	}
	m.Write(".hookledger/config.toml", "user = 'dev'\n")
	m.Write(".hookledger/data/origin.json", strings.Replace(string(origin), `"format":1`, `"format":2`, 1))
	m.AllowSyncs()
	before := sizesAndTimes(t, m.Home)

	silent, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer silent.Close()
	arguments := map[string]string{
		"consume": "--until-idle --from nats://" + silent.Addr().String(), "serve": "--listen 127.0.0.1:0", "ui": "--listen 127.0.0.1:0",
		"ahp": "--listen 127.0.0.1:0", "install": "claude --apply", "uninstall": "claude --apply", "verify": "claude", "check": "--repair", "replay": "--renormalize",
		"purge": "--text reset --apply", "search": "x", "recall": "x", "show": "s", "handoff": "s", "export": "--format markdown s",
		"blame": "x", "continue": "s --print", "sql": "VALUES(1)",
		"memory add": "x", "memory forget": "x", "memory why": "x", "memory clear": "--all --apply", "dream undo": "x",
		"memory review accept": "x", "memory review reject": "x", "memory review edit": "x y",
		"skills show": "x", "skills approve": "x", "skills remove": "x", "token create": "dev", "token revoke": "x", "veto check": "ls",
	}
	var visit func(*cobra.Command)
	visit = func(parent *cobra.Command) {
		for _, c := range parent.Commands() {
			visit(c)
			name := strings.TrimPrefix(c.CommandPath(), "hookledger ")
			if name == "hook" || name == "demo" || name == "version" || name == "help" || strings.HasPrefix(name, "completion") {
				continue // all but the first use no home
			}
			cmd := m.Command("hookledger", strings.Fields(name+" "+arguments[name])...)
			stop := time.AfterFunc(time.Minute, func() { _ = cmd.Process.Kill() })
			out := m.Wait(cmd)
			isHelp := c.HasSubCommands() && strings.Contains(out.Stdout, "Available Commands")
			stop.Stop()
			if !isHelp && (out.Status <= 0 || !strings.Contains(out.Stdout+out.Stderr, "is in format 2, written by a newer hookledger")) {
				t.Errorf("%s: %+v", name, out)
			}
		}
	}
	visit((&app{Parts: Parts{Adapters: builtin.Adapters()}}).rootCommand())

	for event, payload := range map[string]string{"PreToolUse": fmt.Sprintf(call, "after"), "SessionStart": `{"session_id":"s"}`} {
		cmd := m.Command("hookledger-hook", "claude", event)
		cmd.Stdin = strings.NewReader(payload)
		out := m.Wait(cmd)
		if out.Status != 0 || strings.Contains(out.Stdout, `"deny"`) != (event == "PreToolUse") || !strings.Contains(out.Stderr, "hookledger import "+m.Home+"-format1") {
			t.Errorf("%s: %+v", event, out)
		}
	}
	if after := sizesAndTimes(t, m.Home); !maps.Equal(before, after) {
		maps.DeleteFunc(after, func(path, is string) bool { return before[path] == is })
		t.Errorf("the home has changed: %v", after)
	}

	m.Write(".hookledger/data/origin.json", string(origin)) // as good as an upgrade
	m.Run("import", m.Home+"-format1")
	if len(m.Events("--agent", "claude")) != 3 {
		t.Error("the hooks' events are lost")
	}
}
