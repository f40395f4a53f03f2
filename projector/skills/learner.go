package skills

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/taxonomy"
)

const (
	maxPerRun    = 3  // procedures that one run drafts
	maxPending   = 10 // in a project; more would only bury the user's review
	draftTimeout = 5 * time.Minute
)

// A Learner is the worker that drafts skills. Once a project has passed the [Gate], it
// finds a procedure among its steps, has it drafted, validates the draft, and only then records it.
type Learner struct {
	// Read catches the projector up, and calls read with its tables.
	Read func(ctx context.Context, read func(*sql.Tx) error) error
	// Commit records what prepare returns, with no purge in between.
	Commit func(ctx context.Context, prepare func() ([]adapters.Occurrence, error)) error
	// Rules returns those for a project's folder, and whether it may be learned from.
	Rules func(project, dir string) (Rules, bool)
	// Drafter may be nil. With one, a procedure need only have worked once.
	Drafter Drafter
	// HostFor, which may be nil, says whether the Drafter may be asked about a
	// project. If it names an agent, the Drafter is shown that agent's commands alone.
	HostFor func(ctx context.Context, project string) (agent string, ok bool, err error)
	Gate    Gate
	// TriesFile records when each project was last tried. Losing it costs one more try.
	TriesFile string
}

// Run tries each project that has passed the gate. It leaves the work to another
// run that is under way.
func (l *Learner) Run(ctx context.Context, now time.Time) error {
	tries := l.readTries()
	var due []progress
	err := l.Read(ctx, func(tx *sql.Tx) (err error) {
		due, err = l.Gate.due(ctx, tx, tries)
		return err
	})
	if err != nil || len(due) == 0 {
		return err
	}
	unlock, err := fsx.Lock(ctx, l.TriesFile+".lock", 0)
	if errors.Is(err, fsx.ErrLocked) {
		return nil
	} else if err != nil {
		return err
	}
	defer unlock()
	r := run{Learner: l, now: now, down: map[string]bool{}, left: maxPerRun}
	for _, p := range due {
		if r.left == 0 || ctx.Err() != nil {
			break
		}
		err = errors.Join(err, r.try(ctx, p.project))
		tries[p.project] = p.turns
	}
	b, _ := json.Marshal(tries) // strings and numbers
	return errors.Join(err, r.drafterErr, fsx.Update(l.TriesFile, b))
}

// readTries returns each project's finished turns at its last try.
func (l *Learner) readTries() (tries map[string]int) {
	b, err := fsx.ReadSmall(l.TriesFile, 16<<20)
	if err == nil {
		err = json.Unmarshal(b, &tries)
	}
	if err != nil || tries == nil {
		return map[string]int{}
	}
	return tries
}

// A run is one call of Run.
type run struct {
	*Learner
	now        time.Time
	drafter    Drafter         // for the project in hand; nil if it may not be asked, or after an outage
	agent      string          // whose commands it may be shown, or "" for anyone's
	down       map[string]bool // the agents for which it has had an outage
	drafterErr error
	left       int
}

// projectState is what a try reads from the tables.
type projectState struct {
	past     projectHistory
	pending  int      // skills that wait for review
	sessions [][]step // none if nothing could be drafted
	complete bool     // sessions holds all of the project's steps
}

func (r *run) readProject(ctx context.Context, tx *sql.Tx, project string) (state projectState, err error) {
	known, err := List(ctx, tx)
	if err != nil {
		return state, err
	}
	for _, s := range known {
		if s.Project == project && s.Status == Pending {
			state.pending++
		}
	}
	if state.pending >= maxPending {
		return state, nil
	}
	// With no Drafter, only what several sessions have done can be drafted.
	if r.drafter == nil {
		enough, err := hasSessions(ctx, tx, project, r.Gate.Sessions)
		if err != nil || !enough {
			return state, err
		}
	}
	state.past, err = readProjectHistory(ctx, tx, project)
	if err != nil {
		return state, err
	}
	state.sessions, state.complete, err = readSteps(ctx, tx, project)
	return state, err
}

func (r *run) chooseDrafter(ctx context.Context, project string) (err error) {
	mayAsk := true
	if r.HostFor != nil {
		r.agent, mayAsk, err = r.HostFor(ctx, project)
	}
	r.drafter = nil
	if mayAsk && !r.down[r.agent] {
		r.drafter = r.Drafter
	}
	return err
}

// try drafts a project's best procedures that no skill covers yet.
func (r *run) try(ctx context.Context, project string) error {
	if err := r.chooseDrafter(ctx, project); err != nil {
		return err
	}
	var state projectState
	err := r.Read(ctx, func(tx *sql.Tx) (err error) {
		state, err = r.readProject(ctx, tx, project)
		return err
	})
	if err != nil {
		return err
	}
	var runs [][]step
	usable := r.stepFilter(project, setShapes(state.sessions))
	for _, steps := range state.sessions {
		runs = append(runs, runsOf(steps, state.complete, usable)...)
	}
	recurring, single := procedures(project, runs, r.Gate.Sessions)
	for i, p := range slices.Concat(recurring, single) {
		if r.left == 0 || state.pending >= maxPending {
			break
		}
		recurs := i < len(recurring)
		mayAsk := r.drafter != nil && p.asRunBy(r.agent) != nil && !state.past.covers(p, taxonomy.SkillReject)
		canDraft := recurs || mayAsk
		if !canDraft || state.past.covers(p, taxonomy.SkillDraft, taxonomy.SkillApprove, taxonomy.SkillRemove) {
			continue
		}
		event := r.draft(ctx, p, recurs, mayAsk)
		state.past = append(state.past, draftRecord{taxonomy.SkillDraft, p.shapes})
		if event != nil {
			if err := r.commit(ctx, event); err != nil {
				return err
			}
			r.left--
			state.pending++
		}
		if !recurs {
			break // one procedure that has not recurred is enough for a try
		}
	}
	return nil
}

// stepFilter returns the test of whether a command may stand in a skill. Redaction and
// the veto are most of a try's cost, so it asks them only if it must, and once.
func (r *run) stepFilter(project string, sessionsByShape map[string]int) func(*step) bool {
	type folderRules struct {
		Rules
		allowed bool
	}
	byDir, verdicts := map[string]folderRules{}, map[[2]string]bool{}
	return func(s *step) bool {
		if r.drafter == nil && sessionsByShape[s.shape] < r.Gate.Sessions {
			return false
		}
		rules, known := byDir[s.dir]
		if !known {
			rules.Rules, rules.allowed = r.Rules(project, s.dir)
			byDir[s.dir] = rules
		}
		fit, known := verdicts[[2]string{s.dir, s.text}]
		if !known {
			fit = rules.allowed && !rules.hasSecret(s.text) && !rules.Veto.Check(s.text).Deny
			verdicts[[2]string{s.dir, s.text}] = fit
		}
		return fit
	}
}

// commit records an event, unless a source was purged while the Drafter worked.
func (r *run) commit(ctx context.Context, event *adapters.Occurrence) error {
	return r.Commit(ctx, func() ([]adapters.Occurrence, error) {
		var sourcePurged bool
		keys, _ := json.Marshal(event.Data.Targets) // only strings
		err := r.Read(ctx, func(tx *sql.Tx) error {
			return tx.QueryRowContext(ctx, `SELECT EXISTS (SELECT value FROM json_each(?) EXCEPT SELECT key FROM steps WHERE project = ?)`,
				string(keys), event.Project).Scan(&sourcePurged)
		})
		if err != nil || sourcePurged {
			return nil, err
		}
		return []adapters.Occurrence{*event}, nil
	})
}
