package cli

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/taxonomy"
)

// otherHomes finds the origins that look like the owner's and are not trusted, as
// after a restore. Their events come in, but their memories would silently not.
type otherHomes struct {
	user       string
	own, found []string
}

func (h *openedHome) otherHomes() *otherHomes {
	return &otherHomes{user: h.User, own: h.owners()}
}

func (o *otherHomes) see(e *envelope.HookEventEnvelope) {
	const most = 5 // a team may share one login name
	givesMemory := e.Data.Prompt != "" || e.Kind.IsProduct() && e.Kind != taxonomy.LedgerPurge
	if !givesMemory || e.User != o.user || len(o.found) >= most {
		return
	}
	author := e.Author()
	if author != "" && !slices.Contains(o.own, author) && !slices.Contains(o.found, author) {
		o.found = append(o.found, author)
	}
}

// advice is "" if there are none.
func (o *otherHomes) advice() string {
	if len(o.found) == 0 {
		return ""
	}
	var quoted []string
	for _, author := range o.found {
		quoted = append(quoted, strconv.Quote(author))
	}
	return fmt.Sprintf("another home's events give no memories or skills here; if it is yours, put own = [%s] under [trust] in config.toml",
		strings.Join(quoted, ", "))
}

func (a *app) tellOf(others *otherHomes) {
	if advice := others.advice(); advice != "" {
		a.note("%s", advice)
	}
}
