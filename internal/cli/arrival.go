package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/home"
	"github.com/hookledger/hookledger/internal/importer"
	"github.com/hookledger/hookledger/internal/origins"
	"github.com/hookledger/hookledger/internal/privacy"
	"github.com/hookledger/hookledger/internal/purge"
	"github.com/hookledger/hookledger/internal/syncer"
	"github.com/hookledger/hookledger/sinks/jsonl"
	"github.com/hookledger/hookledger/taxonomy"
)

// mineFlag adds --mine, and returns a function that gives its answer.
func mineFlag(cmd *cobra.Command, usage string) func() origins.Answer {
	mine := cmd.Flags().Bool("mine", false, usage+" (default: detected; --mine=false says no)")
	return func() origins.Answer {
		switch {
		case !cmd.Flags().Changed("mine"):
			return origins.Unsaid
		case *mine:
			return origins.Mine
		}
		return origins.NotMine
	}
}

// An arrival is what import and replay do round the events that another home
// recorded: it decides whose they are, and fits them in among what is here.
type arrival struct {
	app    *app
	home   *openedHome
	answer origins.Answer
	// moving says that the owner's other homes bring their settings too.
	moving bool

	fromHome  bool
	authors   origins.Authors
	sessions  []importer.Session // that got hook events
	seen      map[importer.Session]bool
	others    *otherHomes
	adopted   bool
	takesBack bool // a clear or a forget came, and must precede what is said next
	moves     []*importer.Move
	unmoved   []string // what to say of the homes that were not taken for the owner's
}

func (a *app) newArrival(h *openedHome, answer origins.Answer) *arrival {
	return &arrival{app: a, home: h, answer: answer, others: h.otherHomes(), seen: map[importer.Session]bool{}}
}

// enterHome is called before the events of another home or a backup.
func (ar *arrival) enterHome(ctx context.Context, dir string) error {
	ar.fromHome = true
	m := &importer.Move{From: home.Home{Dir: filepath.Clean(dir), Getenv: ar.app.getenv}, To: ar.home.Home, Ledger: ar.home.ledger}
	if m.IsSelf() {
		return nil
	}
	claim, err := ar.home.origins().ClaimHome(ctx, dir, ar.answer)
	if err != nil {
		return fmt.Errorf("%s: %w", m.From.Dir, err)
	}
	isMine := len(claim.Origins) > 0 || ar.answer == origins.Mine
	if !isMine {
		if len(claim.Owners) > 0 && ar.answer == origins.Unsaid {
			ar.unmoved = append(ar.unmoved, fmt.Sprintf("%s, of %s,", m.From.Dir, strings.Join(claim.Owners, " and ")))
		}
		return nil
	}
	err = errors.Join(ar.adopt(ctx, claim.Origins), ar.carryWithheld(ctx, m.From.Dir))
	// A backup's config only says what may be stored in the backup.
	hasSettings := claim.Live || m.HasUsedItsConfig()
	if err != nil || !ar.moving || !hasSettings {
		return err
	}
	return ar.beginMove(ctx, m)
}

func (ar *arrival) beginMove(ctx context.Context, m *importer.Move) error {
	if ar.answer != origins.Mine {
		began, err := ar.home.origins().Began(ctx)
		if err != nil {
			return err
		}
		m.Cautious = !began.IsZero()
	}
	ar.moves = append(ar.moves, m)
	return m.Begin(ctx)
}

// carryWithheld takes over the pauses and opt-outs of the owner's other home, and
// erases what transcripts have brought here in spite of them.
func (ar *arrival) carryWithheld(ctx context.Context, from string) error {
	h := ar.home
	if err := privacy.Carry(from, h.Dir, ar.app.now()); err != nil {
		return err
	}
	if !privacy.HasWithheld(from) {
		return nil
	}
	var keys []string
	gate := h.Gate()
	err := h.ledger.Events(ctx, jsonl.Query{}, func(e *envelope.HookEventEnvelope) error {
		if gate.HoldsWithheld(e) {
			keys = append(keys, strings.Clone(e.IdempotencyKey))
		}
		return gate.Err()
	})
	if err != nil || len(keys) == 0 {
		return err
	}
	ar.app.note("erasing %s from imported transcripts, which %s had kept out by a pause or an opt-out", plural(len(keys), "event"), from)
	_, err = ar.app.syncer(h).FollowPurge(ctx, purge.OnlyThese(keys))
	return err
}

// adopt leaves out what the config trusts already, so that the config can take it back.
func (ar *arrival) adopt(ctx context.Context, claimed []string) error {
	known := ar.home.owners()
	claimed = slices.DeleteFunc(claimed, func(origin string) bool { return slices.Contains(known, origin) })
	if len(claimed) == 0 {
		return nil
	}
	ar.adopted = true
	return ar.home.origins().Adopt(ctx, claimed)
}

// see is shown each event that is let in.
func (ar *arrival) see(e *envelope.HookEventEnvelope) {
	ar.others.see(e)
	ar.authors.See(e)
	ar.takesBack = ar.takesBack || e.Kind == taxonomy.MemoryClear || e.Kind == taxonomy.MemoryForget
	if e.Via != "" || e.Kind.IsProduct() || ar.seen[importer.Session{Agent: e.Agent, ID: e.SessionID}] {
		return
	}
	session := importer.Session{Agent: strings.Clone(e.Agent), ID: strings.Clone(e.SessionID)}
	ar.seen[session] = true
	ar.sessions = append(ar.sessions, session)
}

// finish is called once the events are stored.
func (ar *arrival) finish(ctx context.Context) error {
	// replay restores a file of events. import also takes exports and samples, which are no backups.
	mayBeBackup := !ar.moving || ar.answer == origins.Mine
	if !ar.fromHome && mayBeBackup {
		claim, err := ar.home.origins().ClaimEvents(ctx, &ar.authors, ar.answer)
		if err == nil {
			err = ar.adopt(ctx, claim.Origins)
		}
		if err != nil {
			return err
		}
	}
	merged, err := ar.mergeTwins(ctx)
	if err != nil {
		return fmt.Errorf("match the events against the imported transcripts: %w", err)
	}
	for _, m := range ar.moves {
		err = errors.Join(err, m.Finish())
	}
	ar.home.Settings = ar.home.Load()
	relocated, relocateErr := ar.home.projects().Relocate(ctx)
	err = errors.Join(err, relocateErr)
	tookOver := ar.adopted || len(ar.moves) > 0
	eventsChanged := merged || relocated
	if tookOver || eventsChanged || ar.takesBack {
		// The very next prompt is to recall, and no hook has asked for a sync.
		err = errors.Join(err, ar.app.syncer(ar.home).Refresh(ctx))
	}
	return err
}

// mergeTwins takes out the imported transcripts' copies of the hook events that have now come.
func (ar *arrival) mergeTwins(ctx context.Context) (merged bool, err error) {
	h := ar.home
	im, owners := ar.app.syncer(h).Importer(h.Settings), h.owners()
	var all []importer.Twins
	for _, session := range ar.sessions {
		twins, err := im.FindTwins(ctx, session, owners)
		if err != nil {
			return false, err
		}
		if len(twins.Keys) > 0 {
			all = append(all, twins)
		}
	}
	if len(all) == 0 {
		return false, nil
	}
	return true, syncer.Rewrite(ctx, h.Dir, func() error {
		for _, twins := range all {
			if err := twins.Supersede(ctx, h.ledger); err != nil {
				return err
			}
		}
		return nil
	})
}

// report says what was taken besides events, and what was not.
func (ar *arrival) report(asJSON bool) {
	a, say := ar.app, ar.app.sayBeside(asJSON)
	if ar.adopted {
		say("these are your own events, so their memories and skills apply here")
	}
	for _, m := range ar.moves {
		if len(m.Taken) > 0 {
			say("imported from %s: %s", m.From.Dir, strings.Join(m.Taken, ", "))
		}
		for _, left := range m.Left {
			a.note("did not import %s", left)
		}
	}
	owners := ar.home.owners()
	ar.others.found = slices.DeleteFunc(ar.others.found, func(author string) bool { return slices.Contains(owners, author) })
	if !ar.fromHome && len(ar.others.found) > 0 && ar.answer == origins.Unsaid {
		ar.unmoved = append(ar.unmoved, "what another home recorded under your name")
	}
	for _, what := range ar.unmoved {
		a.note("%s brings events only, and no memories, skills or settings; if it is yours, run this again with --mine", what)
	}
}
