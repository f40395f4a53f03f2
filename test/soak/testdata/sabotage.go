// Package sabotage is laid over the programs that the soak builds, and is in no
// other build. It gives them a clock that jumps, a death while they hold a lock,
// and a lock that does not lock.
package sabotage

import (
	"fmt"
	"os"
	"path/filepath"
	"sync/atomic"
	"syscall"
	"time"
	"unsafe"
)

// skew is how far the clock is off, in memory that the soak's processes share.
var skew = func() *atomic.Int64 {
	f, err := os.Open(os.Getenv("SOAK_CLOCK"))
	must(err)
	defer f.Close()
	shared, err := syscall.Mmap(int(f.Fd()), 0, 8, syscall.PROT_READ, syscall.MAP_SHARED)
	must(err)
	return (*atomic.Int64)(unsafe.Pointer(&shared[0]))
}()

func must(err error) {
	if err != nil {
		panic(err)
	}
}

// Now moves the wall clock and leaves the monotonic one, as setting the time does.
func Now() time.Time {
	type layout struct {
		wall      uint64
		monotonic int64
	}
	real := time.Now()
	moved := real.Add(time.Duration(skew.Load()))
	(*layout)(unsafe.Pointer(&moved)).monotonic = (*layout)(unsafe.Pointer(&real)).monotonic
	return moved
}

func Since(t time.Time) time.Duration { return Now().Sub(t) }
func Until(t time.Time) time.Duration { return t.Sub(Now()) }

// Broken reports whether the lock at path is to let everyone in.
func Broken(path string) bool { return filepath.Base(path) == os.Getenv("SOAK_BROKEN_LOCK") }

var locks atomic.Int64

// Locked is told of each lock that is taken. With SOAK_KILL="N D", the kernel
// sends a SIGKILL D nanoseconds after the Nth. A kill from outside would nearly
// always land in a hook's start-up, and not in its 100 µs of writing.
func Locked() {
	var nth, delay int64
	if _, err := fmt.Sscan(os.Getenv("SOAK_KILL"), &nth, &delay); err != nil || locks.Add(1) != nth {
		return
	}
	const monotonic = 1
	var timer int32
	event := struct {
		value  uintptr
		signal int32
		_      [60]byte
	}{signal: int32(syscall.SIGKILL)}
	when := [2]syscall.Timespec{1: syscall.NsecToTimespec(delay)}
	if _, _, errno := syscall.RawSyscall(syscall.SYS_TIMER_CREATE, monotonic, uintptr(unsafe.Pointer(&event)), uintptr(unsafe.Pointer(&timer))); errno != 0 {
		panic(errno)
	}
	if _, _, errno := syscall.RawSyscall6(syscall.SYS_TIMER_SETTIME, uintptr(timer), 0, uintptr(unsafe.Pointer(&when)), 0, 0, 0); errno != 0 {
		panic(errno)
	}
}
