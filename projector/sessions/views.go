package sessions

import (
	"fmt"
	"strings"
)

// A View is a table as the sql command shows it. Unlike the index's own tables, it is documented.
type View struct {
	Name    string
	Columns []ViewColumn
	from    string
}

// A ViewColumn is a column of a View.
type ViewColumn struct{ Name, expression string }

// create returns the statement that makes the view, which hides any table of its name.
func (v *View) create() string {
	columns := make([]string, len(v.Columns))
	for i, c := range v.Columns {
		columns[i] = c.expression + ` AS "` + c.Name + `"`
	}
	statement := `CREATE TEMP VIEW ` + v.Name + ` AS SELECT ` + strings.Join(columns, ", ") + ` FROM ` + v.from + ` WHERE s.listed`
	// The expressions that List shares name the table that the view now hides.
	return strings.NewReplacer(" FROM sessions ", " FROM main.sessions ", " JOIN sessions ", " JOIN main.sessions ").Replace(statement)
}

func (v *View) add(name, expression string) *View {
	v.Columns = append(v.Columns, ViewColumn{name, expression})
	return v
}

// copy adds the columns with these names of a row, as they are.
func (v *View) copy(row, names string) *View {
	for name := range strings.FieldsSeq(names) {
		v.add(name, row+"."+name)
	}
	return v
}

// time adds a time, written as in an envelope.
func (v *View) time(name, millis string) *View {
	return v.add(name, `strftime('%Y-%m-%dT%H:%M:%fZ', `+millis+` / 1000.0, 'unixepoch')`)
}

// cost adds the cost of the rows that a FROM clause gives.
func (v *View) cost(model, from string) *View {
	usd, unpriced := priceCalls(model + `, tier, band, reported, ` + names(new(tokens).columns()))
	v.add("cost_usd", `(SELECT round(total(`+usd+`), 9) `+from+`)`)
	return v.add("unpriced_tokens", `(SELECT coalesce(sum(`+unpriced+`), 0) `+from+`)`)
}

// newView starts a view of the rows x of a table, each with its session s.
func newView(table string) *View {
	v := &View{Name: table, from: `main.` + table + ` x JOIN sessions s ON s.id = x.session`}
	return v.copy("s", "session_id agent project user")
}

// newStepView is newView for rows that have a turn and a time.
func newStepView(table string) *View {
	v := newView(table).add("turn", `nullif(x.turn, 0)`)
	v.add("turn_id", `(SELECT turn_id FROM main.turns WHERE session = x.session AND number = x.turn)`)
	return v.time("at", "x.at")
}

const tokenNames = "input_tokens output_tokens cache_read_tokens cache_write_tokens"

// Views returns the views that [RunSQL] offers.
func Views() []*View {
	return []*View{sessionsView(), turnsView(), callsView(), editsView(), commitsView(), usageView()}
}

func sessionsView() *View {
	v := &View{Name: "sessions", from: `sessions s`}
	v.copy("s", "session_id agent project user")
	v.add("parent_session_id", `nullif(`+parentOf+`, '')`)
	v.copy("s", "forked_from title cwd branch machine platform model headless")
	v.time("started_at", "s.started_at").time("last_active_at", "s.active_at").time("ended_at", "s.ended_at")
	v.copy("s", "turns tool_calls failed_calls")
	v.add("denied_calls", `s.denied_calls + `+subagentDenials).add("subagent_denied_calls", subagentDenials)
	v.copy("s", "tool_ms "+tokenNames)
	return v.cost(`model`, `FROM activity INDEXED BY activity_by_session WHERE session = s.id AND tool = ''`)
}

func turnsView() *View {
	v := newView("turns").add("turn", "x.number").copy("x", "turn_id")
	v.time("started_at", "x.started_at").time("ended_at", "x.ended_at")
	v.copy("x", "outcome").add("model", `coalesce(x.model, s.first_model)`)
	ofRow := strings.NewReplacer("t.", "x.")
	prompt := ofRow.Replace(turnPrompt)
	v.add("prompt", prompt).add("typed", `iif(x.generated, NULL, coalesce(x.typed, `+prompt+`))`)
	v.add("response", ofRow.Replace(turnResponse)).copy("x", "tool_calls failed_calls denied_calls tool_ms "+tokenNames)
	return v.cost(`coalesce(model, s.first_model)`, `FROM main.usage INDEXED BY usage_by_turn WHERE session = x.session AND turn = x.number`)
}

func callsView() *View {
	v := newStepView("calls").copy("x", "step call_id subagent_id")
	v.add("tool", `coalesce(x.tool, '`+unnamedTool+`')`).copy("x", "class")
	wasShortened := fmt.Sprintf(`octet_length(x.command) >= %d`, maxCommand)
	v.add("command", `iif(`+wasShortened+`, coalesce(whole_command(s.agent, s.session_id, x.key), x.command), x.command)`)
	v.add("path", `x.paths ->> 0`)
	return v.copy("x", "paths input outcome exit_code duration_ms output error veto_rule veto_decision")
}

func editsView() *View {
	return newStepView("edits").copy("x", "step path in_project moved_from change added removed")
}

func commitsView() *View {
	v := newStepView("commits").copy("x", "step hash subject branch action")
	return v.add("amended", `coalesce(`+strings.ReplaceAll(isAmended, " FROM commits ", " FROM main.commits ")+`, 0)`)
}

func usageView() *View {
	const model = `coalesce(x.model, s.first_model)`
	usd, unpriced := priceCalls(model + `, x.tier, x.band, x.reported, ` + formatNames("x.%s", new(tokens).columns()))
	return newStepView("usage").add("model", model).copy("x", tokenNames).add("cost_usd", usd).add("unpriced_tokens", unpriced)
}
