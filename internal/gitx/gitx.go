// Package gitx asks git about a checkout that may be a stranger's, in such a way
// that nothing in it can start a program or be written.
//
// It switches off the file system monitor, the pager, signature checks and a partial
// clone's fetch. The caller's part is to run only commands that read no file of the
// working tree, since those run filters, and to give [PlainDiff] to any that prints a diff.
package gitx

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hookledger/hookledger/internal/fsx"
)

// ErrNoGit says that git is not installed, or only in a checkout.
var ErrNoGit = errors.New("git is not on PATH")

// A Git runs git in one checkout.
type Git struct {
	top, program string
	env          []string
}

// inherited are the variables that git needs to start, and to find the user's own settings.
var inherited = [...]string{
	"HOME", "XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM",
	"USERPROFILE", "HOMEDRIVE", "HOMEPATH", "SYSTEMROOT", "DEVELOPER_DIR",
}

// New takes git from PATH, but from no folder in the checkout at top, nor in the others given.
func New(getenv func(string) string, top string, otherCheckouts ...string) *Git {
	checkouts := append([]string{top}, otherCheckouts...)
	folders := slices.DeleteFunc(filepath.SplitList(getenv("PATH")), func(dir string) bool {
		resolved, err := filepath.EvalSymlinks(dir)
		holdsIt := func(checkout string) bool {
			_, isInside := fsx.Within(checkout, resolved)
			return isInside
		}
		return err != nil || !filepath.IsAbs(dir) || slices.ContainsFunc(checkouts, holdsIt)
	})
	g := &Git{top: top, env: []string{
		"PATH=" + strings.Join(folders, string(os.PathListSeparator)),
		"GIT_OPTIONAL_LOCKS=0", "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none", "GIT_NO_REPLACE_OBJECTS=1", "LC_ALL=C",
	}}
	for _, name := range inherited {
		if value := getenv(name); value != "" {
			g.env = append(g.env, name+"="+value)
		}
	}
	for _, dir := range folders {
		if program, err := exec.LookPath(filepath.Join(dir, "git")); err == nil {
			g.program = program
			break
		}
	}
	return g
}

// PlainDiff returns the options with which git makes a diff by itself, in its usual form.
func PlainDiff() []string {
	return []string{"--no-ext-diff", "--no-textconv", "--ignore-submodules", "--no-color", "--src-prefix=a/", "--dst-prefix=b/"}
}

// Run runs a subcommand at the top of the checkout, and returns what it printed.
func (g *Git) Run(ctx context.Context, args ...string) (string, error) {
	var out strings.Builder
	err := g.RunTo(ctx, &out, args...)
	return out.String(), err
}

// RunOn is Run for a subcommand that reads input.
func (g *Git) RunOn(ctx context.Context, input string, args ...string) (string, error) {
	var out strings.Builder
	err := g.run(ctx, strings.NewReader(input), &out, args)
	return out.String(), err
}

// RunTo is Run with the output going to a writer, whose error stops git.
func (g *Git) RunTo(ctx context.Context, out io.Writer, args ...string) error {
	return g.run(ctx, nil, out, args)
}

func (g *Git) run(ctx context.Context, in io.Reader, out io.Writer, args []string) error {
	if g.program == "" {
		return ErrNoGit
	}
	// Older versions take "false" for the name of a monitor, and all take "" for none.
	safely := []string{
		"--no-pager", "--git-dir=" + filepath.Join(g.top, ".git"), "--work-tree=" + g.top,
		"-c", "core.fsmonitor=", "-c", "log.showSignature=false", "-c", "core.quotePath=false",
	}
	cmd := exec.CommandContext(ctx, g.program, append(safely, args...)...)
	cmd.Dir, cmd.Env = g.top, g.env
	cmd.Stdin, cmd.Stdout = in, out
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("git %s: %w", args[0], err)
	}
	return nil
}
