package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/sinks"
	"github.com/hookledger/hookledger/sinks/jsonl"
)

const (
	tableEvents = 200 // how many a table shows unless told otherwise
	followEvery = 200 * time.Millisecond
)

func (a *app) eventsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "events",
		Short: "Print the raw events of the ledger",
		Long:  "Print the events of the ledger, grouped by session, with the most recently active session last.",
		Example: `  hookledger events --since 2h
  hookledger events --agent claude --kind tool.before --json
  hookledger events --follow`,
	}
	var f filter
	f.addEventFlags(a, cmd)
	asJSON := jsonFlag(cmd)
	limit := limitFlag(cmd, 0, "only the last `N` events; 0 for all (default: 200 in a table, all as JSON)")
	follow := cmd.Flags().BoolP("follow", "f", false, "keep printing events as they are recorded")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		h, q, err := openFiltered(a, cmd, f.query)
		if err != nil {
			return err
		}
		q.Last = limit.n
		p := eventPrinter{app: a, asJSON: *asJSON, shorten: limit.shortens(*asJSON)}
		if *follow {
			return p.follow(cmd.Context(), h.ledger, q)
		}
		if err := p.list(cmd.Context(), h.ledger, q); err != nil || p.printed {
			return err
		}
		a.noMatch(cmd, h, f.hint(a))
		return nil
	}
	return cmd
}

type eventPrinter struct {
	*app
	asJSON, shorten bool
	printed         bool
	// While following, seen holds what was listed after the cursor was taken.
	seen map[string]bool
}

func (p *eventPrinter) Write(line []byte) (int, error) {
	p.printed = true
	return p.stdout.Write(line)
}

func (p *eventPrinter) list(ctx context.Context, ledger *jsonl.Ledger, q jsonl.Query) error {
	if p.asJSON && p.seen == nil {
		return ledger.WriteEvents(ctx, q, p)
	}
	if !p.shorten {
		return ledger.Events(ctx, q, p.print)
	}
	var last []envelope.HookEventEnvelope
	q.Last = tableEvents + 1
	err := ledger.Events(ctx, q, func(e *envelope.HookEventEnvelope) error {
		last = append(last, *e)
		return nil
	})
	for i := max(len(last)-tableEvents, 0); err == nil && i < len(last); i++ {
		err = p.print(&last[i])
	}
	if len(last) > tableEvents {
		p.note("these are the last %d events; --limit 0 shows all", tableEvents)
	}
	return err
}

func (p *eventPrinter) print(e *envelope.HookEventEnvelope) error {
	if p.seen != nil {
		p.seen[recordName(e)] = true
	}
	if p.asJSON {
		line, err := e.MarshalJSON()
		if err == nil {
			_, err = p.Write(append(line, '\n'))
		}
		return err
	}
	if !p.printed {
		_, _ = io.WriteString(p, eventHeader) // the next write fails too
	}
	_, err := io.WriteString(p, eventRow(e, p.now().Location()))
	return err
}

func recordName(e *envelope.HookEventEnvelope) string {
	return fmt.Sprint(e.IdempotencyKey, e.Revision, e.Partial)
}

// follow takes its cursor before it lists, so that no event falls in between.
func (p *eventPrinter) follow(ctx context.Context, ledger *jsonl.Ledger, q jsonl.Query) error {
	ctx, stop := untilInterrupted(ctx)
	defer stop()
	cursor, err := ledger.End(ctx)
	if err == nil {
		q.Session, err = ledger.SessionID(ctx, q)
	}
	if err != nil {
		return err
	}
	p.seen = map[string]bool{}
	err = p.list(ctx, ledger, q)
	listed := p.seen
	for p.seen = nil; err == nil; listed = nil {
		err = ledger.Read(ctx, cursor, func(batch []envelope.HookEventEnvelope, next sinks.Cursor) (err error) {
			for i := 0; err == nil && i < len(batch); i++ {
				if e := &batch[i]; q.Matches(e) && !listed[recordName(e)] {
					err = p.print(e)
				}
			}
			cursor = next
			return err
		})
		err = errors.Join(err, p.stdout.Flush())
		if err == nil {
			select {
			case <-ctx.Done():
				err = ctx.Err()
			case <-time.After(followEvery):
			}
		}
	}
	if errors.Is(err, context.Canceled) {
		return nil
	}
	return err
}
