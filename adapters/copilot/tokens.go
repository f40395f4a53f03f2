package copilot

import (
	"cmp"
	"slices"
	"time"

	"github.com/hookledger/hookledger/adapters/common"
	"github.com/hookledger/hookledger/adapters/transcript"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/normalize"
)

// tokens counts a session's tokens, one run of the program at a time.
//
// Recent versions write a record for each request. Earlier ones write each message's
// output tokens, and totals by model only when they shut down, which they may never do.
// There the messages are counted as they come, and the totals add what is left.
type tokens struct {
	main *transcript.Thread

	itemized  bool                      // this run has a record for each request
	output    map[string]int64          // what this run's messages have given, by model
	summaries envelope.Usage            // what this run's compactions have
	previous  map[string]envelope.Usage // the totals at the last shutdown

	// Some versions name the model only in the results of its calls.
	modelOfTask map[string]string // by the call that started the subagent
	waiting     []messageOutput
}

type messageOutput struct {
	thread   *transcript.Thread
	id, task string
	at       time.Time
	count    int64
}

func newTokens(main *transcript.Thread) tokens {
	return tokens{main: main, output: map[string]int64{}, modelOfTask: map[string]string{}}
}

// Busy keeps reading from being resumed between the messages and the totals that include them.
func (k *tokens) Busy() bool { return len(k.output) > 0 || len(k.waiting) > 0 }

// Flush gives the counts of the messages whose model is still not known.
func (k *tokens) Flush() { k.release(k.main.Routing.Model, func(messageOutput) bool { return true }) }

func (k *tokens) newRun() {
	k.Flush()
	k.itemized, k.summaries = false, envelope.Usage{}
	clear(k.output)
}

// give gives counts whose input includes the cached tokens.
func give(t *transcript.Thread, id string, at time.Time, model string, usage envelope.Usage) {
	if usage.Tokens() == 0 {
		return
	}
	t.EmitUsage(id, at, model, transcript.WithoutCached(usage))
}

func (k *tokens) request(t *transcript.Thread, id string, at time.Time, usage normalize.Value) {
	k.itemized = true
	t.Routing.Model = cmp.Or(usage.Get("model").String(), t.Routing.Model)
	give(t, id, at, "", common.Usage(usage))
}

func (k *tokens) compaction(t *transcript.Thread, id string, at time.Time, used normalize.Value) {
	usage := common.Usage(used)
	usage.CacheReadTokens = cmp.Or(usage.CacheReadTokens, used.Get("cachedInput").Count())
	usage.Summed = used.Get("requestCount").Count() > 1
	k.summaries = sum(k.summaries, usage)
	give(t, id, at, used.Get("model").String(), usage)
}

func (k *tokens) message(t *transcript.Thread, id string, at time.Time, data normalize.Value) {
	k.learnModel(t, data)
	count := data.Get("outputTokens").Count()
	if k.itemized || count == 0 {
		return
	}
	task := data.Get("parentToolCallId").String()
	k.waiting = append(k.waiting, messageOutput{t, id, task, at, count})
	model := k.modelOfTask[task]
	if task == "" {
		model = t.Routing.Model
	}
	if model != "" {
		k.releaseTask(task, model)
	}
}

// learnModel reads the model from a message or a result.
func (k *tokens) learnModel(t *transcript.Thread, data normalize.Value) {
	model, task := data.Get("model").String(), data.Get("parentToolCallId").String()
	if model == "" {
		return
	}
	if task != "" {
		k.modelOfTask[task] = model
	}
	if task == "" || t != k.main {
		t.Routing.Model = model
	}
	k.releaseTask(task, model)
}

func (k *tokens) releaseTask(task, model string) {
	k.release(model, func(m messageOutput) bool { return m.task == task })
}

func (k *tokens) release(model string, due func(messageOutput) bool) {
	for _, m := range k.waiting {
		if due(m) {
			k.output[model] += m.count
			give(m.thread, m.id, m.at, model, envelope.Usage{OutputTokens: m.count})
		}
	}
	k.waiting = slices.DeleteFunc(k.waiting, due)
}

// shutdown gives what a run's totals have beyond its other records.
func (k *tokens) shutdown(id string, at time.Time, data normalize.Value) {
	k.main.Routing.Model = cmp.Or(k.main.Routing.Model, data.Get("currentModel").String())
	k.Flush()
	var models []string
	totals := map[string]envelope.Usage{}
	for model, metrics := range data.Get("modelMetrics").Members() {
		models, totals[model] = append(models, model), common.Usage(metrics.Get("usage"))
	}
	if !k.itemized {
		for i, usage := range k.uncounted(models, totals) {
			usage.Summed = true
			give(k.main, id+"/"+models[i], at, models[i], usage)
		}
	}
	if len(totals) > 0 {
		k.previous = totals
	}
	itemized := k.itemized // a run may write its totals twice
	k.newRun()
	k.itemized = itemized
}

// uncounted returns, for each of the models, the part of its total that has not been given.
func (k *tokens) uncounted(models []string, totals map[string]envelope.Usage) []envelope.Usage {
	cumulative := k.includesEarlierRuns(totals)
	left := make([]envelope.Usage, len(models))
	misplaced := k.messagesOutput() // what was given under another model than the totals have
	for i, model := range models {
		left[i] = totals[model]
		if cumulative {
			left[i] = difference(left[i], k.previous[model])
		}
		given := min(k.output[model], left[i].OutputTokens)
		left[i].OutputTokens -= given
		misplaced -= given
	}
	summaries := k.summaries
	for i := range left {
		given := min(misplaced, left[i].OutputTokens)
		left[i].OutputTokens -= given
		misplaced -= given
		// Only some versions include their compactions, which then show as output of no message.
		includesSummaries := summaries.OutputTokens > 0 && left[i].OutputTokens >= summaries.OutputTokens
		if includesSummaries {
			left[i], summaries = difference(left[i], summaries), envelope.Usage{}
		}
	}
	return left
}

// includesEarlierRuns reports whether totals go on from those of the last shutdown. In some
// versions they start again at a resume or a compaction, and may still grow from run to
// run. So they must also have the output of this run's messages on top of the earlier.
func (k *tokens) includesEarlierRuns(totals map[string]envelope.Usage) bool {
	var earlierOutput, output int64
	for model, earlier := range k.previous {
		fell := difference(earlier, totals[model]) != envelope.Usage{}
		if fell {
			return false
		}
		earlierOutput += earlier.OutputTokens
	}
	for _, total := range totals {
		output += total.OutputTokens
	}
	beyondMessages := output - k.messagesOutput()
	return beyondMessages >= earlierOutput/2
}

func (k *tokens) messagesOutput() (all int64) {
	for _, count := range k.output {
		all += count
	}
	return all
}

func sum(a, b envelope.Usage) envelope.Usage {
	return envelope.Usage{
		InputTokens:      a.InputTokens + b.InputTokens,
		OutputTokens:     a.OutputTokens + b.OutputTokens,
		CacheReadTokens:  a.CacheReadTokens + b.CacheReadTokens,
		CacheWriteTokens: a.CacheWriteTokens + b.CacheWriteTokens,
	}
}

// difference returns by how much each of a's counts exceeds b's.
func difference(a, b envelope.Usage) envelope.Usage {
	return envelope.Usage{
		InputTokens:      max(a.InputTokens-b.InputTokens, 0),
		OutputTokens:     max(a.OutputTokens-b.OutputTokens, 0),
		CacheReadTokens:  max(a.CacheReadTokens-b.CacheReadTokens, 0),
		CacheWriteTokens: max(a.CacheWriteTokens-b.CacheWriteTokens, 0),
	}
}
