package skills

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/projector/model"
	"github.com/hookledger/hookledger/taxonomy"
)

// This file has a procedure drafted, and validates the draft.

// draft stages the Drafter's draft and then the rule's, and returns the event for
// the first that is valid. With none, it is the Drafter's rejection or nil.
func (r *run) draft(ctx context.Context, p *procedure, recurs, mayAsk bool) *adapters.Occurrence {
	s := envelope.Skill{Fingerprint: strings.Join(p.shapes, " ")}
	s.ID = shortHash(p.Project + "\x00" + s.Fingerprint)
	event := func(kind taxonomy.Kind, from *procedure) *adapters.Occurrence {
		return &adapters.Occurrence{
			Agent: taxonomy.Product, Kind: kind, SessionID: "skill", Project: p.Project, Cwd: p.dir, Time: r.now, EventID: s.ID,
			Data: envelope.Data{Skill: s, Targets: from.keys},
		}
	}
	rules, _ := r.Rules(p.Project, p.dir)
	stage := func(d Draft, by string) error {
		s.By, s.Text = by, renderFile(p.Project, s.ID, frontMatter{Name: d.Name, Description: d.Description}, d.Body)
		if strings.TrimSpace(d.Body) == "" || strings.TrimSpace(d.Description) == "" {
			return errors.New("it lacks a description or a body")
		}
		return rules.Validate(s.Text)
	}
	var rejection *adapters.Occurrence
	if mayAsk {
		shown := p.asRunBy(r.agent)
		d, err := r.ask(ctx, shown)
		if err == nil {
			err = stage(d, "model")
		}
		if err == nil {
			return event(taxonomy.SkillDraft, shown)
		}
		if r.drafter != nil {
			s.Text = ""
			rejection = event(taxonomy.SkillReject, shown)
			rejection.Data.Message = err.Error()
		}
	}
	if recurs {
		// What is wrong with it can only have come from a prompt.
		for _, prompts := range [...][]string{p.Prompts, nil} {
			p.Prompts = prompts
			if stage(draftByRule(p), "rules") == nil {
				return event(taxonomy.SkillDraft, p)
			}
		}
	}
	return rejection
}

// ask gives the Drafter a deadline that holds even if it ignores its context. A failure
// that says nothing of the procedure puts the Drafter aside for this run.
func (r *run) ask(ctx context.Context, p *procedure) (Draft, error) {
	// The rule's draft must still be recorded before the sync's own deadline.
	wait := draftTimeout
	if deadline, ok := ctx.Deadline(); ok {
		wait = min(wait, time.Until(deadline)/2)
	}
	ctx, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	type answer struct {
		Draft
		err error
	}
	answers, drafter, copied := make(chan answer, 1), r.drafter, p.Procedure
	copied.Commands, copied.Prompts = slices.Clone(p.Commands), slices.Clone(p.Prompts)
	go func() {
		defer func() {
			if panicked := recover(); panicked != nil {
				answers <- answer{err: fmt.Errorf("panic: %v", panicked)}
			}
		}()
		d, err := drafter.Draft(ctx, copied)
		answers <- answer{d, err}
	}()
	var a answer
	select {
	case a = <-answers:
	case <-ctx.Done():
		a.err = ctx.Err()
	}
	if a.err == nil {
		return a.Draft, nil
	}
	for _, final := range [...]error{ErrNoSkill, model.ErrRejected, model.ErrBadReply} {
		if errors.Is(a.err, final) {
			return Draft{}, final // without its details, since it is recorded
		}
	}
	r.drafter = nil
	r.down[r.agent] = true
	if !errors.Is(a.err, model.ErrResting) {
		r.drafterErr = fmt.Errorf("draft a skill: %w", a.err)
	}
	return Draft{}, a.err
}
