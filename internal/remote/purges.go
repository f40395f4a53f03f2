package remote

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/internal/purge"
	"github.com/hookledger/hookledger/sinks/jsonl"
	"github.com/hookledger/hookledger/taxonomy"
)

// Purges carries out, in one home, the purges of the origins that it trusts.
// What is to go is read from the ledger; data/purges-done only lists the purge
// events that need no second look.
type Purges struct {
	Dir     string
	Ledger  *jsonl.Ledger
	Trusted []string
	// Follower erases in that home.
	Follower purge.Follower
	// Erased counts the events that have gone.
	Erased int

	version string // of the ledger's purge events and of Trusted, when they were read
	// The keys that the trusted ones name: those erased on request, and those by age.
	targets, aged map[string]bool
	whose         purge.Whose
}

// Apply carries out the purges that are still due. It waits for any sync to end.
func (p *Purges) Apply(ctx context.Context) error {
	return p.Around(ctx, func() error { return nil })
}

// Around calls store with Covers up to date, and then carries out any purge that
// it stored. Writers take turns, or an event could slip in just behind its purge.
func (p *Purges) Around(ctx context.Context, store func() error) error {
	if len(p.Trusted) == 0 {
		p.version, p.targets, p.aged = "", nil, nil
		return store()
	}
	unlock, err := fsx.Lock(ctx, filepath.Join(p.Dir, "data", "purges.lock"), math.MaxInt64)
	if err != nil {
		return err
	}
	defer unlock()
	if err := p.catchUp(ctx); err != nil {
		return err
	}
	if err := store(); err != nil {
		return err
	}
	return p.catchUp(ctx)
}

// Covers reports whether a purge would have erased e, had e come first.
func (p *Purges) Covers(e *envelope.HookEventEnvelope) bool {
	named := p.targets[e.IdempotencyKey] || p.aged[e.IdempotencyKey]
	return named && !p.whose.Spares(e) || purge.IsAbout(e, p.targets)
}

func (p *Purges) catchUp(ctx context.Context) error {
	version := fmt.Sprint(p.Trusted)
	if info, err := os.Stat(filepath.Join(p.Dir, "sessions", taxonomy.Product, purge.Session, "events.jsonl")); err == nil {
		version += fsx.Version(info)
	}
	if version == p.version {
		return nil
	}
	donePath := filepath.Join(p.Dir, "data", "purges-done")
	list, err := os.ReadFile(donePath)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	done := strings.Fields(string(list))
	targets, aged := map[string]bool{}, map[string]bool{}
	var due, dueByAge []string
	id, _, err := p.Ledger.Identity()
	if err != nil {
		return err
	}
	whose := purge.Whose{Own: append(id.Origins(), ownAuthors(p.Dir)...)}
	query := jsonl.Query{Agent: taxonomy.Product, Session: purge.Session, Kinds: []taxonomy.Kind{taxonomy.LedgerPurge}}
	err = p.Ledger.Events(ctx, query, func(e *envelope.HookEventEnvelope) error {
		if !slices.Contains(p.Trusted, e.Author()) {
			return nil
		}
		whose.AddRecord(e)
		named, keys := targets, &due
		if e.Data.Reason == purge.ReasonAge {
			named, keys = aged, &dueByAge
		}
		for _, key := range e.Data.Targets {
			named[key] = true
		}
		if !slices.Contains(done, e.IdempotencyKey) {
			done = append(done, e.IdempotencyKey)
			*keys = append(*keys, e.Data.Targets...)
		}
		return nil
	})
	if err == nil && len(due)+len(dueByAge) > 0 {
		err = errors.Join(p.erase(ctx, due, whose, false), p.erase(ctx, dueByAge, whose, true))
		if err == nil {
			err = fsx.WriteFile(donePath, []byte(strings.Join(done, "\n")+"\n"))
		}
	}
	if err != nil {
		return fmt.Errorf("a trusted origin's purge: %w", err)
	}
	p.version, p.targets, p.aged, p.whose = version, targets, aged, whose
	return nil
}

func (p *Purges) erase(ctx context.Context, keys []string, whose purge.Whose, byAge bool) error {
	if len(keys) == 0 {
		return nil
	}
	erased, err := p.Follower.FollowPurge(ctx, purge.Following(keys, byAge).Sparing(whose))
	p.Erased += purge.Count(erased)
	return err
}
