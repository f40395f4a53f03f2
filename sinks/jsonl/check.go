package jsonl

import (
	"context"
	"errors"
	"fmt"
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

// Repair is Check, and mends what it can. It deletes nothing: a line that does
// not belong in a session goes to damaged.txt in the session's folder, and one
// that belongs in another session is stored there too. Of a compressed part that
// cannot be read it keeps what can, and moves the file aside.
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
	repair  bool
	origin  string
	report  Report
	openers []envelope.HookEventEnvelope // each session's first session.start
	strays  []envelope.HookEventEnvelope // found in another session's folder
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
	if c.origin, err = l.Origin(ctx); err != nil {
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
	failure := c.store.DrainSpool(ctx)
	refs, err := c.store.Spooled()
	for _, ref := range refs {
		message := "events wait here because another process holds their session's lock"
		if failure != nil {
			message = "events wait here because their session cannot be written: " + failure.Error()
		}
		if files, _ := fs.Glob(os.DirFS(c.store.SpoolDir(ref)), "*.json"); len(files) > 0 {
			c.report.Problems = append(c.report.Problems, Problem{Path: c.store.SpoolDir(ref), Message: message})
		}
	}
	return err
}

// A finding is what one reading of a session found.
type finding struct {
	problems []Problem
	bad      map[int64]bool // the lines to take out
	events   int
	opener   []envelope.HookEventEnvelope // none or one
	strays   []envelope.HookEventEnvelope
}

func (c *checker) checkSession(ctx context.Context, ref store.Ref) error {
	f, err := c.inspect(ref)
	if err == nil && slices.ContainsFunc(f.problems, func(p Problem) bool { return p.Repairable }) {
		// What looked like a fragment may have been a write in progress.
		f, err = c.inspectLocked(ctx, ref)
	}
	if err == nil && c.repair && len(f.problems) > 0 {
		if err = c.repairSession(ctx, ref); err == nil {
			for i := range f.problems {
				f.problems[i].Repaired = f.problems[i].Repairable
			}
			if mended, err := c.inspect(ref); err == nil { // a salvage may have found more
				f.events, f.opener = mended.events, mended.opener
			}
		}
	}
	if f.events > 0 && ref.Agent != taxonomy.Product {
		c.report.Sessions++
	}
	c.report.Events += f.events
	c.report.Problems, c.openers = append(c.report.Problems, f.problems...), append(c.openers, f.opener...)
	return err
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

func (c *checker) inspectSnapshot(s *snapshot) finding {
	f, seen, keys := finding{bad: map[int64]bool{}}, map[variant]bool{}, map[[16]byte]bool{}
	visit := func(ln *line) {
		reject := func(p Problem) { f.problems, f.bad[ln.number] = append(f.problems, p), true }
		e, err := envelope.Decode(ln.Text)
		v := variantOf(store.HeadOf(&e))
		switch {
		case e.SchemaVersion > envelope.SchemaVersion && err != nil: // copied in, and not for this release to judge
			p := ln.problem(err.Error())
			p.Repairable = false
			f.problems = append(f.problems, p)
		case err != nil:
			reject(ln.damage(err))
		case store.RefOf(e.Agent, e.SessionID) != s.ref:
			reject(ln.problem("the event belongs to another session"))
			f.strays = append(f.strays, e)
		case seen[v] && !e.Purged:
			reject(ln.problem("the event is stored twice"))
		case !e.Purged:
			seen[v], keys[v.key] = true, true
			if e.Kind == taxonomy.SessionStart && f.opener == nil {
				f.opener = append(f.opener, e.MetadataOnly())
			}
			if err := c.checkBlob(&e); err != nil {
				p := ln.problem(err.Error())
				p.Repairable = false
				f.problems = append(f.problems, p)
			}
		}
	}
	var next int64
	for i := range s.segments {
		g := &s.segments[i]
		if g.First != next {
			f.problems = append(f.problems, Problem{Path: g.Path, Message: fmt.Sprintf("the part with lines %d to %d is missing", next+1, g.First)})
		}
		next = g.End
		lines := g.First
		err := g.scan(line{number: g.First, segment: g}, 0, func(ln *line) error {
			lines++
			visit(ln)
			return nil
		})
		if unreadable, ok := errors.AsType[unreadableError](err); ok {
			f.problems = append(f.problems, unreadable.Problem)
		} else if g.Compressed() {
			if _, err := g.Summary(); err != nil {
				f.problems = append(f.problems, Problem{Path: g.Path, Message: "its summary is damaged", Repairable: true})
			}
		}
		if g.fragment > 0 {
			f.problems = append(f.problems, (&line{number: lines, segment: g}).problem("the last line is cut off"))
		}
	}
	f.events = len(keys)
	return f
}

func (c *checker) checkBlob(e *envelope.HookEventEnvelope) error {
	if e.Blob.SHA256 == "" {
		return nil
	}
	_, err := c.Blob(e)
	if errors.Is(err, fs.ErrNotExist) {
		if e.Origin != c.origin {
			return nil // blobs stay on the machine that made them
		}
		return errors.New("its blob is missing")
	}
	return err
}

func (c *checker) repairSession(ctx context.Context, ref store.Ref) error {
	unlock, err := c.lockWhole(ctx, ref)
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
				return keep(ln, w)
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}
