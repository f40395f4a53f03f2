package importer

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/hookledger/hookledger/adapters/history"
	"github.com/hookledger/hookledger/taxonomy"
)

// A Session names one whose hooks have fired.
type Session struct {
	Agent, ID string
	// Transcript is the latest data.transcript that they gave, if any.
	Transcript string
}

// A host may write a turn's last text just after its hook has fired.
const (
	lateText  = 150 * time.Millisecond
	lateTries = 5
)

// Enrich adds to the turns that the hooks recorded what only the hosts' own
// history has: final text, exit codes, refusals and token counts. It never adds
// a prompt or a tool call, and a later import still can. A missing transcript is no error.
// It flushes by itself, and needs im.Home.
func (im *Importer) Enrich(ctx context.Context, sessions []Session) error {
	if im.Home.Dir == "" {
		return errors.New("enrich: the importer has no Home")
	}
	var errs []error
	for try := 1; len(sessions) > 0; try++ {
		var late []Session
		for _, s := range sessions {
			again, err := im.enrich(ctx, s)
			if err == nil {
				err = im.Flush(ctx)
			}
			switch {
			case ctx.Err() != nil:
				return ctx.Err()
			case err != nil:
				im.discard()
				errs = append(errs, err)
			case again && try < lateTries:
				late = append(late, s)
			}
		}
		sessions = late
		if len(late) > 0 {
			select {
			case <-ctx.Done():
				return ctx.Err()
			case <-time.After(lateText):
			}
		}
	}
	return errors.Join(errs...)
}

// enrich reports whether a turn has only just ended, and the transcript does not show it yet.
func (im *Importer) enrich(ctx context.Context, target Session) (late bool, err error) {
	if !slices.Contains(im.machine().Agents(), target.Agent) {
		return false, nil
	}
	found, hints, err := im.locate(ctx, target)
	if err != nil || len(found) == 0 {
		return false, err
	}
	s, found, err := im.openForEnriching(ctx, target, found, hints)
	if err != nil || len(s.hooks.turns) == 0 {
		return false, err
	}
	s.enriching = true
	sources := im.changed(found, &target)
	for _, source := range sources {
		source.Session = target.ID // one pass for them all
	}
	if err := im.transcripts(ctx, sources, s); err != nil {
		return false, err
	}
	turn := s.hooks.turns[len(s.hooks.turns)-1]
	unseen := slices.ContainsFunc(turn.records, func(r *record) bool {
		unmatchedEnd := r.kind == taxonomy.TurnEnd && !r.matched
		return unmatchedEnd && (len(sources) > 0 || r.signature.head == "")
	})
	return unseen && s.within(2*time.Second, turn.captured), nil
}

// openForEnriching reads no more of a session than the turns that are new in the
// transcripts that hints led to. Those turns may name more of them.
func (im *Importer) openForEnriching(
	ctx context.Context, target Session, found []*history.Transcript, hints []string,
) (s *session, _ []*history.Transcript, err error) {
	for since := im.now().Add(time.Second); ; {
		s, err = im.openSession(ctx, sessionName{target.Agent, target.ID}, since)
		if err != nil {
			return nil, nil, err
		}
		more := slices.DeleteFunc(s.hooks.transcripts, func(path string) bool { return slices.Contains(hints, path) })
		if len(more) > 0 {
			hints = append(hints, more...)
			found = im.machine().Session(ctx, target.Agent, target.ID, hints...)
		}
		needed := im.unreadSince(ctx, found, target, since)
		if since.IsZero() || !needed.Before(since) {
			return s, found, nil
		}
		since = needed
	}
}

// unreadSince returns a time before all that is unread in some transcripts, and
// no later than limit. It is zero if there is no telling.
func (im *Importer) unreadSince(ctx context.Context, found []*history.Transcript, target Session, limit time.Time) time.Time {
	for _, t := range found {
		m := im.loadCheckpoint(checkpointName(t.Name, &target))
		if m.Version == t.Version {
			continue
		}
		for e, err := range t.Events(ctx, m.Resume) {
			if err != nil || e.Time.IsZero() {
				return time.Time{}
			}
			if first := e.Time.Add(-maxTimeGap); first.Before(limit) {
				limit = first
			}
			break
		}
	}
	return limit
}

// supplementary reports whether Enrich may add an event that no hook recorded.
// Text is taken only from a turn that the hooks saw all of.
func supplementary(it *item) bool {
	turn := it.turn.hooked()
	if turn == nil {
		return false
	}
	if it.e.Kind == taxonomy.MessageAssistant {
		return turn.prompt != nil && turn.ended && !it.turn.gap
	}
	return it.e.Kind == taxonomy.TurnUsage || it.endsHookedCallBadly()
}
