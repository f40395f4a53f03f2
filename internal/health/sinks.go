package health

import (
	"context"
	"fmt"
	"time"

	"github.com/hookledger/hookledger/internal/remote"
	"github.com/hookledger/hookledger/internal/textx"
)

// Sinks says how far behind each sink is, and asks none of them. To be
// behind is not to be broken: a laptop may be offline.
func (c *Checker) Sinks(ctx context.Context) (findings []Finding, err error) {
	if c.Ledger == nil || c.Err != nil {
		return nil, nil //nolint:nilerr // checkHome and checkConfig report those
	}
	statuses, err := c.Forwarder.Status(ctx, nil)
	if err != nil {
		f := Finding{Check: "sinks", Code: "unreadable", Broken: true, Detail: err.Error(), Next: "run hookledger check"}
		return []Finding{f}, nil //nolint:nilerr // it is the finding
	}
	for _, s := range statuses {
		findings = append(findings, c.sinkFindings(s)...)
	}
	return findings, nil
}

func (c *Checker) sinkFindings(s remote.SinkStatus) []Finding {
	f := Finding{Check: "sinks", Sink: s.Sink, Code: OK, Detail: s.Sink + " has everything"}
	if s.Err != nil {
		f.Code, f.Broken, f.Detail, f.Next = "bad-sink", true, s.Sink+": "+s.Err.Error(), "fix that error; until then no event is sent to it"
		return []Finding{f}
	}
	var findings []Finding
	if s.Behind > 0 {
		f.Code, f.Next = "sink-behind", "run hookledger sync"
		behind := textx.Plural(s.Behind, "event")
		if s.Behind == c.Forwarder.CountUpTo {
			behind = "at least " + behind
		}
		f.Detail = fmt.Sprintf("%s is %s behind, the oldest from %s", s.Sink, behind, s.Oldest.Local().Format(time.DateTime))
		if !s.LastSent.IsZero() {
			f.Detail += "; last reached " + s.LastSent.Local().Format(time.DateTime)
		}
		findings = append(findings, f)
	}
	if s.SetAside > 0 {
		f.Code, f.Next = "set-aside", "run hookledger sync --retry, which says why if they are refused again"
		f.Detail = fmt.Sprintf("%s refused %s", s.Sink, textx.Plural(s.SetAside, "event"))
		findings = append(findings, f)
	}
	if findings == nil {
		return []Finding{f}
	}
	return findings
}
