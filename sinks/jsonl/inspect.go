package jsonl

import (
	"errors"
	"fmt"
	"io/fs"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/sinks/jsonl/store"
	"github.com/hookledger/hookledger/taxonomy"
)

func (c *checker) inspectSnapshot(s *snapshot) finding {
	in := inspection{
		checker: c,
		ref:     s.ref,
		found:   finding{bad: map[int64]bool{}},
		seen:    map[variant]bool{},
		keys:    map[store.IndexKey]bool{},
	}
	var next int64
	for i := range s.segments {
		g := &s.segments[i]
		if g.First != next {
			in.add(Problem{Path: g.Path, Message: fmt.Sprintf("the part with lines %d to %d is missing", next+1, g.First)})
		}
		next = g.End
		in.checkSegment(g)
	}
	in.found.events = len(in.keys)
	return in.found
}

// An inspection is one reading of a session.
type inspection struct {
	checker *checker
	ref     store.Ref
	found   finding
	seen    map[variant]bool
	keys    map[store.IndexKey]bool
}

func (in *inspection) add(p Problem) { in.found.problems = append(in.found.problems, p) }

// reject reports a line that a repair will take out.
func (in *inspection) reject(ln *line, p Problem) {
	in.add(p)
	in.found.bad[ln.number] = true
}

// addUnrepairable reports a line that a repair will leave as it is.
func (in *inspection) addUnrepairable(ln *line, err error) {
	p := ln.problem(err.Error())
	p.Repairable = false
	in.add(p)
}

func (in *inspection) checkSegment(g *segment) {
	lines := g.First
	err := g.scanAll(func(ln *line) error {
		lines++
		in.checkLine(ln)
		return nil
	})
	if unreadable, ok := errors.AsType[unreadableError](err); ok {
		in.add(unreadable.Problem)
	} else if g.Compressed() {
		if _, err := g.Summary(); err != nil {
			in.add(Problem{Path: g.Path, Message: "its summary is damaged", Repairable: true})
		}
	}
	if g.fragment > 0 {
		last := line{number: lines, segment: g}
		in.add(last.problem("the last line is cut off"))
	}
}

func (in *inspection) checkLine(ln *line) {
	e, err := envelope.Decode(ln.Text)
	v := variantOf(store.HeadOf(&e))
	switch {
	case err != nil && e.SchemaVersion > envelope.SchemaVersion: // from a later release, and so perhaps valid
		in.addUnrepairable(ln, err)
	case err != nil:
		in.reject(ln, ln.damage(err))
	case store.RefOf(e.Agent, e.SessionID) != in.ref:
		in.reject(ln, ln.problem("the event belongs to another session"))
		in.found.strays = append(in.found.strays, e)
	case e.Purged:
	case in.seen[v]:
		in.reject(ln, ln.problem("the event is stored twice"))
	default:
		in.seen[v] = true
		in.keys[v.key] = true
		if e.Kind == taxonomy.SessionStart && in.found.firstStart == nil {
			in.found.firstStart = append(in.found.firstStart, e.MetadataOnly())
		}
		if err := in.checker.checkBlob(&e); err != nil {
			in.addUnrepairable(ln, err)
		}
	}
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
