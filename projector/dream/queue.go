package dream

import (
	"cmp"
	"slices"
	"time"

	"github.com/hookledger/hookledger/projector/model"
	"github.com/hookledger/hookledger/sinks"
)

const queueFile = "queue.json"

const (
	// idleTimeout is how long a session is silent before it counts as ended. Some hosts never say.
	idleTimeout = 30 * time.Minute
	// maxStrikes halvings leave a turn alone in its batch, and try it alone twice.
	maxStrikes = 5
)

// A queue is the turns that the model has yet to read.
type queue struct {
	// Cursor is how far the ledger has been looked through.
	Cursor sinks.Cursor `json:"cursor"`
	// Since is the config's text, and From the time that it meant when first seen.
	Since string     `json:"since"`
	From  *time.Time `json:"from"`
	// SinceChecked is missing from the first release's queues; see config.Since.Corrected.
	SinceChecked bool `json:"since_checked,omitempty"`

	Sessions []*session `json:"sessions"`
	// SetAside counts the turns that were given up.
	SetAside int `json:"set_aside"`
}

type session struct {
	Agent string `json:"agent"`
	ID    string `json:"id"`
	Turns []turn `json:"turns"` // oldest first
	// Open says that the last turn has not ended, and Ended that the session has.
	Open  bool      `json:"open,omitempty"`
	Ended bool      `json:"ended,omitempty"`
	Last  time.Time `json:"last"` // when its latest event was recorded
}

type turn struct {
	Key string `json:"key"`
	// Strikes counts the refusals and bad replies that it was in, and Struck is the first.
	Strikes int       `json:"strikes,omitempty"`
	Struck  time.Time `json:"struck,omitzero"`
}

// due reports whether a session has gathered enough turns, or will gather no more.
func (s *session) due(everyTurns int, now time.Time) bool {
	finished := len(s.Turns)
	if finished == 0 {
		return false
	}
	if s.Open {
		finished--
	}
	ended := s.Ended || now.Sub(s.Last) >= idleTimeout
	isRetry := s.Turns[0].Strikes > 0
	return finished >= everyTurns || ended || isRetry
}

// next returns the keys for one call. The turns with the fewest strikes go first,
// so that a bad one holds up no other, and each strike halves the batch.
func (s *session) next(now time.Time) (keys []string, strikes int) {
	turns := s.Turns
	if s.Open && now.Sub(s.Last) < idleTimeout && len(turns) > 1 {
		turns = turns[:len(turns)-1]
	}
	strikes = slices.MinFunc(turns, func(a, b turn) int { return cmp.Compare(a.Strikes, b.Strikes) }).Strikes
	for _, t := range turns {
		if t.Strikes == strikes && len(keys) < max(MaxTurns>>strikes, 1) {
			keys = append(keys, t.Key)
		}
	}
	return keys, strikes
}

// next returns the session to ask about, and its turns: the latest of those with
// the fewest strikes. It is nil if none is due whose agent's model is ready.
func (q *queue) next(everyTurns int, now time.Time, isReady func(agent string) bool) (best *session, keys []string) {
	var fewest int
	for _, s := range q.Sessions {
		if !s.due(everyTurns, now) || !isReady(s.Agent) {
			continue
		}
		candidates, strikes := s.next(now)
		if best == nil || cmp.Or(cmp.Compare(strikes, fewest), best.Last.Compare(s.Last)) < 0 {
			best, keys, fewest = s, candidates, strikes
		}
	}
	return best, keys
}

func (q *queue) remove(s *session, keys []string) {
	s.Turns = slices.DeleteFunc(s.Turns, func(t turn) bool { return slices.Contains(keys, t.Key) })
	if len(s.Turns) == 0 {
		q.Sessions = slices.DeleteFunc(q.Sessions, func(other *session) bool { return other == s })
	}
}

// strike records a refusal or a bad reply. A turn is given up only when it keeps
// failing alone although the model has since done well on other input: a model
// that fails on everything says nothing about any turn.
func (q *queue) strike(s *session, keys []string, now, lastGood time.Time) {
	for i := range s.Turns {
		t := &s.Turns[i]
		if !slices.Contains(keys, t.Key) {
			continue
		}
		t.Strikes++
		if t.Struck.IsZero() {
			t.Struck = now
		}
		if len(keys) == 1 && t.Strikes >= maxStrikes && lastGood.After(t.Struck) {
			q.SetAside++
			q.remove(s, keys)
			return
		}
	}
}

// A Backlog counts turns.
type Backlog struct {
	// Waiting have yet to be read. SetAside were given up, as the model kept failing on them alone.
	Waiting, SetAside int
}

// ReadBacklog returns the counts as of the last sync.
func ReadBacklog(state model.State) (Backlog, error) {
	var q queue
	err := state.Load(queueFile, &q)
	b := Backlog{SetAside: q.SetAside}
	for _, s := range q.Sessions {
		b.Waiting += len(s.Turns)
	}
	return b, err
}
