package dream

import (
	"cmp"
	"context"
	"slices"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/config"
	"github.com/hookledger/hookledger/sinks"
	"github.com/hookledger/hookledger/taxonomy"
)

// maxLate is how many turns may arrive at once with old dates, and be taken for a
// host that reports late. More are a history, which is sent only if model.since asks for it.
const maxLate = 100

// scan queues this origin's new turns. It starts over when model.since changes.
func (w *Worker) scan(ctx context.Context, q *queue) error {
	if since := w.Settings.Model.Start(); q.From == nil || q.Since != since.Text {
		from, err := config.Since{Text: cmp.Or(since.Text, "24h")}.Time(w.Now())
		if err != nil {
			return err
		}
		*q = queue{Since: since.Text, From: &from}
	} else if !q.SinceChecked {
		from := since.Corrected(*q.From, w.Now())
		if !from.Equal(*q.From) { // it holds turns that are too old
			*q = queue{Since: since.Text, From: &from}
		}
	}
	q.SinceChecked = true
	origin, err := w.Ledger.Origin(ctx)
	if err != nil {
		return err
	}
	s := scanner{queue: q, headless: w.Settings.Memory.Headless, byName: map[[2]string]*session{}, late: map[string]bool{}}
	for _, sess := range q.Sessions {
		s.byName[[2]string{sess.Agent, sess.ID}] = sess
	}
	err = w.Ledger.Read(ctx, q.Cursor, func(batch []envelope.HookEventEnvelope, next sinks.Cursor) error {
		for i := range batch {
			if e := &batch[i]; e.Author() == origin && e.Revision == 0 {
				s.add(e)
			}
		}
		q.Cursor = next
		return nil
	})
	if len(s.late) > maxLate {
		for _, sess := range q.Sessions {
			sess.Turns = slices.DeleteFunc(sess.Turns, func(t turn) bool { return s.late[t.Key] })
		}
		q.Sessions = slices.DeleteFunc(q.Sessions, func(sess *session) bool { return len(sess.Turns) == 0 })
	}
	if w.Broken == nil { // or a mistyped model.host would lose every turn
		q.Sessions = slices.DeleteFunc(q.Sessions, func(sess *session) bool {
			_, maySend := w.Route(sess.Agent)
			return !maySend
		})
	}
	return err
}

type scanner struct {
	*queue
	headless bool // runs that no person drove count too
	byName   map[[2]string]*session
	late     map[string]bool // keys of turns that were recorded after From, and dated before it
}

func (s *scanner) add(e *envelope.HookEventEnvelope) {
	name := [2]string{e.Agent, e.SessionID}
	sess := s.byName[name]
	// The end of a turn may repeat its prompt.
	repeatsPrompt := e.Kind == taxonomy.TurnEnd && sess != nil && sess.Open
	if !repeatsPrompt && s.admits(e) {
		if sess == nil {
			sess = &session{Agent: e.Agent, ID: e.SessionID}
			s.byName[name] = sess
			s.Sessions = append(s.Sessions, sess)
		}
		sess.Turns = append(sess.Turns, turn{Key: e.IdempotencyKey})
		sess.Ended = sess.Ended && e.Via != ""
		sess.Open = e.Kind == taxonomy.PromptSubmit && e.Via == ""
	}
	if sess == nil {
		return
	}
	sess.Last = e.CapturedAt
	if e.SubagentID == "" {
		switch e.Kind {
		case taxonomy.SessionEnd:
			sess.Open, sess.Ended = false, true
		case taxonomy.TurnEnd, taxonomy.SessionIdle:
			sess.Open = false
		default:
		}
	}
}

func (s *scanner) admits(e *envelope.HookEventEnvelope) bool {
	late := e.OccurredAt.Before(*s.From)
	mayBeLate := s.Since == "" && e.Via == "" && !e.CapturedAt.Before(*s.From)
	isTooOld := late && !mayBeLate
	if isTooOld || OwnWords(e, s.headless) == "" {
		return false
	}
	if late {
		s.late[e.IdempotencyKey] = true
	}
	return true
}
