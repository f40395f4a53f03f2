package search

import (
	"cmp"
	"context"
	"database/sql"
	"slices"
	"sync"
	"time"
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
	c, catalogs, err := openCorpus(ctx, tx)
	if err != nil {
		return nil, err
	}
	var unread error
	k, placed, lists := ranker{query: q}, q.placed(), make([][]list, len(q.terms))
	both(func() {
		for i := 0; i < len(lists) && unread == nil; i++ {
			lists[i], unread = c.loadLists(ctx, tx, q.terms[i], placed.has(i))
		}
	}, func() {
		err = c.fill(catalogs, r)
		k.scorer = newScorer(c, len(q.terms))
	})
	if err := cmp.Or(unread, err); err != nil || c.size() == 0 {
		return result, err
	}
	if err := k.scoreTerms(lists, placed); err != nil {
		return nil, err
	}
	result.Hits, result.weights = k.hits(r.Limit), k.weights
	return result, ctx.Err()
}

// scoreTerms scores the terms in order, while the other core decodes those to come.
func (k *ranker) scoreTerms(lists [][]list, placed termSet) (err error) {
	decoded := make([]func() (*postings, error), len(lists))
	for i := range lists {
		decoded[i] = sync.OnceValues(func() (*postings, error) { return k.decode(lists[i], placed.has(i)) })
	}
	both(func() {
		for i, decode := range decoded {
			var p *postings
			if p, err = decode(); err != nil {
				return
			}
			k.hold(i, p)
			if k.query.scored.has(i) && len(p.turns) > 0 {
				k.add(i, p)
			}
			k.postings = append(k.postings, p)
		}
	}, func() {
		for _, decode := range slices.Backward(decoded) {
			_, _ = decode() // the scorer gets the same error
		}
	})
	return err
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
