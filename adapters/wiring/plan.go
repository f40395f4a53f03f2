package wiring

import (
	"fmt"
	"os"
	"slices"

	"github.com/aymanbagabas/go-udiff"

	"github.com/hookledger/hookledger/adapters"
)

// A Plan is what installing or uninstalling would change for one host.
type Plan struct {
	// Changes is empty if all is as it should be.
	Changes []Change
	// Approval says how the user can approve the hook in the host itself. It is
	// empty unless the host will hold the hook back until they have.
	Approval string
	// Notes are whatever else the user should know.
	Notes []string

	job     *job
	install bool
}

// A Change is a file that a plan writes or removes.
type Change struct {
	Path string
	// Diff is a unified diff. Its context is the user's, and may hold secrets.
	Diff string
}

// PlanInstall works out how to wire a host, or to bring its wiring up to date.
func PlanInstall(a *adapters.Adapter, o Options) (*Plan, error) {
	j, err := newJob(a, o)
	if err == nil {
		err = j.checkProgram()
	}
	if err != nil {
		return nil, err
	}
	if err := j.run(true); err != nil {
		return nil, unchanged(err)
	}
	j.survey(func(f *file) content { return f.after })
	j.advise()
	return j.plan(true), nil
}

// PlanUninstall works out how to take our part out of a host's files. A file
// that nobody else has changed since it was wired comes back byte for byte.
func PlanUninstall(a *adapters.Adapter, o Options) (*Plan, error) {
	j, err := newJob(a, o)
	if err != nil {
		return nil, err
	}
	if err := j.run(false); err != nil {
		return nil, unchanged(err)
	}
	for _, f := range j.files {
		if f.doc != nil && f.changed() {
			j.restore(f)
		}
	}
	j.survey(func(f *file) content { return f.after })
	if j.byHand != "" {
		j.note("%s, and was left alone", j.byHand)
	}
	if other := j.otherScope(); other != nil {
		j.note("%s is still wired; uninstall it with --scope %s", other.File, other.Scope)
	}
	return j.plan(false), nil
}

func unchanged(err error) error {
	return fmt.Errorf("%w; nothing was changed, fix the file and try again", err)
}

func (j *job) run(install bool) error {
	if err := j.editHost(install); err != nil {
		return err
	}
	if err := j.editMCP(install); err != nil {
		return err
	}
	return j.finish()
}

// advise notes what would still keep the hook from running once.
func (j *job) advise() {
	if j.ignored != "" {
		j.note("%s; the hook stays inactive until that is fixed", j.ignored)
	}
	if j.disabled != "" {
		j.note("%s; the hook stays inactive until you change that", j.disabled)
	}
	if j.byHand != "" {
		j.note("%s; remove that, or it will run twice", j.byHand)
	}
	if other := j.otherScope(); other != nil {
		j.note("%s is wired too; one scope is enough, and each event is recorded once", other.File)
	}
	if j.Scope != ProjectScope {
		return
	}
	if program := j.call().Command[0]; j.lookPath(program) == "" {
		j.note("%s is not on the PATH; a project's wiring does nothing until it is", program)
	}
	if j.TrustsFolders {
		j.note("a project's hooks run only once %s trusts its folder", j.adapter.Name)
	}
}

func (j *job) changes() []*file {
	return slices.DeleteFunc(slices.Clone(j.files), func(f *file) bool { return !f.changed() })
}

func (j *job) plan(install bool) *Plan {
	p := &Plan{Approval: j.untrusted, Notes: j.notes, job: j, install: install}
	for _, f := range j.changes() {
		label := func(c content) string {
			if c.exists {
				return f.path
			}
			return os.DevNull
		}
		p.Changes = append(p.Changes, Change{f.path, udiff.Unified(label(f.before), label(f.after), f.before.text, f.after.text)})
	}
	return p
}
