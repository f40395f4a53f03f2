package cli

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/hookledger/hookledger/internal/privacy"
	"github.com/hookledger/hookledger/internal/when"
	"github.com/hookledger/hookledger/normalize"
)

func (a *app) pauseCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "pause",
		Short: "Stop recording, for a while or until you resume",
		Long: `Stop recording, in all agents, for a while or until hookledger resume.

The veto still stops dangerous commands, and copies of deleted files are still kept.
Nothing is learned or recalled during a pause.`,
		Example: `  hookledger pause
  hookledger pause --for 1h`,
	}
	length := cmd.Flags().String("for", "", "resume after this `DURATION`: 30m, 1h, 2d (default: until hookledger resume)")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		until, ends := time.Time{}, "you run hookledger resume"
		if cmd.Flags().Changed("for") {
			lasts, err := when.ParseLength(*length)
			if err != nil {
				return usageError(cmd, fmt.Errorf("--for: %w", err))
			}
			until = lasts.After(a.now())
			ends = until.Format(time.DateTime)
		}
		h, err := a.findHome()
		if err != nil {
			return err
		}
		if err := privacy.Pause(h.Dir, a.now(), until); err != nil {
			return err
		}
		a.say("Capture is paused until %s. The veto stays on.", ends)
		return nil
	}
	return cmd
}

func (a *app) resumeCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "resume",
		Short:   "Start recording again after a pause",
		Example: "  hookledger resume",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return fmt.Errorf("it ends a pause, and takes no arguments; to reopen a session, run: %s",
					normalize.ShellJoin("hookledger", "continue", args[0]))
			}
			return nil
		},
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(*cobra.Command, []string) error {
			h, err := a.findHome()
			if err != nil {
				return err
			}
			_, paused := h.Paused(a.now())
			if err := privacy.Resume(h.Dir, a.now()); err != nil {
				return err
			}
			if paused {
				a.say("Capture has resumed.")
			} else {
				a.say("Capture was not paused.")
			}
			return nil
		},
	}
}
