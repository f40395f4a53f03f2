package sessions

import (
	"bytes"
	"database/sql"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/hookledger/hookledger/projector"
)

// A column ties a table's column to a field, for both writing and reading. Empty
// text, an empty list and the zero time are stored as NULL.
type column struct {
	name string
	// field is a *string, *int, *int64, **int64, *bool, *time.Time (stored as Unix
	// milliseconds), *[]byte, or *[]string or *[]int (stored as a JSON array). The last is only written.
	field any
}

// value returns what to store.
func (c *column) value() any {
	switch field := c.field.(type) {
	case *string:
		if *field != "" {
			return *field
		}
	case *int:
		return *field
	case *int64:
		return *field
	case **int64:
		if *field != nil {
			return **field
		}
	case *bool:
		return *field
	case *time.Time:
		if !field.IsZero() {
			return field.UnixMilli()
		}
	case *[]byte:
		return *field
	case *[]string:
		if len(*field) > 0 {
			array, _ := json.Marshal(*field) // strings always can be
			return string(array)
		}
	case *[]int:
		if len(*field) > 0 {
			array, _ := json.Marshal(*field) // numbers always can be
			return string(array)
		}
	default:
		panic(fmt.Sprintf("column %s cannot store a %T", c.name, field))
	}
	return nil
}

// Scan implements sql.Scanner. NULL leaves the field as it is.
func (c *column) Scan(value any) error {
	if value == nil {
		return nil
	}
	text, isText := value.(string)
	number, fits := value.(int64)
	switch field := c.field.(type) {
	case *string:
		*field, fits = text, isText
	case *int:
		*field = int(number)
	case *int64:
		*field = number
	case **int64:
		*field = new(number)
	case *bool:
		*field = number != 0
	case *time.Time:
		*field = fromMillis(number)
	case *[]byte:
		var blob []byte
		blob, fits = value.([]byte)
		*field = bytes.Clone(blob)
	case *[]string:
		fits = json.Unmarshal([]byte(text), field) == nil
	}
	if !fits {
		return fmt.Errorf("%w: column %s holds a %T", projector.ErrCorrupt, c.name, value)
	}
	return nil
}

// A scanner is an sql.Row or sql.Rows.
type scanner interface{ Scan(...any) error }

// scan reads a row into columns, and what follows them into more.
func scan(row scanner, columns []column, more ...any) error {
	targets := make([]any, 0, len(columns)+len(more))
	for i := range columns {
		targets = append(targets, &columns[i])
	}
	return row.Scan(append(targets, more...)...)
}

// appendRows returns a visitor of rows that scans each into a new item of a list.
func appendRows[T any](list *[]T, columns func(*T) []column) func(*sql.Rows) error {
	return func(rows *sql.Rows) error {
		var item T
		err := scan(rows, columns(&item))
		*list = append(*list, item)
		return err
	}
}

// names lists the columns for a statement.
func names(columns []column) string { return formatNames("%s", columns) }

// formatNames is names with each one put through a format, such as "sum(%s)".
func formatNames(format string, columns []column) string {
	list := make([]string, len(columns))
	for i, c := range columns {
		list[i] = fmt.Sprintf(format, c.name)
	}
	return strings.Join(list, ", ")
}

func fromMillis(ms int64) time.Time { return time.UnixMilli(ms).UTC() }
