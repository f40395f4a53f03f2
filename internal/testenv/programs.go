package testenv

import (
	"context"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/hookledger/hookledger/internal/fsx"
)

// These are read before any test changes HOME.
var (
	cacheDir, cacheDirErr = os.UserCacheDir()
	goEnv                 = os.Environ()
	buildSettings         = []string{os.Getenv("GOFLAGS"), os.Getenv("CGO_ENABLED"), os.Getenv("GOEXPERIMENT"), runtime.GOARCH}
)

// binDir holds this test process's own links to the programs.
var binDir string

// build builds into a folder that all packages' tests share, since linking takes seconds.
var build = sync.OnceValue(func() error {
	if cacheDirErr != nil {
		return cacheDirErr
	}
	checkout := sha256.Sum256([]byte(Root()))
	shared := filepath.Join(cacheDir, "hookledger-test", fmt.Sprintf("%x", checkout[:8]))
	unlock, err := fsx.Lock(context.Background(), filepath.Join(shared, "lock"), time.Hour)
	if err != nil {
		return err
	}
	defer unlock()

	if err := buildIfChanged(shared); err != nil {
		return err
	}
	binDir, err = os.MkdirTemp(shared, "bin-")
	if err != nil {
		return err
	}
	for _, name := range []string{"hookledger", "hookledger-hook"} {
		if runtime.GOOS == "windows" {
			name += ".exe"
		}
		if err := os.Link(filepath.Join(shared, name), filepath.Join(binDir, name)); err != nil {
			return err
		}
	}
	return nil
})

// buildIfChanged keeps a stamp of what it built from. Even with nothing to do, go build
// takes half a second, which every package's tests would pay.
func buildIfChanged(dir string) error {
	sources, err := hashSources()
	if err != nil {
		return err
	}
	stamp, stampPath := fmt.Sprintln(sources, runtime.Version(), buildSettings), filepath.Join(dir, "stamp")
	if last, _ := os.ReadFile(stampPath); string(last) == stamp { // there may be none
		return nil
	}
	if err := os.RemoveAll(stampPath); err != nil { // in case the build ends halfway
		return err
	}
	cmd := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-w", "-o", dir+string(filepath.Separator),
		"./cmd/hookledger", "./cmd/hookledger-hook")
	cmd.Dir, cmd.Env = Root(), goEnv
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("go build: %w\n%s", err, out)
	}
	return os.WriteFile(stampPath, []byte(stamp), 0o600)
}

// WriteProgram writes a file that a test will run. A process that a parallel test forked
// meanwhile would hold it open, and running it would then fail with "text file busy".
func WriteProgram(t testing.TB, path, content string) {
	t.Helper()
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o700)); err != nil {
		t.Fatal(err)
	}
}

// Main is the TestMain of a package that uses the programs. It removes its links afterwards.
func Main(m *testing.M) {
	// These tests often wait for a process, a disk or a timeout. An explicit -parallel still wins.
	if err := flag.Set("test.parallel", strconv.Itoa(2*runtime.GOMAXPROCS(0))); err != nil {
		panic(err)
	}
	status := m.Run()
	if binDir != "" {
		_ = os.RemoveAll(binDir)
	}
	os.Exit(status)
}

// Bin builds both programs, once, and returns their folder. Under -short it
// skips the test.
func Bin(t testing.TB) string {
	t.Helper()
	if testing.Short() {
		t.Skip("it runs the built programs")
	}
	if err := build(); err != nil {
		t.Fatal(err)
	}
	return binDir
}
