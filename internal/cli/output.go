package cli

import (
	"encoding/json"
	"fmt"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/rawjson"
	"github.com/hookledger/hookledger/internal/textx"
)

const cellWidth = 100

func jsonFlag(cmd *cobra.Command) *bool {
	return cmd.Flags().Bool("json", false, "print JSON Lines")
}

func printEach[T any](a *app, rows []T) (err error) {
	for i := 0; err == nil && i < len(rows); i++ {
		err = a.printJSON(&rows[i])
	}
	return err
}

// printJSON writes one line of JSON. Its times are written as an envelope's are,
// so that a script can compare them as text.
func (a *app) printJSON(v any) error {
	b, err := json.Marshal(v)
	if err != nil {
		return err
	}
	return a.printLine(rawjson.Rewrite(rawjson.View(b), func(s rawjson.Scalar) string {
		if !s.IsName && isTimeField(s.Name) {
			if t, err := time.Parse(time.RFC3339, s.Text); err == nil {
				return t.UTC().Format(envelope.TimeLayout)
			}
		}
		return s.Text
	}))
}

func isTimeField(name string) bool { return name == "at" || strings.HasSuffix(name, "_at") }

// printLine writes a JSON document as a line, with every control character escaped.
func (a *app) printLine(doc string) error {
	b, err := rawjson.Repair(nil, doc, 1024)
	if err == nil {
		_, err = a.stdout.Write(append(b, '\n'))
	}
	return err
}

// A table lines up its columns. Each cell becomes one short, printable line.
type table struct {
	w      *tabwriter.Writer
	header []string
	rows   int
}

func (a *app) newTable(header ...string) *table {
	return &table{w: tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0), header: header}
}

// add adds a row. A table with no rows prints nothing.
func (t *table) add(cells ...string) {
	t.rows++
	if t.rows == 1 && len(t.header) > 0 {
		fmt.Fprintln(t.w, strings.Join(t.header, "\t"))
	}
	for i := range cells {
		cells[i] = textx.OneLine(cells[i], cellWidth)
	}
	fmt.Fprintln(t.w, strings.Join(cells, "\t"))
}

func (t *table) flush() error { return t.w.Flush() }

func (a *app) minute(t time.Time) string { return t.In(a.now().Location()).Format("2006-01-02 15:04") }
