package ahp

import (
	"iter"
	"slices"

	"github.com/hookledger/hookledger/projector/sessions"
)

// This file reads many turns in a row. A query or a look into the ledger for each would take twice as long.

// turnsAtOnce bounds the turns that are read ahead.
const turnsAtOnce = 32

// planBatch returns the plans of the first few of some turns: as many as have
// stepsAtOnce steps, with their calls, or else one that is longer, without.
func (r *recording) planBatch(turns []sessions.Turn, callIDs func() usedIDs) ([]*turnPlan, error) {
	length := func(t *sessions.Turn) int { return t.LastStep - t.Step + 1 }
	n, total := 1, length(&turns[0])
	for n < len(turns) && total+length(&turns[n]) <= stepsAtOnce {
		total += length(&turns[n])
		n++
	}
	steps, err := r.stepsOf(turns[:n]...)
	if err != nil {
		return nil, err
	}
	var plans []*turnPlan
	for i := range n {
		plans = append(plans, r.planFrom(&turns[i], steps[turns[i].Number], callIDs()))
	}
	if total > stepsAtOnce {
		return plans, nil
	}
	return plans, r.readTools(plans)
}

func (r *recording) readTools(plans []*turnPlan) error {
	var steps []sessions.Step
	for _, p := range plans {
		steps = append(steps, p.steps...)
	}
	tools, err := r.Tools(r.ctx, steps)
	if err != nil {
		return err
	}
	for _, p := range plans {
		p.tools, tools = tools[:len(p.steps)], tools[len(p.steps):]
	}
	return nil
}

// forward gives the plan of every turn. Their calls' ids differ throughout the chat, as import needs.
func (r *recording) forward(yield func(*turnPlan, error) bool) {
	used := usedIDs{}
	for first := 1; first <= r.lastTurn(); first += turnsAtOnce {
		turns, err := r.turns(first, first+turnsAtOnce-1)
		if err != nil {
			yield(nil, err)
			return
		}
		if !r.yieldPlans(turns, func() usedIDs { return used }, yield) {
			return
		}
	}
}

// backward gives the plans of the turns from the one with a number down to the first.
func (r *recording) backward(from int) iter.Seq2[*turnPlan, error] {
	return func(yield func(*turnPlan, error) bool) {
		for last := from; last > 0; last -= turnsAtOnce {
			turns, err := r.turns(max(last-turnsAtOnce+1, 1), last)
			if err != nil {
				yield(nil, err)
				return
			}
			slices.Reverse(turns)
			if !r.yieldPlans(turns, func() usedIDs { return usedIDs{} }, yield) {
				return
			}
		}
	}
}

// yieldPlans reports whether more are wanted.
func (r *recording) yieldPlans(turns []sessions.Turn, callIDs func() usedIDs, yield func(*turnPlan, error) bool) bool {
	for len(turns) > 0 {
		plans, err := r.planBatch(turns, callIDs)
		if err != nil {
			yield(nil, err)
			return false
		}
		for _, plan := range plans {
			if !yield(plan, nil) {
				return false
			}
		}
		turns = turns[len(plans):]
	}
	return true
}
