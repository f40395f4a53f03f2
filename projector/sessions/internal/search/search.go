package search

import (
	"cmp"
	"context"
	"database/sql"
	"time"

	"github.com/hookledger/hookledger/internal/base/parallel"
)

// A Request is a query, and the turns to look among. Empty filters admit all.
type Request struct {
	Text string
	// Now is what "yesterday" counts from, and gives dates their zone. If it is
	// zero, only absolute dates are read, in UTC.
	Now time.Time

	Agent, Project string
	Since, Until   time.Time // to the second; Until is left out
	Limit          int
}

func (r *Request) filtered() bool {
	return r.Agent != "" || r.Project != "" || !r.Since.IsZero() || !r.Until.IsZero()
}

func (r *Request) admits(s scope, unix int64) bool {
	return (r.Agent == "" || r.Agent == s.agent) && (r.Project == "" || r.Project == s.project) &&
		(r.Since.IsZero() || unix >= r.Since.Unix()) && (r.Until.IsZero() || unix < r.Until.Unix())
}

// A Result is the best turns for a query.
type Result struct {
	// Hits go by score, then the newer turn first. They exceed the limit by those
	// that share the last place, for the caller to order by something that lasts.
	Hits []Hit

	query   *query
	weights []float32
}

// A Hit is a turn that was found.
type Hit struct {
	ID    int64
	Score float32
	Place int // the same for hits that the index cannot tell apart
}

// Search ranks the turns that a request admits.
func Search(ctx context.Context, tx *sql.Tx, r Request) (*Result, error) {
	q := parse(r.Text, r.Now)
	result := &Result{query: q}
	if len(q.terms) == 0 && !q.onlyDates || r.Limit <= 0 {
		return result, nil
	}
	c, err := loadCorpus(ctx, tx, r)
	if err != nil || c.size() == 0 {
		return result, err
	}
	k := ranker{scorer: newScorer(c, len(q.terms)), query: q}
	if err := k.scoreTerms(ctx, tx); err != nil {
		return nil, err
	}
	result.Hits, result.weights = k.hits(r.Limit), k.weights
	return result, ctx.Err()
}

// scoreTerms scores each term of the query while it reads the next.
func (k *ranker) scoreTerms(ctx context.Context, tx *sql.Tx) error {
	var unread, damaged error
	placed, loaded := k.query.placed(), make(chan []list, len(k.query.terms))
	parallel.Both(func() {
		defer close(loaded)
		for i, term := range k.query.terms {
			var lists []list
			if lists, unread = k.loadLists(ctx, tx, term, placed.has(i)); unread != nil {
				return
			}
			loaded <- lists
		}
	}, func() {
		for lists := range loaded {
			var p *postings
			i := len(k.postings)
			if p, damaged = k.decode(lists, placed.has(i)); damaged != nil {
				return
			}
			if k.hold(i, p); k.query.scored.has(i) && len(p.turns) > 0 {
				k.add(i, p)
			}
			k.postings = append(k.postings, p)
		}
	})
	return cmp.Or(unread, damaged)
}

// Load returns a turn as it was put, with its time in UTC and to the millisecond.
func Load(ctx context.Context, tx *sql.Tx, id int64) (Turn, error) {
	var content []byte
	if err := tx.QueryRowContext(ctx, `SELECT content FROM search_turns WHERE id = ?`, id).Scan(&content); err != nil {
		return Turn{}, err
	}
	return decodeTurn(id, content)
}

// placed returns the terms whose positions matter.
func (q *query) placed() (set termSet) {
	for _, p := range q.pairs {
		set |= 1<<p.first | 1<<p.second
	}
	for _, p := range q.phrases {
		for _, s := range p.steps {
			set |= 1 << s.term
		}
	}
	return set
}
