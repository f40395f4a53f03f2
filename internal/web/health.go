package web

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/hookledger/hookledger/adapters/wiring"
	"github.com/hookledger/hookledger/internal/health"
)

// maxBehind is as far as a sink's backlog is counted for a page.
const maxBehind = 1000

// A healthPanel is doctor's findings, without those that only say that all is well.
type healthPanel struct {
	Hosts, Sinks, Others []finding
	Absent               []string // the hosts that this machine does not have
}

type finding struct{ health.Finding }

// Tone is the CSS class of a finding.
func (f finding) Tone() string {
	switch {
	case f.Broken:
		return "bad"
	case f.Code == health.OK:
		return "good"
	case f.Next == "":
		return "plain"
	}
	return "warn"
}

func (r *request) health(lastEvents map[string]time.Time) (p healthPanel) {
	r.Health.LastEvent = func(agent string) time.Time { return lastEvents[agent] }
	r.Health.Forwarder.CountUpTo = maxBehind
	r.Health.SkipSize = true // the panel has no row for it
	check := r.Health.All
	if r.site.Team { // the hosts are on other machines
		check = r.Health.Sinks
	}
	findings, err := check(r.Context())
	if err != nil {
		findings = []health.Finding{{Check: "health", Code: "unreadable", Broken: true, Detail: err.Error(), Next: "run hookledger doctor"}}
	}
	unlisted := maps.Clone(lastEvents)
	for _, f := range findings {
		switch absent := f.Code == wiring.NotInstalled && f.Next == ""; {
		case absent && f.LastEvent.IsZero():
			p.Absent = append(p.Absent, f.Agent)
		case absent: // its events come from elsewhere
		case f.Agent != "":
			delete(unlisted, f.Agent)
			p.Hosts = append(p.Hosts, finding{f})
		case f.Check == "sinks":
			f.Detail = strings.TrimPrefix(strings.TrimLeft(strings.TrimPrefix(f.Detail, f.Sink), ": "), "is ") // its name stands above
			p.Sinks = append(p.Sinks, finding{f})
		case f.Code != health.OK:
			p.Others = append(p.Others, finding{f})
		}
	}
	for agent, at := range unlisted {
		p.Hosts = append(p.Hosts, finding{health.Finding{Agent: agent, LastEvent: at}})
	}
	// Those with a next step come first.
	slices.SortFunc(p.Hosts, func(a, b finding) int {
		byNextStep := cmp.Compare(min(len(b.Next), 1), min(len(a.Next), 1))
		return cmp.Or(byNextStep, b.LastEvent.Compare(a.LastEvent), cmp.Compare(a.Agent, b.Agent))
	})
	return p
}
