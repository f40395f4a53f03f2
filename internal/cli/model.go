package cli

import (
	"context"
	"fmt"

	"github.com/hookledger/hookledger/projector/dream"
	"github.com/hookledger/hookledger/taxonomy"
)

func (a *app) diagnoseModel(ctx context.Context, d *diagnoses, h *openedHome) {
	found, _ := a.checker(h).ModelUse(ctx) // it has no error
	if len(found) == 0 {
		d.ok("model", "none is configured, so none is called")
		return
	}
	found[0].Agent = taxonomy.Product
	*d = append(*d, found...)
}

// dreamWithModel adds the model's changes to a dream's. A dry run sends nothing.
func (a *app) dreamWithModel(ctx context.Context, h *openedHome, report *dream.Report, dryRun bool) {
	w := a.syncer(h).ModelWorker(h.Settings)
	if w == nil {
		return
	}
	if dryRun {
		if questions, _ := w.CountQuestions(ctx, report.Store); questions > 0 { // a real dream reports a failure
			a.note("a dream would also put %s to %s", plural(questions, "question"), w.Label)
		}
		return
	}
	changes, err := w.Dream(ctx)
	report.Changes = append(report.Changes, changes...)
	if err != nil {
		a.note("warning: model: %v; the changes that need no model were still made", err)
	}
}

// resumeModel ends the pauses that the model's failures have started.
func (a *app) resumeModel(ctx context.Context, h *openedHome) {
	w := a.syncer(h).ModelWorker(h.Settings)
	if w == nil {
		return
	}
	if err := w.Resume(ctx); err != nil {
		a.note("warning: model: %v", err)
	}
}

// checkModelHost says what is wrong with model.host. Package config cannot, since
// it does not know the program's adapters.
func (a *app) checkModelHost(h *openedHome) error {
	if err := dream.NewHosts(h.Home, &h.Model, a.Adapters).Check(); err != nil {
		return fmt.Errorf("%s: %w", h.ConfigPath(), err)
	}
	return nil
}
