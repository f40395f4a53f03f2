package cli

import (
	"cmp"
	"database/sql"

	"github.com/spf13/cobra"

	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/projector/memory"
	"github.com/hookledger/hookledger/taxonomy"
)

func (a *app) memoryWhyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "why ID",
		Short:   "Show the turn that a memory came from, and what it replaced",
		Example: "  hookledger memory why 3fa2",
		Args:    oneArg(memoryArgument),
	}
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		var p *memory.Provenance
		m, err := a.openMemory(cmd, a.openHome, func(m *memories, tx *sql.Tx) error {
			one, err := m.find(args[0])
			if err == nil {
				p, err = m.Why(cmd.Context(), tx, one)
			}
			return err
		})
		if err == nil && p == nil { // there is no home
			_, err = m.find(args[0])
		}
		if err != nil {
			return err
		}
		if *asJSON {
			return a.printJSON(p)
		}
		a.printProvenance(m, p)
		return nil
	}
	return cmd
}

func (a *app) printProvenance(m *memories, p *memory.Provenance) {
	a.say("%s\n\n%s: %s, %s, %s; injected %s", p.Text, p.ID, p.Type, scopeName(p.Project, p.Global), p.Status, plural(p.Injections, "time"))
	if p.Successor != "" {
		a.say("it was replaced by %s", m.mention(p.Successor))
	}
	if p.Suggested() || p.Status == memory.Retracted {
		a.say("no agent gets it until you run hookledger memory review accept %s", p.ID)
	}
	if earlier := len(p.SourceKeys) - memory.MaxSources; earlier > 0 {
		a.say("said %s before these:", plural(earlier, "time"))
	}
	if erased := min(len(p.SourceKeys), memory.MaxSources) - len(p.Sources); erased > 0 {
		a.say("\nsaid in %s that a purge by age has erased, last at %s", plural(erased, "turn"), a.minute(p.LastSaid))
	}
	for _, t := range p.Sources {
		if t.Agent == taxonomy.Product {
			a.say("\n%s, added by the %s (event %s)", a.minute(t.At), p.By, t.Key)
			continue
		}
		verb, quoted := "said to", "> "+t.Prompt
		if t.Prompt == "" {
			verb, quoted = "observed by", textx.Labelled("$ ", t.Command)
		}
		a.say("\n%s, %s %s in session %s, turn %s (event %s)\n  %s", a.minute(t.At), verb, t.Agent, textx.OneLine(t.SessionID, cellWidth),
			textx.OneLine(cmp.Or(t.TurnID, "without an id"), cellWidth), t.Key, textx.OneLine(quoted, 600))
	}
	for _, old := range p.Predecessors {
		a.say("\n%s %s (said %s)", old.Status, m.mention(old.ID), a.minute(old.LastSaid))
	}
	for _, one := range m.Conflicts()[p.ID] {
		a.say("\nmay conflict with %s", m.mention(one))
	}
}

func (m *memories) mention(id string) string {
	if one := m.Get(id); one != nil {
		return id + ": " + one.Text
	}
	if id == memory.Purged {
		return "a memory that was purged"
	}
	return id + ", which is forgotten"
}
