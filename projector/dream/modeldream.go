package dream

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"maps"
	"time"

	"github.com/hookledger/hookledger"
	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/projector/memory"
	"github.com/hookledger/hookledger/projector/model"
)

const dreamFile = "dream.json"

// dreamProgress is how far the model has got with dreams.
type dreamProgress struct {
	// Dream is the time of the last dream that it took part in.
	Dream time.Time `json:"dream"`
	// Seen are the ids of the memories that it has ruled on.
	Seen map[string]bool `json:"seen"`
}

// A routedQuestion is a question, and the agent whose host it is for.
type routedQuestion struct {
	Question
	agent string
}

// CountQuestions returns how many questions the model would be asked in a dream.
func (w *Worker) CountQuestions(ctx context.Context, store *memory.Store) (int, error) {
	var d dreamProgress
	if err := w.State.Load(dreamFile, &d); err != nil {
		return 0, err
	}
	questions, _, err := w.questions(ctx, store, &d)
	return len(questions), err
}

// questions leaves out the projects that no host may be asked about. It also
// leaves out those whose host is not ready, and then reports that some are deferred.
func (w *Worker) questions(ctx context.Context, store *memory.Store, d *dreamProgress) (all []routedQuestion, deferred bool, err error) {
	usage, err := w.Usage()
	type route struct {
		agent string
		ready bool
	}
	routes := map[string]route{}
	routeOf := func(m *memory.Memory) route {
		project := m.Project
		if m.Global {
			project = ""
		}
		if _, known := routes[project]; !known {
			agent, ok, hostErr := w.HostFor(ctx, project)
			err = cmp.Or(err, hostErr)
			mustWait := agent != "" && !w.IsReady(&usage, agent)
			deferred = deferred || mustWait
			routes[project] = route{agent: agent, ready: ok && !mustWait}
		}
		return routes[project]
	}
	isNew := func(m *memory.Memory) bool {
		captured := w.Settings.Keep(&envelope.HookEventEnvelope{Project: m.Project}) == hookledger.CaptureFull
		return !d.Seen[m.ID] && captured && routeOf(m).ready
	}
	for _, q := range Questions(store, isNew) {
		all = append(all, routedQuestion{q, routeOf(q.New[0]).agent})
	}
	return all, deferred, err
}

// dream has the model rule once after each dream by the rules. After an outage a later sync
// takes it up again; a bad reply has to wait for the next dream.
func (w *Worker) dream(ctx context.Context, until time.Time) (changes []*memory.Change, err error) {
	d := dreamProgress{Seen: map[string]bool{}}
	if err := w.State.Load(dreamFile, &d); err != nil {
		return nil, err
	}
	var activity memory.Activity
	err = w.Read(ctx, func(tx *sql.Tx) (err error) {
		activity, err = memory.Recent(ctx, tx, 0)
		return err
	})
	if err != nil || activity.LastDream.Equal(d.Dream) || activity.LastDream.IsZero() {
		return nil, err
	}
	var store *memory.Store
	err = w.withStore(ctx, func(loaded *memory.Store, _ *sql.Tx) error {
		store = loaded
		return nil
	})
	if err != nil || store == nil {
		return nil, err
	}
	maps.DeleteFunc(d.Seen, func(id string, _ bool) bool { return store.Get(id) == nil })
	questions, deferred, err := w.questions(ctx, store, &d)
	for err == nil && len(questions) > 0 && w.Now().Before(until) {
		var made []*memory.Change
		made, err = w.rule(ctx, &questions[0])
		if err != nil {
			break
		}
		changes = append(changes, made...)
		for _, m := range questions[0].New {
			d.Seen[m.ID] = true
		}
		questions = questions[1:]
	}
	finished := err == nil && len(questions) == 0 && !deferred
	if finished || model.IsInputError(err) {
		d.Dream = activity.LastDream
	}
	return changes, errors.Join(err, w.State.Save(dreamFile, &d))
}

// rule asks one question, and records the changes that the store then allows.
func (w *Worker) rule(ctx context.Context, q *routedQuestion) (changes []*memory.Change, err error) {
	var text string
	request := q.Request(w.Now())
	request.Agent = q.agent
	err = w.Ask(ctx, request, func(reply model.Reply) error {
		text = reply.Text
		_, err := q.Changes(&memory.Store{}, text, w.Now()) // checks only the reply's form
		return err
	})
	if err != nil {
		return nil, err
	}
	err = w.Commit(ctx, func() (events []adapters.Occurrence, err error) {
		err = w.withStore(ctx, func(store *memory.Store, _ *sql.Tx) (err error) {
			changes, err = q.Changes(store, text, w.Now())
			events = nil
			for _, c := range changes {
				events = append(events, memory.ChangeEvent(store, c, w.Now()))
			}
			return err
		})
		return events, err
	})
	return changes, err
}
