package cli

import (
	"context"
	"database/sql"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/hookledger/hookledger/internal/export"
	"github.com/hookledger/hookledger/projector/memory"
	"github.com/hookledger/hookledger/projector/sessions"
)

func (a *app) handoffCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "handoff SESSION",
		Short: "Print a summary of a session to give to another agent",
		Long: `Print a short Markdown summary of a session for the next agent: the goal, the
decisions, the files touched, the failing commands, and where it stopped.
hookledger continue --in AGENT starts that agent with it.

` + sessionHelp,
		Example: `  codex "$(hookledger handoff last --project . --agent claude)"
  hookledger handoff 3f2a > HANDOFF.md`,
		Args:              oneSession,
		ValidArgsFunction: cobra.FixedCompletions([]string{"last"}, cobra.ShellCompDirectiveNoFileComp),
	}
	var f filter
	f.addFlags(a, cmd)
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := refuseEmpty(cmd, "agent", "project", "since", "until"); err != nil {
			return err
		}
		h, err := a.openHome()
		if err != nil {
			return err
		}
		among, err := (&sessionFilter{filter: f}).query(a, cmd, h)
		if err != nil {
			return err
		}
		brief, err := a.readBrief(cmd.Context(), h, args[0], among)
		if err != nil {
			return err
		}
		if *asJSON {
			return a.printJSON(brief)
		}
		fmt.Fprint(a.stdout, brief.Markdown())
		return nil
	}
	return cmd
}

func (a *app) readBrief(ctx context.Context, h *openedHome, name string, among sessions.Filter) (brief *export.Brief, err error) {
	m := a.newMemories(h)
	if err := a.loadMemory(ctx, m, nil); err != nil {
		a.note("warning: the user's decisions are left out: %v", err)
		m.Store = &memory.Store{}
	}
	err = a.readSessions(ctx, h, func(tx *sql.Tx) error {
		s, err := h.findSession(ctx, tx, name, among)
		if err == nil {
			brief, err = export.ReadBrief(ctx, export.Source{Tx: tx, Ledger: h.ledger, Session: s}, m.Memories)
		}
		return err
	})
	if err == nil && brief == nil {
		err = errNoSessions
	}
	return brief, err
}
