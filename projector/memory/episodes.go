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
	// Command is the one that worked, where the turn is the source of a lesson. Key is then that call's.
	Command string `json:"command,omitempty"`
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
	if err != nil {
		return nil, err
	}
	for i := range episodes {
		sessionTurns, err := s.loadEpisode(ctx, tx, &episodes[i])
		if err != nil {
			return nil, err
		}
		turns = append(turns, lastN(sessionTurns, limit)...)
	}
	slices.SortStableFunc(turns, func(a, b Turn) int { return a.At.Compare(b.At) })
	return lastN(turns, limit), nil
}

// lastN returns the last n items, or all if there are fewer.
func lastN[T any](items []T, n int) []T { return items[max(len(items)-n, 0):] }

// Episodes returns episodic memory: a project's latest sessions, newest first.
func (s *Store) Episodes(ctx context.Context, tx *sql.Tx, project string, limit int) ([]Episode, error) {
	episodes, err := s.latestSessions(ctx, tx, project, limit)
	if err != nil {
		return nil, err
	}
	for i := range episodes {
		if _, err := s.loadEpisode(ctx, tx, &episodes[i]); err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(episodes, func(e Episode) bool { return e.Turns == 0 }), nil
}

// Episode returns one session's episode in a project, and its turns, oldest
// first. They are those that Turns would give, so a subagent's session has none.
func (s *Store) Episode(ctx context.Context, tx *sql.Tx, project, agent, sessionID string) (e Episode, turns []Turn, err error) {
	e = Episode{Agent: agent, SessionID: sessionID, Project: project}
	var own bool
	err = tx.QueryRowContext(ctx, `SELECT `+OwnSession+` FROM (SELECT ? AS agent, ? AS session) e`, agent, sessionID).Scan(&own)
	if err == nil && own {
		turns, err = s.loadEpisode(ctx, tx, &e)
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

// loadEpisode fills in an episode from its session's events, and returns the turns.
func (s *Store) loadEpisode(ctx context.Context, tx *sql.Tx, e *Episode) ([]Turn, error) {
	b := episodeBuilder{episode: e, hiddenKeys: s.hiddenKeys}
	err := projector.EachRow(ctx, tx, func(rows *sql.Rows) error {
		row := Turn{Agent: e.Agent, SessionID: e.SessionID}
		var kind taxonomy.Kind
		if err := rows.Scan(&row.Key, &kind, &row.TurnID, Millis{To: &row.At}, &row.Prompt, &row.Response); err != nil {
			return err
		}
		if !s.cleared.covers(recall.Scope(e.Project), row.At) {
			b.add(kind, row)
		}
		return nil
	}, `SELECT key, kind, turn, at, prompt, detail FROM events INDEXED BY events_by_session
		WHERE session = ? AND project = ? AND agent IN (?, ?) ORDER BY agent = ?4, at, seq, key`,
		e.SessionID, e.Project, e.Agent, taxonomy.Product)
	if err != nil {
		return nil, err
	}
	return b.finish(), s.addSubagentPaths(ctx, tx, e)
}

// An episodeBuilder takes a session's events in order.
type episodeBuilder struct {
	episode    *Episode
	hiddenKeys map[string]bool
	turns      []Turn

	lastPrompt string
	turnOpen   bool // the last turn has not ended
	turnHidden bool // the last turn is left out
	anyHidden  bool // then a summary may repeat what was left out
}

// add takes one row of the events table, whose detail is in row.Response.
func (b *episodeBuilder) add(kind taxonomy.Kind, row Turn) {
	repeatsPrompt := kind == taxonomy.TurnEnd && b.turnOpen && row.Prompt == b.lastPrompt
	if row.Prompt != "" && !repeatsPrompt {
		b.lastPrompt = row.Prompt
		b.turnHidden = b.hiddenKeys[row.Key]
		if b.turnHidden {
			b.anyHidden = true
		} else {
			b.turns = append(b.turns, row)
		}
	}
	switch kind {
	case taxonomy.MemorySummary:
		if !b.anyHidden {
			b.episode.Summary = row.Response
		}
	case taxonomy.ToolAfter:
		b.episode.addPaths(row.Response)
	case taxonomy.PromptSubmit, taxonomy.MessageAssistant, taxonomy.TurnEnd:
		b.turnOpen = kind != taxonomy.TurnEnd
		b.episode.ActiveAt = row.At
		if len(b.turns) > 0 && !b.turnHidden {
			last := &b.turns[len(b.turns)-1]
			last.Response = cmp.Or(row.Response, last.Response)
		}
	default:
	}
}

// finish sets the episode's fields that follow from its turns, and returns those.
func (b *episodeBuilder) finish() []Turn {
	e := b.episode
	for i := range b.turns {
		b.turns[i].Prompt = Clip(b.turns[i].Prompt, maxTurnText)
		e.LastResponse = cmp.Or(b.turns[i].Response, e.LastResponse)
	}
	e.Turns = len(b.turns)
	if e.Turns > 0 {
		e.StartedAt, e.Goal = b.turns[0].At, b.turns[0].Prompt
	}
	return b.turns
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
		if err == nil && !s.cleared.covers(recall.Scope(e.Project), at) {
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
	for _, key := range lastN(m.SourceKeys, limit) {
		t := Turn{Key: key}
		err := tx.QueryRowContext(ctx, `SELECT agent, session, turn, at, prompt, iif(kind = ?, detail, '') FROM events WHERE key = ?`,
			string(commandKind), key).
			Scan(&t.Agent, &t.SessionID, &t.TurnID, Millis{To: &t.At}, &t.Prompt, &t.Command)
		if err == nil {
			turns = append(turns, t)
		} else if !errors.Is(err, sql.ErrNoRows) {
			return nil, err
		}
	}
	return turns, nil
}
