package procgroup

import (
	"os/exec"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// A Group is a program and all that it starts, in a job that ends them when
// its handle closes. So they do not outlive this process, even if it is killed.
type Group struct{ job windows.Handle }

// New makes an empty group. A job holds every descendant, whatever the reach.
func New(Reach) (*Group, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, err
	}
	group := &Group{job: job}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err != nil {
		group.Close()
		return nil, err
	}
	return group, nil
}

// Start starts a command in the group.
func (g *Group) Start(cmd *exec.Cmd) error {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW}
	if err := cmd.Start(); err != nil {
		return err
	}
	process, err := windows.OpenProcess(windows.PROCESS_SET_QUOTA|windows.PROCESS_TERMINATE, false, uint32(cmd.Process.Pid))
	if err == nil {
		err = windows.AssignProcessToJobObject(g.job, process)
		_ = windows.CloseHandle(process)
	}
	if err != nil {
		_ = cmd.Process.Kill() // outside the job, no deadline could end it
		_ = cmd.Wait()
	}
	return err
}

// Terminate ends the group.
func (g *Group) Terminate() error { return windows.TerminateJobObject(g.job, 1) }

// Close kills what is left of the group. It must be called once.
func (g *Group) Close() { _ = windows.CloseHandle(g.job) }
