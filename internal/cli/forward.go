package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"time"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/consume"
	"github.com/hookledger/hookledger/internal/forward"
	"github.com/hookledger/hookledger/internal/sinks/jsonl"
	"github.com/hookledger/hookledger/internal/syncer"
	"github.com/hookledger/hookledger/internal/wakeup"
)

func (a *app) forwarder(h *home) *forward.Forwarder {
	return &forward.Forwarder{Home: h.Home, Ledger: h.ledger, Custom: a.Sinks}
}

// besideSync carries out trusted purges, and then runs a sync with forwarding
// beside it. It waits for no sink, and no sink waits for the model.
func besideSync(ctx context.Context, f *forward.Forwarder, s *syncer.Syncer) error {
	var unpurged error
	if settings := f.Home.Load(); settings.Err == nil {
		purges := consume.Purges{Dir: f.Home.Dir, Ledger: f.Ledger, Trusted: settings.Trusted()}
		unpurged = purges.Apply(ctx)
	}
	// Only a broken config fails these, and the last call reports that.
	s.Meanwhile = func() { _ = f.Continue(ctx) }
	_ = f.Start(ctx)
	return errors.Join(unpurged, s.Sync(ctx), f.Continue(ctx))
}

// syncAndForward runs one sync, and waits for every sink.
func (a *app) syncAndForward(ctx context.Context, h *home, s *syncer.Syncer, retry bool) ([]forward.Report, error) {
	f := a.forwarder(h)
	f.Retry, f.Probe = retry, true
	err := besideSync(ctx, f, s)
	<-f.Idle()
	return f.Reports(), err
}

// forwardInBackground runs a background sync whose rounds forward too. A round
// waits for its sinks only until a hook asks for the next, so a sink that hangs
// holds up nothing.
func (a *app) forwardInBackground(ctx context.Context, s *syncer.Syncer, deadline time.Duration) {
	ctx, cancel := context.WithTimeout(ctx, deadline)
	defer cancel()
	f := a.forwarder(&home{Home: s.Home, ledger: s.Ledger})
	request, _ := wakeup.Paths(s.Home.Dir)
	s.Background(ctx, deadline, func(context.Context) error {
		err := besideSync(ctx, f, s)
		for {
			select {
			case <-f.Idle():
				return errors.Join(err, forwardingProblems(f.Reports()))
			case <-time.After(50 * time.Millisecond):
				if _, unasked := os.Stat(request); unasked == nil {
					return err
				}
			}
		}
	})
	<-f.Idle()
}

// forwardingRound is for a process that stays up. It waits only a moment for the
// sinks, so a later round tells of a slow one.
func forwardingRound(ctx context.Context, f *forward.Forwarder) error {
	if err := f.Start(ctx); err != nil {
		return err
	}
	select {
	case <-f.Idle():
	case <-time.After(time.Second):
	}
	return forwardingProblems(f.Reports())
}

func sinksBehind(reports []forward.Report) (problems error) {
	for _, r := range reports {
		if r.Err != nil {
			problems = errors.Join(problems, fmt.Errorf("%s is behind: %w", r.Sink, r.Err))
		}
	}
	return problems
}

func sinksRefusing(reports []forward.Report) (problems error) {
	for _, r := range reports {
		if r.Refused > 0 {
			problems = errors.Join(problems, fmt.Errorf("%s refused %s, now set aside; once that is cured, run hookledger sync --retry", r.Sink, plural(r.Refused, "event")))
		}
	}
	return problems
}

// forwardingProblems is all that there is to say where no report is printed.
func forwardingProblems(reports []forward.Report) error {
	return errors.Join(sinksBehind(reports), refusals(reports), sinksRefusing(reports))
}

func refusals(reports []forward.Report) (reasons error) {
	for _, r := range reports {
		for _, reason := range r.Reasons {
			reasons = errors.Join(reasons, fmt.Errorf("%s: %w", r.Sink, reason))
		}
	}
	return reasons
}

func (a *app) reportForwarded(reports []forward.Report, asJSON bool) (err error) {
	if reasons := refusals(reports); reasons != nil {
		a.note("%v", reasons)
	}
	for _, r := range reports {
		if r.Restarted {
			a.note("the stream at %s is a new one, so it is sent everything again", r.Sink)
		}
		if asJSON {
			row := forwardedRow{Report: r}
			if r.Err != nil {
				row.Behind, row.Error = true, r.Err.Error()
			}
			err = errors.Join(err, a.printJSON(row))
		} else if r.Err == nil || r.Sent > 0 {
			a.say("sent %s to %s", plural(r.Sent, "event"), r.Sink)
		}
		if r.SetAside > 0 && r.Refused == 0 {
			a.note("%s has %s set aside; hookledger sync --retry sends them again", r.Sink, plural(r.SetAside, "refused event"))
		}
	}
	return err
}

// dryRun shows what a sync would send: a table of counts, or with JSON every envelope.
func (a *app) dryRun(ctx context.Context, h *home, asJSON bool) error {
	type group struct{ sink, project, agent, content string }
	counts := map[group]int{}
	statuses, err := a.forwarder(h).Status(ctx, func(sink string, e *envelope.HookEventEnvelope) error {
		if asJSON {
			line, err := json.Marshal(outgoingRow{sink, e})
			if err != nil {
				return err
			}
			return a.printLine(string(line)) // the times in a payload are the host's
		}
		g := group{sink, cmp.Or(e.Project, "-"), e.Agent, "full"}
		if e.Partial {
			g.content = "metadata"
		}
		counts[g]++
		return nil
	})
	if err != nil {
		return err
	}
	if len(statuses) == 0 {
		a.note("nothing would leave: there is no [[sinks]] table in %s, or capture is off", h.ConfigPath())
	}
	t := a.newTable("SINK", "PROJECT", "AGENT", "CONTENT", "EVENTS")
	for _, g := range slices.SortedFunc(maps.Keys(counts), func(x, y group) int {
		return cmp.Or(cmp.Compare(x.sink, y.sink), cmp.Compare(x.project, y.project), cmp.Compare(x.agent, y.agent), cmp.Compare(x.content, y.content))
	}) {
		t.add(g.sink, g.project, g.agent, g.content, strconv.Itoa(counts[g]))
	}
	err = t.flush()
	for _, s := range statuses {
		switch {
		case s.Err != nil:
			err = errors.Join(err, fmt.Errorf("%s: %w", s.Sink, s.Err))
		case asJSON:
		case s.Since.IsZero():
			a.say("would send %s to %s", plural(s.Behind, "event"), s.Sink)
		default:
			a.say("would send %s to %s, which gets those since %s", plural(s.Behind, "event"), s.Sink, s.Since.Local().Format(time.DateTime))
		}
	}
	return err
}

// findHolders finds the sinks that have copies of what a purge is about to erase,
// to tell of afterwards. It must not stand in the purge's way, so it only warns.
func (a *app) findHolders(ctx context.Context, h *home, plan func() ([]jsonl.Erased, error)) (tell func(asJSON bool)) {
	holders, err := a.forwarder(h).Holders(ctx, plan)
	return func(asJSON bool) {
		say := a.say
		if asJSON {
			say = a.note
		}
		if err != nil {
			a.note("warning: it is not known which sinks have these events: %v", err)
		}
		for _, holder := range holders {
			has, what := "already has", ""
			if holder.Unsure {
				has = "may already have up to"
			}
			if holder.MetadataOnly {
				what = ", as metadata only"
			}
			say("%s %s %d of them%s", holder.Sink, has, holder.Events, what)
		}
		if len(holders) > 0 {
			say("a sink keeps its copies; a home that consumes them and trusts this origin erases its own")
		}
	}
}

type forwardedRow struct {
	forward.Report
	Behind bool   `json:"behind"`
	Error  string `json:"error,omitempty"` // why it is behind
}

type outgoingRow struct {
	Sink  string                      `json:"sink"`
	Event *envelope.HookEventEnvelope `json:"event"`
}
