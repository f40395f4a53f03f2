package cli

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/hookledger/hookledger"
	"github.com/hookledger/hookledger/adapters/wiring"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/config"
	"github.com/hookledger/hookledger/internal/health"
	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/projector/memory"
	"github.com/hookledger/hookledger/projector/memory/recall"
	"github.com/hookledger/hookledger/sinks/jsonl"
	"github.com/hookledger/hookledger/taxonomy"
)

// diagnoses are findings as doctor's are. One that is not broken may be what the user wants.
type diagnoses []health.Finding

func (d *diagnoses) ok(check health.Check, format string, args ...any) {
	d.warn(check, health.OK, fmt.Sprintf(format, args...), "")
}

func (d *diagnoses) warn(check health.Check, code health.Code, detail, next string) {
	*d = append(*d, health.Finding{Agent: taxonomy.Product, Check: check, Code: code, Detail: detail, Next: next})
}

func (d *diagnoses) fail(check health.Check, code health.Code, detail, next string) {
	d.warn(check, code, detail, next)
	(*d)[len(*d)-1].Broken = true
}

func (a *app) printDiagnosis(f health.Finding) {
	status := "warn"
	if f.Broken {
		status = "fail"
	} else if f.Code == health.OK {
		status = "ok"
	}
	a.say("%-4s  %-10s  %s", status, f.Check, textx.Join("; ", f.Detail, f.Next))
}

func (a *app) memoryDiagnoseCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "diagnose",
		Short: "Check why memories are or are not reaching the agents",
		Long: `Check each step from what you say to what an agent gets, for the current project.
It exits 1 if something is broken.`,
		Example: "  hookledger memory diagnose",
	}
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		gate := "there are no memories yet"
		var uses map[string]memory.Use
		m, err := a.openMemory(cmd, a.findHome, func(m *memories, tx *sql.Tx) (err error) {
			uses, err = memory.Uses(cmd.Context(), tx)
			if err == nil {
				g := a.syncer(m.home).Dreamer(m.home.Memory).Gate
				gate, err = memory.WhyNoDream(cmd.Context(), tx, g.After, g.Sessions, a.now())
			}
			return err
		})
		if err != nil {
			return err
		}
		var found diagnoses
		a.diagnoseSettings(&found, m)
		diagnoseOrigin(cmd.Context(), &found, m.home)
		a.diagnoseRecall(cmd.Context(), &found, m, uses)
		a.diagnoseModel(cmd.Context(), &found, m.home)
		if n := len(m.ToReview(false)); n > 0 {
			found.warn("review", "to-review", countMemories(n)+" to look at", "run hookledger memory review")
		}
		if gate != "" {
			gate = "not due: " + gate
		}
		found.ok("dream", "%s", cmp.Or(gate, "due at the next sync"))
		for _, d := range found {
			if *asJSON {
				err = errors.Join(err, a.printJSON(d))
			} else {
				a.printDiagnosis(d)
			}
		}
		if err == nil && slices.ContainsFunc(found, func(d health.Finding) bool { return d.Broken }) {
			return exit{status: 1}
		}
		return err
	}
	return cmd
}

func (a *app) diagnoseSettings(d *diagnoses, m *memories) {
	h := m.home
	if h.Err != nil {
		d.fail("config", wiring.CorruptConfig, h.Err.Error(), "fix the file")
	}
	switch h.Memory.Mode {
	case config.MemoryOff:
		d.warn("mode", "off", "off: nothing is learned or recalled", "")
	case config.MemoryRecallOnly:
		d.warn("mode", "recall-only", "recall-only: nothing is learned from prompts", "")
	case config.MemoryFull:
		d.ok("mode", "full")
	}
	if _, paused := h.Paused(a.now()); paused {
		d.warn("capture", "paused", "paused: nothing is learned or recalled", "run hookledger resume")
	} else {
		a.diagnoseCapture(d, m)
	}
	if a.getenv("HOOKLEDGER_BACKGROUND") == "0" {
		d.warn("background", "off", "HOOKLEDGER_BACKGROUND=0: what you say is recalled only after hookledger sync", "")
	}
}

func diagnoseOrigin(ctx context.Context, d *diagnoses, h *openedHome) {
	const latest = 1000
	others := h.otherHomes()
	q := jsonl.Query{Kinds: []taxonomy.Kind{taxonomy.PromptSubmit, taxonomy.TurnEnd, taxonomy.MemoryAdd}, Last: latest}
	_ = h.ledger.Events(ctx, q, func(e *envelope.HookEventEnvelope) error { others.see(e); return nil }) // check reports damage
	if advice := others.advice(); advice != "" {
		d.warn("origin", "other-origin", advice, "")
	} else {
		d.ok("origin", "this home's id is %s; it trusts %s", cmp.Or(h.origin(), "not set yet"), plural(len(h.Trust.Own), "other home"))
	}
}

func (a *app) diagnoseRecall(ctx context.Context, d *diagnoses, m *memories, uses map[string]memory.Use) {
	live := m.Pick(func(one *memory.Memory) bool { return one.Status == memory.Live && one.In(m.project) })
	d.ok("project", "%s has %s", scopeName(m.project, false), countMemories(len(live)))
	store := m.home.Recall(m.home.Home, a.Embedder)
	if len(live) == 0 || store == nil {
		return
	}
	if !recall.IsWhole(store.Dir) {
		d.fail("index", "index-damaged", "damaged or missing, so nothing may be injected", "run hookledger memory rebuild")
		return
	}
	method := "words"
	if store.Embedder != nil {
		method += " and " + store.Embedder.Name()
	}
	if _, err := store.Recall(ctx, m.project, live[0].Text); err != nil {
		d.warn("index", "recall-failing", err.Error(), "")
	} else {
		d.ok("index", "intact; memories are matched by %s", method)
	}
	var (
		standing int
		last     memory.Use
	)
	for _, one := range live {
		if one.Standing() {
			standing++
		}
		if uses[one.ID].Last.After(last.Last) {
			last = uses[one.ID]
		}
	}
	if fit, _ := store.Recall(ctx, m.project, ""); len(fit) < standing { // an error is reported above
		d.warn("budget", "over-budget", fmt.Sprintf("only the latest %d of %d instructions and preferences fit", len(fit), standing),
			"forget some, or raise memory.budget_bytes")
	} else {
		d.ok("budget", "all instructions and preferences fit in %d bytes", store.Budget)
	}
	if last.Count == 0 {
		d.warn("injection", "not-injected", "none of them has been injected yet", "if you have sent a prompt since, run hookledger doctor")
	} else {
		d.ok("injection", "last at %s", a.minute(last.Last))
	}
}

// diagnoseCapture says what the settings keep from memory in a project.
func (a *app) diagnoseCapture(d *diagnoses, m *memories) {
	e, place := envelope.HookEventEnvelope{Project: m.project}, normalize.Place{}
	if m.Only == "" {
		place = here()
		e.Project, e.Cwd, e.Git.Worktree = place.Project, place.Dir, place.Worktree
	}
	switch a.options(m.home).Review(&e, place) {
	case hookledger.CaptureOff:
		d.warn("capture", "off", "off in this project: nothing is learned or recalled", "")
	case hookledger.CaptureMetadata:
		d.warn("capture", "metadata-only", "metadata only in this project: nothing is learned from prompts", "")
	default:
	}
}
