// Package bench times whole processes beside a baseline, in one run, so that
// the ratio holds on a machine whose speed varies. The benchmarks are its tests, and
// one command runs them all:
//
//	go run ./internal/bench/table
//
// It also generates ledgers, for benchmarks and tests. It writes payloads as Claude Code,
// Codex, Gemini and Copilot do, and puts them through the real adapters, so the events have
// the shape of recorded ones. The text is made up. Its words are as unevenly common as real
// ones, and ids are random, so that neither a search nor a compressor has an easy time.
package bench

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

// A Sample is the cost of one run of a process.
type Sample struct {
	Wall, CPU time.Duration
}

// Time runs a command, with its output discarded unless it is set, and requires success.
func Time(b *testing.B, cmd *exec.Cmd) Sample {
	b.Helper()
	start := time.Now()
	err := cmd.Run()
	wall := time.Since(start)
	if err != nil {
		b.Fatalf("%s: %v", cmd, err)
	}
	return Sample{wall, cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()}
}

// Pair runs a subject and a baseline so many times each, in turn, and returns
// the median cost of each. Each function prepares the command for one run.
func Pair(b *testing.B, runs int, subject, baseline func(run int) *exec.Cmd) (s, base Sample) {
	b.Helper()
	var samples [2][]Sample
	for run := range runs {
		for i := range 2 {
			side := (run + i) % 2 // whichever goes second finds the caches warmer
			samples[side] = append(samples[side], Time(b, [...]func(int) *exec.Cmd{subject, baseline}[side](run)))
		}
	}
	return median(samples[0]), median(samples[1])
}

func median(samples []Sample) Sample {
	var wall, cpu []time.Duration
	for _, s := range samples {
		wall, cpu = append(wall, s.Wall), append(cpu, s.CPU)
	}
	slices.Sort(wall)
	slices.Sort(cpu)
	return Sample{wall[len(wall)/2], cpu[len(cpu)/2]}
}

// Report reports a subject's cost as a multiple of the baseline's, and both in milliseconds.
func Report(b *testing.B, subject, baseline Sample) {
	b.Helper()
	b.ReportMetric(0, "ns/op") // hides it: the loop is Pair's own
	b.ReportMetric(subject.Wall.Seconds()*1000, "ms")
	b.ReportMetric(baseline.Wall.Seconds()*1000, "baseline-ms")
	b.ReportMetric(float64(subject.Wall)/float64(baseline.Wall), "ratio")
	b.ReportMetric(float64(subject.CPU)/float64(baseline.CPU), "cpu-ratio")
}

// Empty builds a Go program that does nothing, and returns its path.
func Empty(b *testing.B) string {
	b.Helper()
	return build(b, "package main\n\nfunc main() {}\n")
}

// peakProgram runs its arguments and writes their peak memory to descriptor 3.
// A child starts with its parent's peak, so the parent has to be this small.
const peakProgram = `package main

import (
	"fmt"
	"os"
	"os/exec"
	"syscall"
)

func main() {
	cmd := exec.Command(os.Args[1], os.Args[2:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	cmd.Run()
	fmt.Fprint(os.NewFile(3, ""), cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
	os.Exit(cmd.ProcessState.ExitCode())
}
`

// Peak runs a command as Time does, and also reports its peak resident memory.
// It needs Linux.
func Peak(b *testing.B, cmd *exec.Cmd) Sample {
	b.Helper()
	result, err := os.Create(filepath.Join(b.TempDir(), "peak"))
	if err != nil {
		b.Fatal(err)
	}
	defer result.Close()
	wrapper := build(b, peakProgram)
	cmd.Args = append([]string{wrapper, cmd.Path}, cmd.Args[1:]...)
	cmd.Path, cmd.ExtraFiles = wrapper, []*os.File{result}
	sample := Time(b, cmd)
	text, err := os.ReadFile(result.Name())
	kilobytes, parseErr := strconv.ParseFloat(strings.TrimSpace(string(text)), 64)
	if err := errors.Join(err, parseErr); err != nil {
		b.Fatal(err)
	}
	b.ReportMetric(kilobytes*1024/1e6, "peak-MB")
	return sample
}

func build(b *testing.B, source string) string {
	b.Helper()
	dir := b.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "main.go"), []byte(source), 0o600); err != nil {
		b.Fatal(err)
	}
	cmd := exec.Command("go", "build", "-o", "program", "main.go")
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		b.Fatalf("go build: %v\n%s", err, out)
	}
	return filepath.Join(dir, "program")
}
