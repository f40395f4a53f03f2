package cli

import (
	"cmp"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/internal/rescue"
	"github.com/hookledger/hookledger/internal/textx"
)

// A keptRow is one copy, in a list or in a restore.
type keptRow struct {
	Path      string    `json:"path"`
	KeptAt    time.Time `json:"kept_at"`
	Copy      string    `json:"copy,omitempty"`
	Agent     string    `json:"agent"`
	SessionID string    `json:"session_id"`
	TurnID    string    `json:"turn_id,omitempty"`
	Tool      string    `json:"tool,omitempty"`
	Command   string    `json:"command,omitempty"`
	Size      int64     `json:"size_bytes"`
	Mode      string    `json:"mode"`
	Link      bool      `json:"link,omitempty"`
	Staged    bool      `json:"staged,omitempty"`
	FromGit   bool      `json:"from_git,omitempty"`
	// These are for a restore.
	Action  rescue.Action `json:"action,omitempty"`
	Applied bool          `json:"applied,omitempty"`
	Error   string        `json:"error,omitempty"`
}

// newKeptRow redacts the command again, since the patterns may have grown.
func newKeptRow(h *openedHome, v rescue.Version) keptRow {
	row := keptRow{
		Path: v.Path, KeptAt: v.Call.KeptAt, Agent: v.Call.Agent, SessionID: v.Call.SessionID, TurnID: v.Call.TurnID,
		Tool: v.Call.Tool, Command: h.Redactor().Text(v.Call.Command),
		Size: v.Size, Mode: fmt.Sprintf("%04o", v.Mode.Perm()), Link: v.Mode.Type() == fs.ModeSymlink,
		Staged: v.Staged, FromGit: v.InGit,
	}
	if !v.InGit {
		row.Copy = v.ID()
	}
	return row
}

// listKept lists copies, newest first.
func (a *app) listKept(h *openedHome, history rescue.History, limit *rowLimit, asJSON bool) error {
	copies := history.Copies()
	slices.Reverse(copies)
	if len(copies) == 0 {
		a.note("nothing has been kept; a file is copied only when an agent is about to delete or overwrite it")
		if !h.Rescue.Keep {
			a.note("rescue.keep is false in %s", h.ConfigPath())
		}
		return nil
	}
	if !asJSON {
		return a.printKeptTable(h, copies, limit)
	}
	if limit.given && limit.n > 0 {
		copies = copies[:min(limit.n, len(copies))]
	}
	for _, v := range copies {
		if err := a.printJSON(newKeptRow(h, v)); err != nil {
			return err
		}
	}
	return nil
}

func (a *app) printKeptTable(h *openedHome, copies rescue.History, limit *rowLimit) error {
	const mostOfOneCall = 10
	t := a.newTable("KEPT", "COPY", "SESSION", "PATH", "COMMAND")
	for len(copies) > 0 && (limit.n == 0 || t.rows < limit.n) {
		row, path, taken := newKeptRow(h, copies[0]), shownVersion(copies[0]), 1
		ofCall := slices.IndexFunc(copies, func(v rescue.Version) bool { return v.Call != copies[0].Call })
		if ofCall < 0 {
			ofCall = len(copies)
		}
		if ofCall > mostOfOneCall && limit.shortens(false) {
			taken = ofCall
			path = fmt.Sprintf("%s in %s", plural(ofCall, "file"), shownPath(copies[:ofCall].Folder()))
		}
		t.add(a.minute(row.KeptAt), row.Copy, textx.Head(row.SessionID, 13), endOf(path), cmp.Or(row.Command, row.Tool))
		copies = copies[taken:]
	}
	if err := t.flush(); err != nil {
		return err
	}
	if len(copies) > 0 {
		a.note("and %d older; --limit 0 lists all", len(copies))
	}
	a.note("Next: hookledger restore PATH shows the difference, and puts the latest copy back.")
	return nil
}

func shownVersion(v rescue.Version) string {
	if v.Staged {
		return shownPath(v.Path) + " (staged)"
	}
	return shownPath(v.Path)
}

var workingFolder = sync.OnceValue(func() string { return here().Dir })

// shownPath names a path from the working folder if it is below that, and quotes it if a terminal would not show it as it is.
func shownPath(path string) string {
	if relative, ok := fsx.Within(workingFolder(), path); ok {
		path = relative
	}
	if textx.Printable(path) != path || strings.Join(strings.Fields(path), " ") != path {
		return strconv.Quote(path)
	}
	return path
}

// endOf keeps the end of a path that is too long for a cell.
func endOf(path string) string {
	if len(path) <= cellWidth {
		return path
	}
	return "…" + textx.Tail(path, cellWidth-1)
}
