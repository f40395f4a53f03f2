package projector_test

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/hookledger/hookledger"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/bench"
	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/projector"
	"github.com/hookledger/hookledger/projector/projectortest"
	"github.com/hookledger/hookledger/sinks/jsonl"
)

func TestExampleKeepsTheContract(t *testing.T) {
	var events []envelope.HookEventEnvelope
	check(t, bench.Generate(bench.LedgerOptions{Events: 200}, func(batch []envelope.HookEventEnvelope) error {
		events = append(events, batch...)
		return nil
	}))
	projectortest.Run(t, commands{}, events, favourites)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A probe is the example's projector under another name, with a hook after Apply.
type probe struct {
	commands
	name    string
	version int
	applied int
	after   func() error
}

func (p *probe) Name() string { return p.name }
func (p *probe) Version() int { return p.version }

func (p *probe) Apply(ctx context.Context, tx *sql.Tx, batch []envelope.HookEventEnvelope) error {
	p.applied += len(batch)
	if err := p.commands.Apply(ctx, tx, batch); err != nil || p.after == nil {
		return err
	}
	return p.after()
}

type rig struct {
	*testing.T
	*projector.Runner
	ledger *jsonl.Ledger
	calls  int
}

func newRig(t *testing.T, projectors ...projector.Projector) *rig {
	home := filepath.Join(t.TempDir(), "a home + 100%?#é")
	if runtime.GOOS == "windows" {
		home = strings.ReplaceAll(home, "?", "")
	}
	ledger, err := jsonl.Open(home, jsonl.Options{})
	check(t, err)
	return &rig{T: t, ledger: ledger, Runner: &projector.Runner{Dir: filepath.Join(home, "projections"), Source: ledger, Projectors: projectors}}
}

func (r *rig) record(command string) {
	r.calls++
	payload := fmt.Appendf(nil, `{"session_id":"s","tool_use_id":"t%d","tool_name":"Bash","tool_input":{"command":%q}}`, r.calls, command)
	_, err := hookledger.Process(r.Context(), hookledger.Firing{Agent: "claude", Event: "PreToolUse", Payload: payload}, hookledger.Options{Ledger: r.ledger})
	check(r.T, err)
}

func (r *rig) want(name, want string) {
	r.Helper()
	var got string
	err := r.View(r.Context(), name, func(tx *sql.Tx) (err error) {
		got, err = favourites(r.Context(), tx)
		return err
	})
	if err != nil || got != want {
		r.Errorf("%s has %q, %v; want %q", name, got, err, want)
	}
}

func (r *rig) files(name string) []string {
	entries, err := os.ReadDir(filepath.Join(r.Dir, name))
	check(r.T, err)
	var paths []string
	for _, entry := range entries {
		paths = append(paths, filepath.Join(r.Dir, name, entry.Name()))
	}
	return paths
}

func TestOnlyWhatIsNewIsAppliedUntilTheVersionChanges(t *testing.T) {
	p := &probe{name: "p"}
	r := newRig(t, p)
	for _, step := range []struct{ version, applied int }{{1, 1}, {1, 2}, {2, 5}, {1, 9}} {
		p.version = step.version
		r.record("ls")
		check(t, r.CatchUp(t.Context()))
		if p.applied != step.applied {
			t.Errorf("%+v: %d events were applied", step, p.applied)
		}
	}
	r.want("p", "4 ls")
	if files := r.files("p"); len(files) != 1 {
		t.Errorf("left behind: %v", files)
	}
}

func TestOneFailureStopsNoOther(t *testing.T) {
	failing, panicking := &probe{name: "failing"}, &probe{name: "panicking"}
	r := newRig(t, failing, commands{}, panicking)
	r.record("ls")
	check(t, r.CatchUp(t.Context()))
	failing.after, panicking.after = func() error { return io.ErrNoProgress }, func() error { panic("oops") }
	for i, run := range []func(context.Context) error{r.CatchUp, r.Rebuild} {
		r.record("ls")
		if err := run(t.Context()); !errors.Is(err, io.ErrNoProgress) || !strings.Contains(err.Error(), "projector panicking: panic: oops") {
			t.Errorf("got %v", err)
		}
		r.want("commands", fmt.Sprint(i+2, " ls"))
		r.want("failing", "1 ls")
		r.want("panicking", "1 ls")
	}
	failing.after, panicking.after = nil, nil
	check(t, r.CatchUp(t.Context()))
	r.want("failing", "3 ls")
}

func TestDamageIsNoticedAndRebuilt(t *testing.T) {
	testenv.Slow(t)
	for name, damage := range map[string]func([]byte) []byte{
		"garbage":          func(b []byte) []byte { return bytes.Repeat([]byte("junk"), len(b)/4) },
		"emptied":          func([]byte) []byte { return nil },
		"cut short":        func(b []byte) []byte { return b[:len(b)-100] },
		"cut in half":      func(b []byte) []byte { return b[:len(b)/2] },
		"one changed word": func(b []byte) []byte { return bytes.ReplaceAll(b, []byte("make"), []byte("fake")) },
		"a changed schema": func(b []byte) []byte { return bytes.ReplaceAll(b, []byte("command TEXT"), []byte("cOmmand BLOB")) },
	} {
		for _, catchUp := range []bool{false, true} {
			t.Run(fmt.Sprint(name, catchUp), func(t *testing.T) {
				r := newRig(t, commands{})
				r.record("make")
				check(t, r.CatchUp(t.Context()))
				path := r.files("commands")[0]
				content, err := os.ReadFile(path)
				check(t, errors.Join(err, os.WriteFile(path, damage(content), 0o600)))
				r.record("make")
				if catchUp {
					check(t, r.CatchUp(t.Context()))
				}
				r.want("commands", "2 make")
			})
		}
	}
}

func TestTheOldStateServesDuringARebuild(t *testing.T) {
	r := newRig(t, &probe{name: "p"})
	r.record("ls")
	check(t, r.CatchUp(t.Context()))

	stuck, release := make(chan bool), make(chan bool)
	rebuilder := *r.Runner
	rebuilder.Projectors = []projector.Projector{&probe{name: "p", after: sync.OnceValue(func() error {
		stuck <- true
		<-release
		return nil
	})}}
	done := make(chan error)
	go func() { done <- rebuilder.Rebuild(t.Context()) }()
	<-stuck
	r.want("p", "1 ls")
	r.record("ls")
	check(t, r.CatchUp(t.Context()))
	// This reader is still at work when its database is replaced.
	check(t, r.View(t.Context(), "p", func(tx *sql.Tx) error {
		_, err := favourites(t.Context(), tx)
		close(release)
		check(t, errors.Join(err, <-done))
		got, err := favourites(t.Context(), tx)
		if got != "2 ls" {
			t.Errorf("the reader got %q", got)
		}
		return err
	}))
	r.want("p", "2 ls")
}

func TestManyAtOnce(t *testing.T) {
	r := newRig(t, commands{})
	r.record("ls")
	check(t, r.CatchUp(t.Context()))
	var all sync.WaitGroup
	for _, work := range []func(context.Context) error{r.CatchUp, r.Rebuild, r.Rebuild, func(context.Context) error { return nil }} {
		all.Go(func() {
			for range 20 {
				if err := work(t.Context()); err != nil {
					t.Error(err)
				}
				r.want("commands", "1 ls")
			}
		})
	}
	all.Wait()
}

func TestExclusiveAndDiscard(t *testing.T) {
	r := newRig(t, commands{})
	r.record("ls")
	check(t, r.CatchUp(t.Context()))
	check(t, projector.Exclusive(t.Context(), r.Dir, func() error {
		impatient := *r.Runner
		impatient.LockTimeout = time.Millisecond
		if err := impatient.CatchUp(t.Context()); !errors.Is(err, projector.ErrBusy) {
			t.Errorf("CatchUp gave %v", err)
		}
		return projector.Discard(r.Dir)
	}))
	if _, err := os.Stat(filepath.Join(r.Dir, "commands")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the projection is still there: %v", err)
	}
	r.want("commands", "1 ls")
}

func TestFilesArePrivate(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no modes")
	}
	r := newRig(t, commands{})
	r.record("ls")
	check(t, r.View(t.Context(), "commands", func(*sql.Tx) error {
		files := r.files("commands")
		for _, path := range files {
			if info, err := os.Stat(path); err != nil || info.Mode() != 0o600 || len(files) != 3 {
				t.Errorf("%s, of %d files: %v, %v", filepath.Base(path), len(files), info.Mode(), err)
			}
		}
		return nil
	}))
}

type publisher struct {
	commands
	err   error
	calls int
}

func (p *publisher) Publish(ctx context.Context, tx *sql.Tx, dir string) error {
	p.calls++
	list, err := favourites(ctx, tx)
	return errors.Join(err, p.err, os.WriteFile(filepath.Join(dir, "list"), []byte(list), 0o600))
}

func TestPublishFollowsChanges(t *testing.T) {
	p := &publisher{err: io.ErrNoProgress}
	r := newRig(t, p)
	r.record("ls")
	if err := r.CatchUp(t.Context()); !errors.Is(err, io.ErrNoProgress) {
		t.Fatal(err)
	}
	p.err = nil
	check(t, errors.Join(r.CatchUp(t.Context()), r.CatchUp(t.Context())))
	r.record("ls")
	check(t, errors.Join(r.CatchUp(t.Context()), r.Rebuild(t.Context())))
	if list, err := os.ReadFile(filepath.Join(r.Dir, "commands", "list")); string(list) != "2 ls" || p.calls != 4 {
		t.Errorf("after %d calls the file has %q, %v; want 4 calls: a failure, its retry, a change and a rebuild", p.calls, list, err)
	}
}

func TestBadNames(t *testing.T) {
	for _, name := range []string{"", "../up", ".write.lock", "Upper", "commands"} {
		if err := newRig(t, commands{}, &probe{name: name}).CatchUp(t.Context()); err == nil {
			t.Errorf("%q is accepted", name)
		}
	}
}
