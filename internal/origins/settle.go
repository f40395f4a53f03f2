package origins

import (
	"context"
	"slices"
	"time"

	"github.com/hookledger/hookledger/internal/home"
	"github.com/hookledger/hookledger/sinks/jsonl"
)

// A Home is an open home, whose own origins are in question.
type Home struct {
	home.Home
	Settings *home.Settings
	Ledger   *jsonl.Ledger
}

// Settle returns the identity of a home that exists, and repairs it if need be.
// Once in a home's life, and after a loss, it searches the ledger for origins that
// the home has had. If it cannot store what it found, it still returns that.
func (h Home) Settle(ctx context.Context) (jsonl.Identity, error) {
	id, intact, err := h.Ledger.Identity()
	if err != nil {
		return id, err
	}
	restored := h.restoredOrigins(id)
	if intact && id.Searched && len(restored) == 0 {
		return id, nil
	}
	var (
		found     formerOrigins
		searchErr error
	)
	if !id.Searched {
		found, searchErr = h.search(ctx, id)
	}
	repair := func(id *jsonl.Identity) {
		id.Include(restored...)
		if !id.Searched && searchErr == nil {
			found.applyTo(id)
		}
	}
	stored, err := h.Ledger.UpdateIdentity(ctx, repair)
	if err != nil {
		repair(&id)
		return id, err
	}
	return stored, searchErr
}

// Adopt makes origins the home's own.
func (h Home) Adopt(ctx context.Context, origins []string) error {
	_, err := h.Ledger.UpdateIdentity(ctx, func(id *jsonl.Identity) { id.Include(origins...) })
	return err
}

// formerOrigins are those that a home has had, and those that it may have had.
type formerOrigins struct{ sure, unsure []string }

func (h Home) search(ctx context.Context, id jsonl.Identity) (formerOrigins, error) {
	authors, err := survey(ctx, h.Dir)
	if err != nil {
		return formerOrigins{}, err
	}
	return findFormer(h.Ledger, authors, append(id.Origins(), h.Settings.Trust.Owners()...), id, Me(h.Settings)), nil
}

// findFormer looks among a home's authors, other than the known ones, for origins
// that it had before id. The key indexes are proof. Without that, there must be
// only one author that can be the owner.
func findFormer(ledger *jsonl.Ledger, authors *Authors, known []string, id jsonl.Identity, owner Person) (found formerOrigins) {
	began := earliestStart(authors.among(id.Origins()))
	var namesakes []*author
	for _, a := range authors.list() {
		switch {
		case slices.Contains(known, a.origin):
		case a.indexedIn(ledger):
			found.sure = append(found.sure, a.origin)
		case a.hasUser(owner.User) && a.stoppedBy(began):
			namesakes = append(namesakes, a)
		}
	}
	if len(found.sure) == 0 && len(namesakes) == 1 && owner.was(namesakes[0], began) {
		return formerOrigins{sure: originsOf(namesakes)}
	}
	found.unsure = originsOf(namesakes)
	return found
}

func (a *author) indexedIn(ledger *jsonl.Ledger) bool {
	for session := range a.sessions {
		if ledger.IndexedUnder(session[0], session[1], a.origin) {
			return true
		}
	}
	return false
}

func (f formerOrigins) applyTo(id *jsonl.Identity) {
	id.Searched = true
	// The lost origin comes back into use, since other homes know this one by it.
	if id.Repair.How == jsonl.Replaced && len(f.sure) == 1 {
		standIn := id.Origin
		id.Origin = f.sure[0]
		id.Include(standIn)
	}
	id.Include(f.sure...)
	switch {
	case len(f.sure) > 0:
		id.Repair = jsonl.Repair{At: time.Now(), How: jsonl.FromLedger, Unsure: f.unsure}
	case len(f.unsure) > 0:
		id.Repair = jsonl.Repair{At: time.Now(), How: jsonl.Replaced, Unsure: f.unsure}
	}
}
