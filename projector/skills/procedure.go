package skills

import (
	"cmp"
	"context"
	"database/sql"
	"maps"
	"slices"
	"strings"

	"github.com/hookledger/hookledger/projector/memory"
)

const (
	window      = 4000 // of a project's latest steps
	maxSteps    = 12
	maxExamples = 5 // runs of one procedure that are its sources
	// minAlone is the fewest commands in a procedure that only one turn vouches for.
	minAlone = 3
)

type procedure struct {
	Procedure
	dir          string
	shapes, keys []string
	at           int64
}

type step struct {
	key, session, text, dir string
	kind                    memory.StepKind
	at, seq                 int64

	// A command's:
	shape  string // empty if it only looks around
	prompt *step  // nil if it is not known
	turn   int
}

// readSteps returns a project's latest steps, each session's in order, and whether those are all.
func readSteps(ctx context.Context, tx *sql.Tx, project string) (sessions [][]step, whole bool, err error) {
	rows, err := tx.QueryContext(ctx, `SELECT key, session, text, dir, kind, at, seq FROM steps WHERE project = ? ORDER BY at DESC LIMIT ?`, project, window)
	if err != nil {
		return nil, false, err
	}
	defer rows.Close()
	bySession, n := map[string][]step{}, 0
	for ; rows.Next(); n++ {
		var s step
		if err := rows.Scan(&s.key, &s.session, &s.text, &s.dir, &s.kind, &s.at, &s.seq); err != nil {
			return nil, false, err
		}
		bySession[s.session] = append(bySession[s.session], s)
	}
	for _, name := range slices.Sorted(maps.Keys(bySession)) {
		slices.SortFunc(bySession[name], func(a, b step) int { return cmp.Compare(a.seq, b.seq) })
		sessions = append(sessions, bySession[name])
	}
	return sessions, n < window, rows.Err()
}

// hasSessions reports whether commands have succeeded in at least n sessions among a project's latest steps.
func hasSessions(ctx context.Context, tx *sql.Tx, project string, n int) (has bool, err error) {
	err = tx.QueryRowContext(ctx, `SELECT count(*) = ?4 FROM (SELECT DISTINCT session FROM
		(SELECT session, kind FROM steps WHERE project = ?1 ORDER BY at DESC LIMIT ?2) WHERE kind = ?3 LIMIT ?4)`,
		project, window, int(memory.Succeeded), n).Scan(&has)
	return has, err
}

// giveShapes sets the shape of each command that does some work, and returns in
// how many sessions each shape has succeeded.
func giveShapes(sessions [][]step) (spread map[string]int) {
	spread, byText := map[string]int{}, map[string]string{}
	for _, steps := range sessions {
		succeeded := map[string]bool{}
		for i := range steps {
			s := &steps[i]
			if s.kind != memory.Succeeded && s.kind != memory.Failed {
				continue
			}
			shape, known := byText[s.text]
			if !known && (s.text == "" || len(work(s.text)) > 0) {
				shape = shapeOf(s.text)
			}
			s.shape, byText[s.text] = shape, shape
			if s.kind == memory.Succeeded && !succeeded[shape] {
				succeeded[shape] = true
				spread[shape]++
			}
		}
	}
	return spread
}

// runsOf returns the unbroken runs of successful commands in a session's finished
// turns. Looking around does not break one, nor does a failure that the turn mends.
func runsOf(steps []step, whole bool, fit func(*step) bool) (runs [][]step) {
	var (
		run, turn []step
		prompt    *step
		open      = whole // otherwise the first turn's prompt may have been barred
	)
	cut := func() { runs, run = append(runs, run), nil }
	for i, s := range steps {
		switch s.kind {
		case memory.Asked, memory.Barred:
			if len(turn) > 0 || s.kind == memory.Barred {
				cut()
			}
			prompt, open, turn = &steps[i], s.kind == memory.Asked, nil
		case memory.Succeeded, memory.Failed:
			if open && s.shape != "" {
				s.prompt = prompt
				turn = append(turn, s)
			}
		case memory.Finished:
			for j, c := range turn {
				mends := func(later step) bool { return later.shape == c.shape && later.kind == memory.Succeeded }
				c.turn = i
				switch {
				case c.kind == memory.Failed && slices.ContainsFunc(turn[j:], mends):
				case c.kind == memory.Failed || !fit(&c):
					cut()
				case len(run) == 0 || run[len(run)-1].shape != c.shape:
					run = append(run, c)
				}
			}
			turn = nil
		default:
		}
	}
	return append(runs, run)
}

// procedures returns the stretches of the runs that repeat no command. Those in
// enough sessions come first, the longest first; then those that made up a turn.
func procedures(project string, runs [][]step, minSessions int) (recurring, single []*procedure) {
	found := map[string][][]step{}
	for _, run := range runs {
		for start := range run {
			var shapes []string
			for end := start; end < min(len(run), start+maxSteps) && !slices.Contains(shapes, run[end].shape); end++ {
				shapes = append(shapes, run[end].shape)
				if len(shapes) > 1 {
					name := strings.Join(shapes, " ")
					found[name] = append(found[name], run[start:end+1])
				}
			}
		}
	}
	for _, examples := range found {
		p, latest := procedureOf(project, examples)
		switch n := len(latest); {
		case !slices.ContainsFunc(p.Commands, func(c string) bool { return !strings.HasPrefix(c, "git ") }): // every agent knows git
		case p.Sessions > minSessions, p.Sessions == minSessions && n > 2: // a pair recurs by chance more easily
			recurring = append(recurring, p)
		case n >= minAlone && latest[0].turn == latest[n-1].turn:
			single = append(single, p)
		}
	}
	best := func(a, b *procedure) int {
		return cmp.Or(cmp.Compare(len(b.shapes)*b.Sessions, len(a.shapes)*a.Sessions), cmp.Compare(b.at, a.at), slices.Compare(a.shapes, b.shapes))
	}
	slices.SortFunc(recurring, best)
	slices.SortFunc(single, best)
	return recurring, single
}

func procedureOf(project string, examples [][]step) (p *procedure, latest []step) {
	slices.SortStableFunc(examples, func(a, b []step) int { return cmp.Compare(b[0].at, a[0].at) })
	latest = examples[0]
	p = &procedure{Procedure: Procedure{Project: project}, dir: latest[0].dir, at: latest[0].at}
	for _, s := range latest {
		p.Commands, p.shapes = append(p.Commands, s.text), append(p.shapes, s.shape)
	}
	seen := map[string]bool{}
	for _, example := range examples {
		first := example[0]
		if seen[first.session] {
			continue
		}
		seen[first.session] = true
		p.Sessions++
		if p.Sessions > maxExamples {
			continue
		}
		for _, s := range example {
			p.keys = append(p.keys, s.key)
		}
		if first.prompt != nil && first.prompt.text != "" {
			p.Prompts, p.keys = append(p.Prompts, first.prompt.text), append(p.keys, first.prompt.key)
		}
	}
	return p, latest
}
