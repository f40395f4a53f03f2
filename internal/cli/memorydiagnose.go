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
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/config"
	"github.com/hookledger/hookledger/internal/memory/index"
	"github.com/hookledger/hookledger/internal/memory/tables"
	"github.com/hookledger/hookledger/internal/sinks/jsonl"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/projector/memory"
	"github.com/hookledger/hookledger/taxonomy"
)

type diagnosis struct {
	Check  string `json:"check"`
	Status string `json:"status"`
	Detail string `json:"detail"`
}

type diagnoses []diagnosis

// The statuses. A warning may be what the user wants.
const (
	diagnosisOK     = "ok"
	diagnosisWarn   = "warn"
	diagnosisFailed = "fail"
)

func (d *diagnoses) add(check, status, format string, args ...any) {
	*d = append(*d, diagnosis{check, status, fmt.Sprintf(format, args...)})
}

func (a *app) memoryDiagnoseCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "diagnose",
		Short: "Check why memories are or are not reaching the agents",
		Long: `Check each step between what you say and what an agent is told, for the current
folder's project. It exits 1 if something is broken.`,
		Example: "  hookledger memory diagnose",
	}
	asJSON := jsonFlag(cmd, diagnosis{})
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		gate := "there are no memories yet"
		var uses map[string]tables.Use
		m, err := a.openMemory(cmd, a.findHome, func(m *memories, tx *sql.Tx) (err error) {
			if uses, err = tables.Uses(cmd.Context(), tx); err == nil {
				g := a.syncer(m.home).Dreamer(m.home.Memory).Gate
				gate, err = tables.WhyNoDream(cmd.Context(), tx, g.After, g.Sessions, a.now())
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
			found.add("review", diagnosisWarn, "%s to look at; run hookledger memory review", countMemories(n))
		}
		if gate != "" {
			gate = "not due: " + gate
		}
		found.add("dream", diagnosisOK, "%s", cmp.Or(gate, "due at the next sync"))
		for _, d := range found {
			if *asJSON {
				err = errors.Join(err, a.printJSON(d))
			} else {
				a.say("%-4s  %-10s  %s", d.Status, d.Check, d.Detail)
			}
		}
		if err == nil && slices.ContainsFunc(found, func(d diagnosis) bool { return d.Status == diagnosisFailed }) {
			return exit{status: 1}
		}
		return err
	}
	return cmd
}

func (a *app) diagnoseSettings(d *diagnoses, m *memories) {
	h := m.home
	if h.Err != nil {
		d.add("config", diagnosisFailed, "%v", h.Err)
	}
	switch h.Memory.Mode {
	case config.MemoryOff:
		d.add("mode", diagnosisWarn, "off: nothing is learned or recalled")
	case config.MemoryRecallOnly:
		d.add("mode", diagnosisWarn, "recall-only: nothing is learned from prompts")
	case config.MemoryFull:
		d.add("mode", diagnosisOK, "full")
	}
	if _, paused := h.Paused(a.now()); paused {
		d.add("capture", diagnosisWarn, "paused: nothing is learned or recalled; run hookledger resume")
	} else if capture := a.captureOf(m); capture != "" {
		d.add("capture", diagnosisWarn, "%s", capture)
	}
	if a.getenv("HOOKLEDGER_BACKGROUND") == "0" {
		d.add("background", diagnosisWarn, "HOOKLEDGER_BACKGROUND=0: what you say is recalled only after hookledger sync")
	}
}

func diagnoseOrigin(ctx context.Context, d *diagnoses, h *home) {
	const latest = 1000
	others := h.otherHomes()
	q := jsonl.Query{Kinds: []taxonomy.Kind{taxonomy.PromptSubmit, taxonomy.TurnEnd, taxonomy.MemoryAdd}, Last: latest}
	_ = h.ledger.Events(ctx, q, func(e *envelope.HookEventEnvelope) error { others.see(e); return nil }) // check reports damage
	if advice := others.advice(); advice != "" {
		d.add("origin", diagnosisWarn, "%s", advice)
	} else {
		d.add("origin", diagnosisOK, "%s, and %d trusted", cmp.Or(h.origin(), "none yet"), len(h.Trust.Own))
	}
}

func (a *app) diagnoseRecall(ctx context.Context, d *diagnoses, m *memories, uses map[string]tables.Use) {
	live := m.Pick(func(one *memory.Memory) bool { return one.Status == memory.Live && one.In(m.project) })
	d.add("project", diagnosisOK, "%s has %s", scopeName(m.project, false), countMemories(len(live)))
	store := m.home.Memory.Recall(m.home.Home, a.Embedder)
	if len(live) == 0 || store == nil {
		return
	}
	if !index.IsWhole(store.Dir) {
		d.add("index", diagnosisFailed, "damaged or missing, so nothing may be injected; run hookledger memory rebuild")
		return
	}
	method := "words"
	if store.Embedder != nil {
		method += " and " + store.Embedder.Name()
	}
	if _, err := store.Recall(ctx, m.project, live[0].Text); err != nil {
		d.add("index", diagnosisWarn, "%v", err)
	} else {
		d.add("index", diagnosisOK, "whole; recall goes by %s", method)
	}
	var (
		standing int
		last     tables.Use
	)
	for _, one := range live {
		if one.Type.Standing() {
			standing++
		}
		if uses[one.ID].Last.After(last.Last) {
			last = uses[one.ID]
		}
	}
	if fit, _ := store.Recall(ctx, m.project, ""); len(fit) < standing { // an error is reported above
		d.add("budget", diagnosisWarn, "only the latest %d of %d instructions and preferences fit; forget some, or raise memory.budget_bytes", len(fit), standing)
	} else {
		d.add("budget", diagnosisOK, "all instructions and preferences fit in %d bytes", store.Budget)
	}
	if last.Count == 0 {
		d.add("injection", diagnosisWarn, "none of them has been injected yet; if you have sent a prompt since, run hookledger doctor")
	} else {
		d.add("injection", diagnosisOK, "last at %s", a.minute(last.Last))
	}
}

// captureOf says what the settings keep from memory in a project, or "" if nothing.
func (a *app) captureOf(m *memories) string {
	e, place := envelope.HookEventEnvelope{Project: m.project}, normalize.Place{}
	if m.Only == "" {
		place = here()
		e.Project, e.Cwd, e.Git.Worktree = place.Project, place.Dir, place.Worktree
	}
	switch a.options(m.home).Review(&e, place) {
	case hookledger.CaptureOff:
		return "off in this project: nothing is learned or recalled"
	case hookledger.CaptureMetadata:
		return "metadata only in this project: nothing is learned from prompts"
	default:
		return ""
	}
}
