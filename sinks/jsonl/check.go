package jsonl

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/sinks/jsonl/store"
	"github.com/hookledger/hookledger/taxonomy"
)

// A Report is the result of checking a ledger.
type Report struct {
	// Sessions counts those of the hosts, and Events hookledger's own too.
	Sessions, Events int
	Problems         []Problem
}

// Check reads the whole ledger, and holds every line to the schema.
func (l *Ledger) Check(ctx context.Context) (Report, error) { return l.check(ctx, false) }

// Repair is Check, and fixes what it can. It deletes nothing: a line that does
// not belong in a session goes to damaged.txt in the session's folder, and one
// that belongs in another session is stored there too. Of a compressed part that
// cannot be read it keeps the readable lines, and moves the file aside.
func (l *Ledger) Repair(ctx context.Context) (Report, error) {
	report, err := l.check(ctx, true)
	if err != nil {
		return report, err
	}
	return report, l.Rescan(ctx)
}

// A checker is one run of Check or Repair.
type checker struct {
	*Ledger
	repair bool
	origin string
	report Report
	starts []envelope.HookEventEnvelope // each session's first session.start
	strays []envelope.HookEventEnvelope // found in another session's folder
}

func (l *Ledger) check(ctx context.Context, repair bool) (Report, error) {
	c := checker{Ledger: l, repair: repair}
	if err := l.store.CheckFormat(); err != nil {
		return c.report, err
	}
	if err := c.checkSpool(ctx); err != nil {
		return c.report, err
	}
	refs, err := l.store.Sessions()
	if err != nil || len(refs) == 0 {
		return c.report, err
	}
	c.origin, err = l.Origin(ctx)
	if err != nil {
		return c.report, err
	}
	for _, ref := range refs {
		if err := ctx.Err(); err != nil {
			return c.report, err
		}
		if err := c.checkSession(ctx, ref); err != nil {
			c.report.Problems = append(c.report.Problems, Problem{Path: l.store.SessionPath(ref), Message: err.Error()})
		}
	}
	if err := c.checkSessionIndex(ctx, refs); err != nil || len(c.strays) == 0 {
		return c.report, err
	}
	_, err = l.Append(ctx, c.strays)
	return c.report, err
}

func (c *checker) checkSpool(ctx context.Context) error {
	drainErr := c.store.DrainSpool(ctx)
	refs, err := c.store.Spooled()
	for _, ref := range refs {
		message := "events wait here because another process holds their session's lock"
		if drainErr != nil {
			message = "events wait here because their session cannot be written: " + drainErr.Error()
		}
		if files, _ := fs.Glob(os.DirFS(c.store.SpoolDir(ref)), "*.json"); len(files) > 0 {
			c.report.Problems = append(c.report.Problems, Problem{Path: c.store.SpoolDir(ref), Message: message})
		}
	}
	return err
}

// A finding is what one reading of a session found.
type finding struct {
	problems   []Problem
	bad        map[int64]bool // the lines to take out
	events     int
	firstStart []envelope.HookEventEnvelope // none or one
	strays     []envelope.HookEventEnvelope
}

func (c *checker) checkSession(ctx context.Context, ref store.Ref) error {
	f, err := c.inspect(ref)
	if err == nil && slices.ContainsFunc(f.problems, func(p Problem) bool { return p.Repairable }) {
		// What looked like a fragment may have been a write in progress.
		f, err = c.inspectLocked(ctx, ref)
	}
	if err == nil && c.repair && len(f.problems) > 0 {
		err = c.repairFinding(ctx, ref, &f)
	}
	if f.events > 0 && ref.Agent != taxonomy.Product {
		c.report.Sessions++
	}
	c.report.Events += f.events
	c.report.Problems = append(c.report.Problems, f.problems...)
	c.starts = append(c.starts, f.firstStart...)
	return err
}

// repairFinding repairs a session, and updates what was found in it.
func (c *checker) repairFinding(ctx context.Context, ref store.Ref, f *finding) error {
	if err := c.repairSession(ctx, ref); err != nil {
		return err
	}
	for i := range f.problems {
		f.problems[i].Repaired = f.problems[i].Repairable
	}
	if after, err := c.inspect(ref); err == nil { // a salvage may have found more events
		f.events, f.firstStart = after.events, after.firstStart
	}
	return nil
}

func (c *checker) inspectLocked(ctx context.Context, ref store.Ref) (finding, error) {
	if unlock, err := c.store.Lock(ctx, ref, store.LongWait/10); err == nil { // else look all the same
		defer unlock()
	}
	return c.inspect(ref)
}

func (c *checker) inspect(ref store.Ref) (finding, error) {
	s, err := c.snapshot(ref)
	if err != nil {
		return finding{}, err
	}
	defer s.close()
	return c.inspectSnapshot(s), nil
}

func (c *checker) repairSession(ctx context.Context, ref store.Ref) error {
	unlock, err := c.lockAndRecover(ctx, ref)
	if err != nil {
		return err
	}
	defer unlock()
	if err := c.salvageAll(ref); err != nil {
		return err
	}
	if err := c.clearZeros(ctx, ref, (*segment).Compressed); err != nil {
		return err
	}
	s, err := c.snapshot(ref)
	if err != nil {
		return err
	}
	defer s.close()
	f := c.inspectSnapshot(s)
	if len(f.bad) == 0 {
		return nil
	}
	c.strays = append(c.strays, f.strays...)
	damaged := map[*segment]bool{}
	err = s.scan(store.Position{}, func(ln *line) error {
		if !f.bad[ln.number] {
			return nil
		}
		damaged[ln.segment] = true
		return c.store.SetAside(ref, ln.reader())
	})
	if err := errors.Join(err, c.store.MarkAll(ref)); err != nil {
		return err
	}
	for g := range damaged {
		err := c.rewrite(ref, g, func(ln *line, w io.Writer) error {
			if !f.bad[ln.number] {
				return copyLine(ln, w)
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}
