package sessions

import (
	"context"
	"database/sql"
	"fmt"
	"math"
	"path"
	"strings"
	"time"

	"github.com/hookledger/hookledger/projector"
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

// Some hosts name the parent in the subagent's events, and some only the
// subagent in the parent's.
const (
	parentOf = `coalesce(nullif(s.parent, ''), (
		SELECT min(p.session_id) FROM subagents l CROSS JOIN sessions p ON p.id = l.session
		WHERE l.child = s.session_id AND p.agent = s.agent), '')`
	subagentsOf = `(SELECT count(*) FROM subagents WHERE session = s.id) + (
		SELECT count(*) FROM sessions c WHERE c.parent = s.session_id AND c.parent != '' AND c.agent = s.agent
		AND NOT EXISTS (SELECT 1 FROM subagents WHERE session = s.id AND child = c.session_id))`
	childrenOf = `s.session_id IN (
		SELECT c.session_id FROM sessions c WHERE c.parent = ? AND c.parent != '' UNION
		SELECT child FROM sessions s CROSS JOIN subagents ON session = s.id WHERE s.session_id = ?)`
)

// The few sessions that last over a day have an index of their own, so that the
// rest can be found by their latest time alone.
const (
	longSession = 86400000
	isLong      = `active - started > 86400000`
)

// A condition is part of a WHERE clause.
type condition struct {
	text string
	args []any
}

func (c *condition) and(wanted bool, text string, args ...any) {
	if wanted {
		c.text += " AND " + text
		c.args = append(c.args, args...)
	}
}

// scopes returns the condition on a row of scopes. It has no arguments if it picks all.
func (f *Filter) scopes() condition {
	c := condition{text: "true"}
	c.and(f.Agent != "", `agent = ?`, f.Agent)
	c.and(f.Project != "", `project = ?`, f.Project)
	c.and(f.User != "", `user = ?`, f.User)
	c.and(f.Platform != "", `platform = ? COLLATE nocase`, f.Platform)
	c.and(f.Model != "", `instr(lower(models), lower(?))`, "\n"+f.Model+"\n")
	return c
}

// where returns the condition on the row s of sessions.
func (f *Filter) where() condition {
	c, scopes := condition{text: "+s.scope NOT NULL"}, f.scopes()
	c.and(scopes.args != nil, `s.scope IN (SELECT id FROM scopes WHERE `+scopes.text+`)`, scopes.args...)
	c.and(!f.Since.IsZero(), `s.active >= ?`, f.Since.UnixMilli())
	c.and(!f.Until.IsZero(), `s.started < ?`, f.Until.UnixMilli())
	if a := f.After; a != nil {
		c.and(true, `(-s.active, s.agent, s.session_id) > (?, ?, ?)`, -a.ActiveAt.UnixMilli(), a.Agent, a.ID)
	}
	c.and(f.ID != "", `s.session_id >= ? AND s.session_id < ?`, f.ID, f.ID+"\xff")
	c.and(f.Parent != "", childrenOf+` AND `+parentOf+` = ?`, f.Parent, f.Parent, f.Parent)
	c.and(f.TopLevel, parentOf+` = ''`)
	if f.File != "" {
		// With a slash at each end, a path or a run of its parts is a plain substring.
		name, found := path.Clean(slashed(f.File)), `instr('/' || path || '/', ?) > 0`
		if isAbsolute(name) {
			found = `instr('/' || path || '/', ?) = 1`
		}
		c.and(true, `EXISTS (SELECT 1 FROM files WHERE session IN (`+familyOf+`) AND (`+found+`
			OR ? AND instr(in_project || '/', ?) = 1 AND (SELECT project FROM scopes WHERE id = s.scope) = ?)
			GROUP BY path HAVING `+isUsed+`)`,
			"/"+strings.TrimSuffix(name, "/")+"/", f.FileInProject != "", f.FileInProject+"/", f.FileProject)
	}
	return c
}

const inOrder = ` ORDER BY s.active DESC, s.agent, s.session_id`

// List returns a page of the sessions that a filter picks, the most recently active first.
func List(ctx context.Context, tx *sql.Tx, f Filter, page Page) ([]Session, error) {
	through := func(index string, c condition) string {
		return `SELECT s.id, s.active, s.agent, s.session_id FROM sessions s INDEXED BY ` + index + ` WHERE ` + c.text
	}
	c, index, latest := f.where(), "sessions_by_time", int64(math.MaxInt64)
	if f.ID != "" || f.Parent != "" {
		return list(ctx, tx, through("sessions_by_id", c)+inOrder+page.clause(), c.args...)
	} else if f.scopes().args != nil {
		index = "sessions_by_scope" // SQLite leaves each scope once its sessions are too old for the page
	}
	if f.After != nil {
		latest = f.After.ActiveAt.UnixMilli()
	}
	if f.Until.IsZero() {
		c.and(true, `s.active <= ?`, latest)
		return list(ctx, tx, through(index, c)+inOrder+page.clause(), c.args...)
	}
	long, split := f.where(), f.Until.UnixMilli()+longSession
	long.and(true, isLong+` AND s.active > ?`, split)
	c.and(true, `s.active <= ?`, min(latest, split))
	var upTo Page
	if page.Limit > 0 {
		upTo.Limit = max(page.Offset, 0) + page.Limit
	}
	return list(ctx, tx, `SELECT * FROM (`+through("long_sessions", long)+` UNION ALL
		SELECT * FROM (`+through(index, c)+inOrder+upTo.clause()+`)) s`+inOrder+page.clause(), append(long.args, c.args...)...)
}

// list returns the sessions whose ids a query gives.
func list(ctx context.Context, tx *sql.Tx, query string, args ...any) (found []Session, err error) {
	err = projector.EachRow(ctx, tx, func(rows *sql.Rows) error {
		found = append(found, Session{})
		s := &found[len(found)-1]
		err := rows.Scan(summary{s}, &s.Parent, &s.Subagents, &s.SubagentDeniedCalls)
		s.DeniedCalls += s.SubagentDeniedCalls
		return err
	}, `SELECT s.summary, `+parentOf+`, `+subagentsOf+`, `+subagentDenials+`
		FROM (`+query+`) picked CROSS JOIN sessions s ON s.id = picked.id`+inOrder, args...)
	return found, err
}

// Named returns the sessions with exactly this id: at most one for each agent,
// or only that of the given agent.
func Named(ctx context.Context, tx *sql.Tx, agent, id string) ([]Session, error) {
	return list(ctx, tx, `SELECT id FROM sessions WHERE session_id = ? AND ? IN ('', agent) AND +scope NOT NULL`, id, agent)
}
