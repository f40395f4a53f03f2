package docs

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hookledger/hookledger/adapters/builtin"
	"github.com/hookledger/hookledger/projector/sessions"
)

func TestTheCommandsOfContinue(t *testing.T) {
	table := "| Agent | Reopens with | Starts with |\n|---|---|---|\n"
	for _, a := range builtin.Adapters() {
		if a.Terminal == nil {
			continue
		}
		id := "ID"
		if a.Terminal.Key != nil {
			id = "KEY"
		}
		resume, start := a.Terminal.ResumeCommand(id, "PROFILE"), a.Terminal.StartCommand("TIME", "PROMPT")
		table += fmt.Sprintf("| `%s` | `%s` | `%s` |\n", a.Name, strings.Join(resume, " "), strings.Join(start, " "))
	}
	checkGenerated(t, "reference/continue.md", table)
}

func TestEveryColumnOfSQLIsDocumented(t *testing.T) {
	_, views, _ := strings.Cut(read(t, "reference/sql.md"), "## Views")
	common, _, _ := strings.Cut(views, "| View |")
	for _, view := range sessions.Views() {
		_, row, _ := strings.Cut(views, "\n| "+code(view.Name)+" |")
		row, _, _ = strings.Cut(row, "\n")
		for _, column := range view.Columns {
			if !strings.Contains(common+row, code(column.Name)) {
				t.Errorf("sql.md lacks %s.%s", view.Name, column.Name)
			}
		}
	}
}
