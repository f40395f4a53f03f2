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

// A commandRun is a command with its result from the ledger. The index has only the
// start of the output, and a pipe into tail leaves the end as the only sign of failure.
type commandRun struct {
	session SessionRef
	step    *sessions.Step
	result  *envelope.HookEventEnvelope
}

// outputEnds is how much is kept of a run's output, which has more than a memory.FailureLog reads.
const outputEnds = 16 << 10

// readRuns returns the commands among a session's steps that have a result.
func readRuns(ctx context.Context, ledger *jsonl.Ledger, s *sessions.Session, steps []sessions.Step) (runs []commandRun, err error) {
	steps = slices.DeleteFunc(slices.Clone(steps), func(step sessions.Step) bool {
		return step.Call == nil || step.Call.Command == "" || step.Call.ResultKey == ""
	})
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
			if ledger.PredatesRedaction() {
				normalize.Redactor{}.Envelope(result)
			}
			tool := &result.Data.Tool
			tool.Output = textx.Clip(tool.Output, outputEnds)
			if page[i].Outcome == envelope.Denied { // to most hosts the veto's answer is just an error
				tool.Outcome = envelope.Denied
			}
			runs = append(runs, commandRun{refOf(s), &page[i], result})
		}
	}
	return runs, nil
}

// stillFailing returns the commands that failed in one project's runs, and did not work afterwards.
// Of those that are no checks, it leaves out what an agent tried once and then went on from.
func stillFailing(runs []commandRun) (failing []DigestFailure) {
	slices.SortStableFunc(runs, func(a, b commandRun) int { return a.step.At.Compare(b.step.At) })
	var log memory.FailureLog
	byKey := map[string]commandRun{}
	for _, run := range runs {
		log.Add(run.result)
		byKey[run.result.IdempotencyKey] = run
	}
	for _, f := range log.Failures {
		if f.Resolved() || f.IsOneOff {
			continue
		}
		run := byKey[f.Key]
		failing = append(failing, DigestFailure{
			SessionRef: run.session, Turn: run.step.Turn, Step: run.step.Number, At: run.step.At,
			Command: f.Command, Error: f.Error, Tries: f.Tries,
		})
	}
	return failing
}
