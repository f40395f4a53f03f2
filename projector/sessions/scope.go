package sessions

import (
	"database/sql"
	"errors"
	"strings"
)

// A scope is all the names that a session can be picked by. Each of its models
// stands between newlines. An unlisted session has the zero scope.
type scope struct{ agent, project, platform, user, models string }

func (s *Session) scope() scope {
	if !s.listed() {
		return scope{}
	}
	return scope{s.Agent, s.Project, s.Platform, s.User, "\n" + strings.Join(s.Models, "\n") + "\n"}
}

func (s *scope) values() []any { return []any{s.agent, s.project, s.platform, s.user, s.models} }

const isScope = `(agent, project, platform, user, models) = (?, ?, ?, ?, ?)`

// scopeID finds or makes a scope's row.
func (w *writer) scopeID(s scope) (id sql.NullInt64, err error) {
	if s == (scope{}) {
		return id, nil
	}
	err = w.queryRow(`SELECT id FROM scopes WHERE `+isScope, s.values()...).Scan(&id)
	if errors.Is(err, sql.ErrNoRows) {
		id = sql.NullInt64{Int64: w.exec(`INSERT INTO scopes VALUES (NULL, ?, ?, ?, ?, ?)`, s.values()...), Valid: true}
		return id, w.err
	}
	return id, err
}

// leaveScope removes a scope's row if no session has it.
func (w *writer) leaveScope(s scope) {
	if s != (scope{}) {
		w.exec(`DELETE FROM scopes WHERE `+isScope+` AND NOT EXISTS (SELECT 1 FROM sessions WHERE scope = scopes.id)`, s.values()...)
	}
}
