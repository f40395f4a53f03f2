package sessions

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/hookledger/hookledger/projector/sessions/internal/sqlrows"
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
	if err = w.queryRow(`SELECT id FROM scopes WHERE `+isScope, s.values()...).Scan(&id); errors.Is(err, sql.ErrNoRows) {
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

// A Choice is a name that a Filter can pick sessions by.
type Choice struct {
	Name string
	// ActiveAt is the latest time of those sessions.
	ActiveAt time.Time
}

// FilterChoices are the names that the sessions have, the most recently active first.
type FilterChoices struct{ Agents, Projects, Platforms, Users []Choice }

// Choices returns what there is to filter by. No name is empty.
func Choices(ctx context.Context, tx *sql.Tx) (FilterChoices, error) {
	latest := [...]map[string]int64{{}, {}, {}, {}}
	err := sqlrows.Each(ctx, tx, func(rows *sql.Rows) error {
		var names [len(latest)]string
		var active int64
		err := rows.Scan(&names[0], &names[1], &names[2], &names[3], &active)
		for i, name := range names {
			if before, ok := latest[i][name]; name != "" && (!ok || active > before) {
				latest[i][name] = active
			}
		}
		return err
	}, `SELECT agent, project, platform, user, max((SELECT max(active) FROM sessions WHERE scope = k.id))
		FROM scopes k GROUP BY 1, 2, 3, 4`)
	var lists [len(latest)][]Choice
	for i := range latest {
		for name, active := range latest[i] {
			lists[i] = append(lists[i], Choice{name, fromMillis(active)})
		}
		slices.SortFunc(lists[i], func(a, b Choice) int { return cmp.Or(b.ActiveAt.Compare(a.ActiveAt), strings.Compare(a.Name, b.Name)) })
	}
	return FilterChoices{lists[0], lists[1], lists[2], lists[3]}, err
}
