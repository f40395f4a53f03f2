package bench

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/hookledger/hookledger/internal/bench/gen"
	"github.com/hookledger/hookledger/internal/config"
	"github.com/hookledger/hookledger/internal/syncer"
	"github.com/hookledger/hookledger/projector"
	"github.com/hookledger/hookledger/projector/sessions"
	"github.com/hookledger/hookledger/sinks/jsonl"
)

// A reader asks what one page would.
type reader struct {
	ctx    context.Context
	tx     *sql.Tx
	ledger *jsonl.Ledger
}

// found fails on an empty answer, which would be quick for the wrong reason.
func found[T any](rows []T, err error) error {
	if err == nil && len(rows) == 0 {
		return errors.New("it finds nothing")
	}
	return err
}

func overview(days int) func(reader) error {
	return func(r reader) error {
		f := sessions.Filter{Since: gen.End.AddDate(0, 0, -days).Add(5 * time.Hour)}
		return errors.Join(
			found(sessions.Stats(r.ctx, r.tx, f, time.FixedZone("", -5*3600), sessions.ByDayAndAgent, sessions.ByModel, sessions.ByTool)),
			found(sessions.Denials(r.ctx, r.tx, sessions.Filter{}, sessions.Page{Limit: 10})))
	}
}

func listing(f sessions.Filter) func(reader) error {
	f.TopLevel = true
	return func(r reader) error {
		choices, err := sessions.Choices(r.ctx, r.tx)
		if err := found(choices.Projects, err); err != nil {
			return err
		}
		_, err = sessions.List(r.ctx, r.tx, f, sessions.Page{Limit: 51})
		return err
	}
}

func searching(text string) func(reader) error {
	return func(r reader) error {
		return found(sessions.Search(r.ctx, r.tx, sessions.Query{Text: text, Now: gen.End, Limit: 20}))
	}
}

// middle reads the steps in the middle of the latest session and, if whole, the event of one.
func middle(whole bool) func(reader) error {
	return func(r reader) error {
		list, err := sessions.List(r.ctx, r.tx, sessions.Filter{}, sessions.Page{Limit: 1})
		if err := found(list, err); err != nil {
			return err
		}
		s := &list[0]
		steps, err := sessions.Timeline(r.ctx, r.tx, s, sessions.Page{Offset: s.Steps / 2, Limit: 80})
		if err := found(steps, err); err != nil {
			return err
		}
		if !whole {
			return errors.Join(found(sessions.Files(r.ctx, r.tx, s, sessions.Page{Limit: 20})),
				found(sessions.Turns(r.ctx, r.tx, s, sessions.Page{Offset: s.Turns / 2, Limit: 10})))
		}
		events, err := r.ledger.Lookup(r.ctx, s.Agent, s.ID, steps[0].Key)
		if err == nil && len(events) != 1 {
			return errors.New("the step's event is missing")
		}
		return err
	}
}

// BenchmarkQueries times the queries under the pages, in this process and with
// their catching up. Its baseline is the same on a hundredth of the events.
func BenchmarkQueries(b *testing.B) {
	many, long := gen.Options{Events: *ledgerEvents}, gen.Options{Events: *ledgerEvents / 20, Sessions: 1}
	packed, early := gen.Options{Seed: 1, Events: long.Events, Sessions: 1}, gen.End.AddDate(0, -5, 0)
	type page struct {
		name   string
		ledger gen.Options
		read   func(reader) error
	}
	pages := []page{
		{"overview-30d", many, overview(30)},
		{"overview-365d", many, overview(365)},
		{"list", many, listing(sessions.Filter{})},
		{"list-agent", many, listing(sessions.Filter{Agent: "claude"})},
		{"list-nothing", many, listing(sessions.Filter{Agent: "claude", Platform: "none"})},
		{"list-until", many, listing(sessions.Filter{Until: early})},
		{"list-late", many, listing(sessions.Filter{After: &sessions.Session{ActiveAt: early}})},
		{"session", long, middle(false)},
		{"event", long, middle(true)},
		{"event-compressed", packed, middle(true)},
	}
	for _, s := range searches {
		pages = append(pages, page{"search-" + s.name, many, searching(s.query)})
	}
	for _, p := range pages {
		b.Run(p.name, func(b *testing.B) {
			small := p.ledger
			small.Events /= 100
			sides := [...]func() time.Duration{timedRead(b, p.ledger, p.ledger == packed, p.read), timedRead(b, small, p.ledger == packed, p.read)}
			var times [len(sides)][]time.Duration
			for range 100 {
				for i, side := range sides {
					times[i] = append(times[i], side())
				}
			}
			ms := func(side int) float64 { return slices.Sorted(slices.Values(times[side]))[50].Seconds() * 1000 }
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(ms(0), "ms")
			b.ReportMetric(ms(1), "baseline-ms")
			b.ReportMetric(ms(0)/ms(1), "ratio")
		})
	}
}

func timedRead(b *testing.B, o gen.Options, compress bool, read func(reader) error) func() time.Duration {
	m := shared(b, o)
	if compress {
		m.Run("compress", "--idle", "0")
	}
	ledger, err := jsonl.Open(m.Home, jsonl.Options{})
	if err != nil {
		b.Fatal(err)
	}
	s := syncer.Syncer{Home: config.Home{Dir: m.Home}, Ledger: ledger, Projectors: []projector.Projector{sessions.New()}, Warn: func(err error) { b.Fatal(err) }}
	return func() time.Duration {
		start := time.Now()
		if err := s.Read(b.Context(), sessions.Name, func(tx *sql.Tx) error { return read(reader{b.Context(), tx, ledger}) }); err != nil {
			b.Fatal(err)
		}
		return time.Since(start)
	}
}
