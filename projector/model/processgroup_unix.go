//go:build unix

package model

import (
	"fmt"
	"os/exec"
	"syscall"
)

// A processGroup is a host and all that it starts. Its leader is a shell that
// ends the group when its stdin closes, so that a host which retries for ever
// does not outlive even a sync that is killed.
type processGroup struct{ leader *exec.Cmd }

func newProcessGroup() (*processGroup, error) {
	script := fmt.Sprintf("trap '' TERM; read _; kill -s TERM 0; sleep %.0f; kill -s KILL 0", exitGrace.Seconds())
	leader := exec.Command("/bin/sh", "-c", script)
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

// terminate lets a host tidy up, and end any child that it has detached.
func (g *processGroup) terminate() error { return g.signal(syscall.SIGTERM) }

func (g *processGroup) close() {
	_ = g.signal(syscall.SIGKILL) // it may be dead already
	_ = g.leader.Wait()           // it was killed
}

// signal cannot hit another group, since the leader's id stays taken until close.
func (g *processGroup) signal(s syscall.Signal) error { return syscall.Kill(-g.leader.Process.Pid, s) }
