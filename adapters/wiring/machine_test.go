//go:build unix

package wiring_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/builtin"
	"github.com/hookledger/hookledger/adapters/wiring"
	"github.com/hookledger/hookledger/internal/testenv"
)

// standIn is a hook that logs its home, its arguments and its input, and
// answers with the file "<its name>.reply".
const standIn = `#!/bin/sh
{ printf '%s\t%s\t' "$HOOKLEDGER_HOME" "$*"; cat; echo; } >>"$0.log"
cat "$0.reply" 2>/dev/null || true
`

// A machine is a scratch user, with a stand-in hook at an awkward path.
type machine struct {
	*testing.T
	wiring.Options
	host *adapters.Adapter
	env  map[string]string
}

func newMachine(t *testing.T, host string) *machine {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	m := &machine{T: t, host: builtin.Adapters().Get(host), env: map[string]string{}}
	m.User = adapters.User{Home: filepath.Join(root, "home"), Getenv: func(name string) string { return m.env[name] }}
	m.Trust, m.Project = true, m.path("project")
	m.write("project/README", "")
	m.moveHook(`../it's "my" $HOME é/hookledger-hook`)
	return m
}

func (m *machine) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(m.User.Home, name)
}

func (m *machine) must(err error) {
	m.Helper()
	if err != nil {
		m.Fatal(err)
	}
}

func (m *machine) write(name, text string) {
	m.Helper()
	m.must(errors.Join(os.MkdirAll(filepath.Dir(m.path(name)), 0o700), os.WriteFile(m.path(name), []byte(text), 0o600)))
}

func (m *machine) read(name string) string {
	m.Helper()
	b, err := os.ReadFile(m.path(name))
	m.must(err)
	return string(b)
}

func (m *machine) replace(name, old, replacement string) {
	m.Helper()
	text := m.read(name)
	if !strings.Contains(text, old) {
		m.Fatalf("%s lacks %s:\n%s", name, old, text)
	}
	m.write(name, strings.Replace(text, old, replacement, 1))
}

func (m *machine) moveHook(name string) {
	m.Helper()
	if m.Command != nil {
		m.must(os.Remove(m.Command[0]))
	}
	m.Command = []string{m.path(name)}
	testenv.WriteProgram(m, m.Command[0], standIn)
}

func (m *machine) apply(plan func(*adapters.Adapter, wiring.Options) (*wiring.Plan, error)) *wiring.Plan {
	m.Helper()
	p, err := plan(m.host, m.Options)
	m.must(err)
	m.must(p.Apply())
	return p
}

func (m *machine) install() *wiring.Plan { m.Helper(); return m.apply(wiring.PlanInstall) }
func (m *machine) uninstall()            { m.Helper(); m.apply(wiring.PlanUninstall) }

func (m *machine) expect(code wiring.Code) wiring.Status {
	m.Helper()
	s, err := wiring.Verify(m.host, m.Options)
	if err != nil || s.Code != code || (s.Next == "") != (code == wiring.OK) {
		m.Fatalf("Verify = %+v, %v; want %s", s, err, code)
	}
	return s
}

// files describes everything in the user's home, but for hookledger's own.
func (m *machine) files() map[string]string {
	m.Helper()
	files := map[string]string{}
	m.must(filepath.WalkDir(m.User.Home, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || strings.Contains(path, "/.hookledger") {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		files[path] = info.Mode().String()
		if entry.Type().IsRegular() {
			files[path] += m.read(path)
		}
		return nil
	}))
	return files
}

func (m *machine) expectFiles(want map[string]string) {
	m.Helper()
	if diff := cmp.Diff(want, m.files()); diff != "" {
		m.Fatalf("files (-want +got):\n%s", diff)
	}
}
