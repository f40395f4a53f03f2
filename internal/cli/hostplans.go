package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/normalize"
)

// planFlags say how install and uninstall treat their plans.
type planFlags struct{ apply, diff bool }

func addPlanFlags(cmd *cobra.Command) *planFlags {
	f := &planFlags{}
	cmd.Flags().BoolVar(&f.apply, "apply", false, "make the changes without asking")
	cmd.Flags().BoolVar(&f.diff, "diff", false, "also print each change as a diff, with secrets hidden")
	return f
}

// planWords are what is said of a host: with nothing to change, before the changes, and after them.
type planWords struct{ same, planned, done string }

// A wiringRun is one run of install or uninstall.
type wiringRun struct {
	*app
	planFlags
	words    planWords
	hosts    adapters.Registry
	plans    []hostPlan // none for a host whose files could not be read
	userHome string

	unapplied bool // there were changes, and they were only shown
}

// showDiffOfNamed has a preview of named agents print what to write, for wiring by hand.
// A person at a terminal is offered the diff instead.
func (r *wiringRun) showDiffOfNamed(names []string) {
	isWatched := r.canAsk() && term.IsTerminal(int(os.Stdout.Fd()))
	if len(names) > 0 && !r.apply && !isWatched {
		r.diff = true
	}
}

// carryOut lists the hosts, and applies their plans if the user agrees. It returns those that the disk now holds.
func (r *wiringRun) carryOut() (held []hostPlan, failures error) {
	failures = r.removeCopies() // even if no plan is applied
	if r.apply {
		held, err := applyPlans(r.plans)
		r.listHosts(held)
		return held, errors.Join(failures, err)
	}
	held = slices.DeleteFunc(slices.Clone(r.plans), hostPlan.hasChanges)
	r.listHosts(held)
	files := countChanges(r.plans)
	r.unapplied = files > 0 && !r.confirmPlans(fmt.Sprintf("Change %s?", plural(files, "file")), r.plans...)
	if files == 0 || r.unapplied {
		return held, failures
	}
	held, err := applyPlans(r.plans)
	if names := changedHosts(held); len(names) > 0 {
		r.say("%s: %s", strings.Join(names, ", "), r.words.done)
	}
	return held, errors.Join(failures, err)
}

func applyPlans(plans []hostPlan) (held []hostPlan, failures error) {
	for _, p := range plans {
		if err := p.Apply(); err != nil {
			failures = errors.Join(failures, fmt.Errorf("%s: %w", p.host.Name, err))
			continue
		}
		held = append(held, p)
	}
	return held, failures
}

// listHosts prints one line for each host, then their notes, and then the diffs if they are wanted.
func (r *wiringRun) listHosts(held []hostPlan) {
	states, files, width := make([]string, len(r.hosts)), make([]string, len(r.hosts)), 0
	for i, host := range r.hosts {
		var state string
		state, files[i] = r.describe(host, held)
		states[i] = host.Name + ": " + state
		if files[i] != "" {
			width = max(width, len(states[i]))
		}
	}
	for i := range r.hosts {
		r.say("%s", strings.TrimSpace(fmt.Sprintf("%-*s  %s", width, states[i], files[i])))
	}
	for _, p := range r.plans {
		for _, note := range p.Notes {
			r.say("note for %s: %s", p.host.Name, note)
		}
	}
	if r.diff {
		r.showDiffs(r.plans...)
	}
}

// describe returns a host's state, and the files that change.
func (r *wiringRun) describe(host *adapters.Adapter, held []hostPlan) (state, files string) {
	i := slices.IndexFunc(r.plans, func(p hostPlan) bool { return p.host == host })
	if i < 0 || r.apply && !slices.Contains(held, r.plans[i]) {
		return "not changed, because of the error below", ""
	}
	switch p := r.plans[i]; {
	case !p.hasChanges():
		return r.words.same, ""
	case r.apply:
		return r.words.done, r.nameFiles(p)
	default:
		return r.words.planned, r.nameFiles(p)
	}
}

// nameFiles names the files of a plan that has changes, in a few words.
func (r *wiringRun) nameFiles(p hostPlan) string {
	first := r.withTilde(p.Changes[0].Path)
	switch len(p.Changes) {
	case 1:
		return first
	case 2:
		return first + " and " + r.withTilde(p.Changes[1].Path)
	}
	return first + " and " + plural(len(p.Changes)-1, "more file")
}

func (r *wiringRun) withTilde(path string) string {
	if rest, ok := fsx.Within(r.userHome, path); ok {
		return filepath.Join("~", rest)
	}
	return path
}

// confirmPlans asks on a terminal whether to apply plans, and shows their diffs to a user who asks for them.
func (r *wiringRun) confirmPlans(question string, plans ...hostPlan) bool {
	if r.diff || !r.canAsk() {
		return r.confirm(question)
	}
	answer, _ := r.ask(question + " [y/N, or d to see the diff]") // no answer is no
	if !strings.EqualFold(answer, "d") && !strings.EqualFold(answer, "diff") {
		return isYes(answer)
	}
	r.showDiffs(plans...)
	return r.confirm(question)
}

func (r *wiringRun) showDiffs(plans ...hostPlan) {
	for _, p := range plans {
		for _, change := range p.Changes {
			r.say("\n%s", strings.TrimSuffix(normalize.Redactor{}.Text(change.Diff), "\n")) // a host's settings hold keys
		}
	}
	if countChanges(plans) > 0 {
		r.say("")
	}
}

// noteUnapplied says how to go ahead with changes that were only shown.
func (r *wiringRun) noteUnapplied() {
	files := plural(countChanges(r.plans), "file")
	if r.diff {
		r.note("nothing was changed; --apply changes %s", files)
	} else {
		r.note("nothing was changed; --apply changes %s, and --diff shows how", files)
	}
}

func (p hostPlan) hasChanges() bool { return len(p.Changes) > 0 }

func countChanges(plans []hostPlan) (files int) {
	for _, p := range plans {
		files += len(p.Changes)
	}
	return files
}

func changedHosts(plans []hostPlan) (names []string) {
	for _, p := range plans {
		if p.hasChanges() {
			names = append(names, p.host.Name)
		}
	}
	return names
}
