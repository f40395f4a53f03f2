package export

import (
	"slices"
	"strings"
)

const (
	cellBars = "|│┃║"
	// junctions are what a table's border has, and a plain rule does not.
	junctions = cellBars + "+┌┬┐├┼┤└┴┘╭╮╰╯┏┳┓┡╇┩┣╋┫┗┻┛╔╦╗╠╬╣╚╩╝╞╪╡"
	dashes    = "-=─━═"
)

// withoutTables returns a text without its tables, whether they are Markdown or drawn with lines.
func withoutTables(text string) string {
	return replaceTables(text, func([]string) string { return "\n" })
}

// withTablesAsLists writes each table so that it can be read on one line, as in "Name, Size; a.go, 3;".
func withTablesAsLists(text string) string {
	return replaceTables(text, func(lines []string) string {
		var list strings.Builder
		for _, line := range lines {
			var cells []string
			for cell := range strings.FieldsFuncSeq(line, isCellBar) {
				cells = append(cells, strings.TrimSpace(cell))
			}
			cells = slices.DeleteFunc(cells, func(cell string) bool { return cell == "" })
			if len(cells) > 0 && !isBorder(line) {
				list.WriteString(strings.Join(cells, ", ") + ";\n")
			}
		}
		return list.String()
	})
}

// replaceTables goes by lines and not by a Markdown parser, since agents also put tables in code blocks.
func replaceTables(text string, replace func(lines []string) string) string {
	var out strings.Builder
	lines := slices.Collect(strings.Lines(text))
	for len(lines) > 0 {
		n := tableLength(lines)
		if n == 0 {
			out.WriteString(lines[0])
		} else {
			out.WriteString(replace(lines[:n]))
		}
		lines = lines[max(n, 1):]
	}
	return out.String()
}

// tableLength returns how many of the first lines are a table.
func tableLength(lines []string) int {
	first := strings.TrimSpace(lines[0])
	isFramedRow := strings.IndexFunc(first, isCellBar) == 0 && len(strings.FieldsFunc(first, isCellBar)) > 1 &&
		strings.TrimRight(first, cellBars) != first
	isHeader := strings.ContainsAny(first, cellBars) && len(lines) > 1 && isBorder(lines[1])
	if !isFramedRow && !isHeader && !isBorder(first) {
		return 0
	}
	end := slices.IndexFunc(lines, func(line string) bool { return !strings.ContainsAny(line, cellBars) && !isBorder(line) })
	if end < 0 {
		return len(lines)
	}
	return end
}

func isCellBar(r rune) bool { return strings.ContainsRune(cellBars, r) }

func isBorder(line string) bool {
	isOnlyDrawn := strings.Trim(line, junctions+dashes+": \t\r\n") == ""
	return isOnlyDrawn && strings.ContainsAny(line, junctions) && strings.ContainsAny(line, dashes)
}
