package cli

import (
	"context"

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
	*d = append(*d, found[0])
}

// dreamWithModel adds the model's changes to a dream's. A dry run sends nothing.
func (a *app) dreamWithModel(ctx context.Context, h *openedHome, report *dream.Report, dryRun bool) {
	w := a.syncer(h).ModelWorker(h.Settings)
	if w == nil {
		return
	}
	if dryRun {
		if questions, _ := w.Questions(report.Store); len(questions) > 0 { // a real dream reports a failure
			a.note("a dream would also put %s to %s", plural(len(questions), "question"), w.Label())
		}
		return
	}
	changes, err := w.Dream(ctx)
	report.Changes = append(report.Changes, changes...)
	if err != nil {
		a.note("warning: model: %v; the rules' changes stand", err)
	}
}
