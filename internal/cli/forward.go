package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/remote"
)

func (a *app) forwarder(h *openedHome) *remote.Forwarder {
	return &remote.Forwarder{Home: h.Home, Ledger: h.ledger, Custom: a.Sinks}
}

func (a *app) reportForwarded(reports remote.Reports, asJSON bool) (err error) {
	if reasons := reports.Reasons(); reasons != nil {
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
func (a *app) dryRun(ctx context.Context, h *openedHome, asJSON bool) error {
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
		return cmp.Or(
			cmp.Compare(x.sink, y.sink), cmp.Compare(x.project, y.project),
			cmp.Compare(x.agent, y.agent), cmp.Compare(x.content, y.content),
		)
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
			a.say("would send %s to %s, which gets those since %s",
				plural(s.Behind, "event"), s.Sink, s.Since.Local().Format(time.DateTime))
		}
	}
	return err
}

type forwardedRow struct {
	remote.Report
	Behind bool   `json:"behind"`
	Error  string `json:"error,omitempty"` // why it is behind
}

type outgoingRow struct {
	Sink  string                      `json:"sink"`
	Event *envelope.HookEventEnvelope `json:"event"`
}
