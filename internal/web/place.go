package web

import (
	"cmp"
	"database/sql"
	"fmt"
	"strings"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/projector/sessions"
	"github.com/hookledger/hookledger/projector/sessions/edits"
	"github.com/hookledger/hookledger/taxonomy"
)

const (
	// stepsBefore are shown before a step that a link leads to, as far as its page can have them.
	stepsBefore   = 10
	stepsSearched = 256 // at once
	maxFindBytes  = 300
)

// findPlace leads to the page that has a turn, a search's hit in one, a step or the session's end.
func (r *request) findPlace() (*page, error) {
	var to string
	err := r.inSession(func(tx *sql.Tx, s *sessions.Session) (err error) {
		switch {
		case r.query.Has("turn"):
			to, err = r.turnPlace(tx, s)
		case r.query.Has("at"):
			to = stepPlace(s, r.number("at"))
		default:
			to = place(s, s.Steps-pageSteps/2+1, s.Steps, "end")
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return r.redirect(to)
}

// place returns the URL of an anchor on a page that has the steps from first to last.
func place(s *sessions.Session, first, last int, anchor string, pairs ...any) string {
	if first < 1 || last <= pageSteps/2 { // the first page has it, and what led to it
		first = 1
	}
	return link(sessionURL(s.Agent, s.ID), append(pairs, "from", first)...) + "#" + anchor
}

func stepPlace(s *sessions.Session, step int, pairs ...any) string {
	return place(s, step-stepsBefore, step, fmt.Sprint("step-", step), pairs...)
}

func (r *request) turnPlace(tx *sql.Tx, s *sessions.Session) (string, error) {
	t, err := sessions.TurnNamed(r.Context(), tx, s, r.query.Get("turn"))
	if t == nil {
		return "", cmp.Or(err, missing("The session has no such turn. It has "+count(s.Turns, "turn")+".", ""))
	}
	anchor := fmt.Sprint("turn-", t.Number)
	if !r.query.Has("find") {
		return place(s, t.Step, t.LastStep, anchor), nil
	}
	step, _, err := r.findWords(tx, s, t.Step, t.LastStep)
	found := []any{"hit", step, "find", r.query.Get("find"), "in", r.query.Get("in")}
	switch step {
	case 0:
		return place(s, t.Step, t.LastStep, anchor), err
	case t.Step:
		return place(s, t.Step, t.LastStep, anchor, found...), err
	}
	return stepPlace(s, step, found...), err
}

// hitURL leads to the step of a hit's turn that has the words which its snippet marks.
func hitURL(h *sessions.Hit) string {
	var words []string
	for _, m := range h.Matches {
		words = append(words, h.Snippet[m.Start:m.End])
	}
	find := textx.Head(strings.Join(words, " "), maxFindBytes)
	return link(sessionURL(h.Agent, h.SessionID), "turn", h.Turn, "find", find, "in", h.Field)
}

// findWords returns the first of some steps that has the most of the request's words, or 0.
func (r *request) findWords(tx *sql.Tx, s *sessions.Session, first, last int) (found int, best sessions.Passage, err error) {
	passageOf, field := sessions.Passages(textx.Head(r.query.Get("find"), maxFindBytes)), r.query.Get("in")
	for from := first; from <= last; from += stepsSearched {
		steps, err := sessions.Timeline(r.Context(), tx, s, sessions.Page{Offset: from - 1, Limit: min(stepsSearched, last-from+1)})
		if err != nil {
			return 0, best, err
		}
		var keys []string
		for i := range steps {
			if c := steps[i].Call; c != nil && !isSpoken(field) {
				keys = append(keys, steps[i].Key, cmp.Or(c.ResultKey, steps[i].Key))
			}
		}
		events, err := r.Syncer.Ledger.Lookup(r.Context(), s.Agent, s.ID, keys...)
		if err != nil {
			return 0, best, err
		}
		for i := range steps {
			for _, text := range searchedTexts(field, &steps[i], events) {
				if passage := passageOf(text); passage.Fit > best.Fit {
					found, best = steps[i].Number, passage
				}
			}
		}
	}
	return found, best, nil
}

func isSpoken(field string) bool { return field == "prompt" || field == "response" }

// searchedTexts returns what a step gives to one of a hit's fields.
func searchedTexts(field string, step *sessions.Step, events map[string]*envelope.HookEventEnvelope) []string {
	if step.Call == nil {
		isUsers := step.Kind == taxonomy.PromptSubmit && step.Subagent == ""
		switch {
		case field == "error":
			return []string{step.Error}
		case isSpoken(field) && isUsers == (field == "prompt"):
			return []string{step.Typed, step.Text}
		}
		return nil
	}
	toolOf := func(key string) *envelope.Tool {
		if e := events[key]; e != nil {
			return &e.Data.Tool
		}
		return new(envelope.Tool)
	}
	call, result := toolOf(step.Key), toolOf(step.Call.ResultKey)
	switch field {
	case "prompt", "response":
		return nil
	case "command":
		return []string{call.Command}
	case "file":
		return call.Paths
	case "error", "commit":
		if step.Outcome == envelope.OK && call.Class != taxonomy.ClassShell {
			return nil // a file that was read may have any word
		}
		return []string{step.Call.Veto.Reason, textx.WithoutColours(result.Error), textx.WithoutColours(result.Output), call.Command}
	}
	var written []string
	for _, f := range edits.Of(call) {
		written = append(written, f.AddedText())
	}
	return written
}

func highlight(snippet string, matches []sessions.Range) (spans []span) {
	at := 0
	for _, m := range matches {
		spans = append(spans, span{snippet[at:m.Start], false}, span{snippet[m.Start:m.End], true})
		at = m.End
	}
	return append(spans, span{Text: snippet[at:]})
}
