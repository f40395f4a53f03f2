package projector

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"strings"
	"unicode"
)

// Statements prepares each query once in a transaction, whose end closes them.
type Statements struct {
	ctx      context.Context
	tx       *sql.Tx
	prepared map[string]*sql.Stmt
}

// NewStatements returns those of a transaction that ends with ctx.
func NewStatements(ctx context.Context, tx *sql.Tx) *Statements {
	// The transaction watches ctx, so its statements need not.
	return &Statements{ctx: context.WithoutCancel(ctx), tx: tx, prepared: map[string]*sql.Stmt{}}
}

func (s *Statements) prepare(query string) (*sql.Stmt, error) {
	if stmt := s.prepared[query]; stmt != nil {
		return stmt, nil
	}
	stmt, err := s.tx.PrepareContext(s.ctx, query)
	s.prepared[query] = stmt
	return stmt, err
}

// EachRow runs a query, and calls visit for each row. visit must not run the same query.
func (s *Statements) EachRow(visit func(*sql.Rows) error, query string, args ...any) error {
	stmt, err := s.prepare(query) //nolint:sqlclosecheck // see Statements
	if err != nil {
		return err
	}
	rows, err := stmt.QueryContext(s.ctx, args...)
	if err != nil {
		return err
	}
	return VisitRows(rows, visit)
}

// A Writer changes tables in one transaction. Like a bufio.Writer, it keeps its
// first error and does nothing after that, and must be flushed at the end.
type Writer struct {
	// Err is the first error. Setting it stops the Writer too.
	Err error

	statements *Statements
	inserts    map[string]*insert  // by statement
	waiting    map[string]*insert  // by table
	words      map[string][]string // by statement
}

// NewWriter returns a Writer for a transaction that ends with ctx.
func NewWriter(ctx context.Context, tx *sql.Tx) *Writer {
	return &Writer{
		statements: NewStatements(ctx, tx),
		inserts:    map[string]*insert{}, waiting: map[string]*insert{}, words: map[string][]string{},
	}
}

// Exec runs a statement, and reports whether it changed a row.
func (w *Writer) Exec(query string, args ...any) (changed bool) {
	w.flushTablesOf(query)
	return w.exec(query, args)
}

func (w *Writer) exec(query string, args []any) (changed bool) {
	if w.Err != nil {
		return false
	}
	stmt, err := w.statements.prepare(query) //nolint:sqlclosecheck // see Statements
	if err != nil {
		w.Err = err
		return false
	}
	result, err := stmt.ExecContext(w.statements.ctx, args...)
	if err != nil {
		w.Err = err
		return false
	}
	rows, err := result.RowsAffected()
	w.Err = err
	return rows > 0
}

// Read runs a query, and calls visit for each row. visit must not use the Writer.
func (w *Writer) Read(visit func(*sql.Rows) error, query string, args ...any) {
	w.flushTablesOf(query)
	if w.Err == nil {
		w.Err = w.statements.EachRow(visit, query, args...)
	}
}

// Get reads one value, and reports whether there was a row.
func (w *Writer) Get(value any, query string, args ...any) (found bool) {
	w.Read(func(rows *sql.Rows) error {
		found = true
		if err := rows.Scan(value); err != nil {
			return err
		}
		return ErrStop
	}, query, args...)
	return found && w.Err == nil
}

// rowsAtOnce share one statement, which takes a third less time than one for each.
const rowsAtOnce = 32

// An insert is a statement that adds a row, with the values of the rows that wait for it.
type insert struct {
	table, one, many string
	values           []any
	rows             int
}

var errNotInsert = errors.New(`the statement has no "INTO table" and "VALUES (?, ...)"`)

func parseInsert(query string) (*insert, error) {
	head, rest, _ := strings.Cut(query, " VALUES (")
	parameters, tail, hasValues := strings.Cut(rest, ")")
	_, target, _ := strings.Cut(head, "INTO ")
	table, _, _ := strings.Cut(target, " ")
	if !hasValues || table == "" || strings.Trim(parameters, "?, ") != "" {
		return nil, errNotInsert
	}
	row := "(" + parameters + ")"
	return &insert{table: table, one: query, many: head + " VALUES " + strings.Repeat(row+", ", rowsAtOnce-1) + row + tail}, nil
}

// Insert is Exec for an INSERT or REPLACE of one row, whose only parameters are its
// VALUES. The row may wait for others until a statement names its table, or until Flush.
// So what a trigger or a view makes of it can be seen only after Flush.
func (w *Writer) Insert(query string, values ...any) {
	in := w.inserts[query]
	if in == nil && w.Err == nil {
		in, w.Err = parseInsert(query)
		w.inserts[query] = in
	}
	if w.Err != nil {
		return
	}
	if w.waiting[in.table] != in {
		w.flushTable(in.table)
		w.waiting[in.table] = in
	}
	in.values = append(in.values, values...)
	in.rows++
	if in.rows == rowsAtOnce {
		w.exec(in.many, in.values)
		in.values, in.rows = in.values[:0], 0
	}
}

// Flush writes the rows that are waiting, and returns Err.
func (w *Writer) Flush() error {
	for table := range w.waiting {
		w.flushTable(table)
	}
	return w.Err
}

func (w *Writer) flushTablesOf(query string) {
	if len(w.waiting) == 0 {
		return
	}
	if w.words[query] == nil {
		endsWord := func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
		w.words[query] = strings.FieldsFunc(query, endsWord)
	}
	for _, word := range w.words[query] {
		w.flushTable(word)
	}
}

func (w *Writer) flushTable(table string) {
	in := w.waiting[table]
	if in == nil {
		return
	}
	delete(w.waiting, table)
	if in.rows > 0 {
		for row := range slices.Chunk(in.values, len(in.values)/in.rows) {
			w.exec(in.one, row)
		}
	}
	in.values, in.rows = in.values[:0], 0
}
