package dream

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/internal/home"
	"github.com/hookledger/hookledger/projector/memory"
	"github.com/hookledger/hookledger/projector/model"
	"github.com/hookledger/hookledger/sinks/jsonl"
)

// maxRunTime is how long a run goes on starting calls. The next takes up what is left.
const maxRunTime = 90 * time.Second

// A Worker asks the model about one home. It holds no lock but its own while it
// waits, so the ledger may change under it: what a reply rests on is checked
// again before that is recorded.
//
// Nothing is retried within a sync. What fails is left for a later one, which
// the guard lets through after a growing pause.
type Worker struct {
	*model.Guard
	Settings *home.Settings
	Ledger   *jsonl.Ledger
	// Read catches the memory projector up, and calls read with its tables.
	Read func(ctx context.Context, read func(*sql.Tx) error) error
	// Commit records what prepare returns, with no purge in between.
	Commit func(ctx context.Context, prepare func() ([]adapters.Occurrence, error)) error
}

// Run extracts from the turns that are due, and takes up a dream that the model
// has had no part in. It asks a model or a host no more once that has failed,
// and leaves the work to another run that is under way.
func (w *Worker) Run(ctx context.Context) error {
	err := w.runExclusively(ctx, func(until time.Time) error {
		if hosts := w.Hosts(); hosts != nil {
			_ = hosts.Remember() // it only helps a later sync that has a shorter PATH
			hosts.Tidy(ctx)
		}
		failures, err := w.extract(ctx, until)
		mayDream := err == nil && (failures == nil || w.Hosts() != nil)
		if mayDream {
			_, err = w.dream(ctx, until)
		}
		if errors.Is(err, model.ErrResting) {
			return failures
		}
		return errors.Join(failures, err)
	})
	if errors.Is(err, model.ErrResting) {
		return nil
	}
	return err
}

// Dream is the second half of Run. It returns the model's changes, and says why
// if the model rests.
func (w *Worker) Dream(ctx context.Context) (changes []*memory.Change, err error) {
	err = w.runExclusively(ctx, func(until time.Time) (err error) {
		changes, err = w.dream(ctx, until)
		return err
	})
	return changes, err
}

// runExclusively runs work unless another process does.
func (w *Worker) runExclusively(ctx context.Context, work func(until time.Time) error) error {
	unlock, err := w.State.Lock(ctx, "worker.lock")
	if err != nil {
		return err
	}
	defer unlock()
	return work(w.Now().Add(maxRunTime))
}

func (w *Worker) withStore(ctx context.Context, use func(*memory.Store, *sql.Tx) error) error {
	return w.Read(ctx, func(tx *sql.Tx) error {
		store, err := memory.Load(ctx, tx)
		if err != nil {
			return err
		}
		return use(store, tx)
	})
}

// HostFor returns the agent whose host is asked about a whole project, or about
// global memories for "". That host is told the project's memories anyway. The
// agent is "" unless the model is the user's own agents, and ok is false if none can be asked.
func (w *Worker) HostFor(ctx context.Context, project string) (agent string, ok bool, err error) {
	hosts := w.Hosts()
	if hosts == nil {
		return "", true, nil
	}
	err = w.Read(ctx, func(tx *sql.Tx) error {
		agents, err := memory.AgentsByUse(ctx, tx, project)
		agent = hosts.Prefer(agents)
		return err
	})
	return agent, agent != "" && err == nil, err
}
