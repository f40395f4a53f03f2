//go:build slow

package soak

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/hookledger/hookledger/internal/testenv/natstest"
)

// A fate says when a process is killed. With the zero value it is not.
type fate struct {
	after time.Duration
	// lock, unless 0, is the lock from whose taking that time counts.
	lock int
}

// drawFate dooms one process in so many. Short and long delays are equally likely.
func drawFate(r *rand.Rand, oneIn, locks int, longest time.Duration) (f fate) {
	const shortest = 5 * time.Microsecond
	if r.IntN(oneIn) == 0 {
		f = fate{time.Duration(float64(shortest) * math.Pow(float64(longest/shortest), r.Float64())), r.IntN(locks + 1)}
	}
	return f
}

// An ending is how a process went.
type ending struct {
	stdout, stderr string
	status         int
	killed         bool // as its fate said
	diskWasFull    bool
}

func (s *soak) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, filepath.Join(s.bin, program), args...)
	cmd.Dir, cmd.Env = s.outside, s.env
	return cmd
}

// run runs a program to its end, and finds fault with one that hangs or crashes.
func (s *soak) run(f fate, stdin *os.File, env []string, program string, args ...string) ending {
	ctx, cancel := context.WithTimeout(context.Background(), natstest.Patience+*length)
	defer cancel()
	var stdout, stderr strings.Builder
	cmd := s.command(ctx, program, args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	cmd.Env = append(append([]string{fmt.Sprintf("SOAK_KILL=%d %d", f.lock, f.after)}, cmd.Env...), env...)
	if stdin != nil {
		cmd.Stdin = stdin
	}
	wasFull := s.disk.watch()
	if err := cmd.Start(); err != nil {
		s.fault("%s did not start: %v", program, err)
		return ending{status: -1}
	}
	s.disk.confine(cmd.Process.Pid)
	if f.after > 0 && f.lock == 0 {
		defer time.AfterFunc(f.after, func() { _ = cmd.Process.Kill() }).Stop()
	}
	_ = cmd.Wait() // the state says it all
	e := ending{stdout: stdout.String(), stderr: stderr.String(), status: cmd.ProcessState.ExitCode(), diskWasFull: wasFull()}
	e.killed = f.after > 0 && cmd.ProcessState.Sys().(syscall.WaitStatus).Signal() == syscall.SIGKILL
	if ctx.Err() != nil || e.status < 0 && !e.killed || strings.Contains(e.stderr, "goroutine ") {
		s.fault("%s %v hung or crashed (%v): %s", program, args, cmd.ProcessState, e.stderr)
	}
	return e
}

// try runs a command, which has no excuse for failing but a kill or a full disk.
func (s *soak) try(f fate, args ...string) (done bool) {
	switch e := s.run(f, nil, nil, "hookledger", args...); {
	case e.killed:
		s.count("command killed")
	case e.status == 0:
		s.count(args[0] + " done")
		return true
	case e.diskWasFull:
		s.count("command refused")
	default:
		s.fault("hookledger %s: exit %d: %s%.500s", strings.Join(args, " "), e.status, e.stderr, e.stdout)
	}
	return false
}

// background returns the syncs that this soak's hooks have started.
func (s *soak) background() (found []*os.Process) {
	entries, _ := os.ReadDir("/proc") // Linux has one
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil || !s.isBackground(pid) {
			continue
		}
		// A handle stays with its process even if the id is used again.
		if p, err := os.FindProcess(pid); err == nil && s.isBackground(pid) {
			found = append(found, p)
		}
	}
	return found
}

func (s *soak) isBackground(pid int) bool {
	line, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid))
	return bytes.HasPrefix(line, []byte(filepath.Join(s.bin, "hookledger")+"\x00sync\x00--background"))
}

func (s *soak) endBackground() {
	for found := s.background(); len(found) > 0; found = s.background() {
		for _, p := range found {
			_, _ = p.Kill(), p.Release() // it may have ended
			s.count("background sync killed")
		}
		time.Sleep(10 * time.Millisecond)
	}
}
