package copilot

import (
	"cmp"
	"path/filepath"
	"strings"
	"time"

	"github.com/hookledger/hookledger/adapters/transcript"
	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/normalize"
)

// An opening is the part of a file before the session's first own record. A fork has a
// copy of its parent there, under the parent's times, and then a note that names the parent.
type opening struct {
	inProgress bool
	started    time.Time // the session
	written    time.Time // its first record
	startHeld  bool
	detached   bool // Copilot started the session by itself, when another had ended
}

// Busy keeps reading from being resumed in a copy.
func (o *opening) Busy() bool { return o.inProgress }

// Flush implements adapters.Thread.
func (o *opening) Flush() {}

func (c *parser) header(data normalize.Value, at time.Time) {
	c.Keep("session.start")
	t := c.main
	t.SessionID = cmp.Or(data.Get("sessionId").String(), t.SessionID)
	t.ForkedFrom = data.Get("detachedFromSpawningParentSessionId").String()
	t.Routing.Headless = t.ForkedFrom != ""
	settings(t, data)
	if t.Cwd == "" {
		t.Cwd = workspaceFolder(c.Path)
	}
	c.opening = opening{
		inProgress: true, started: data.Get("startTime").Time(), written: at, startHeld: !c.Muted, detached: t.Routing.Headless,
	}
}

// followFork marks the events of a record as replayed if it is a copy.
func (c *parser) followFork(data normalize.Value, at time.Time) {
	if !c.opening.inProgress {
		return
	}
	// Forking rewrites both times of the header to one instant. Any other session's
	// earlier records were brought from elsewhere, and are the only ones there are.
	isFork := c.opening.written.Equal(c.opening.started)
	if isFork && !at.IsZero() && at.Before(c.opening.started) {
		c.main.Replay(true)
		return
	}
	if data.Get("infoType").String() == "fork" {
		c.main.ForkedFrom = parentIn(data.Get("message").String())
	}
	c.start()
}

// start ends the opening, and gives the session.start that was held back for it.
func (c *parser) start() {
	if !c.opening.inProgress {
		return
	}
	if c.main.Replayed {
		c.releasePrompt()
		c.tokens.newRun()
		c.main.Replay(false)
		clear(c.main.Calls)
	}
	if c.opening.startHeld {
		c.main.Start(c.opening.written, "")
	}
	c.opening.inProgress, c.opening.startHeld = false, false
}

// parentIn reads `Forked from "NAME" (ID) as ...`, in which a session without a name is just its id.
func parentIn(note string) string {
	rest, isFork := strings.CutPrefix(note, "Forked from ")
	if !isFork {
		return ""
	}
	if strings.HasPrefix(rest, `"`) {
		_, rest, _ = strings.Cut(strings.ReplaceAll(rest, `\"`, ""), `" (`)
	}
	id, _, _ := strings.Cut(rest, " ")
	return strings.TrimRight(id, ").")
}

// settings reads where and with which model a thread goes on.
func settings(t *transcript.Thread, data normalize.Value) {
	t.Routing.Model = cmp.Or(data.Get("selectedModel", "newModel").String(), t.Routing.Model)
	context := cmp.Or(data.Get("context"), data)
	if context.Has("cwd") {
		t.Cwd = cmp.Or(context.Get("cwd").String(), t.Cwd)
		t.Branch, t.Repository = context.Get("branch").String(), remoteOf(context)
	}
}

// remoteOf returns the URL of the repository that a context names, or "".
func remoteOf(context normalize.Value) string {
	repository := context.Get("repository").String()
	if repository == "" {
		return ""
	}
	if context.Get("hostType").String() == "ado" { // organization/project/name
		i := strings.LastIndexByte(repository, '/') + 1
		return "https://dev.azure.com/" + repository[:i] + "_git/" + repository[i:]
	}
	return "https://" + cmp.Or(context.Get("repositoryHost").String(), "github.com") + "/" + repository
}

// workspaceFolder returns the working directory that is noted beside a transcript, or "".
func workspaceFolder(path string) string {
	if filepath.Base(path) != eventsFile {
		return ""
	}
	notes, _ := fsx.ReadSmall(filepath.Join(filepath.Dir(path), "workspace.yaml"), 1<<20) // it may not exist
	for line := range strings.Lines(string(notes)) {
		folder, found := strings.CutPrefix(line, "cwd: ")
		if found {
			return strings.Trim(strings.TrimSpace(folder), `"'`)
		}
	}
	return ""
}
