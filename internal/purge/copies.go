package purge

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/hookledger/hookledger/adapters/builtin"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/sinks/jsonl"
	"github.com/hookledger/hookledger/taxonomy"
)

const (
	// nearby is how far a hook's time for a prompt is from the transcript's, at most.
	nearby = 5 * time.Second
	// hookLag is the same for any event. A call's hook waits for the calls before it.
	hookLag = time.Minute
	// uniqueID is the length from which a turn's id names only one turn anywhere.
	uniqueID = 20
)

// Copies recognizes purged events under other keys: as a transcript has what a
// hook recorded, or the reverse, and as a fork has it under another session's id.
// It must be shown each session's events in order.
type Copies struct {
	keys      map[string]bool
	bySession map[sessionName][]tombstone // each by time
	byTime    []tombstone
	openings  []tombstone // one for each turn, by the time of its opening
	turns     map[turnName]bool
	// anywhere gives the session of each turn, which is named without that session's id.
	anywhere map[turnName]string

	// What has been recognized so far.
	copied map[turnName]bool
	forks  map[sessionName]string // the id of the original
}

type turnName struct {
	session sessionName
	id      uint64
}

func newCopies(tombstones []tombstone) *Copies {
	c := &Copies{
		keys: map[string]bool{}, bySession: map[sessionName][]tombstone{}, turns: map[turnName]bool{}, anywhere: map[turnName]string{},
		copied: map[turnName]bool{}, forks: map[sessionName]string{},
	}
	c.byTime = slices.SortedFunc(slices.Values(tombstones), func(a, b tombstone) int { return a.at.Compare(b.at) })
	listed := map[outline]bool{}
	for _, t := range c.byTime {
		c.keys[t.key] = true
		c.bySession[t.session] = append(c.bySession[t.session], t)
		if t.turn != 0 {
			c.turns[turnName{t.session, t.turn}] = true
			c.anywhere[turnName{sessionName{agent: t.session.agent}, t.turn}] = t.session.id
		}
		if t.opened != 0 && !listed[t.outline] {
			listed[t.outline] = true
			t.at = time.UnixMilli(t.opened)
			c.openings = append(c.openings, t)
		}
	}
	slices.SortFunc(c.openings, func(a, b tombstone) int { return cmp.Compare(a.opened, b.opened) })
	return c
}

// Remains are the tombstones of a ledger's purges, other than those by age.
type Remains []tombstone

// LoadRemains reads them.
func LoadRemains(ctx context.Context, ledger *jsonl.Ledger) (Remains, error) {
	// The tombstones of the first release have no outlines, and are known by their names.
	named := map[string]bool{}
	err := ledger.Events(ctx, purgeRecords, func(e *event) error {
		if e.Data.Reason != ReasonAge {
			addAll(named, e.Data.Targets)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	var remains Remains
	err = ledger.Tombstones(ctx, jsonl.Query{}, func(e *event) error {
		if e.Outline != "" || named[e.IdempotencyKey] {
			remains = append(remains, tombstoneOf(e))
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	kept, err := readPrompts(ctx, ledger, remains)
	kept.complete(remains)
	return remains, err
}

// LoadCopies returns what recognizes the copies of all that a ledger has purged.
func LoadCopies(ctx context.Context, ledger *jsonl.Ledger) (*Copies, error) {
	remains, err := LoadRemains(ctx, ledger)
	return newCopies(remains), err
}

// around returns those of some tombstones, sorted by time, that are within a margin of a time.
func around(tombstones []tombstone, at time.Time, margin time.Duration) []tombstone {
	byTime := func(t tombstone, at time.Time) int { return t.at.Compare(at) }
	first, _ := slices.BinarySearchFunc(tombstones, at.Add(-margin), byTime)
	end, _ := slices.BinarySearchFunc(tombstones, at.Add(margin+time.Millisecond), byTime)
	return tombstones[first:end]
}

// Covers reports whether e is a copy of a purged event, or is in the copy of its turn.
func (c *Copies) Covers(e *event) bool {
	return e.Agent != taxonomy.Product && (c.InFork(e) || c.inOwnSession(e))
}

// InFork is Covers for the copies that a transcript has of another session's turns.
// It also covers the fork's summaries, which are made of those turns.
func (c *Copies) InFork(e *event) bool {
	if e.Via != envelope.ViaHistory || len(c.byTime) == 0 {
		return false
	}
	session := sessionOf(e)
	turn := turnName{session, hashTurn(e.TurnID)}
	if c.copied[turn] || c.forks[session] != "" && e.Kind == taxonomy.CompactAfter {
		return true
	}
	var original string
	if len(e.TurnID) >= uniqueID && !c.turns[turn] {
		original = c.anywhere[turnName{sessionName{agent: e.Agent}, turn.id}]
	}
	elsewhere := func(t tombstone) bool {
		return t.session.agent == e.Agent && t.session != session && !isOtherTurn(t, e)
	}
	original = cmp.Or(original, c.byOpening(e, elsewhere), c.byTwin(e, elsewhere))
	if original == "" {
		return false
	}
	c.forks[session.detached()] = original
	c.noteCopied(turn)
	return true
}

// isOtherTurn reports whether their ids tell a hook's turn from an event's. Sessions
// that run side by side may be given one prompt at one time.
func isOtherTurn(t tombstone, e *event) bool {
	haveIDs := t.hooked && t.turn != 0 && len(e.TurnID) >= uniqueID
	return haveIDs && builtin.TraitsOf(e.Agent).ForksKeepTurnIDs && t.turn != hashTurn(e.TurnID)
}

// Original returns the id of the purged session that another has been found to be a fork of, or "".
func (c *Copies) Original(agent, session string) string { return c.forks[sessionName{agent, session}] }

// inOwnSession recognizes what came by another way than the purged event did,
// and into another home. Otherwise it would have that event's key.
func (c *Copies) inOwnSession(e *event) bool {
	session := sessionOf(e)
	tombstones := c.bySession[session]
	otherWay := func(t tombstone) bool { return t.session == session && t.via != e.Via && t.origin != e.Origin }
	if !slices.ContainsFunc(tombstones, otherWay) {
		return false
	}
	turn := turnName{session, hashTurn(e.TurnID)}
	if c.copied[turn] || c.turns[turn] && e.Kind != taxonomy.SessionEnd {
		return true
	}
	if c.byOpening(e, func(t tombstone) bool { return t.session == session }) != "" {
		c.noteCopied(turn)
		return true
	}
	// With no id to go by, whatever is of the same sort and time may be the copy.
	return slices.ContainsFunc(around(tombstones, e.OccurredAt, hookLag), func(t tombstone) bool {
		lacksID := t.turn == 0 || turn.id == 0
		return lacksID && otherWay(t) && sortOf(t.kind) == sortOf(e.Kind)
	})
}

// sortOf joins the kinds under which a hook and a transcript may have one text.
func sortOf(kind taxonomy.Kind) taxonomy.Kind {
	if kind == taxonomy.MessageAssistant {
		return taxonomy.TurnEnd
	}
	return kind
}

func (c *Copies) noteCopied(turn turnName) {
	if turn.id != 0 {
		c.copied[turnName{turn.session.detached(), turn.id}] = true
	}
}

// sessionWith returns the session's id of the first tombstone that fits, or "".
func sessionWith(tombstones []tombstone, fits func(tombstone) bool) string {
	i := slices.IndexFunc(tombstones, fits)
	if i < 0 {
		return ""
	}
	return tombstones[i].session.id
}

// byOpening finds the session in which a purged turn opened at the time, and in the shape, of e.
func (c *Copies) byOpening(e *event, counts func(tombstone) bool) string {
	text := opening(e)
	if text == "" {
		return ""
	}
	return sessionWith(around(c.openings, e.OccurredAt, nearby), func(t tombstone) bool {
		sameTime := t.hooked || e.Via == "" || t.at.Equal(e.OccurredAt)
		return sameTime && counts(t) && t.shape == shapeOf(text)
	})
}

// byTwin does so for the tombstones that know of no opening. One from a transcript
// has the copy's very time. For a hook's prompt, the copy gives the same key in its session.
func (c *Copies) byTwin(e *event, counts func(tombstone) bool) string {
	saysNothing := e.Kind == taxonomy.SessionStart || e.Kind == taxonomy.TurnUsage
	if saysNothing {
		return ""
	}
	return sessionWith(around(c.byTime, e.OccurredAt, hookLag), func(t tombstone) bool {
		if t.opened != 0 || t.kind != e.Kind || !counts(t) {
			return false
		}
		if t.via == envelope.ViaHistory {
			return t.at.Equal(e.OccurredAt)
		}
		if opening(e) == "" {
			return false // many turns end alike
		}
		original := *e
		original.SessionID = t.session.id
		return t.key == envelope.Identity{}.Key(&original) || t.key == envelope.Identity{HostTime: t.at}.Key(&original)
	})
}

// planCopies returns the stored events of the tombstones' agents that isCopy picks.
func (h *Home) planCopies(ctx context.Context, tombstones []tombstone, isCopy func(*event) bool) ([]string, error) {
	agents := map[string]bool{}
	for _, t := range tombstones {
		agents[t.session.agent] = true
	}
	var keys []string
	for agent := range agents {
		err := h.Ledger.Events(ctx, jsonl.Query{Agent: agent}, func(e *event) error {
			if isCopy(e) {
				keys = append(keys, strings.Clone(e.IdempotencyKey))
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return keys, nil
}
