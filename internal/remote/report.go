package remote

import (
	"errors"
	"fmt"

	"github.com/hookledger/hookledger/internal/textx"
)

// A Report says how forwarding to one sink went.
type Report struct {
	Sink string `json:"sink"`
	Sent int    `json:"sent"`
	// Refused counts the events that were set aside just now, and SetAside all that are.
	Refused  int `json:"refused"`
	SetAside int `json:"set_aside"`
	// Restarted says that its stream was replaced, and is sent everything again.
	Restarted bool `json:"restarted,omitempty"`
	// Reasons explain the first few refusals.
	Reasons []error `json:"-"`
	// Err says why the sink is still behind.
	Err error `json:"-"`
}

// Reports has a report for each sink.
type Reports []Report

// Behind names the sinks that lack events, and why.
func (reports Reports) Behind() (errs error) {
	for _, r := range reports {
		if r.Err != nil {
			errs = errors.Join(errs, fmt.Errorf("%s is behind: %w", r.Sink, r.Err))
		}
	}
	return errs
}

// Refusing names the sinks that have just refused events.
func (reports Reports) Refusing() (errs error) {
	for _, r := range reports {
		if r.Refused > 0 {
			errs = errors.Join(errs, fmt.Errorf("%s refused %s, now set aside; once the cause is fixed, run hookledger sync --retry",
				r.Sink, textx.Plural(r.Refused, "event")))
		}
	}
	return errs
}

// Reasons says why sinks have just refused events.
func (reports Reports) Reasons() (reasons error) {
	for _, r := range reports {
		for _, reason := range r.Reasons {
			reasons = errors.Join(reasons, fmt.Errorf("%s: %w", r.Sink, reason))
		}
	}
	return reasons
}

// Problems is all that there is to say where no report is printed.
func (reports Reports) Problems() error {
	return errors.Join(reports.Behind(), reports.Reasons(), reports.Refusing())
}
