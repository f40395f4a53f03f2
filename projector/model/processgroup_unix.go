//go:build unix

package model

import (
	"os/exec"
	"syscall"
)

// A processGroup is a host and all that it starts. Its leader is a shell that
// kills the group when its stdin closes, so that a host which retries for ever
// does not outlive even a sync that is killed.
type processGroup struct{ leader *exec.Cmd }

func newProcessGroup() (*processGroup, error) {
	leader := exec.Command("/bin/sh", "-c", "read _; kill -s KILL 0")
	leader.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	_, err := leader.StdinPipe() // the command holds it open until Wait
	if err != nil {
		return nil, err
	}
	return &processGroup{leader: leader}, leader.Start()
}

func (g *processGroup) start(cmd *exec.Cmd) error {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: g.leader.Process.Pid}
	return cmd.Start()
}

// kill cannot hit another group, since the leader's id stays taken until close.
func (g *processGroup) kill() error { return syscall.Kill(-g.leader.Process.Pid, syscall.SIGKILL) }

func (g *processGroup) close() {
	_ = g.kill()        // it may be dead already
	_ = g.leader.Wait() // it was killed
}
