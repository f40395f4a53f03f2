package cli

import (
	"context"

	"github.com/hookledger/hookledger/internal/health"
	"github.com/hookledger/hookledger/projector/dream"
)

func (a *app) diagnoseModel(ctx context.Context, d *diagnoses, h *home) {
	switch found, _ := a.checker(h).ModelUse(ctx); { // it has no error
	case len(found) == 0:
		d.add("model", diagnosisOK, "none is configured, so none is called")
	case found[0].Code == health.OK:
		d.add("model", diagnosisOK, "%s", found[0].Detail)
	case found[0].Next == "":
		d.add("model", diagnosisWarn, "%s", found[0].Detail)
	default:
		d.add("model", diagnosisWarn, "%s; %s", found[0].Detail, found[0].Next)
	}
}

// dreamWithModel adds the model's rulings to a dream's. A dry run sends nothing.
func (a *app) dreamWithModel(ctx context.Context, h *home, report *dream.Report, dryRun bool) {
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
	rulings, err := w.Dream(ctx)
	report.Rulings = append(report.Rulings, rulings...)
	if err != nil {
		a.note("warning: model: %v; the rules' rulings stand", err)
	}
}
