package cli

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/ncruces/go-sqlite3"
	"github.com/spf13/cobra"

	"github.com/hookledger/hookledger/internal/textio"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/projector/sessions"
)

func (a *app) sqlCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "sql QUERY",
		Short: "Run a read-only SQL query on sessions, turns, calls, edits and commits",
		Long: `Run one SELECT in SQLite's dialect. With - as the QUERY, it is read from stdin.
Times are ISO 8601 text in UTC. These are the views that you can query:

` + sessions.DescribeViews(80),
		Example: `  hookledger sql "SELECT agent, count(*) FROM sessions GROUP BY agent"
  hookledger sql --csv "SELECT date(at, 'localtime') AS day, sum(cost_usd) FROM usage GROUP BY day"`,
		ValidArgsFunction: cobra.NoFileCompletions,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("give one query, in quotation marks")
			}
			return nil
		},
	}
	cmd.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		isComment := strings.Contains(err.Error(), ": -- ") || strings.Contains(err.Error(), "\n")
		if isComment {
			err = errors.New("a query that starts with a comment looks like a flag; put -- before it")
		}
		return usageError(cmd, err)
	})
	asJSON := jsonFlag(cmd)
	asCSV := cmd.Flags().Bool("csv", false, "print CSV")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		var out resultWriter = &resultTable{app: a}
		switch {
		case *asJSON && *asCSV:
			return usageError(cmd, errors.New("give --json or --csv, not both"))
		case *asJSON:
			out = &resultJSON{app: a}
		case *asCSV:
			out = newResultCSV(a.stdout)
		}
		text, err := a.readQuery(args[0])
		if err != nil {
			return err
		}
		h, err := a.openHome()
		if err != nil {
			return err
		}
		return a.runSQL(cmd.Context(), h, text, out)
	}
	return cmd
}

func (a *app) readQuery(arg string) (string, error) {
	const maxQuery = 1 << 20
	if arg != "-" {
		return textio.Decode([]byte(arg)), nil
	}
	text, err := io.ReadAll(io.LimitReader(textio.NewReader(a.stdin), maxQuery+1))
	if len(text) > maxQuery {
		return "", errors.New("the query is longer than 1 MiB")
	}
	return string(text), err
}

// runSQL catches no signal: it changes nothing, so Ctrl-C may end it at any point.
func (a *app) runSQL(ctx context.Context, h *openedHome, text string, out resultWriter) error {
	started, mayHoldSecret := false, sync.OnceValue(h.ledger.PredatesRedaction)
	q := &sessions.SQLQuery{
		Text: text, Prices: h.priceList(), Row: out.row,
		Columns: func(names []string) error {
			started = true
			return out.columns(names)
		},
		WholeCommand: func(agent, sessionID, key string) (string, error) {
			events, err := h.ledger.Lookup(ctx, agent, sessionID, key)
			e := events[key]
			if e == nil {
				return "", err
			}
			if mayHoldSecret() {
				normalize.Redactor{}.Envelope(e)
			}
			return e.Data.Tool.Command, nil
		},
	}
	err := a.readSessions(ctx, h, func(tx *sql.Tx) error {
		if started {
			return errors.New("the index was damaged, and has been built again; repeat the query")
		}
		return sessions.RunSQL(ctx, tx, q)
	})
	if started {
		err = errors.Join(err, out.end(err == nil))
	} else if err == nil {
		return errNoSessions
	}
	return explainSQLError(err)
}

func explainSQLError(err error) error {
	if !errors.Is(err, sqlite3.ERROR) {
		return err
	}
	message := strings.TrimPrefix(err.Error(), "sqlite3: SQL logic error: ")
	if strings.HasPrefix(message, "no such table") || strings.HasPrefix(message, "no such column") {
		return fmt.Errorf("%s; hookledger sql --help lists the views and their columns", message)
	}
	return errors.New(message)
}
