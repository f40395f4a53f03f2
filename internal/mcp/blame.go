package mcp

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/hookledger/hookledger/projector/sessions"
)

type blameInput struct {
	File string `json:"file"`
	From int    `json:"from,omitempty" jsonschema:"first line"`
	To   int    `json:"to,omitempty"`
}

// A blameRow is one turn with all its lines. It has none of their text, which the agent can read itself.
type blameRow struct {
	Lines   string `json:"lines"`
	Session string `json:"session"`
	Turn    int    `json:"turn"`
	Agent   string `json:"agent"`
	Date    string `json:"date"`
	Prompt  string `json:"prompt,omitempty"`
}

func blame(ctx context.Context, h Home, in blameInput) (string, error) {
	isBackwards := in.To != 0 && in.To < in.From
	if in.File == "" || min(in.From, in.To) < 0 || isBackwards {
		return "", errors.New("name a file, and give from and to as line numbers, in that order")
	}
	lines, err := h.Blame(ctx, in.File, in.From, in.To)
	if err != nil {
		return "", err
	}
	rows := blameRows(lines)
	if len(rows) == 0 {
		return "No recorded agent wrote these lines.", nil
	}
	reply, n, err := rowData(rows)
	if n < len(rows) {
		reply += " Ask for fewer lines."
	}
	return reply, err
}

func blameRows(lines []sessions.BlamedLine) (rows []*blameRow) {
	const maxRanges = 2000 // bytes
	type turn struct {
		agent, session string
		number         int
	}
	turnOf := func(line sessions.BlamedLine) turn {
		if line.Writer == nil {
			return turn{}
		}
		return turn{line.Agent, line.SessionID, line.Turn}
	}
	byTurn := map[turn]*blameRow{}
	for start, end := 0, 0; start < len(lines); start = end {
		first := lines[start]
		for end < len(lines) && turnOf(lines[end]) == turnOf(first) {
			end++
		}
		if first.Writer == nil {
			continue
		}
		span := strconv.Itoa(first.Line)
		if end-start > 1 {
			span = fmt.Sprintf("%d-%d", first.Line, lines[end-1].Line)
		}
		if row := byTurn[turnOf(first)]; row != nil {
			row.Lines = clip(row.Lines+","+span, maxRanges)
			continue
		}
		date := first.At.Local().Format(time.DateOnly)
		row := &blameRow{span, clip(first.SessionID, maxName), first.Turn, first.Agent, date, clip(first.Prompt, 400)}
		byTurn[turnOf(first)] = row
		rows = append(rows, row)
	}
	return rows
}
