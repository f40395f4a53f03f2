package wiring

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/internal/textx"
)

const slimName = "hookledger-hook"

// ErrTemporary says that the program to be wired is one that Go built for one run.
var ErrTemporary = errors.New("this program was built by go run, and Go will delete it; " +
	"install it with: go install github.com/hookledger/hookledger/cmd/...@latest (in a checkout: go install ./cmd/...)")

// goRun matches a path in Go's work folder, or in its build cache.
var goRun = textx.LazyRegexp(`/go-build\d+/b\d+/|/[[:xdigit:]]{64}-d/`)

// HookCommand returns Options.Command for the running program, which must have
// a command "hook". With slim set it prefers a hookledger-hook that lies beside
// it, which starts faster but knows only the built-in adapters.
func HookCommand(slim bool) ([]string, error) {
	self, err := Program()
	if err != nil {
		return nil, err
	}
	if slim {
		if path, err := exec.LookPath(filepath.Join(filepath.Dir(fsx.ResolveLinks(self)), slimName)); err == nil {
			return []string{stablePath(path)}, nil
		}
	}
	return []string{self, "hook"}, nil
}

// Program returns Options.Server for the running program.
func Program() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", fmt.Errorf("find this program: %w", err)
	}
	return stablePath(self), nil
}

// stablePath prefers a link on the PATH to the file behind it, which a package
// manager moves with every release.
func stablePath(program string) string {
	if link, err := exec.LookPath(filepath.Base(program)); err == nil && filepath.IsAbs(link) && fsx.SameFile(link, program) {
		return link
	}
	return program
}

func (j *job) checkProgram() error {
	if goRun().MatchString(filepath.ToSlash(j.Command[0])) {
		return ErrTemporary
	}
	for _, path := range [...]string{j.Command[0], j.Home} {
		if !filepath.IsAbs(path) || textx.Printable(path) != path || strings.Contains(path, "\n") {
			return fmt.Errorf("%q cannot go into an agent's settings; use an absolute path of printable characters", path)
		}
	}
	return nil
}

// lookPath finds a program as a host would, or returns "".
func (j *job) lookPath(program string) string {
	if filepath.IsAbs(program) {
		path, _ := exec.LookPath(program)
		return path
	}
	for _, dir := range filepath.SplitList(j.User.Getenv("PATH")) {
		if path, err := exec.LookPath(filepath.Join(dir, program)); err == nil && filepath.IsAbs(path) {
			return path
		}
	}
	return ""
}

// programName is a program's name, in a path of any system.
func programName(path string) string {
	return strings.TrimSuffix(path[strings.LastIndexAny(path, `/\`)+1:], ".exe")
}
