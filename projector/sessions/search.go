package sessions

import (
	"cmp"
	"context"
	"database/sql"
	"math"
	"slices"
	"time"

	"github.com/hookledger/hookledger/projector/sessions/internal/search"
)

// A Query asks for the turns that fit some text best.
type Query struct {
	// Text is plain words, in which only quotation marks mean anything: they ask
	// for a phrase. A date among the words favours the turns from then.
	Text string
	// Now is what "yesterday" counts from, and gives dates their time zone. If it
	// is zero, only absolute dates are read, in UTC.
	Now time.Time

	// Turns that these leave out have no effect on the scores of the rest.
	Agent, Project string
	// Since and Until pick turns by their start, to the second.
	Since, Until time.Time

	Limit int // 0 for no limit
}

// A Hit is a turn that Search found.
type Hit struct {
	SessionID string `json:"session_id"`
	TurnID    string `json:"turn_id"`
	// Score is higher for a better fit. It compares only within one answer.
	Score float64 `json:"score"`

	Agent     string    `json:"agent"`
	Project   string    `json:"project"`
	Title     string    `json:"title,omitempty"` // of the session
	Turn      int       `json:"turn"`            // its Number
	StartedAt time.Time `json:"started_at"`

	// Field says where Snippet is from: prompt, response, command, error or file.
	Field string `json:"field,omitempty"`
	// Snippet is the passage that fits best, as one line with no control
	// characters. It is not escaped for HTML.
	Snippet string `json:"snippet,omitempty"`
	// Matches are the parts of Snippet to highlight, in order and apart.
	Matches []Range `json:"matches,omitempty"`
}

// A Range is the bytes of a text from Start up to End.
type Range struct {
	Start int `json:"start"`
	End   int `json:"end"`
}

// Search ranks turns by their prompts, replies, commands, error lines and file
// names. The best comes first, and of two that fit equally, the newer.
func Search(ctx context.Context, tx *sql.Tx, q Query) ([]Hit, error) {
	if q.Limit <= 0 {
		q.Limit = math.MaxInt
	}
	result, err := search.Search(ctx, tx, search.Request(q))
	if err != nil {
		return nil, err
	}
	found, err := nameHits(ctx, tx, result.Hits)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(found, func(a, b namedHit) int {
		return cmp.Or(cmp.Compare(a.ranked.Place, b.ranked.Place), cmp.Compare(a.Agent, b.Agent), cmp.Compare(a.SessionID, b.SessionID))
	})
	hits := make([]Hit, min(len(found), q.Limit))
	for i := range hits {
		t, err := search.Load(ctx, tx, found[i].ranked.ID)
		if err != nil {
			return nil, err
		}
		h, snippet := found[i].Hit, result.Snippet(t)
		h.Project, h.Turn, h.StartedAt, h.Field, h.Snippet = t.Project, t.Position, t.Time, string(snippet.Field), snippet.Text
		for _, m := range snippet.Matches {
			h.Matches = append(h.Matches, Range(m))
		}
		hits[i] = h
	}
	return hits, nil
}

// A namedHit knows its session, by which ties are broken.
type namedHit struct {
	Hit
	ranked search.Hit
}

func nameHits(ctx context.Context, tx *sql.Tx, ranked []search.Hit) ([]namedHit, error) {
	names, err := tx.PrepareContext(ctx,
		`SELECT s.session_id, s.agent, coalesce(s.title, ''), t.turn_id FROM turns t JOIN sessions s ON s.id = t.session WHERE t.id = ?`)
	if err != nil {
		return nil, err
	}
	defer names.Close()
	found := make([]namedHit, len(ranked))
	for i, r := range ranked {
		h := &found[i]
		h.ranked, h.Score = r, math.Round(float64(r.Score)*1e4)/1e4
		if err := names.QueryRowContext(ctx, r.ID).Scan(&h.SessionID, &h.Agent, &h.Title, &h.TurnID); err != nil {
			return nil, err
		}
	}
	return found, nil
}
