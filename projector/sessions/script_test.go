package sessions_test

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/projector"
	"github.com/hookledger/hookledger/projector/sessions"
	"github.com/hookledger/hookledger/sinks"
	"github.com/hookledger/hookledger/taxonomy"
)

var epoch = time.Date(2026, 3, 1, 9, 0, 0, 0, time.UTC)

// script makes an event of each line: a kind, and then name=value fields. The
// events are a second apart, unless at= gives the second.
func script(text string) (events []envelope.HookEventEnvelope) {
	for line := range strings.Lines(strings.TrimSpace(text)) {
		words, n := strings.Fields(line), len(events)+1
		e := envelope.HookEventEnvelope{
			SchemaVersion: 1, ID: fmt.Sprintf("%026d", n), IdempotencyKey: fmt.Sprintf("%032x", n), Origin: "here", Seq: int64(n),
			Kind: taxonomy.Kind(words[0]), Agent: "claude", SessionID: "s", OccurredAt: epoch.Add(time.Duration(n) * time.Second), CapturedAt: epoch,
		}
		d, tool := &e.Data, &e.Data.Tool
		if strings.HasPrefix(words[0], "tool.") {
			tool.Name, tool.Class = "Bash", taxonomy.ClassShell
		}
		texts := map[string]*string{
			"agent": &e.Agent, "session": &e.SessionID, "turn": &e.TurnID, "sub": &e.SubagentID, "parent": &e.ParentSessionID,
			"user": &e.User, "via": &e.Via, "origin": &e.Origin, "project": &e.Project, "cwd": &e.Cwd, "top": &e.Git.Worktree, "branch": &e.Git.Branch,
			"model": &e.Routing.Model, "platform": &e.Routing.Platform, "prompt": &d.Prompt, "reply": &d.Response, "title": &d.Title,
			"typed": &d.Typed, "reason": &d.Reason, "type": &d.AgentType, "error": &d.Error.Message, "outcome": (*string)(&d.Outcome),
			"id": &tool.CallID, "run": &tool.Command, "result": (*string)(&tool.Outcome), "veto": &d.Veto.Rule,
			"decision": (*string)(&d.Veto.Decision),
		}
		for _, word := range words[1:] {
			name, value, _ := strings.Cut(word, "=")
			number, _ := strconv.ParseInt(value, 10, 64)
			switch name {
			case "at":
				e.OccurredAt = epoch.Add(time.Duration(number) * time.Second)
			case "tokens":
				d.Usage.OutputTokens = number
			case "generated":
				d.Generated = true
			case "headless":
				e.Routing.Headless = true
			case "ms":
				tool.DurationMS = number
			case "edit", "read":
				tool.Name, tool.Class, tool.Paths = name, taxonomy.Class(name), []string{value}
			default:
				*texts[name] = value
			}
		}
		events = append(events, e)
	}
	return events
}

// A feed is a source whose cursor counts its events.
type feed []envelope.HookEventEnvelope

func (f feed) Read(_ context.Context, from sinks.Cursor, deliver func([]envelope.HookEventEnvelope, sinks.Cursor) error) error {
	done, _ := strconv.Atoi(string(from))
	return deliver(f[done:], sinks.Cursor(strconv.Itoa(len(f))))
}

func (f feed) ReadSession(_ context.Context, agent, id string, deliver func([]envelope.HookEventEnvelope, sinks.Cursor) error) error {
	isOther := func(e envelope.HookEventEnvelope) bool { return e.Agent != agent || e.SessionID != id }
	return deliver(slices.DeleteFunc(slices.Clone(f), isOther), "")
}

// An index is a session index under test.
type index struct {
	*testing.T
	runner *projector.Runner
}

func project(t *testing.T, events []envelope.HookEventEnvelope) index {
	x := index{t, &projector.Runner{Dir: t.TempDir(), Source: feed(nil), Projectors: []projector.Projector{sessions.New()}}}
	x.add(events)
	return x
}

func (x index) add(events []envelope.HookEventEnvelope) {
	x.Helper()
	x.runner.Source = append(x.runner.Source.(feed), events...)
	if err := x.runner.CatchUp(x.Context()); err != nil {
		x.Fatal(err)
	}
}

func query[T any](x index, ask func(context.Context, *sql.Tx) (T, error)) (answer T) {
	x.Helper()
	err := x.runner.View(x.Context(), sessions.Name, func(tx *sql.Tx) (err error) {
		answer, err = ask(x.Context(), tx)
		return err
	})
	if err != nil {
		x.Fatal(err)
	}
	return answer
}

func (x index) list(f sessions.Filter) []sessions.Session {
	return query(x, func(ctx context.Context, tx *sql.Tx) ([]sessions.Session, error) {
		return sessions.List(ctx, tx, f, sessions.Page{})
	})
}

func (x index) timeline(s *sessions.Session, page sessions.Page) []sessions.Step {
	return query(x, func(ctx context.Context, tx *sql.Tx) ([]sessions.Step, error) {
		return sessions.Timeline(ctx, tx, s, page)
	})
}

func (x index) turns(s *sessions.Session, page sessions.Page) []sessions.Turn {
	return query(x, func(ctx context.Context, tx *sql.Tx) ([]sessions.Turn, error) {
		return sessions.Turns(ctx, tx, s, page)
	})
}
