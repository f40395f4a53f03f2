package health

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/hookledger/hookledger"
	"github.com/hookledger/hookledger/adapters/wiring"
	"github.com/hookledger/hookledger/internal/config"
	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/internal/home"
	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/projector/memory/recall"
	"github.com/hookledger/hookledger/sinks/jsonl"
	"github.com/hookledger/hookledger/sinks/jsonl/store"
)

func (c *Checker) checkHome(_ context.Context) ([]Finding, error) {
	f := Finding{Check: "home", Code: OK, Path: c.Dir}
	info, statErr := os.Stat(c.Dir)
	_, openErr := jsonl.Open(c.Dir, jsonl.Options{})
	if errors.Is(openErr, store.ErrNewerFormat) { // which even a probe must not touch
		f.Code, f.Broken, f.Detail, f.Next = "unreadable", true, openErr.Error(), "upgrade, or set HOOKLEDGER_HOME"
		return []Finding{f}, nil
	}
	switch writeErr := ProbeWrite(c.Path("sessions")); {
	case writeErr != nil:
		f.Code, f.Broken, f.Detail = "unwritable", true, "nothing can be recorded: "+writeErr.Error()
		f.Next = "make room or fix the folder's permissions, or set HOOKLEDGER_HOME"
	case openErr != nil:
		f.Code, f.Broken, f.Detail, f.Next = "unreadable", true, openErr.Error(), "fix that error, or set HOOKLEDGER_HOME to another folder"
	case statErr != nil:
		f.Detail = "it will be created with the first event"
	case runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0:
		f.Code, f.Detail, f.Next = "not-private", "other users can read it", "run "+normalize.ShellJoin("chmod", "700", c.Dir)
	}
	return []Finding{f}, nil
}

// ProbeWrite writes a byte in dir, or in the nearest folder above it that exists.
func ProbeWrite(dir string) error {
	f, err := os.CreateTemp(dir, fsx.TempPattern)
	if errors.Is(err, fs.ErrNotExist) && filepath.Dir(dir) != dir {
		return ProbeWrite(filepath.Dir(dir))
	}
	if err == nil {
		_, err = f.WriteString("\n")
		err = errors.Join(err, f.Close(), os.Remove(f.Name()))
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("%s: %w", dir, cause.Err)
	}
	return err
}

func (c *Checker) checkConfig(_ context.Context) ([]Finding, error) {
	f := Finding{Check: "config", Code: OK, Path: c.ConfigPath()}
	_, statErr := os.Stat(f.Path)
	switch {
	case c.Err != nil:
		f.Code, f.Broken, f.Detail, f.Next = wiring.CorruptConfig, true, c.Err.Error(), "fix the file"
	case len(c.Warnings) > 0:
		f.Code, f.Detail, f.Next = "unknown-keys", strings.Join(c.Warnings, "; "), "run hookledger config show to see the known keys"
	case statErr != nil:
		f.Detail = "not there, so the defaults apply"
	}
	findings := []Finding{f}
	for _, path := range home.RepoFiles(c.Place) {
		if _, err := config.LoadRepo(path); err != nil {
			findings = append(findings, Finding{
				Check: "config", Code: wiring.CorruptConfig, Broken: true, Path: path, Detail: err.Error(), Next: "fix the file",
			})
		}
	}
	return findings, nil
}

func (c *Checker) checkCapture(_ context.Context) ([]Finding, error) {
	f := Finding{Check: "capture", Code: OK}
	optOut := new(home.Repos).OptOut(c.Place.Dir)
	here := c.KeepIn(c.Place)
	switch until, paused := c.Paused(c.Now); {
	case paused:
		f.Code, f.Detail, f.Next = "paused", "nothing is recorded", "run hookledger resume"
		if !until.IsZero() {
			f.Detail += " until " + until.Local().Format(time.DateTime)
		}
	case c.Capture.Mode == hookledger.CaptureOff:
		f.Code, f.Detail, f.Next = "off", "nothing is recorded", "change capture.mode in "+c.ConfigPath()
	case optOut != "":
		f.Code, f.Path, f.Next = "off", optOut, "to record here, remove capture.mode from that file"
		f.Detail = "nothing is recorded in this folder, because of " + optOut
	case here == hookledger.CaptureOff:
		f.Code, f.Detail, f.Next = "off", "nothing is recorded in this folder", "change the exclusions in "+c.ConfigPath()
		if names := c.ExcludedAs(c.Place); len(names) > 0 {
			f.Detail += ", which is excluded as " + names[0]
		}
	case here == hookledger.CaptureMetadata:
		f.Code, f.Detail = "metadata-only", "no prompt, reply or command is recorded in this folder"
	}
	return []Finding{f}, nil
}

func (c *Checker) checkHookErrors(_ context.Context) ([]Finding, error) {
	since := c.Now.Add(-24 * time.Hour)
	recent := slices.DeleteFunc(home.ReadLog(c.Dir), func(e home.LogEntry) bool { return e.Time.Before(since) })
	if len(recent) == 0 {
		return []Finding{{Check: "errors", Code: OK, Detail: "none in the last 24 hours"}}, nil
	}
	last, path := recent[len(recent)-1], c.Path("data", "errors.log")
	when := strings.Join(strings.Fields(last.Time.Local().Format(time.DateTime)+" "+last.Agent+" "+last.Event), " ")
	message := textx.OneLine(textx.Inline(last.Message), 200)
	return []Finding{{
		Check: "errors", Code: "hook-errors", Path: path, Next: "read " + path,
		Detail: fmt.Sprintf("%s in the last 24 hours; the latest, at %s: %s", textx.Plural(len(recent), "error"), when, message),
	}}, nil
}

// checkMemory looks at the index, which needs no catching up.
func (c *Checker) checkMemory(_ context.Context) ([]Finding, error) {
	if dir := c.MemoryIndex(); recall.IsPublished(dir) && !recall.IsWhole(dir) {
		return []Finding{{
			Check: "memory", Code: "index-damaged", Broken: true, Path: dir,
			Detail: "the memory index is damaged", Next: "run hookledger memory rebuild",
		}}, nil
	}
	return nil, nil
}
