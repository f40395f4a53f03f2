package jsonl

import (
	"context"

	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/sinks/jsonl/store"
)

type (
	// An Identity says which events are a home's own.
	Identity = store.Identity
	// A Repair says how a home recovered or replaced a lost origin.
	Repair = store.Repair
	// A Remedy is what was done about a lost identity.
	Remedy = store.Remedy
)

// The remedies.
const (
	FromCopy    = store.FromCopy
	FromRemains = store.FromRemains
	FromLedger  = store.FromLedger
	Replaced    = store.Replaced
)

// Identity reads the home's identity, and writes nothing. Its Origin is empty if
// the home has none, or has lost it. whole says that its files need no repair.
func (l *Ledger) Identity() (id Identity, whole bool, err error) { return l.store.Identity() }

// PredatesRedaction reports whether the home is older than today's rules of
// redaction, and so may hold secrets that they find. If in doubt, it is.
func (l *Ledger) PredatesRedaction() bool {
	id, _, err := l.store.Identity()
	return err != nil || id.Redaction < normalize.RulesVersion
}

// UpdateIdentity lets change edit the identity, and stores it. If that leaves the
// home without an origin, it gets a new one.
func (l *Ledger) UpdateIdentity(ctx context.Context, change func(*Identity)) (Identity, error) {
	return l.store.UpdateIdentity(ctx, change)
}

// IndexedUnder reports whether the home had an origin when it last wrote to a
// session. It knows only as long as state/ lasts.
func (l *Ledger) IndexedUnder(agent, session, origin string) bool {
	return l.store.IndexedUnder(store.RefOf(agent, session), origin)
}
