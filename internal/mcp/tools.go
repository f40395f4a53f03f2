package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/when"
	"github.com/hookledger/hookledger/projector/memory"
	"github.com/hookledger/hookledger/projector/sessions"
	"github.com/hookledger/hookledger/taxonomy"
)

const (
	defaultHits = 8
	maxHits     = 25
	maxQuery    = 2000
	maxName     = 200
)

type searchInput struct {
	Query       string `json:"query" jsonschema:"words, or a phrase in quotes"`
	Project     string `json:"project,omitempty"`
	AllProjects bool   `json:"all_projects,omitempty"`
	Agent       string `json:"agent,omitempty" jsonschema:"such as claude or codex"`
	Since       string `json:"since,omitempty" jsonschema:"such as 3d, last week or 2026-01-31"`
	Until       string `json:"until,omitempty" jsonschema:"inclusive"`
	Limit       int    `json:"limit,omitempty"`
}

type hitRow struct {
	Session string `json:"session"`
	Turn    int    `json:"turn"`
	Agent   string `json:"agent"`
	Project string `json:"project,omitempty"`
	Date    string `json:"date"`
	Title   string `json:"title,omitempty"`
	Field   string `json:"field,omitempty"`
	Snippet string `json:"snippet,omitempty"`
}

func search(ctx context.Context, h Home, in searchInput) (string, error) {
	if strings.TrimSpace(in.Query) == "" || in.Limit < 0 {
		return "", errors.New("give a query of some words, and no negative limit")
	}
	q := sessions.Query{
		Text: clip(in.Query, maxQuery), Agent: strings.ToLower(in.Agent), Limit: min(cmp.Or(in.Limit, defaultHits), maxHits),
	}
	span, err := when.Range(clip(in.Since, maxName), clip(in.Until, maxName), time.Now())
	if err != nil {
		return "", err
	}
	q.Since, q.Until = span.Start, span.End
	if !in.AllProjects {
		q.Project = h.Project(in.Project)
	}
	hits, err := h.Search(ctx, q)
	switch {
	case err != nil:
		return "", err
	case len(hits) == 0 && !in.AllProjects:
		return "Nothing matches in this project. all_projects searches the others too.", nil
	case len(hits) == 0:
		return "Nothing matches. Only whole words are found, and tools' output is not searched.", nil
	}
	rows := make([]hitRow, len(hits))
	for i, hit := range hits {
		rows[i] = hitRow{
			clip(hit.SessionID, maxName), hit.Turn, hit.Agent, clip(hit.Project, maxName), hit.StartedAt.Local().Format(time.DateOnly),
			clip(hit.Title, maxName), hit.Field, hit.Snippet,
		}
	}
	reply, _, err := rowData(rows)
	return reply, err
}

type showInput struct {
	Session string `json:"session" jsonschema:"an id, its start, or last, which may be your own"`
	Agent   string `json:"agent,omitempty"`
	Project string `json:"project,omitempty"`
	Turn    int    `json:"turn,omitempty"`
	Offset  int    `json:"offset,omitempty" jsonschema:"steps to skip"`
}

type stepRow struct {
	Kind     taxonomy.Kind    `json:"kind"`
	Subagent string           `json:"subagent,omitempty"`
	Text     string           `json:"text,omitempty"`
	Tool     string           `json:"tool,omitempty"`
	Input    string           `json:"input,omitempty"`
	Output   string           `json:"output,omitempty"`
	Outcome  envelope.Outcome `json:"outcome,omitempty"`
	Error    string           `json:"error,omitempty"`
}

func showSession(ctx context.Context, h Home, in showInput) (string, error) {
	if in.Session == "" || in.Turn < 0 || in.Offset < 0 {
		return "", errors.New("name a session, and give no negative turn or offset")
	}
	among := sessions.Filter{Agent: strings.ToLower(in.Agent)}
	if in.Session == "last" {
		among.Project = h.Project(in.Project)
	}
	if in.Turn == 0 {
		brief, err := h.Brief(ctx, in.Session, among)
		if err != nil {
			return "", err
		}
		return markdownData(brief.Markdown()), nil
	}
	steps, err := h.Turn(ctx, in.Session, among, in.Turn)
	if err != nil {
		return "", err
	}
	var rows []stepRow
	for _, step := range steps[min(in.Offset, len(steps)):] {
		// Escaping can make a byte six, and one row must still fit.
		row := stepRow{Kind: step.Kind, Text: clip(step.Text, 2000), Outcome: step.Outcome, Error: clip(step.Error, 400)}
		row.Subagent = clip(step.Subagent, 60)
		if c := step.Call; c != nil {
			row.Error = cmp.Or(row.Error, clip(c.Veto.Reason, 400))
			row.Tool, row.Output = clip(c.Name, maxName), clip(c.Output, 400)
			row.Input = clip(cmp.Or(c.Command, strings.Join(c.Paths, " "), c.Input), 600)
		}
		rows = append(rows, row)
	}
	reply, n, err := rowData(rows)
	if n < len(rows) {
		reply += fmt.Sprintf(" Ask again with offset %d.", in.Offset+n)
	}
	return reply, err
}

type recallInput struct {
	Query   string `json:"query,omitempty"`
	Project string `json:"project,omitempty"`
}

type noteRow struct {
	ID   string `json:"id"`
	Type string `json:"type"`
	Date string `json:"date"`
	Text string `json:"text"`
}

func recallNotes(ctx context.Context, h Home, in recallInput) (string, error) {
	notes, err := h.Recall(ctx, h.Project(in.Project), clip(in.Query, maxQuery))
	if len(notes) == 0 {
		return "Nothing is remembered about that in this project.", err
	}
	rows := make([]noteRow, len(notes))
	for i, n := range notes {
		rows[i] = noteRow{n.ID, n.Type, n.Date.Format(time.DateOnly), n.Text}
	}
	reply, _, err := rowData(rows)
	return reply, err
}

type rememberInput struct {
	Text    string `json:"text" jsonschema:"one self-contained sentence, with no secrets"`
	Type    string `json:"type,omitempty" jsonschema:"fact, decision, preference or instruction"`
	Project string `json:"project,omitempty"`
}

func remember(ctx context.Context, h Home, in rememberInput) (string, error) {
	p := memory.Proposal{Text: strings.TrimSpace(in.Text), Type: memory.Type(in.Type), Project: h.Project(in.Project), By: memory.ByAgent}
	switch {
	case p.Text == "" || len(p.Text) > memory.MaxText:
		return "", fmt.Errorf("the text has %d bytes; give 1 to %d", len(p.Text), memory.MaxText)
	case p.Type != "" && !slices.Contains(memory.Types(), p.Type):
		return "", fmt.Errorf("the type must be one of %v", memory.Types())
	case len(in.Project) > maxQuery:
		return "", errors.New("that is too long for a project's name")
	}
	m, err := h.Remember(ctx, p)
	switch {
	case err != nil:
		return "", err
	case m.Suggested():
		return fmt.Sprintf("Proposed as %s. No agent is told it until the user accepts it with: hookledger memory review", m.ID), nil
	}
	return fmt.Sprintf("That is known already, as the %s memory %s.", m.Status, m.ID), nil
}
