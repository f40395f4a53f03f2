package importer

import (
	"cmp"
	"context"
	"slices"
	"time"
)

// windowBytes is how much of a transcript is looked at together when it is
// matched against the hooks' events. Most sessions fit whole.
const windowBytes = 12 << 20

// transcripts imports sources, those of one session together. With enriching
// set, it only supplements that session.
func (im *Importer) transcripts(ctx context.Context, sources []*source, enriching *session) error {
	groups, total := groupBySession(sources)
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	begun, release := im.readAhead(ctx, groups, enriching)
	var done int64
	for g := range begun {
		p := pass{Importer: im, sources: g.sources, enriching: enriching, done: done, total: total}
		err := p.run(ctx, g.chunks)
		release(g)
		if err == nil {
			err = p.finish(ctx)
		}
		if err != nil {
			im.discard()
			return err
		}
		for _, s := range g.sources {
			for _, kind := range s.unknown {
				im.Unknown.Add(kind)
			}
		}
		im.Counts.Transcripts += len(g.sources)
		done += g.size
		if im.Progress != nil {
			im.Progress(done, total)
		}
	}
	return ctx.Err()
}

// groupBySession also returns the size of all the sources.
func groupBySession(sources []*source) (groups []*group, total int64) {
	// A fork comes after its parent, as far as that can be told yet.
	slices.SortStableFunc(sources, func(a, b *source) int { return cmp.Or(a.Start.Compare(b.Start), a.Modified.Compare(b.Modified)) })
	byName := map[sessionName]*group{}
	for _, s := range sources {
		name := sessionName{s.Agent, s.Session}
		g := byName[name]
		if g == nil {
			g = new(group)
			byName[name], groups = g, append(groups, g)
		}
		g.sources = append(g.sources, s)
		g.size += s.Size
		total += s.Size
	}
	return groups, total
}

// A pass reads the transcripts of one session. They may hold others too.
type pass struct {
	*Importer
	sources     []*source
	enriching   *session
	done, total int64 // bytes, for Progress

	sessions []*session
	byName   map[sessionName]*session
	held     int  // bytes in the sessions' windows
	hooked   bool // there is something to match them against

	compared map[fork]bool // the pairs of threads that have a response in common
	// toCompare are those of a stream, which can be compared only once it is stored.
	toCompare []fork
	forks     []fork

	storedID string // see keepSessionID
}

func (p *pass) run(ctx context.Context, chunks <-chan chunk) error {
	p.byName, p.compared = map[sessionName]*session{}, map[fork]bool{}
	if s := p.enriching; s != nil {
		p.sessions, p.byName[s.sessionName] = []*session{s}, s
	}
	defer func() {
		for _, s := range p.sessions {
			s.stream.close()
		}
	}()
	for _, s := range p.sources {
		s.whole = p.enriching == nil
	}
	for c := range chunks {
		if ctx.Err() != nil {
			break
		}
		if err := p.keepSessionID(ctx, c.items); err != nil {
			return err
		}
		for _, it := range c.items {
			if err := p.take(ctx, it); err != nil {
				return err
			}
		}
		if c.last {
			return p.flushWindow(ctx, true)
		}
	}
	return ctx.Err()
}

func (p *pass) take(ctx context.Context, it *item) error {
	if it.fatal != nil {
		return it.fatal
	}
	e := it.e
	if it.err != nil {
		p.reject(it.provenance(adding).place, it.err)
		if it.line == 0 { // it could not be read, which may pass
			it.source.leave(it.resume)
		} else if it.source.faulty == nil && p.enriching == nil {
			it.source.faulty = &it.resume
		}
		return nil
	}
	if e == nil {
		// The config may change. Enriching can only ever add to what the hooks kept.
		p.Counts.Skipped++
		if p.enriching == nil {
			it.source.leave(it.resume)
		}
		return nil
	}
	name := sessionName{e.Agent, e.SessionID}
	s := p.byName[name]
	if s == nil {
		var err error
		s, err = p.openSession(ctx, name, time.Time{})
		if err != nil {
			return err
		}
		p.sessions = append(p.sessions, s)
		p.byName[name] = s
	}
	if err := p.findCopies(ctx, s, it); err != nil {
		return err
	}
	s.take(it)
	p.hooked = p.hooked || len(s.hooks.records) > 0
	p.held += approxSize(e)
	if p.held < chunkBytes || p.hooked && p.held < windowBytes {
		return nil
	}
	return p.flushWindow(ctx, false)
}

// settle takes out the stored events that have turned out to be copies.
func (p *pass) settle(ctx context.Context) error {
	for _, s := range p.sessions {
		if err := s.withdrawReplayed(ctx); err != nil {
			return err
		}
	}
	return p.settleForks(ctx)
}

// flushWindow deals with the sessions' windows, and records how far that has come.
func (p *pass) flushWindow(ctx context.Context, last bool) error {
	for _, s := range p.sessions {
		if err := s.flushWindow(ctx, last); err != nil {
			return err
		}
	}
	if last {
		if err := p.settle(ctx); err != nil {
			return err
		}
	}
	// If the pass is cut short, the next must come by the copies again.
	unsettled := len(p.forks) > 0 || slices.ContainsFunc(p.sessions, func(s *session) bool { return len(s.replayedKeys) > 0 })
	p.held = 0
	read := p.done
	for _, s := range p.sources {
		if last || !unsettled {
			p.setCheckpoint(s.checkpointName, s.checkpoint(last))
		}
		read += min(s.reached.Offset, s.Size)
	}
	if p.Progress != nil && !last {
		p.Progress(read, p.total)
	}
	return p.flushIfFull(ctx)
}
