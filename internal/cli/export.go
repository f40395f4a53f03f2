package cli

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/hookledger/hookledger/internal/ahp"
	"github.com/hookledger/hookledger/internal/export"
	"github.com/hookledger/hookledger/projector/sessions"
)

func (a *app) exportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "export SESSION",
		Short: "Write a session as Markdown, such as for a pull request",
		Long: `Write a session to stdout, in one of two formats:

  markdown  A document for a pull request, with prompts, replies, folded tool calls, diffs
            and denials. It is shortened to fit --max-bytes, and home folders become ~.
  ahp       A stream of Agent Host Protocol actions, which import can read back.

` + sessionHelp,
		Example: `  hookledger export --format markdown last --project . | gh pr comment --body-file -
  hookledger export --format markdown 3f2a --max-bytes 0 > session.md
  hookledger export --format ahp 3f2a > session.jsonl`,
		Args:              oneSession,
		ValidArgsFunction: cobra.FixedCompletions([]string{"last"}, cobra.ShellCompDirectiveNoFileComp),
	}
	var (
		f       filter
		options export.MarkdownOptions
		formats = []string{"markdown", "ahp"}
	)
	f.addFlags(a, cmd)
	format := cmd.Flags().String("format", "markdown", "the `FORMAT`: markdown or ahp")
	complete(cmd, "format", formats...)
	cmd.Flags().IntVar(&options.MaxBytes, "max-bytes", export.PullRequest,
		"shorten Markdown to `N` bytes, by default to fit a GitHub comment; 0 for no limit")
	cmd.Flags().BoolVar(&options.KeepPaths, "keep-paths", false, "do not replace home folders with ~ in Markdown")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := refuseEmpty(cmd, "agent", "project", "since", "until"); err != nil {
			return err
		}
		switch {
		case *format != "markdown" && *format != "ahp":
			return usageError(cmd, fmt.Errorf("%w; use markdown or ahp", unknownName("format", *format, formats)))
		case *format == "ahp" && (cmd.Flags().Changed("max-bytes") || options.KeepPaths):
			return usageError(cmd, errors.New("--max-bytes and --keep-paths are for markdown; ahp is always whole and exact"))
		case options.MaxBytes != 0 && options.MaxBytes < export.MinBytes:
			return usageError(cmd, fmt.Errorf("--max-bytes must be at least %d, or 0 for no limit", export.MinBytes))
		}
		h, err := a.openHome()
		if err != nil {
			return err
		}
		among, err := (&sessionFilter{filter: f}).query(a, cmd, h)
		if err != nil {
			return err
		}
		options.Home = h.UserHome()
		return a.exportSession(cmd.Context(), h, args[0], among, *format, options)
	}
	return cmd
}

// exportSession writes the session that a name stands for to stdout.
func (a *app) exportSession(
	ctx context.Context, h *openedHome, name string, among sessions.Filter, format string, options export.MarkdownOptions,
) error {
	out := &watchedWriter{Writer: a.stdout}
	var found, shortened bool
	err := a.readSessions(ctx, h, func(tx *sql.Tx) error {
		if out.written {
			return errors.New("the index was damaged, and the output is incomplete; run the command again")
		}
		s, err := h.findSession(ctx, tx, name, among)
		found = err == nil
		if !found {
			return err
		}
		if err := a.noteNamesakes(ctx, tx, s.Agent, s.ID); err != nil {
			return err
		}
		src := export.Source{Tx: tx, Ledger: h.ledger, Session: s}
		if format == "ahp" {
			return ahp.Export(ctx, out, src)
		}
		shortened, err = export.Markdown(ctx, out, src, options)
		return err
	})
	if err == nil && !found {
		return errNoSessions
	}
	if shortened {
		a.note("shortened to fit %d bytes; --max-bytes 0 writes it all", options.MaxBytes)
	}
	return err
}

// A watchedWriter knows whether it has been written to.
type watchedWriter struct {
	io.Writer
	written bool
}

func (w *watchedWriter) Write(p []byte) (int, error) {
	w.written = true
	return w.Writer.Write(p)
}
