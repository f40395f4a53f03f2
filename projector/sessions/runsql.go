package sessions

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"github.com/hookledger/hookledger/projector"
	"github.com/hookledger/hookledger/projector/sessions/prices"
)

// ErrNotReadOnly says that a statement would do more than read the views.
var ErrNotReadOnly = errors.New("only a read-only SELECT is allowed: nothing that writes, attaches a file or changes a setting")

// maxQueryMemory bounds what SQLite holds for one query. It sorts in memory, so that nothing private goes to a temporary file.
const maxQueryMemory = 512 << 20

// An SQLQuery is a user's own query on the [Views].
type SQLQuery struct {
	Text   string
	Prices prices.List
	// WholeCommand returns the command in a call's event, of which the index has only the start, or "".
	WholeCommand func(agent, sessionID, key string) (string, error)

	// Columns is called once, and then Row for each row as it is found. A value is nil, an
	// int64, a float64, a string or a []byte. The slice is reused.
	Columns func(names []string) error
	Row     func(values []any) error
}

// RunSQL runs a query on a connection of its own to tx's database, which cannot write.
func RunSQL(ctx context.Context, tx *sql.Tx, q *SQLQuery) (err error) {
	defer recoverOutOfMemory(&err)
	conn, err := projector.OpenReadOnly(sqlite3.WithMaxMemory(ctx, maxQueryMemory), tx)
	if err != nil {
		return err
	}
	defer conn.Close()
	if err := q.setUp(conn); err != nil {
		return err
	}
	conn.SetInterrupt(ctx)
	stmt, err := prepareSelect(conn, q.Text)
	if err != nil {
		return err
	}
	defer stmt.Close()

	names := make([]string, stmt.ColumnCount())
	for i := range names {
		names[i] = stmt.ColumnName(i)
	}
	err = q.Columns(names)
	values := make([]any, len(names))
	for err == nil && stmt.Step() {
		err = stmt.Columns(values...)
		if err == nil {
			err = q.Row(values)
		}
	}
	if errors.Is(stmt.Err(), sqlite3.AUTH) { // a pragma's function is compiled as it runs
		return ErrNotReadOnly
	}
	return errors.Join(err, stmt.Err())
}

// recoverOutOfMemory turns the driver's panic into an error. The driver does not export its value.
func recoverOutOfMemory(err *error) {
	panicked := recover()
	if panicked == nil {
		return
	}
	if fmt.Sprint(panicked) != "sqlite3: out of memory" {
		panic(panicked)
	}
	*err = fmt.Errorf("the query needs more than %d MiB of memory; sort or group fewer rows or columns", maxQueryMemory>>20)
}

func (q *SQLQuery) setUp(conn *sqlite3.Conn) error {
	wholeCommand := func(ctx sqlite3.Context, args ...sqlite3.Value) {
		command, err := q.WholeCommand(args[0].Text(), args[1].Text(), args[2].Text())
		if err != nil {
			ctx.ResultError(err)
		} else if command != "" {
			ctx.ResultText(command)
		}
	}
	err := errors.Join(registerPrices(conn, q.Prices), registerUnpack(conn), conn.CreateFunction("whole_command", 3, 0, wholeCommand))
	for _, view := range Views() {
		err = errors.Join(err, conn.Exec(view.create()))
	}
	return errors.Join(err, conn.Exec(`PRAGMA query_only = on`))
}

// prepareSelect compiles a text that is one statement, which only reads.
func prepareSelect(conn *sqlite3.Conn, text string) (*sqlite3.Stmt, error) {
	refused := false
	err := conn.SetAuthorizer(func(action sqlite3.AuthorizerActionCode, pragma, function, _, _ string) sqlite3.AuthorizerReturnCode {
		if onlyReads(action, pragma, function) {
			return sqlite3.AUTH_OK
		}
		refused = true
		return sqlite3.AUTH_DENY
	})
	if err != nil {
		return nil, err
	}
	stmt, rest, err := conn.Prepare(text)
	switch {
	case refused, err != nil && triesToWrite(text, err):
		err = ErrNotReadOnly
	case err != nil:
	case stmt == nil:
		err = errors.New("the query is empty")
	case !stmt.ReadOnly():
		err = ErrNotReadOnly
	case stmt.BindCount() > 0:
		err = errors.New("the query has a parameter, such as ? or $NAME; write its value in its place")
	case hasStatement(conn, rest):
		err = errors.New("give one statement at a time")
	default:
		return stmt, nil
	}
	_ = stmt.Close() // which takes nil
	return nil, err
}

func onlyReads(action sqlite3.AuthorizerActionCode, pragma, function string) bool {
	switch action {
	case sqlite3.AUTH_SELECT, sqlite3.AUTH_READ, sqlite3.AUTH_RECURSIVE:
		return true
	case sqlite3.AUTH_FUNCTION:
		return function != "load_extension"
	case sqlite3.AUTH_PRAGMA:
		return strings.EqualFold(pragma, "table_info")
	default:
		return false
	}
}

// triesToWrite is for the statements that SQLite finds fault with before it asks the authorizer.
func triesToWrite(text string, err error) bool {
	startsAsWrite := regexp.MustCompile(`(?i)^\s*(alter|create|delete|drop|insert|replace|update)\b`).MatchString(text)
	return startsAsWrite || strings.Contains(err.Error(), "cannot modify") || strings.Contains(err.Error(), "load_extension")
}

func hasStatement(conn *sqlite3.Conn, text string) bool {
	stmt, _, err := conn.Prepare(text)
	_ = stmt.Close()
	return stmt != nil || err != nil
}

// DescribeViews lists each view with its columns, in lines of at most width characters.
func DescribeViews(width int) string {
	var lines []string
	for _, view := range Views() {
		line := fmt.Sprintf("  %-9s", view.Name)
		for _, c := range view.Columns {
			if len(line)+len(c.Name) >= width {
				lines, line = append(lines, line), fmt.Sprintf("  %-9s", "")
			}
			line += " " + c.Name
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}
