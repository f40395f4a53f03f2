//go:build unix

package procgroup

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"syscall"
	"testing"
)

// startDetached starts a process with the group's mark, outside its process group.
func startDetached(t *testing.T, g *Group) *exec.Cmd {
	t.Helper()
	cmd := exec.Command("/bin/sh", "-c", "echo started; read _")
	cmd.Env = []string{MarkVariable + "=" + g.mark}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	_, _ = cmd.StdinPipe()
	stdout, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Process.Kill() })
	_, _ = bufio.NewReader(stdout).ReadString('\n')
	return cmd
}

func newGroup(t *testing.T) *Group {
	t.Helper()
	g, err := New(Detached)
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func TestCloseEndsTheGroupAndItsOwnDetachedProcesses(t *testing.T) {
	g, other := newGroup(t), newGroup(t)
	defer other.Close()
	detached, stranger := startDetached(t, g), startDetached(t, other)
	output, input, _ := os.Pipe()
	cmd := exec.Command("/bin/sh", "-c", "sleep 300 &")
	cmd.Stdout = input
	if err := g.Start(cmd); err != nil {
		t.Fatal(err)
	}
	_, _ = cmd.Wait(), input.Close()

	g.Close()
	_, _ = io.ReadAll(output) // returns once sleep has ended
	_ = stranger.Process.Signal(syscall.SIGTERM)
	for cmd, want := range map[*exec.Cmd]string{detached: "signal: killed", stranger: "signal: terminated"} {
		if err := cmd.Wait(); err == nil || err.Error() != want {
			t.Errorf("a process ended with %v, want %s", err, want)
		}
	}
}
