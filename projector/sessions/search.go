package sessions

import (
	"cmp"
	"context"
	"database/sql"
	"math"
	"slices"
	"strings"
	"time"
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
	Agent, Project, User string
	// Platform is compared without regard to case.
	Platform string
	// Since and Until pick turns by their start, to the second.
	Since, Until time.Time

	Limit int // 0 for no limit

	// Ledger has the code that turns wrote. Without it, code gives no snippet and holds no phrase.
	Ledger Ledger
}

// A Hit is a turn that Search found.
type Hit struct {
	SessionID string `json:"session_id"`
	TurnID    string `json:"turn_id"`
	// Score is higher for a better fit. It compares only within one answer.
	Score float64 `json:"score"`

	Agent     string    `json:"agent"`
	Project   string    `json:"project"`
	User      string    `json:"user,omitempty"`
	Title     string    `json:"title,omitempty"` // of the session
	Turn      int       `json:"turn"`            // its Number
	StartedAt time.Time `json:"started_at"`

	// Field says where Snippet is from: prompt, response, command, error, file, code or commit.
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

// Search ranks turns by their prompts, replies, commands, error lines, file names,
// written code and the hashes of their commits. The best comes first, and of two that fit equally, the newer. The hits
// depend only on the set of events, and not on the order in which they came.
func Search(ctx context.Context, tx *sql.Tx, q Query) ([]Hit, error) {
	if q.Limit <= 0 {
		q.Limit = math.MaxInt
	}
	parsed := parseQuery(q.Text, q.Now)
	if len(parsed.terms) == 0 && !parsed.onlyDates {
		return nil, nil
	}
	c, err := loadCorpus(ctx, tx, q)
	if err != nil || len(c.turns) == 0 {
		return nil, err
	}
	parsed.keepDatesBetween(c.oldest, c.newest)
	m := matcher{tx: tx, query: parsed, corpus: c, project: q.Project, limit: q.Limit, code: codeMatches{}}
	if err := m.readTerms(ctx); err != nil {
		return nil, err
	}
	load, err := tx.PrepareContext(ctx,
		`SELECT `+names(new(loadedTurn).columns())+` FROM turns t JOIN sessions s ON s.id = t.session WHERE t.id = ?`)
	if err != nil {
		return nil, err
	}
	defer load.Close()
	list := hitList{
		tx: tx, ledger: q.Ledger, ranking: newRanking(&m), code: m.code, load: load, limit: q.Limit, listed: map[int]int{},
	}
	if err := list.addCommits(ctx, q.Text); err != nil {
		return nil, err
	}
	if len(parsed.phrases) > 0 {
		candidates, err := m.phraseCandidates(ctx)
		if err != nil {
			return nil, err
		}
		if err := list.add(ctx, candidates, phraseBonus, parsed.hasPhrases); err != nil {
			return nil, err
		}
	}
	err = list.add(ctx, list.ranking.looseMatches(), 0, anyTexts)
	return list.hits, err
}

func anyTexts([]fieldText) bool { return true }

// A hitList turns ranked turns into hits, up to a limit.
type hitList struct {
	tx      *sql.Tx
	ledger  Ledger
	code    codeMatches
	ranking *ranking
	load    *sql.Stmt // selects a loadedTurn by its id
	limit   int

	hits   []Hit
	listed map[int]int // indexes into hits, by turn
}

// add appends the best of some turns whose texts qualify, with a bonus on their scores.
func (l *hitList) add(ctx context.Context, turns []int, bonus float64, qualifies func([]fieldText) bool) error {
	if len(l.hits) == l.limit {
		return nil
	}
	turns = slices.DeleteFunc(turns, func(turn int) bool {
		_, isListed := l.listed[turn]
		return isListed
	})
	for tied := range l.ranking.inOrder(turns) {
		loaded, err := l.loadTied(ctx, tied)
		if err != nil {
			return err
		}
		for _, t := range loaded {
			code, err := l.codeTexts(ctx, &t)
			if err != nil {
				return err
			}
			texts := append(t.texts(), code...)
			if !qualifies(texts) {
				continue
			}
			t.Score = math.Round((tied[0].score+bonus)*1e4) / 1e4
			t.setSnippet(texts, l.ranking.query, l.ranking.idf)
			l.listed[t.index] = len(l.hits)
			l.hits = append(l.hits, t.Hit)
			if len(l.hits) == l.limit {
				return nil
			}
		}
	}
	return nil
}

// A loadedTurn is a hit that has no score or snippet yet.
type loadedTurn struct {
	Hit
	index int // in the corpus

	prompt, messages, response, commands, errorLines, files string
}

func (t *loadedTurn) columns() []column {
	return []column{
		{"s.session_id", &t.SessionID}, {"s.agent", &t.Agent}, {"s.user", &t.User}, {"s.title", &t.Title},
		{"t.turn_id", &t.TurnID}, {"t.project", &t.Project}, {"t.number", &t.Turn}, {"t.started_at", &t.StartedAt},
		{turnPrompt, &t.prompt}, {turnMessages, &t.messages}, {turnResponse, &t.response},
		{turnCommands, &t.commands}, {"t.errors", &t.errorLines}, {"t.files", &t.files},
	}
}

// texts returns all that is searched. No phrase or snippet runs from one into the next.
func (t *loadedTurn) texts() (texts []fieldText) {
	add := func(field string, each ...string) {
		for _, text := range each {
			if strings.TrimSpace(text) != "" {
				texts = append(texts, fieldText{field, text})
			}
		}
	}
	add("prompt", t.prompt)
	add("response", t.messages+messageSeparator+t.response)
	add("command", strings.Split(t.commands, commandSeparator)...)
	add("error", strings.Split(t.errorLines, "\n")...)
	add("file", strings.Split(t.files, "\n")...)
	return texts
}

// loadTied loads turns that rank the same, in an order that a rebuild does not change.
func (l *hitList) loadTied(ctx context.Context, tied []rankedTurn) ([]loadedTurn, error) {
	loaded := make([]loadedTurn, len(tied))
	for i, ranked := range tied {
		t := &loaded[i]
		t.index = ranked.turn
		if err := scan(l.load.QueryRowContext(ctx, l.ranking.turns[ranked.turn].id), t.columns()); err != nil {
			return nil, err
		}
	}
	slices.SortFunc(loaded, func(a, b loadedTurn) int {
		return cmp.Or(cmp.Compare(a.Turn, b.Turn), cmp.Compare(a.Agent, b.Agent), cmp.Compare(a.SessionID, b.SessionID))
	})
	return loaded, nil
}
