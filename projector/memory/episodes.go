package memory

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/hookledger/hookledger/projector"
	"github.com/hookledger/hookledger/projector/memory/recall"
	"github.com/hookledger/hookledger/taxonomy"
)

// A Turn is one of the owner's prompts and the reply to it, both clipped.
type Turn struct {
	// Key is the key of the prompt's event.
	Key       string    `json:"key"`
	Agent     string    `json:"agent"`
	SessionID string    `json:"session_id"`
	TurnID    string    `json:"turn_id,omitempty"`
	At        time.Time `json:"at"`
	Prompt    string    `json:"prompt,omitempty"`
	Response  string    `json:"response,omitempty"`
}

// An Episode is a bounded summary of one session.
type Episode struct {
	Agent     string    `json:"agent"`
	SessionID string    `json:"session_id"`
	Project   string    `json:"project,omitempty"`
	StartedAt time.Time `json:"started_at"`
	ActiveAt  time.Time `json:"last_active_at"`
	Turns     int       `json:"turns"`
	// Goal is the first prompt and LastResponse the last reply, both clipped.
	Goal         string `json:"goal,omitempty"`
	LastResponse string `json:"last_response,omitempty"`
	// Summary is that of the latest memory.summary event.
	Summary string `json:"summary,omitempty"`
	// Paths are the first of the files that it and its subagents changed.
	Paths []string `json:"paths,omitempty"`
}

const maxFiles = 10

// Turns returns working memory: a project's latest turns, oldest first. Like
// Episodes, it leaves out what was cleared, and the turns in which a forgotten
// memory was said.
func (s *Store) Turns(ctx context.Context, tx *sql.Tx, project string, limit int) (turns []Turn, err error) {
	episodes, err := s.latestSessions(ctx, tx, project, limit)
	for i := range episodes {
		if err == nil {
			var some []Turn
			some, err = s.fold(ctx, tx, &episodes[i])
			turns = append(turns, some[max(len(some)-limit, 0):]...)
		}
	}
	slices.SortStableFunc(turns, func(a, b Turn) int { return a.At.Compare(b.At) })
	return turns[max(len(turns)-limit, 0):], err
}

// Episodes returns episodic memory: a project's latest sessions, newest first.
func (s *Store) Episodes(ctx context.Context, tx *sql.Tx, project string, limit int) ([]Episode, error) {
	episodes, err := s.latestSessions(ctx, tx, project, limit)
	for i := range episodes {
		if err == nil {
			_, err = s.fold(ctx, tx, &episodes[i])
		}
	}
	return slices.DeleteFunc(episodes, func(e Episode) bool { return e.Turns == 0 }), err
}

// Episode returns one session's episode in a project, and its turns, oldest
// first. They are those that Turns would give, so a subagent's session has none.
func (s *Store) Episode(ctx context.Context, tx *sql.Tx, project, agent, sessionID string) (e Episode, turns []Turn, err error) {
	e = Episode{Agent: agent, SessionID: sessionID, Project: project}
	var own bool
	err = tx.QueryRowContext(ctx, `SELECT `+OwnSession+` FROM (SELECT ? AS agent, ? AS session) e`, agent, sessionID).Scan(&own)
	if err == nil && own {
		turns, err = s.fold(ctx, tx, &e)
	}
	return e, turns, err
}

func (s *Store) latestSessions(ctx context.Context, tx *sql.Tx, project string, limit int) (episodes []Episode, err error) {
	err = projector.EachRow(ctx, tx, func(rows *sql.Rows) error {
		if len(episodes) >= limit {
			return projector.ErrStop
		}
		e := Episode{Project: project}
		err := rows.Scan(&e.Agent, &e.SessionID)
		if !slices.ContainsFunc(episodes, func(x Episode) bool { return x.Agent == e.Agent && x.SessionID == e.SessionID }) {
			episodes = append(episodes, e)
		}
		return err
	}, `SELECT agent, session FROM events e WHERE project = ? AND `+OwnPrompt+` ORDER BY at DESC, captured DESC, key`, project)
	return episodes, err
}

// fold fills in an episode from its session's events, and returns the turns.
func (s *Store) fold(ctx context.Context, tx *sql.Tx, e *Episode) (turns []Turn, err error) {
	var open, silent bool // the last turn has not ended; it is left out
	var prompt string     // of the last turn
	whole := true         // else a summary may say what was left out
	err = projector.EachRow(ctx, tx, func(rows *sql.Rows) error {
		var (
			t    = Turn{Agent: e.Agent, SessionID: e.SessionID}
			kind taxonomy.Kind
		)
		if err := rows.Scan(&t.Key, &kind, &t.TurnID, Millis{To: &t.At}, &t.Prompt, &t.Response); err != nil || s.cleared.Cover(recall.Scope(e.Project), t.At) {
			return err
		}
		// The end of a turn may repeat its prompt.
		if t.Prompt != "" && (kind != taxonomy.TurnEnd || !open || t.Prompt != prompt) {
			silent, prompt = s.silenced[t.Key], t.Prompt
			if silent {
				whole = false
			} else {
				turns = append(turns, t)
			}
		}
		switch kind {
		case taxonomy.MemorySummary:
			if whole {
				e.Summary = t.Response
			}
		case taxonomy.ToolAfter:
			e.addPaths(t.Response)
		case taxonomy.PromptSubmit, taxonomy.MessageAssistant, taxonomy.TurnEnd:
			open, e.ActiveAt = kind != taxonomy.TurnEnd, t.At
			if len(turns) > 0 && !silent {
				turns[len(turns)-1].Response = cmp.Or(t.Response, turns[len(turns)-1].Response)
			}
		default:
		}
		return nil
	}, `SELECT key, kind, turn, at, prompt, detail FROM events INDEXED BY events_by_session
		WHERE session = ? AND project = ? AND agent IN (?, ?) ORDER BY agent = ?4, at, seq, key`,
		e.SessionID, e.Project, e.Agent, taxonomy.Product)
	for i := range turns {
		turns[i].Prompt = Clip(turns[i].Prompt, maxTurnText)
		e.LastResponse = cmp.Or(turns[i].Response, e.LastResponse)
	}
	e.Turns = len(turns)
	if e.Turns > 0 {
		e.StartedAt, e.Goal = turns[0].At, turns[0].Prompt
	}
	if err != nil {
		return nil, err
	}
	return turns, s.addSubagentPaths(ctx, tx, e)
}

// addPaths takes the files of one edit, which are on a line each.
func (e *Episode) addPaths(lines string) {
	for path := range strings.SplitSeq(lines, "\n") {
		if len(e.Paths) < maxFiles && !slices.Contains(e.Paths, path) {
			e.Paths = append(e.Paths, path)
		}
	}
}

// addSubagentPaths adds the files that were edited in subagents' own sessions, at any depth.
func (s *Store) addSubagentPaths(ctx context.Context, tx *sql.Tx, e *Episode) error {
	return projector.EachRow(ctx, tx, func(rows *sql.Rows) error {
		var at time.Time
		var paths string
		err := rows.Scan(Millis{To: &at}, &paths)
		if err == nil && !s.cleared.Cover(recall.Scope(e.Project), at) {
			e.addPaths(paths)
		}
		return err
	}, `WITH RECURSIVE below (session) AS (
			SELECT session FROM children WHERE agent = ?1 AND parent = ?2
			UNION SELECT c.session FROM below b CROSS JOIN children c ON c.agent = ?1 AND c.parent = b.session
		) SELECT at, detail FROM below CROSS JOIN events INDEXED BY events_by_session USING (session)
		WHERE agent = ?1 AND project = ?3 AND kind = ?4 ORDER BY at, seq, key`,
		e.Agent, e.SessionID, e.Project, string(taxonomy.ToolAfter))
}

// Sources returns the latest turns in which a memory was said, oldest first. For
// a memory that was added by a command, the turn is that event, with no prompt.
func (m *Memory) Sources(ctx context.Context, tx *sql.Tx, limit int) (turns []Turn, err error) {
	for _, key := range m.SourceKeys[max(len(m.SourceKeys)-limit, 0):] {
		t := Turn{Key: key}
		err := tx.QueryRowContext(ctx, `SELECT agent, session, turn, at, prompt FROM events WHERE key = ?`, key).
			Scan(&t.Agent, &t.SessionID, &t.TurnID, Millis{To: &t.At}, &t.Prompt)
		if err == nil {
			turns = append(turns, t)
		} else if !errors.Is(err, sql.ErrNoRows) {
			return nil, err
		}
	}
	return turns, nil
}
