package cli

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/taxonomy"
)

// Events are printed as they are read, so their columns have fixed widths.
const (
	eventColumns = "%-19s  %-10s  %-13s  %-18s  %s"
	eventHeader  = "TIME                 AGENT       SESSION        KIND                WHAT\n"
	whatWidth    = 90
)

func eventRow(e *envelope.HookEventEnvelope, zone *time.Location) string {
	row := fmt.Sprintf(eventColumns, e.OccurredAt.In(zone).Format(time.DateTime), e.Agent, shortID(e.SessionID), e.Kind,
		textx.OneLine(describe(e), whatWidth))
	return strings.TrimRight(row, " ") + "\n"
}

var shortID = textx.ShortID

// describe says in a few words what an event is about.
func describe(e *envelope.HookEventEnvelope) string {
	d := &e.Data
	var parts []string
	switch e.Kind {
	case taxonomy.ToolBefore, taxonomy.ToolAfter, taxonomy.PermissionRequest:
		parts = []string{badOutcome(d.Tool.Outcome), verdict(d.Veto), describeTool(&d.Tool)}
	case taxonomy.TurnUsage:
		u := d.Usage
		parts = []string{fmt.Sprintf("%d tokens in, %d out", u.InputTokens+u.CacheReadTokens+u.CacheWriteTokens, u.OutputTokens)}
	case taxonomy.MemoryAdd, taxonomy.MemorySummary:
		parts = []string{d.Memory.Text}
	case taxonomy.MemoryInject:
		parts = []string{strings.Join(d.Memory.IDs, " ")}
	case taxonomy.LedgerMove:
		parts = []string{d.Move.From, "->", e.Project}
		if d.Move.Shared {
			parts = append(parts, "(the old name is still in use)")
		}
	case taxonomy.Unknown:
		parts = []string{e.NativeEvent}
	default:
		parts = []string{
			badOutcome(d.Outcome), verdict(d.Veto),
			cmp.Or(d.Error.Message, d.Response, d.Prompt, d.Message, d.Tool.Command, d.AgentType, d.Title, d.Reason, d.Memory.ID),
		}
	}
	if e.Partial {
		parts = append(parts, "(metadata only)")
	}
	return strings.Join(parts, " ")
}

func describeTool(t *envelope.Tool) string {
	if subject := cmp.Or(t.Command, strings.Join(t.Paths, " "), string(t.Input)); subject != "" {
		return t.Name + ": " + subject
	}
	return t.Name
}

func badOutcome(o envelope.Outcome) string {
	if o == "" || o == envelope.OK {
		return ""
	}
	return "[" + string(o) + "]"
}

func verdict(v envelope.Veto) string {
	if v.Rule == "" {
		return ""
	}
	return "[" + string(v.Decision) + ": " + v.Rule + "]"
}
