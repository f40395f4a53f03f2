//go:build slow

package soak

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

// insideVariable is set, to the programs' folder, for a test in its own namespace.
const insideVariable = "SOAK_INSIDE"

// cannotMount is what that test says if it was given a namespace in vain.
const cannotMount = "cannot mount a tmpfs"

// rerunInNamespace runs the test again where it can mount a file system that
// nobody else sees. It reports false if this is that run, or the machine allows none.
func rerunInNamespace(t *testing.T, bin string) bool {
	if os.Getenv(insideVariable) != "" || *noMount {
		return false
	}
	own := slices.DeleteFunc(slices.Clone(os.Args[1:]), func(arg string) bool { return strings.HasPrefix(arg, "-test.") && strings.Contains(arg, "=") })
	cmd := exec.Command(os.Args[0], append(own, "-test.run=^"+t.Name()+"$", "-test.v")...)
	cmd.Env = append(os.Environ(), insideVariable+"="+bin)
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags: syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS, Pdeathsig: syscall.SIGKILL,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil || strings.Contains(string(out), cannotMount) {
		t.Logf("this machine allows no mount, so a limit on the size of files stands in for a full disk: %v %s", err, out)
		return false
	}
	t.Logf("in a mount namespace:\n%s", out)
	if err != nil {
		t.Fail()
	}
	return true
}

// A disk holds the home, and can be made full. It is a tmpfs that shrinks to
// what it holds. Failing that, it is RLIMIT_FSIZE on each new process.
type disk struct {
	dir     string
	mounted bool
	// changes is odd while the disk is full.
	changes atomic.Int64
}

const roomy = "size=4g,nr_inodes=4m"

func newDisk(t *testing.T) *disk {
	d := &disk{dir: t.TempDir(), mounted: os.Getenv(insideVariable) != ""}
	if d.mounted {
		if err := unix.Mount("soak", d.dir, "tmpfs", 0, roomy); err != nil {
			t.Skipf("%s: %v", cannotMount, err)
		}
		t.Cleanup(func() { _ = unix.Unmount(d.dir, unix.MNT_DETACH) }) // it ends with the namespace anyway
	}
	return d
}

// fill leaves a few blocks, or now and then a few inodes.
func (d *disk) fill(r *rand.Rand) (err error) {
	d.changes.Add(1)
	inodes, spare := r.IntN(4) == 0, r.Uint64N(16)
	for try := 0; d.mounted && try < 1000; try++ { // it may grow before it shrinks
		var s unix.Statfs_t
		if err := unix.Statfs(d.dir, &s); err != nil {
			return err
		}
		limit := fmt.Sprint("nr_blocks=", s.Blocks-s.Bfree+spare+1)
		if inodes {
			limit = fmt.Sprint("nr_inodes=", s.Files-s.Ffree+spare/4)
		}
		if err = unix.Mount("", d.dir, "", unix.MS_REMOUNT, limit); err == nil {
			break
		}
	}
	return err
}

func (d *disk) free() error {
	defer d.changes.Add(1)
	if !d.mounted {
		return nil
	}
	return unix.Mount("", d.dir, "", unix.MS_REMOUNT, roomy)
}

// confine is told of each process that has been started.
func (d *disk) confine(pid int) {
	if !d.mounted && d.changes.Load()%2 == 1 {
		_ = unix.Prlimit(pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: 8 << 10, Max: 8 << 10}, nil) // it may have ended
	}
}

// watch returns a function that reports whether the disk has been full since.
func (d *disk) watch() (wasFull func() bool) {
	before := d.changes.Load()
	return func() bool { return before%2 == 1 || d.changes.Load() != before }
}
