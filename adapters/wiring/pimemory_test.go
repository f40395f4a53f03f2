//go:build unix

package wiring_test

import (
	"os"
	"os/exec"
	"testing"

	"github.com/hookledger/hookledger/adapters/wiring"
)

func TestPisMemoryCommandFindsTheFullProgram(t *testing.T) {
	if _, err := exec.LookPath("node"); err != nil {
		t.Skip("needs node")
	}
	m := newMachine(t, "pi")
	for _, name := range []string{"tools/hookledger", "tools/hookledger-hook"} {
		m.write(name, "#!/bin/sh\necho \"${0##*/} $*\"\n")
		m.must(os.Chmod(m.path(name), 0o700))
	}
	const pi = `import shim from "./shim.mjs"; shim({ on() {}, registerCommand: (_, { handler }) => handler("stats", {}) });`
	for _, hook := range []string{m.path("tools/hookledger-hook"), "hookledger-hook"} { // the user's shim, and a project's
		m.write("shim.mjs", wiring.Shim(m.host, []string{hook}))
		cmd := exec.Command("node", "--input-type=module", "--eval", pi)
		cmd.Dir, cmd.Env = m.path("."), append(os.Environ(), "PATH="+m.path("tools")+":"+os.Getenv("PATH"))
		out, err := cmd.CombinedOutput()
		if err != nil || string(out) != "hookledger memory stats\n" {
			t.Errorf("with the hook %s: %q, %v", hook, out, err)
		}
	}
}
