package export

import (
	"context"
	"slices"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/projector/memory"
	"github.com/hookledger/hookledger/projector/sessions"
	"github.com/hookledger/hookledger/sinks/jsonl"
)

// A commandRun is a command with its result from the ledger. The index has only a
// little of the output, which is the only sign of failure where a pipe hides the status.
type commandRun struct {
	session SessionRef
	step    *sessions.Step
	result  *envelope.HookEventEnvelope
	// omitted says that it is not to be shown. If it worked, it still ends an earlier failure.
	omitted bool
}

// outputEnds is how much is kept of a run's output, which has more than a memory.FailureLog reads.
const outputEnds = 16 << 10

// readRuns returns the commands among a session's steps that have a result, but for those that only look at things.
func readRuns(ctx context.Context, ledger *jsonl.Ledger, s *sessions.Session, steps []sessions.Step) (runs []commandRun, err error) {
	steps = slices.DeleteFunc(slices.Clone(steps), func(step sessions.Step) bool {
		hasRun := step.Call != nil && step.Call.Command != "" && step.Call.ResultKey != ""
		return !hasRun || memory.OnlyInspects(step.Call.Command)
	})
	mayHoldSecret := len(steps) > 0 && ledger.PredatesRedaction()
	for page := range slices.Chunk(steps, stepsAtOnce) {
		keys := make([]string, len(page))
		for i := range page {
			keys[i] = page[i].Call.ResultKey
		}
		results, err := ledger.Lookup(ctx, s.Agent, s.ID, keys...)
		if err != nil {
			return nil, err
		}
		for i, key := range keys {
			result := results[key]
			if result == nil {
				continue
			}
			if mayHoldSecret {
				normalize.Redactor{}.Envelope(result)
			}
			tool := &result.Data.Tool
			result.Raw = nil // a week's runs are all held at once
			tool.Output = textx.Clip(textx.WithoutColours(tool.Output), outputEnds)
			tool.Error = textx.WithoutColours(tool.Error)
			if page[i].Outcome == envelope.Denied { // to most hosts the veto's answer is just an error
				tool.Outcome = envelope.Denied
			}
			runs = append(runs, commandRun{session: refOf(s), step: &page[i], result: result})
		}
	}
	return runs, nil
}

// stillFailing returns the commands that failed in one project's runs, and did not work afterwards.
// Of those that are no checks, it leaves out what an agent tried once and then went on from.
func stillFailing(runs []commandRun) (failing []DigestFailure) {
	const goneOn = 4 // further commands in its session
	slices.SortStableFunc(runs, func(a, b commandRun) int { return a.step.At.Compare(b.step.At) })
	var log memory.FailureLog
	byKey, position, ran := map[string]commandRun{}, map[string]int{}, map[SessionRef]int{}
	for _, run := range runs {
		log.Add(run.result)
		ran[run.session]++
		key := run.result.IdempotencyKey
		byKey[key], position[key] = run, ran[run.session]
	}
	for _, f := range log.Failures {
		key := f.Keys[len(f.Keys)-1]
		run := byKey[key]
		wasDropped := !f.IsCheck && len(f.Keys) == 1 && ran[run.session]-position[key] >= goneOn
		isOver := f.Resolved() || f.IsOneOff || wasDropped
		if isOver || run.omitted {
			continue
		}
		failing = append(failing, DigestFailure{
			SessionRef: run.session, Turn: run.step.Turn, Step: run.step.Number, At: run.step.At,
			Command: f.Command, Error: f.Error, Tries: len(f.Keys),
		})
	}
	return failing
}
