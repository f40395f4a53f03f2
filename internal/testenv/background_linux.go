package testenv

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"
)

// WithBackground returns a machine whose hooks start syncs.
func WithBackground(t testing.TB) *Machine {
	m := New(t)
	m.AllowSyncs()
	return m
}

// AllowSyncs lets the hooks start syncs. The test ends only when the last of those has,
// since it writes into the folder that is removed next.
func (m *Machine) AllowSyncs() {
	m.Env = slices.DeleteFunc(slices.Clone(m.Env), func(v string) bool { return v == "HOOKLEDGER_BACKGROUND=0" })
	m.T.Cleanup(func() { m.WaitForSyncs(0) })
}

// syncs lists the processes of the programs built for this test that were started for m's home.
func (m *Machine) syncs() (pids []int) {
	entries, err := os.ReadDir("/proc")
	if err != nil {
		m.T.Fatal(err)
	}
	for _, entry := range entries {
		pid, _ := strconv.Atoi(entry.Name())
		if program, _ := os.Readlink(fmt.Sprintf("/proc/%d/exe", pid)); filepath.Dir(program) != Bin(m.T) {
			continue
		}
		env, err := os.ReadFile(fmt.Sprintf("/proc/%d/environ", pid))
		if err != nil {
			continue // it has ended
		}
		justStarted := len(env) == 0
		if justStarted || bytes.Contains(env, []byte("HOOKLEDGER_HOME="+m.Home+"\x00")) {
			pids = append(pids, pid)
		}
	}
	return pids
}

// WaitForSyncs waits until exactly n background syncs run, and returns them.
func (m *Machine) WaitForSyncs(n int) (pids []int) {
	m.T.Helper()
	for deadline := time.Now().Add(3 * time.Minute); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		pids = m.syncs()
		if len(pids) == n {
			return pids
		}
	}
	m.T.Fatalf("the syncs are %v; want %d of them", pids, n)
	return nil
}
