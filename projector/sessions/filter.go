package sessions

import (
	"fmt"
	"math"
	"path"
	"strings"
	"time"
)

// A Filter picks sessions. The zero Filter picks them all.
type Filter struct {
	Agent, Project, User string
	// Platform and Model are compared without regard to case. Any model that the
	// session used counts.
	Platform, Model string
	// Since and Until pick the sessions that span some time between them.
	Since, Until time.Time
	// ID is the start of the session's id.
	ID string
	// Parent picks the subagents of the session with this id that have sessions
	// of their own. TopLevel leaves all such sessions out.
	Parent   string
	TopLevel bool

	// File picks the sessions that touched a file, or anything in a folder, by
	// themselves or through a subagent. A relative path may be any end of the
	// file's path, such as its name.
	File string
	// FileProject and FileInProject, if set, say where File is in a repository, so
	// that it is found in other checkouts too.
	FileProject, FileInProject string

	// Branch picks the sessions that worked on a branch at any time.
	Branch string
	// Among, if it is not zero, picks its sessions and those that they are subagents of.
	Among Selection

	// After picks the sessions that List puts after this one, of which only ID,
	// Agent and ActiveAt count. Unlike an offset, it costs nothing on a late page.
	After *Session
}

// A Page is part of a list. The zero Page is all of it.
type Page struct {
	Offset int // how many are passed over
	Limit  int // 0 for no limit
}

func (p Page) clause() string {
	limit := p.Limit
	if limit <= 0 {
		limit = -1
	}
	return fmt.Sprintf(" LIMIT %d OFFSET %d", limit, max(p.Offset, 0))
}

// numbers returns the range of a page of rows that are numbered from 1.
func (p Page) numbers() (first, last int) {
	offset := min(max(p.Offset, 0), math.MaxInt-1)
	if p.Limit <= 0 || p.Limit > math.MaxInt-offset {
		return offset + 1, math.MaxInt
	}
	return offset + 1, offset + p.Limit
}

// A condition is a WHERE clause.
type condition struct {
	text string
	args []any
}

func (c *condition) and(text string, args ...any) {
	c.text += " AND " + text
	c.args = append(c.args, args...)
}

// andIfSet adds a comparison with a value, unless that is empty.
func (c *condition) andIfSet(text, value string) {
	if value != "" {
		c.and(text, value)
	}
}

// where returns the condition on the row s of sessions.
func (f *Filter) where() condition {
	c := condition{text: "s.listed"}
	c.andIfSet(`s.agent = ?`, f.Agent)
	c.andIfSet(`s.project = ?`, f.Project)
	c.andIfSet(`s.user = ?`, f.User)
	c.andIfSet(`s.platform = ? COLLATE nocase`, f.Platform)
	c.andIfSet(`EXISTS (SELECT 1 FROM json_each(s.models) WHERE value = ? COLLATE nocase)`, f.Model)
	c.andIfSet(`EXISTS (SELECT 1 FROM json_each(s.branches) WHERE value = ?)`, f.Branch)
	if !f.Since.IsZero() {
		c.and(`s.active_at >= ?`, f.Since.UnixMilli())
	}
	if !f.Until.IsZero() {
		c.and(`s.started_at < ?`, f.Until.UnixMilli())
	}
	if f.After != nil {
		active := f.After.ActiveAt.UnixMilli()
		c.and(`s.active_at <= ? AND (s.active_at < ? OR (s.agent, s.session_id) > (?, ?))`, active, active, f.After.Agent, f.After.ID)
	}
	if f.ID != "" {
		c.and(`s.session_id >= ? AND s.session_id < ?`, f.ID, f.ID+"\xff")
	}
	if f.Parent != "" {
		c.and(`s.session_id IN (`+childrenOf+`) AND `+parentOf+` = ?`, f.Parent, f.Parent, f.Parent)
	}
	if f.TopLevel {
		c.and(parentOf + ` = ''`)
	}
	if f.Among.ids != "" {
		c.and(`s.id IN (`+withAncestors(`SELECT value FROM json_each(?)`)+`)`, f.Among.ids)
	}
	if f.File != "" {
		f.addFileCondition(&c)
	}
	return c
}

func (f *Filter) addFileCondition(c *condition) {
	// With a slash at each end, a path or a run of its parts is a plain substring.
	name := path.Clean(slashed(f.File))
	matches := `instr('/' || path || '/', ?) > 0`
	if isAbsolute(name) {
		matches = `instr('/' || path || '/', ?) = 1`
	}
	args := []any{"/" + strings.TrimSuffix(name, "/") + "/"}
	if f.FileInProject != "" {
		matches += ` OR instr(in_project || '/', ?) = 1 AND coalesce(s.project, '') = ?`
		args = append(args, f.FileInProject+"/", f.FileProject)
	}
	if name != "/" { // the index gives the sessions that can match
		c.and(`s.id IN (`+withAncestors(`SELECT session FROM file_names WHERE name IN (?, ?)`)+`)`, path.Base(name), path.Base(f.FileInProject))
	}
	c.and(`EXISTS (SELECT 1 FROM files WHERE session IN (`+familyOf+`) AND (`+matches+`))`, args...)
}

// index names the index of sessions for the filter's most selective part. SQLite
// has no statistics to choose by, as a rebuild gathers none.
func (f *Filter) index() string {
	switch {
	case f.ID != "" || f.Parent != "":
		return ` INDEXED BY sessions_by_id`
	case f.File != "" || f.Among.ids != "":
		return ` NOT INDEXED` // which leaves the ids
	case f.Project != "":
		return ` INDEXED BY sessions_by_project`
	}
	return ""
}
