package ahp

import (
	"cmp"
	"context"
	"encoding/json"
	"iter"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/hookledger/hookledger/internal/ahp/protocol"
	"github.com/hookledger/hookledger/internal/export"
	"github.com/hookledger/hookledger/projector/sessions"
)

// These bound what is held while its actions are made.
const (
	turnsAtOnce = 32
	stepsAtOnce = 256
)

// A recording is a session's chat, as one state of the index has it.
type recording struct {
	export.Source
	ctx          context.Context
	mayBeRunning bool     // so a last turn with no end is left active
	turnIDs      []string // unique in the chat
}

func newRecording(ctx context.Context, src export.Source, mayBeRunning bool) (*recording, error) {
	ids, err := sessions.TurnIDs(ctx, src.Tx, src.Session)
	used := usedIDs{}
	for i, id := range ids {
		ids[i] = used.unique("turn", id, i+1)
	}
	return &recording{src, ctx, mayBeRunning, ids}, err
}

func (r *recording) lastTurn() int { return len(r.turnIDs) }

// turns returns those with the numbers from first to last.
func (r *recording) turns(first, last int) ([]sessions.Turn, error) {
	if last < first {
		return nil, nil
	}
	return sessions.Turns(r.ctx, r.Tx, r.Session, sessions.Page{Offset: first - 1, Limit: last - first + 1})
}

// backward gives the turns from the one with a number down to the first.
func (r *recording) backward(from int) iter.Seq2[*sessions.Turn, error] {
	return func(yield func(*sessions.Turn, error) bool) {
		for last := from; last > 0; last -= turnsAtOnce {
			rows, err := r.turns(max(last-turnsAtOnce+1, 1), last)
			if err != nil {
				yield(nil, err)
				return
			}
			for i := range slices.Backward(rows) {
				if !yield(&rows[i], nil) {
					return
				}
			}
		}
	}
}

func (r *recording) isOpenEnded(t *sessions.Turn) bool {
	return t.Number == r.lastTurn() && r.mayBeRunning
}

// A turnPlan is all that the index says of a turn. Its calls' arguments and results are in the ledger.
type turnPlan struct {
	id      string
	start   protocol.Action
	steps   []sessions.Step
	callIDs []string          // for each step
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
	return hashOf(t, r.turnIDs[t.Number-1], r.isOpenEnded(t))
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

func (r *recording) stepsOf(t *sessions.Turn) ([]sessions.Step, error) {
	if t.Step == 0 {
		return nil, nil
	}
	steps, err := sessions.Timeline(r.ctx, r.Tx, r.Session, sessions.Page{Offset: t.Step - 1, Limit: t.LastStep - t.Step + 1})
	return slices.DeleteFunc(steps, func(step sessions.Step) bool { return step.Turn != t.Number }), err
}

// plan gives the turn's calls ids that are not used yet.
func (r *recording) plan(t *sessions.Turn, used usedIDs) (*turnPlan, error) {
	p := &turnPlan{id: r.turnIDs[t.Number-1]}
	steps, err := r.stepsOf(t)
	if err != nil {
		return nil, err
	}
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
	p.start, p.usage, p.end = startAction(t, first), usageActions(t), endActions(t, failure, r.isOpenEnded(t))
	p.digest.row, p.digest.start = r.rowHash(t), hashOf(p.id, p.start)
	p.digest.usage, p.digest.end = hashOfAny(p.usage), hashOfAny(p.end)
	return p, nil
}

// follows reports whether further actions can take a client from what it was sent to d.
func (d *turnDigest) follows(sent *turnDigest) bool {
	hasEnded := sent.end != 0
	if hasEnded {
		return d.start == sent.start && d.usage == sent.usage && d.end == sent.end && slices.Equal(d.steps, sent.steps)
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
		var steps []sessions.Step
		for _, i := range chunk {
			steps = append(steps, p.steps[i])
		}
		tools, err := r.Tools(r.ctx, steps)
		if err != nil {
			return err
		}
		for j, i := range chunk {
			e := entry{&steps[j], tools[j]}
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
