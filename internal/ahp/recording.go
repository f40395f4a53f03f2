package ahp

import (
	"cmp"
	"context"
	"encoding/json"
	"math"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/ahp/protocol"
	"github.com/hookledger/hookledger/internal/export"
	"github.com/hookledger/hookledger/projector/sessions"
)

// stepsAtOnce bounds the events that are held while their actions are made.
const stepsAtOnce = 256

// A recording is a session's chat, as one state of the index has it.
type recording struct {
	export.Source
	ctx     context.Context
	running bool     // so the last turn is left active
	turnIDs []string // unique in the chat
}

func newRecording(ctx context.Context, src export.Source, isRunning func(*sessions.Heading) bool) (*recording, error) {
	headings, err := sessions.HeadingsNamed(ctx, src.Tx, src.Session.ID)
	if err != nil {
		return nil, err
	}
	running := slices.ContainsFunc(headings, func(h sessions.Heading) bool { return h.Agent == src.Session.Agent && isRunning(&h) })
	ids, err := sessions.TurnIDs(ctx, src.Tx, src.Session)
	used := usedIDs{}
	for i, id := range ids {
		ids[i] = used.unique("turn", id, i+1)
	}
	return &recording{src, ctx, running, ids}, err
}

func (r *recording) lastTurn() int { return len(r.turnIDs) }

// turns returns those with the numbers from first to last.
func (r *recording) turns(first, last int) ([]sessions.Turn, error) {
	if last < first {
		return nil, nil
	}
	return sessions.Turns(r.ctx, r.Tx, r.Session, sessions.Page{Offset: first - 1, Limit: last - first + 1})
}

func (r *recording) isActive(t *sessions.Turn) bool {
	return t.Number == r.lastTurn() && r.running
}

// A turnPlan is all that the index says of a turn. Its calls' arguments and results are in the ledger.
type turnPlan struct {
	number  int
	id      string
	start   protocol.Action
	steps   []sessions.Step
	callIDs []string          // for each step
	tools   []*envelope.Tool  // likewise, if they have been read ahead
	usage   []protocol.Action // one or none
	end     []protocol.Action // likewise
	digest  turnDigest
}

// A turnDigest stands for what has been sent of a turn. A hash is 0 for what has not been.
type turnDigest struct {
	row, start, usage, end uint64
	steps                  []stepDigest
}

type stepDigest struct{ opening, answer uint64 }

func hashOf(values ...any) uint64 {
	hash := xxhash.New()
	_ = json.NewEncoder(hash).Encode(values) // all are plain data
	return hash.Sum64()
}

func hashOfAny(actions []protocol.Action) uint64 {
	if len(actions) == 0 {
		return 0
	}
	return hashOf(actions)
}

// rowHash changes with most changes to a turn, and needs none of its steps.
func (r *recording) rowHash(t *sessions.Turn) uint64 {
	return hashOf(t, r.turnIDs[t.Number-1], r.isActive(t))
}

func digestOfStep(step *sessions.Step, callID string) stepDigest {
	c := step.Call
	if c == nil {
		return stepDigest{opening: hashOf(step.Number, step.Key, step.At, step.Subagent, step.Text, step.Error)}
	}
	digest := stepDigest{opening: hashOf(callID, step.Key, step.At, step.Subagent, c.Name, c.Class, c.Command, c.Paths, c.Input)}
	if step.Answered() {
		digest.answer = hashOf(c.ResultKey, step.Outcome, step.Error, c.Output, c.ExitCode, c.DurationMS, c.Veto)
	}
	return digest
}

// stepsOf returns the steps of some turns, by the turn's number.
func (r *recording) stepsOf(turns ...sessions.Turn) (map[int][]sessions.Step, error) {
	first, last := math.MaxInt, 0
	for i := range turns {
		first, last = min(first, max(turns[i].Step, 1)), max(last, turns[i].LastStep)
	}
	if last < first {
		return nil, nil
	}
	steps, err := sessions.Timeline(r.ctx, r.Tx, r.Session, sessions.Page{Offset: first - 1, Limit: last - first + 1})
	byTurn := map[int][]sessions.Step{}
	for _, step := range steps {
		byTurn[step.Turn] = append(byTurn[step.Turn], step)
	}
	return byTurn, err
}

// plan returns that of one turn.
func (r *recording) plan(t *sessions.Turn) (*turnPlan, error) {
	steps, err := r.stepsOf(*t)
	return r.planFrom(t, steps[t.Number], usedIDs{}), err
}

// planFrom gives the turn's calls ids that are not used yet.
func (r *recording) planFrom(t *sessions.Turn, steps []sessions.Step, used usedIDs) *turnPlan {
	p := &turnPlan{number: t.Number, id: r.turnIDs[t.Number-1]}
	var first *sessions.Step
	var failure string
	for i := range steps {
		step := &steps[i]
		first = cmp.Or(first, step)
		failure = cmp.Or(failureIn(step), failure)
		if !isShown(step) { // so its arrival sends no turn again
			continue
		}
		var callID string
		if step.Call != nil {
			callID = used.unique("call", step.Call.ID, step.Number)
		}
		p.steps, p.callIDs = append(p.steps, *step), append(p.callIDs, callID)
		p.digest.steps = append(p.digest.steps, digestOfStep(step, callID))
	}
	p.start, p.usage = startAction(t, first), usageActions(t)
	if !r.isActive(t) {
		p.end = []protocol.Action{endAction(t, failure)}
	}
	p.digest.row, p.digest.start = r.rowHash(t), hashOf(p.id, p.start)
	p.digest.usage, p.digest.end = hashOfAny(p.usage), hashOfAny(p.end)
	return p
}

// equals reports whether two digests stand for the same actions.
func (d *turnDigest) equals(other *turnDigest) bool {
	sameBesidesSteps := d.start == other.start && d.usage == other.usage && d.end == other.end
	return sameBesidesSteps && slices.Equal(d.steps, other.steps)
}

// follows reports whether further actions can take a client from what it was sent to d.
func (d *turnDigest) follows(sent *turnDigest) bool {
	hasEnded := sent.end != 0
	if hasEnded {
		return d.equals(sent)
	}
	lostUsage := d.usage == 0 && sent.usage != 0
	if d.start != sent.start || lostUsage || len(d.steps) < len(sent.steps) {
		return false
	}
	for i, before := range sent.steps {
		wasAnswered := before.answer != 0
		if d.steps[i].opening != before.opening || wasAnswered && d.steps[i].answer != before.answer {
			return false
		}
	}
	return true
}

// play gives emit those of a turn's actions that have not been sent. The plan must follow what has.
func (r *recording) play(p *turnPlan, sent *turnDigest, emit func(protocol.Action)) error {
	emitAll := func(actions ...protocol.Action) {
		for _, action := range actions {
			action.TurnID = p.id
			emit(action)
		}
	}
	if sent.start == 0 {
		emitAll(p.start)
	}
	var unsent []int
	for i, step := range p.digest.steps {
		if i >= len(sent.steps) || step != sent.steps[i] {
			unsent = append(unsent, i)
		}
	}
	for chunk := range slices.Chunk(unsent, stepsAtOnce) {
		tools, err := r.toolsAt(p, chunk)
		if err != nil {
			return err
		}
		for j, i := range chunk {
			e := entry{&p.steps[i], tools[j]}
			if i < len(sent.steps) {
				emitAll(answerActions(e, p.callIDs[i])...)
			} else {
				emitAll(stepActions(e, p.callIDs[i])...)
			}
		}
	}
	if p.digest.usage != sent.usage {
		emitAll(p.usage...)
	}
	if sent.end == 0 {
		emitAll(p.end...)
	}
	return nil
}

// toolsAt returns the whole calls for some of a plan's steps.
func (r *recording) toolsAt(p *turnPlan, indexes []int) ([]*envelope.Tool, error) {
	if p.tools != nil {
		return pick(p.tools, indexes), nil
	}
	return r.Tools(r.ctx, pick(p.steps, indexes))
}

func pick[T any](list []T, indexes []int) (picked []T) {
	for _, i := range indexes {
		picked = append(picked, list[i])
	}
	return picked
}
