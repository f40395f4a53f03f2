package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"syscall"

	"github.com/ncruces/go-sqlite3"

	"github.com/hookledger/hookledger"
	"github.com/hookledger/hookledger/internal/health"
	"github.com/hookledger/hookledger/internal/home"
	"github.com/hookledger/hookledger/sinks/jsonl"
)

// An openedHome is the user's home, open: its settings and its ledger.
type openedHome struct {
	home.Home
	*home.Settings
	ledger *jsonl.Ledger
}

// openHome opens the home for a command that only reads it, and so can do
// without a good config.
func (a *app) openHome() (*openedHome, error) {
	h, err := a.findHome()
	if err == nil && h.Err != nil {
		a.note("warning: %v", h.Err)
	}
	return h, err
}

// openHomeToWrite refuses a broken config, which may hold rules on what must
// not be stored.
func (a *app) openHomeToWrite() (*openedHome, error) {
	h, err := a.findHome()
	if err != nil {
		return nil, err
	}
	if h.Err != nil {
		return nil, h.Err
	}
	h.identity() // repaired before any event gets an origin
	return h, h.Remember(h.Settings, func() bool { return true })
}

func (a *app) findHome() (*openedHome, error) {
	found, err := home.Find(a.getenv)
	if err != nil {
		return nil, err
	}
	return a.homeAt(found)
}

func (a *app) homeAt(found home.Home) (h *openedHome, err error) {
	h = &openedHome{Home: found, Settings: found.Load()}
	h.Err = cmp.Or(h.Err, a.checkModelHost(h))
	h.ledger, err = jsonl.Open(h.Dir, h.Ledger(a.reportDamage))
	return h, err
}

// explainReadOnly adds the cause and the next step to a failure that comes of a
// home that cannot be written. SQLite's own words name neither.
func (a *app) explainReadOnly(err error) error {
	refusals := []error{fs.ErrPermission, syscall.EROFS, sqlite3.CANTOPEN, sqlite3.READONLY}
	found, findErr := home.Find(a.getenv)
	if findErr != nil || !slices.ContainsFunc(refusals, func(refusal error) bool { return errors.Is(err, refusal) }) {
		return err
	}
	if writeErr := health.ProbeWrite(found.Projections()); writeErr != nil {
		return fmt.Errorf("%w; the home cannot be written (%w); fix its permissions, or set HOOKLEDGER_HOME to a copy of it", err, writeErr)
	}
	return err
}

// reportDamage names a line that a reader passed over, and makes the command fail in the end.
func (a *app) reportDamage(p error) {
	noting.Lock()
	a.damaged++
	noting.Unlock()
	a.note("%s", p)
}

// adviseRepair returns what warns of a damaged line, for a command that goes on running.
func adviseRepair(warn func(error)) func(error) {
	return func(p error) { warn(fmt.Errorf("%w; run hookledger check --repair", p)) }
}

// options returns the surroundings for events that a command puts into a home.
func (a *app) options(h *openedHome) hookledger.Options {
	o := h.Options(func(err error) { a.note("warning: %v", err) })
	o.Adapters, o.Now = a.Adapters, a.now
	return o
}
