package dream

import (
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

// Questions returns what the model would be asked in a dream.
func (g *Guard) Questions(store *memory.Store) ([]Question, error) {
	var d dreamProgress
	err := loadState(g.home, dreamFile, &d)
	return g.questions(store, &d), err
}

func (g *Guard) questions(store *memory.Store, d *dreamProgress) []Question {
	return Questions(store, func(m *memory.Memory) bool {
		return !d.Seen[m.ID] && g.config.Keep(&envelope.HookEventEnvelope{Project: m.Project}) == hookledger.CaptureFull
	})
}

// dream has the model rule once after each dream by the rules. After an outage a later sync
// takes it up again; a bad reply has to wait for the next dream.
func (w *Worker) dream(ctx context.Context, until time.Time) (changes []*memory.Change, err error) {
	d := dreamProgress{Seen: map[string]bool{}}
	if err := loadState(w.home, dreamFile, &d); err != nil {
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
	var questions []Question
	err = w.withStore(ctx, func(store *memory.Store, _ *sql.Tx) error {
		maps.DeleteFunc(d.Seen, func(id string, _ bool) bool { return store.Get(id) == nil })
		questions = w.questions(store, &d)
		return nil
	})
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
	finished := err == nil && len(questions) == 0
	if finished || isInputError(err) {
		d.Dream = activity.LastDream
	}
	return changes, errors.Join(err, saveState(w.home, dreamFile, &d))
}

// rule asks one question, and records the changes that the store then allows.
func (w *Worker) rule(ctx context.Context, q *Question) (changes []*memory.Change, err error) {
	var text string
	err = w.ask(ctx, q.Request(w.Now()), func(reply model.Reply) error {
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
			for _, r := range changes {
				events = append(events, memory.ChangeEvent(store, r, w.Now()))
			}
			return err
		})
		return events, err
	})
	return changes, err
}
