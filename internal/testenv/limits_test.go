package testenv

import (
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"
	"time"
)

// The tries that must fail run in a process of their own.
func TestAWrongEdgeOrAPassedCapFails(t *testing.T) {
	const child = "HOOKLEDGER_TEST_EDGE"
	if os.Getenv(child) != "" {
		Edge(t, "edge", 4, func(*testing.T, int) bool { return true })
		Ceiling(t, "ceiling", 4, func(_ *testing.T, n int) int { return n })
		Wait(t, "wait", time.Second, func(*testing.T, time.Duration) bool { return false })
		mostAllocated, mostCPU = 1<<20, time.Millisecond
		capped(t, "greedy", func(*testing.T) {
			runtime.KeepAlive(make([]byte, 2*mostAllocated))
			for start := cpuTime(); cpuTime()-start <= mostCPU; {
				runtime.Gosched()
			}
		})
		return
	}
	cmd := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), child+"=1")
	out, _ := cmd.CombinedOutput() // it fails
	for _, want := range []string{"within the limit: true", "came out", "within the limit: false", "it allocated 2 MiB", "of CPU time"} {
		if !strings.Contains(string(out), want) {
			t.Errorf("no %q in %s", want, out)
		}
	}
}
