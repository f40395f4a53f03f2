package projectortest

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/hookledger/hookledger/envelope"
)

const (
	// The victim's environment: the test that it serves, and its folder.
	victimTest = "PROJECTORTEST_VICTIM"
	victimDir  = "PROJECTORTEST_DIR"
	// victimReady is the line that it prints when it starts to project.
	victimReady = "projectortest: ready"

	kills = 8
	// maxKillEvents bounds the work that each kill repeats. More would add no kind of moment to be killed in.
	maxKillEvents = 300
)

// kill starts processes that catch up and rebuild without end, kills each at
// another moment, and requires that what each leaves can be carried on.
func (s suite) kill(t *testing.T, events []envelope.HookEventEnvelope, want string) {
	test := t.Name()[:strings.LastIndexByte(t.Name(), '/')]
	var pattern []string
	for name := range strings.SplitSeq(test, "/") {
		pattern = append(pattern, "^"+regexp.QuoteMeta(name)+"$")
	}
	self, err := os.Executable()
	check(t, err)
	start := time.Now()
	s.workUntilKilled(t, t.TempDir(), events, 1)
	round, random := time.Since(start), rand.New(rand.NewPCG(3, 4))

	for i := range kills {
		dir := t.TempDir()
		check(t, os.WriteFile(filepath.Join(dir, "events"), encode(t, events), 0o600))
		cmd := exec.CommandContext(t.Context(), self, "-test.run="+strings.Join(pattern, "/"))
		// A killed test cleans nothing up, so its temporary files go here.
		cmd.Env = append(os.Environ(), victimTest+"="+test, victimDir+"="+dir, "TMPDIR="+dir, "TMP="+dir, "GOTMPDIR="+dir)
		stdout, err := cmd.StdoutPipe()
		check(t, err)
		check(t, cmd.Start())
		var said string
		lines := bufio.NewReader(stdout)
		for err == nil && !strings.HasSuffix(said, victimReady+"\n") {
			var line string
			line, err = lines.ReadString('\n')
			said += line
		}
		time.Sleep(time.Duration((float64(i) + random.Float64()) / kills * float64(round)))
		_ = cmd.Process.Kill() // it fails only if the victim has ended, which its words explain
		rest, _ := io.ReadAll(lines)
		_ = cmd.Wait()
		if err != nil || len(rest) > 0 {
			t.Fatalf("the process to be killed did not keep running:\n%s%s", said, rest)
		}
		r := s.runner(filepath.Join(dir, "projections"), events, 16)
		check(t, r.CatchUp(t.Context()))
		same(t, fmt.Sprint("kill ", i+1), s.read(t, r), want)
	}
}

// serveAsVictim reports whether this process was started to be killed. If it was
// for this test, it does not return.
func (s suite) serveAsVictim(t *testing.T) bool {
	test, dir := os.Getenv(victimTest), os.Getenv(victimDir)
	if test == t.Name() {
		lines, err := os.ReadFile(filepath.Join(dir, "events"))
		check(t, err)
		events := decode(t, lines)
		fmt.Println(victimReady)
		s.workUntilKilled(t, dir, events, 1000) // and not for ever, if nobody does
	}
	return test != ""
}

// workUntilKilled catches up in several commits, and then rebuilds so many times.
func (s suite) workUntilKilled(t *testing.T, dir string, events []envelope.HookEventEnvelope, rebuilds int) {
	const commits = 6
	r := s.runner(filepath.Join(dir, "projections"), nil, 1)
	for i := range commits {
		r.Source = source{events[:len(events)*(i+1)/commits], 16}
		check(t, r.CatchUp(t.Context()))
	}
	for range rebuilds {
		check(t, r.Rebuild(t.Context()))
	}
}

func encode(t *testing.T, events []envelope.HookEventEnvelope) (lines []byte) {
	t.Helper()
	for i := range events {
		line, err := events[i].MarshalJSON()
		check(t, err)
		lines = append(append(lines, line...), '\n')
	}
	return lines
}

func decode(t *testing.T, lines []byte) (events []envelope.HookEventEnvelope) {
	t.Helper()
	for line := range bytes.Lines(lines) {
		var e envelope.HookEventEnvelope
		check(t, e.UnmarshalJSON(line))
		events = append(events, e)
	}
	return events
}
