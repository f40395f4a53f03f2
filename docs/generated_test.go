package docs

import (
	"flag"
	"os"
	"regexp"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the generated parts of the reference")

// generatedPart matches the text between two markers, as its first group.
var generatedPart = regexp.MustCompile(`(?s)<!-- generated[^\n]*-->\n(.*?)<!-- end -->\n`)

// checkGenerated compares the generated parts of a reference page with want, in order.
func checkGenerated(t *testing.T, name string, want ...string) {
	t.Helper()
	path := "reference/" + name
	page := read(t, path)
	parts := generatedPart.FindAllStringSubmatchIndex(page, -1)
	if len(parts) != len(want) {
		t.Fatalf("%s has %d generated parts; want %d", path, len(parts), len(want))
	}
	var fresh strings.Builder
	copied := 0
	for i, part := range parts {
		fresh.WriteString(page[copied:part[2]] + want[i])
		copied = part[3]
	}
	fresh.WriteString(page[copied:])
	switch {
	case fresh.String() == page:
	case *update:
		if err := os.WriteFile(path, []byte(fresh.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	default:
		t.Errorf("%s does not match the code; run go test ./docs -update", path)
	}
}

// A table is a header and rows of Markdown cells.
type table [][]string

func (rows *table) add(cells ...string) {
	for i, cell := range cells {
		cells[i] = strings.ReplaceAll(cell, "|", `\|`)
	}
	*rows = append(*rows, cells)
}

func (rows table) String() string {
	var b strings.Builder
	for i, row := range rows {
		b.WriteString("| " + strings.Join(row, " | ") + " |\n")
		if i == 0 {
			b.WriteString(strings.Repeat("|---", len(row)) + "|\n")
		}
	}
	return strings.ReplaceAll(b.String(), "|  |", "| |")
}

// described completes each row with the last cell that the page has for it, which a person
// writes. The code decides which rows there are, and one without a description fails the test.
func (rows table) described(t *testing.T, name string) string {
	t.Helper()
	descriptions := map[string]string{}
	for _, part := range generatedPart.FindAllStringSubmatch(read(t, "reference/"+name), -1) {
		if !strings.HasPrefix(part[1], "| "+rows[0][0]+" |") {
			continue
		}
		for line := range strings.Lines(part[1]) {
			cells := strings.Split(strings.TrimSuffix(line, " |\n"), " |")
			descriptions[strings.TrimPrefix(cells[0], "| ")] = strings.TrimSpace(cells[len(cells)-1])
		}
	}
	complete := table{rows[0]}
	for _, row := range rows[1:] {
		description := descriptions[row[0]]
		if description == "" {
			t.Errorf("reference/%s does not describe %s; run go test ./docs -update, and fill in its last column", name, row[0])
		}
		complete = append(complete, append(row, description))
	}
	return complete.String()
}

func code(names ...string) string { return "`" + strings.Join(names, "`, `") + "`" }
