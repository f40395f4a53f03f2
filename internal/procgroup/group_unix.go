//go:build unix

package procgroup

import (
	"crypto/rand"
	_ "embed"
	"fmt"
	"io"
	"os/exec"
	"syscall"
)

//go:embed leader.sh
var leaderScript string

// A Group is a program and all that it starts. Its leader is a shell that ends the
// group when its stdin closes, which happens even if this process is killed.
type Group struct {
	leader *exec.Cmd
	stdin  io.WriteCloser
	mark   string // empty unless the reach is Detached
}

// New makes an empty group.
func New(reach Reach) (*Group, error) {
	g := &Group{}
	if reach == Detached {
		g.mark = rand.Text()
	}
	g.leader = exec.Command("/bin/sh", "-c", leaderScript, "sh", fmt.Sprint(Grace.Seconds()), MarkVariable, g.mark)
	g.leader.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	var err error
	g.stdin, err = g.leader.StdinPipe()
	if err != nil {
		return nil, err
	}
	return g, g.leader.Start()
}

// Start starts a command in the group.
func (g *Group) Start(cmd *exec.Cmd) error {
	if g.mark != "" {
		cmd.Env = append(cmd.Environ(), MarkVariable+"="+g.mark)
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: g.leader.Process.Pid}
	return cmd.Start()
}

// Terminate asks the group to exit, so that a program can tidy up.
func (g *Group) Terminate() error { return g.signal(syscall.SIGTERM) }

// Close kills what is left of the group. It must be called once.
func (g *Group) Close() {
	// The leader finds the marked processes, and then kills the group.
	_, err := io.WriteString(g.stdin, "\n")
	if err != nil || g.mark == "" {
		_ = g.signal(syscall.SIGKILL) // it may be dead already
	}
	_ = g.leader.Wait() // it was killed
}

// signal cannot hit another group, since the leader's id stays taken until Close.
func (g *Group) signal(s syscall.Signal) error { return syscall.Kill(-g.leader.Process.Pid, s) }
