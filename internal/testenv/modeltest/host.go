package modeltest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hookledger/hookledger/internal/testenv"
)

// A Host is a shell script in the place of an agent's program. It keeps what it is
// given, and then does as a test says.
type Host struct {
	t       testing.TB
	program string
}

// NewHost writes the program into a folder, which should be all of a test's PATH
// that could hold an agent.
func NewHost(t testing.TB, dir, name, script string) *Host {
	h := &Host{t: t, program: filepath.Join(dir, name)}
	h.write("", `#!/bin/sh
echo "$*" >>"$0.args"
export -p >"$0.env"
PATH=/usr/bin:/bin
cat >>"$0.stdin"
{ pwd; ls -A; } >"$0.folder"
. "$0.script"
`)
	h.Behave(script)
	return h
}

// Behave changes the shell commands that end each run.
func (h *Host) Behave(script string) { h.write(".script", script) }

func (h *Host) write(suffix, text string) {
	h.t.Helper()
	testenv.WriteProgram(h.t, h.program+suffix, text)
}

// Kept returns the "args" or "stdin" of all runs, or the last one's "env" or "folder",
// which is its path and then its files. A script may keep more, in "$0.NAME".
func (h *Host) Kept(name string) string {
	text, _ := os.ReadFile(h.program + "." + name) // it is empty before the first run
	return string(text)
}

// Print returns the command that prints some lines.
func Print(lines ...string) string { return "cat <<'END'\n" + strings.Join(lines, "\n") + "\nEND\n" }
