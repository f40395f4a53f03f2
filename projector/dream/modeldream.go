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

// dreamt is how far the model has got with dreams.
type dreamt struct {
	// Dream is the time of the last one that it has had its part in.
	Dream time.Time `json:"dream"`
	// Seen are the ids of the memories that it has ruled on.
	Seen map[string]bool `json:"seen"`
}

// Questions returns what the model would be asked in a dream.
func (g *Guard) Questions(store *memory.Store) ([]Question, error) {
	var d dreamt
	err := load(g.home, dreamFile, &d)
	return g.questions(store, &d), err
}

func (g *Guard) questions(store *memory.Store, d *dreamt) []Question {
	return Questions(store, func(m *memory.Memory) bool {
		return !d.Seen[m.ID] && g.config.Keep(&envelope.HookEventEnvelope{Project: m.Project}) == hookledger.CaptureFull
	})
}

// dream follows the model-free pass, once for each. After an outage a later sync
// takes it up again; a bad reply has to wait for the next dream.
func (w *Worker) dream(ctx context.Context, until time.Time) (rulings []*memory.Ruling, err error) {
	d := dreamt{Seen: map[string]bool{}}
	if err := load(w.home, dreamFile, &d); err != nil {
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
	for ; err == nil && len(questions) > 0 && w.Now().Before(until); questions = questions[1:] {
		var made []*memory.Ruling
		if made, err = w.rule(ctx, &questions[0]); err == nil {
			rulings = append(rulings, made...)
			for _, m := range questions[0].New {
				d.Seen[m.ID] = true
			}
		}
	}
	if err == nil && len(questions) == 0 || isAboutInput(err) {
		d.Dream = activity.LastDream
	}
	return rulings, errors.Join(err, save(w.home, dreamFile, &d))
}

// rule asks one question, and records the rulings that the store then allows.
func (w *Worker) rule(ctx context.Context, q *Question) (rulings []*memory.Ruling, err error) {
	var text string
	err = w.ask(ctx, q.Request(w.Now()), func(reply model.Reply) error {
		text = reply.Text
		_, err := q.Rulings(&memory.Store{}, text, w.Now()) // only the form, so far
		return err
	})
	if err != nil {
		return nil, err
	}
	err = w.Commit(ctx, func() (events []adapters.Occurrence, err error) {
		err = w.withStore(ctx, func(store *memory.Store, _ *sql.Tx) (err error) {
			rulings, err = q.Rulings(store, text, w.Now())
			events = nil
			for _, r := range rulings {
				events = append(events, memory.RulingEvent(store, r))
			}
			return err
		})
		return events, err
	})
	return rulings, err
}
