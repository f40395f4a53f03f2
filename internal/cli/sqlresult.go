package cli

import (
	"encoding/csv"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/hookledger/hookledger/internal/textx"
)

// A resultWriter prints the result of a query as it comes.
type resultWriter interface {
	columns(names []string) error
	row(values []any) error
	// end prints what is held back. complete is false if the query failed on the way.
	end(complete bool) error
}

// cellText writes a value. NULL is empty, and a BLOB is in hexadecimal.
func cellText(value any) string {
	switch value := value.(type) {
	case nil:
		return ""
	case []byte:
		return hex.EncodeToString(value)
	case float64:
		return strconv.FormatFloat(value, 'g', 15, 64) // as SQLite does, which hides the noise of a sum
	}
	return fmt.Sprint(value)
}

// rowsPerTable is how many rows are lined up together, so that a long result streams.
const rowsPerTable = 1000

type resultTable struct {
	app   *app
	table *table
}

func (t *resultTable) columns(names []string) error {
	header := make([]string, len(names))
	for i, name := range names {
		header[i] = textx.OneLine(name, cellWidth)
	}
	t.table = t.app.newTable(header...)
	return nil
}

func (t *resultTable) row(values []any) error {
	cells := make([]string, len(values))
	for i, value := range values {
		cells[i] = cellText(value)
	}
	t.table.add(cells...)
	if t.table.rows%rowsPerTable == 0 {
		return t.table.flush()
	}
	return nil
}

func (t *resultTable) end(complete bool) error {
	if complete && t.table.rows == 0 {
		t.app.note("no rows")
	}
	return t.table.flush()
}

type resultJSON struct {
	app  *app
	keys []string // each as JSON
}

// columns numbers a repeated name, since an object would keep only one of its values.
func (j *resultJSON) columns(names []string) error {
	var taken []string
	for _, name := range names {
		unique := name
		for n := 2; slices.Contains(taken, unique); n++ {
			unique = name + "_" + strconv.Itoa(n)
		}
		taken = append(taken, unique)
		j.keys = append(j.keys, jsonValue(unique))
	}
	return nil
}

func (j *resultJSON) row(values []any) error {
	members := make([]string, len(values))
	for i, value := range values {
		members[i] = j.keys[i] + ":" + jsonValue(value)
	}
	return j.app.printLine("{" + strings.Join(members, ",") + "}")
}

func (*resultJSON) end(bool) error { return nil }

func jsonValue(value any) string {
	switch v := value.(type) {
	case []byte:
		value = cellText(v)
	case float64:
		if math.IsInf(v, 0) {
			value = nil
		}
	}
	text, _ := json.Marshal(value) //nolint:errchkjson // text, a finite number and nil always can be
	return string(text)
}

type resultCSV struct{ w *csv.Writer }

func newResultCSV(w io.Writer) resultCSV { return resultCSV{csv.NewWriter(w)} }

func (c resultCSV) columns(names []string) error {
	header := make([]any, len(names))
	for i, name := range names {
		header[i] = name
	}
	return c.row(header)
}

func (c resultCSV) row(values []any) error {
	cells := make([]string, len(values))
	for i, value := range values {
		cells[i] = cellText(value)
		if _, isText := value.(string); isText {
			cells[i] = spreadsheetText(cells[i])
		}
	}
	return c.w.Write(cells)
}

func (c resultCSV) end(bool) error {
	c.w.Flush()
	return c.w.Error()
}

// spreadsheetText puts an apostrophe before a text that a spreadsheet would take for a formula.
func spreadsheetText(text string) string {
	isInvisible := func(r rune) bool { return unicode.IsSpace(r) || unicode.In(r, unicode.Cc, unicode.Cf) }
	startsFormula := strings.IndexAny(strings.TrimLeftFunc(text, isInvisible), "=+-@＝＋－＠") == 0
	_, err := strconv.ParseFloat(text, 64)
	isNegativeNumber := err == nil && strings.Trim(text, ".0123456789") == "-"
	if startsFormula && !isNegativeNumber || strings.IndexAny(text, "\t\r") == 0 {
		text = "'" + text
	}
	return textx.Printable(text)
}
