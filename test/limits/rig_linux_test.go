//go:build slow

package limits

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/hookledger/hookledger/internal/testenv"
)

const meterFlag = "-meter"

func TestMain(m *testing.M) {
	if len(os.Args) > 4 && os.Args[1] == meterFlag {
		seconds, _ := strconv.ParseUint(os.Args[3], 10, 64) // the rig wrote it
		os.Exit(meter(os.Args[2], seconds, os.Args[4:]))
	}
	testenv.Main(m)
}

// meter runs a program, and writes its peak memory and CPU time to a file. It is
// a process of its own because a child's peak starts from that of its parent.
// The kernel ends a program that runs away.
func meter(report string, seconds uint64, args []string) int {
	runtime.LockOSThread() // Pdeathsig goes by the thread
	for resource, most := range map[int]uint64{syscall.RLIMIT_CPU: seconds, syscall.RLIMIT_DATA: 2 << 30} {
		if err := syscall.Setrlimit(resource, &syscall.Rlimit{Cur: most, Max: most}); err != nil {
			panic(err)
		}
	}
	stop := make(chan os.Signal, 1)
	signal.Notify(stop, syscall.SIGTERM)
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	if err := cmd.Start(); err != nil {
		panic(err)
	}
	go func() {
		<-stop
		_ = cmd.Process.Kill() // it may have ended
	}()
	_ = cmd.Wait() // the status is passed on
	state := cmd.ProcessState
	used := fmt.Sprintln(state.SysUsage().(*syscall.Rusage).Maxrss>>10, int64(state.UserTime()+state.SystemTime()))
	if err := os.WriteFile(report, []byte(used), 0o600); err != nil {
		panic(err)
	}
	return state.ExitCode()
}

// caps are the most that one process may use. CPU time, unlike the clock's, does
// not depend on what else the machine is doing.
type caps struct {
	mib int64
	cpu time.Duration
}

// A rig is a scratch machine that fails the test if a program passes its caps.
type rig struct {
	*testenv.Machine
	caps
}

func newRig(t testing.TB, c caps) *rig {
	return &rig{testenv.New(t), caps{cmp.Or(c.mib, 128), cmp.Or(c.cpu, 5*time.Second)}}
}

// command prepares a program. Call judge once it has ended.
func (r *rig) command(program string, args ...string) (cmd *exec.Cmd, judge func()) {
	self, err := os.Executable()
	r.must(err)
	report, name := filepath.Join(r.T.TempDir(), "used"), fmt.Sprintf("%s %.40s", program, strings.Join(args, " "))
	cmd = r.Command(program, args...)
	// A collector that runs beside the program falls behind on a busy machine, which raises the peak.
	cmd.Env = append(slices.Clone(cmd.Env), "GODEBUG=gcstoptheworld=2")
	cmd.Path, cmd.Args = self, append([]string{self, meterFlag, report, fmt.Sprint(int(r.cpu.Seconds()) + 2)}, cmd.Args...)
	return cmd, func() {
		var used caps
		text, err := os.ReadFile(report)
		r.must(err)
		_, err = fmt.Sscan(string(text), &used.mib, &used.cpu)
		r.must(err)
		if used.mib > 64 {
			r.T.Logf("%s: %d MiB, %v", name, used.mib, used.cpu)
		}
		if used.mib > r.mib {
			r.T.Errorf("%s took %d MiB of memory; the cap is %d", name, used.mib, r.mib)
		}
		if used.cpu > r.cpu {
			r.T.Errorf("%s took %v of CPU time; the cap is %v", name, used.cpu, r.cpu)
		}
	}
}

// feed runs a program. Its input is a file, which no busy machine can delay.
func (r *rig) feed(input, program string, args ...string) testenv.Output {
	cmd, judge := r.command(program, args...)
	stdin, err := os.Open(r.Write("stdin", input))
	r.must(err)
	defer stdin.Close()
	cmd.Stdin = stdin
	defer judge()
	return r.Wait(cmd)
}

// maxRetries is how often a starved machine may miss a deadline of the program's own.
const maxRetries = 10

// run runs hookledger, and returns its status and all that it printed.
func (r *rig) run(args ...string) string { return r.pipe("", args...) }

func (r *rig) pipe(input string, args ...string) string {
	out := r.feed(input, "hookledger", args...)
	// The veto's time limit goes by the clock, like the hook's deadline.
	for try := 0; try < maxRetries && strings.Contains(out.Stdout, "reading it took too long"); try++ {
		out = r.feed(input, "hookledger", args...)
	}
	return fmt.Sprintf("exit %d\n%s%s", out.Status, out.Stderr, out.Stdout)
}

// fire runs the hook, which must exit 0 in silence, and returns its reply.
func (r *rig) fire(payload string, args ...string) string {
	out := r.feed(payload, "hookledger-hook", args...)
	// The hook's own deadline goes by the clock, so a starved machine gets more tries.
	for try := 0; try < maxRetries && strings.Contains(out.Stderr, "ran out of time"); try++ {
		out = r.feed(payload, "hookledger-hook", args...)
	}
	if out.Status != 0 || out.Stderr != "" {
		r.T.Errorf("the hook gave exit %d: %.400s", out.Status, out.Stderr)
	}
	return out.Stdout
}

func (r *rig) configure(text string) { r.Write(".hookledger/config.toml", text) }

func (r *rig) must(err error) {
	r.T.Helper()
	if err != nil {
		r.T.Fatal(err)
	}
}

// fill returns text with its … replaced by as much of unit as makes n bytes.
func fill(text, unit string, n int) string {
	room := n - len(text) + len("…")
	return strings.Replace(text, "…", strings.Repeat(unit, room/len(unit))+strings.Repeat("x", room%len(unit)), 1)
}

// nested returns arrays that are n levels deep.
func nested(n int) string { return strings.Repeat("[", n) + strings.Repeat("]", n) }

// numbered returns n copies of text, in which # counts up.
func numbered(text string, n int) string {
	var b strings.Builder
	for i := range n {
		b.WriteString(strings.ReplaceAll(text, "#", strconv.Itoa(i)))
	}
	return b.String()
}

// A witness notes failures in place of the test.
type witness struct {
	testing.TB
	failures string
}

func (w *witness) Errorf(format string, args ...any) { w.failures += fmt.Sprintf(format, args...) }

func TestPassingACapFails(t *testing.T) {
	for want, c := range map[string]caps{"of memory": {mib: 24}, "of CPU time": {cpu: time.Millisecond}} {
		w := &witness{TB: t}
		newRig(w, c).fire(fill(prompt, "a ", 16<<20), "claude")
		if !strings.Contains(w.failures, want) {
			t.Errorf("under %+v the failures are %q; want %q", c, w.failures, want)
		}
	}
}
