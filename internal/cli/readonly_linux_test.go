package cli_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/hookledger/hookledger/internal/testenv"
)

func setWritable(t *testing.T, dir string, bit fs.FileMode) {
	err := filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		return os.Chmod(path, 0o500|bit)
	})
	if err != nil {
		t.Fatal(err)
	}
}

// tryUnprivileged runs a command that file modes bind, even if the tests run as root.
func tryUnprivileged(t *testing.T, m *testenv.Machine, args ...string) testenv.Output {
	if os.Getuid() != 0 {
		return m.Try(args...)
	}
	asUser := &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER,
		UidMappings: []syscall.SysProcIDMap{{ContainerID: 1000, Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{ContainerID: 1000, HostID: os.Getgid(), Size: 1}},
	}
	probe, cmd := m.Command("hookledger", "version"), m.Command("hookledger", args...)
	probe.SysProcAttr, cmd.SysProcAttr = asUser, asUser
	if err := probe.Run(); err != nil {
		t.Skipf("root may write anywhere, and there are no user namespaces: %v", err)
	}
	return m.Wait(cmd)
}

func TestAReadOnlyHome(t *testing.T) {
	testenv.Slow(t)
	old, m := testenv.New(t), testenv.New(t)
	old.Hook(`{"sessionId":"packed","userMessage":"a"}`, "generic", "turn")
	old.Run("sync")
	old.Run("compress", "--idle", "0")
	old.Hook(`{"sessionId":"live","userMessage":"b"}`, "generic", "turn")
	setWritable(t, old.Home, 0)
	defer setWritable(t, old.Home, 0o200)

	if out := tryUnprivileged(t, m, "replay", "--from", "file://"+old.Home); out.Status != 0 || len(m.Events()) != 2 {
		t.Errorf("restoring from it: %+v", out)
	}
	for _, command := range []string{"sessions", "search a", "stats", "export last", "recall a", "memory list", "sync", "purge --text abcd --apply"} {
		out := tryUnprivileged(t, old, strings.Fields(command)...)
		if out.Status != 1 || !strings.Contains(out.Stderr, "the home cannot be written") || !strings.Contains(out.Stderr, "set HOOKLEDGER_HOME") {
			t.Errorf("%s: %+v", command, out)
		}
	}
}
