//go:build slow

// Package soak abuses one home with everything at once, and then holds it to
// the product's promises. The seed fixes every choice that the soak makes,
// though not how the kernel interleaves them.
//
//	go test -tags slow ./test/soak -run 'TestSoak$' -v -timeout 0 -soak.time 10m -soak.seed 7
package soak

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hookledger/hookledger/internal/testenv/natstest"
)

var (
	length    = flag.Duration("soak.time", 10*time.Second, "how long the abuse lasts")
	seed      = flag.Uint64("soak.seed", 1, "the seed for the events, kills, jumps and fillings")
	breakLock = flag.String("soak.break", "", "the name of a lock file that is to lock nothing, such as events.lock; the soak should then fail")
	noMount   = flag.Bool("soak.nomount", false, "fill the disk with RLIMIT_FSIZE, as where no tmpfs can be mounted")
	keep      = flag.String("soak.keep", "", "a new folder, to copy the home to after a failure")
)

// A soak is one run.
type soak struct {
	t          *testing.T
	bin        string
	outside    string // what must not be on the disk that fills
	home       string
	disk       *disk
	clock      *os.File
	env        []string
	stream     string // the NATS server's URL
	hosts      hosts
	unfinished *doom // a purge that has to be run again
	purging    sync.Mutex
	overtime   atomic.Bool

	mu         sync.Mutex
	faults     []string
	happenings map[string]int
}

func newSoak(t *testing.T, bin, brokenLock string) *soak {
	s := &soak{t: t, bin: bin, outside: t.TempDir(), disk: newDisk(t), happenings: map[string]int{}}
	s.home = filepath.Join(s.disk.dir, "home")
	var err error
	s.clock, err = os.Create(filepath.Join(s.outside, "clock"))
	s.must(errors.Join(err, os.Mkdir(s.home, 0o700)))
	s.setClock(0)
	s.env = []string{
		"HOME=" + s.outside, "HOOKLEDGER_HOME=" + s.home, "USER=dev", "TZ=UTC", "PATH=" + bin,
		"SOAK_CLOCK=" + s.clock.Name(), "SOAK_BROKEN_LOCK=" + brokenLock,
	}
	t.Cleanup(func() {
		s.endBackground()
		_ = s.clock.Close()
		if t.Failed() && *keep != "" {
			s.must(os.CopyFS(*keep, os.DirFS(s.home)))
		}
	})
	return s
}

func (s *soak) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

// fault notes a broken promise.
func (s *soak) fault(format string, args ...any) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults = append(s.faults, fmt.Sprintf("%.1500s", fmt.Sprintf(format, args...)))
}

func (s *soak) count(happening string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.happenings[happening]++
}

// lacking lists what has yet to happen for the run to have proved anything.
func (s *soak) lacking() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc([]string{
		"hook acknowledged", "hook killed", "hook refused", "command killed", "clock forward", "clock back",
		"sync done", "compress done", "purge done", "rebuild done", "page shown", "tail zeroed", "event restored",
	}, func(happening string) bool { return s.happenings[happening] > 0 })
}

// wants reports whether to bring something about. In overtime, only what has
// yet to happen is, so that it gets the processor.
func (s *soak) wants(happening string) bool {
	return !s.overtime.Load() || slices.Contains(s.lacking(), happening)
}

// An actor does one thing, and is called again and again.
type actor func(context.Context, *rand.Rand)

func TestSoak(t *testing.T) {
	bin := programs(t)
	if rerunInNamespace(t, bin) {
		return
	}
	s := newSoak(t, bin, *breakLock)
	s.stream = natstest.Start(t).ClientURL()
	s.must(os.WriteFile(filepath.Join(s.home, "config.toml"), fmt.Appendf(nil,
		"[[sinks]]\nurl = %q\nsince = 'all'\n[[sinks]]\nurl = 'file://%s'\nsince = 'all'\n", s.stream, s.copyHome()), 0o600))

	ctx, stop := context.WithCancel(t.Context())
	var running sync.WaitGroup
	for i, act := range []actor{
		s.volley, s.chore("sync"), s.chore("compress", "--idle", "0"), s.chore("rebuild"), s.purge, s.read, s.browse,
		s.killBackground, s.fillDisk, s.jumpClock, s.cutPower,
	} {
		running.Go(func() {
			for r := rand.New(rand.NewPCG(*seed, uint64(i))); ctx.Err() == nil; {
				act(ctx, r)
			}
		})
	}
	// A slow machine gets longer, so that it too sees everything happen.
	time.Sleep(*length)
	s.overtime.Store(true)
	for limit := time.Now().Add(natstest.Patience); len(s.lacking()) > 0 && time.Now().Before(limit); {
		time.Sleep(100 * time.Millisecond)
	}
	stop()
	running.Wait()
	if lacking := s.lacking(); len(lacking) > 0 {
		s.fault("these never happened: %s", strings.Join(lacking, ", "))
	}

	s.settle()

	s.verifySinks(s.verifyLedger())
	s.verifyErasure()
	s.verifyAgainstRebuild()
	var summary []string
	for _, happening := range slices.Sorted(maps.Keys(s.happenings)) {
		summary = append(summary, fmt.Sprint(happening, " ", s.happenings[happening]))
	}
	t.Logf("seed %d: %s", *seed, strings.Join(summary, ", "))
	if len(s.faults) > 0 {
		t.Errorf("%d faults:\n%s", len(s.faults), strings.Join(s.faults[:min(len(s.faults), 30)], "\n"))
	}
}

// With hooks alone, nothing but the lock can be what the soak finds fault with.
func TestSoakNoticesABrokenLock(t *testing.T) {
	s := newSoak(t, programs(t), "events.lock")
	s.env, s.hosts.calm = append(s.env, "HOOKLEDGER_BACKGROUND=0"), true
	r := rand.New(rand.NewPCG(*seed, 0))
	lost := func(fault string) bool { return strings.Contains(fault, "acknowledged, and is missing") }
	for limit := time.Now().Add(natstest.Patience); !slices.ContainsFunc(s.faults, lost); s.verifyLedger() {
		if time.Now().After(limit) {
			t.Fatalf("no event was found missing among %d; other faults: %q", len(s.hosts.firings), s.faults)
		}
		s.volley(t.Context(), r)
	}
	t.Logf("after %d hooks: %s", len(s.hosts.firings), s.faults[slices.IndexFunc(s.faults, lost)])
}

// pause waits for a random time up to most, or until the abuse ends.
func pause(ctx context.Context, r *rand.Rand, most time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(time.Duration(r.Int64N(int64(most)))):
	}
}
