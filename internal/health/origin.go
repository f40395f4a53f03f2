package health

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hookledger/hookledger/internal/origins"
	"github.com/hookledger/hookledger/sinks/jsonl"
)

// repairIsNews is how long a repair that left nothing to do is reported.
const repairIsNews = 7 * 24 * time.Hour

var repairDetails = map[jsonl.Remedy]string{
	jsonl.FromCopy:    "it was lost or damaged, and was restored from its copy",
	jsonl.FromRemains: "it was damaged, and was restored from what was left",
	jsonl.FromLedger:  "it had been lost or replaced, and the earlier origin was found in the ledger",
	jsonl.Replaced:    "it was lost, and the home got a new origin",
}

// checkOrigin reports a lost identity, and events that may be the owner's and do not count as such.
func (c *Checker) checkOrigin(ctx context.Context) ([]Finding, error) {
	_, err := os.Stat(c.Path("sessions"))
	if err != nil || c.Ledger == nil {
		return nil, nil //nolint:nilerr // checkHome has reported it
	}
	f := Finding{Check: "origin", Path: c.Path("data", "origin.json")}
	id, err := origins.Home{Home: c.Home, Settings: c.Settings, Ledger: c.Ledger}.Settle(ctx)
	own := append(id.Origins(), c.Trust.Owners()...)
	unsure := id.Repair.Unsure
	sources := origins.SourcesOf(c.Dir)
	isOthers := len(sources) == 1 && !slices.Contains(own, sources[0].Origins[0])
	if isOthers {
		unsure = sources[0].Origins
	}
	var missing []string
	for _, origin := range unsure {
		if !slices.Contains(own, origin) {
			missing = append(missing, strconv.Quote(origin))
		}
	}
	switch {
	case err != nil:
		f.Code, f.Detail, f.Next = "unreadable", "it cannot be checked or repaired: "+err.Error(), "fix that error, and run doctor again"
	case len(missing) > 0:
		f.Code = "other-origin"
		f.Detail = "some events have your name and may be from before the origin was lost; they give no memories or skills"
		if isOthers {
			f.Detail = fmt.Sprintf("this home is a backup that %q made on %q; its events give no memories or skills",
				sources[0].User, sources[0].Machine)
		}
		f.Next = fmt.Sprintf("if they are yours, put own = [%s] under [trust] in config.toml", strings.Join(missing, ", "))
	case c.Now.Sub(id.Repair.At) < repairIsNews:
		f.Code, f.Detail = "repaired", repairDetails[id.Repair.How]+" on "+id.Repair.At.Local().Format(time.DateOnly)
	default:
		return nil, nil
	}
	return []Finding{f}, nil
}
