package origins

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/hookledger/hookledger/sinks/jsonl"
)

// An Answer is what the user has said about the events that are coming in.
type Answer int

// The answers.
const (
	Unsaid Answer = iota
	Mine
	NotMine
)

// A Claim says which origins of a home, a backup or a file are the owner's.
type Claim struct {
	// Origins is empty if they are someone else's, or if there is no telling.
	Origins []string
	// Live says that they recorded their events in that very home: it is no backup.
	Live bool
	// Owners names the people whose they seem to be.
	Owners []string
}

// A candidate is a set of origins that one person has had.
type candidate struct {
	origins []string
	authors []*author // of those that have events
}

// ClaimHome decides which origins in another home, or in a backup, are the owner's.
func (h Home) ClaimHome(ctx context.Context, dir string, answer Answer) (Claim, error) {
	if answer == NotMine {
		return Claim{}, nil
	}
	ledger, err := jsonl.Open(dir, jsonl.Options{})
	if err != nil {
		return Claim{}, err
	}
	id, _, err := ledger.Identity()
	if err != nil {
		return Claim{}, err
	}
	authors, err := survey(ctx, dir)
	if err != nil {
		return Claim{}, err
	}
	if !id.Searched {
		owner := Me(h.Settings)
		if own := authors.among(id.Origins()); len(own) > 0 {
			owner = own[0].latest
		}
		id.Include(findFormer(ledger, authors, id.Origins(), id, owner).sure...)
	}
	if own := authors.among(id.Origins()); len(own) > 0 {
		claim, err := h.choose(ctx, []candidate{{id.Origins(), own}}, answer)
		claim.Live = true
		return claim, err
	}
	var candidates []candidate
	for _, s := range SourcesOf(dir) {
		candidates = append(candidates, candidate{s.Origins, authors.among(s.Origins)})
	}
	if candidates == nil {
		return h.ClaimEvents(ctx, authors, answer)
	}
	return h.choose(ctx, candidates, answer)
}

// ClaimEvents decides which of the origins of some events are the owner's, where
// nothing but the events says whose they are.
func (h Home) ClaimEvents(ctx context.Context, authors *Authors, answer Answer) (Claim, error) {
	var candidates []candidate
	for _, a := range authors.list() {
		candidates = append(candidates, candidate{[]string{a.origin}, []*author{a}})
	}
	// They may once have come from a stream, where anyone can use the owner's name.
	ambiguous := answer == Unsaid && len(authors.named(h.Settings.User)) > 1
	if ambiguous || answer == NotMine {
		return Claim{Owners: ownersOf(candidates)}, nil
	}
	return h.choose(ctx, candidates, answer)
}

func (h Home) choose(ctx context.Context, candidates []candidate, answer Answer) (claim Claim, err error) {
	claim.Owners = ownersOf(candidates)
	me := Me(h.Settings)
	chosen := slices.DeleteFunc(slices.Clone(candidates), func(c candidate) bool {
		return !c.has(func(a *author) bool { return a.hasUser(me.User) })
	})
	switch {
	case answer != Mine:
		chosen, err = h.recognize(ctx, candidates)
	case len(chosen) > 0:
	case len(claim.Owners) > 1:
		err = fmt.Errorf("the events are those of %s, and you are %q; set user in config.toml to say which are yours",
			strings.Join(claim.Owners, " and "), me.User)
	default:
		chosen = candidates
	}
	for _, c := range chosen {
		claim.Origins = append(claim.Origins, c.origins...)
	}
	return claim, err
}

// recognize returns the candidates that are the owner, without being told.
func (h Home) recognize(ctx context.Context, candidates []candidate) (own []candidate, err error) {
	id, _, err := h.Ledger.Identity()
	if err != nil {
		return nil, err
	}
	me := Me(h.Settings)
	whenBegan := sync.OnceValues(func() (time.Time, error) { return h.Began(ctx) })
	for _, c := range candidates {
		known := slices.Contains(id.Origins(), c.origins[0])
		if known || c.has(func(a *author) bool { return a.names[me] }) {
			own = append(own, c)
			continue
		}
		if !c.has(func(a *author) bool { return a.hasUser(me.User) }) {
			continue
		}
		began, err := whenBegan()
		if err != nil {
			return nil, err
		}
		continued := c.has(func(a *author) bool { return !a.stoppedBy(began) })
		if !continued && c.has(func(a *author) bool { return me.was(a, began) }) {
			own = append(own, c)
		}
	}
	return own, nil
}

// Began returns when the home first recorded an event as it happened, or the zero time.
func (h Home) Began(ctx context.Context) (time.Time, error) {
	id, _, err := h.Ledger.Identity()
	if err != nil {
		return time.Time{}, err
	}
	authors, err := survey(ctx, h.Dir)
	if err != nil {
		return time.Time{}, err
	}
	return earliestStart(authors.among([]string{id.Origin})), nil
}

func (c candidate) has(fits func(*author) bool) bool { return slices.ContainsFunc(c.authors, fits) }

func ownersOf(candidates []candidate) []string {
	users := map[string]bool{}
	for _, c := range candidates {
		if len(c.authors) > 0 && c.authors[0].latest.User != "" {
			users[fmt.Sprintf("%q", c.authors[0].latest.User)] = true
		}
	}
	return slices.Sorted(maps.Keys(users))
}
