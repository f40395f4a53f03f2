package purge

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/cespare/xxhash/v2"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/sinks/jsonl"
	"github.com/hookledger/hookledger/taxonomy"
)

type event = envelope.HookEventEnvelope

// An outline is what a tombstone keeps of its event's turn, so that a copy of the
// turn can be recognized under other keys. Zero fields are unknown.
type outline struct {
	turn uint64 // a hash of the turn's id
	// The rest describes the event that opened the turn.
	shape  uint32
	opened int64 // in Unix milliseconds
	hooked bool  // its time is a hook's, which only comes near a transcript's
}

const outlineFormat = "%x %x %d %t"

func (o outline) outlineText() string {
	return fmt.Sprintf(outlineFormat, o.turn, o.shape, o.opened, o.hooked)
}

// parseOutline takes what it cannot read to be unknown.
func parseOutline(text string) outline {
	var o outline
	_, err := fmt.Sscanf(text, outlineFormat, &o.turn, &o.shape, &o.opened, &o.hooked)
	if err != nil {
		return outline{}
	}
	return o
}

func hashTurn(id string) uint64 {
	if id == "" {
		return 0
	}
	return xxhash.Sum64String(id)
}

// opening returns the text with which an event opens a turn, or "" if it opens
// none. A compaction's summary is a turn by itself.
func opening(e *event) string {
	if e.Kind == taxonomy.CompactAfter {
		return e.Data.Message
	}
	isOpener := e.Kind == taxonomy.PromptSubmit || e.Kind == taxonomy.TurnEnd
	if isOpener {
		return e.Data.Prompt
	}
	return ""
}

// shapeOf hashes the lengths of a text's words, and four bits of the words
// themselves. That tells two prompts of one moment apart, and cannot confirm a
// secret: one in 16 of all guesses of the right length fits.
func shapeOf(text string) uint32 {
	words := strings.Fields(text)
	var lengths []byte
	for _, word := range words {
		lengths = fmt.Appendf(lengths, "%d ", utf8.RuneCountInString(word))
	}
	const contentBits = 4
	content := xxhash.Sum64String(strings.Join(words, " ")) & (1<<contentBits - 1)
	return uint32(uint16(xxhash.Sum64(lengths)))<<contentBits | uint32(content)
}

// outlineOf returns what an event itself tells of its turn.
func outlineOf(e *event) outline {
	o := outline{turn: hashTurn(e.TurnID)}
	if text := opening(e); text != "" {
		o.shape, o.opened, o.hooked = shapeOf(text), e.OccurredAt.UnixMilli(), e.Via == ""
	}
	return o
}

// tombstonesFor returns what will be left of the planned events, with their outlines.
func (h *Home) tombstonesFor(ctx context.Context, plan []jsonl.Erased) ([]tombstone, error) {
	var tombstones []tombstone
	for _, session := range plan {
		if session.Agent == taxonomy.Product {
			continue
		}
		planned := setOf(session.Keys)
		turns := turnOutlines{byID: map[uint64]outline{}}
		err := h.Ledger.Events(ctx, jsonl.Query{Agent: session.Agent, Session: session.SessionID}, func(e *event) error {
			o := turns.next(e)
			if planned[e.IdempotencyKey] {
				t := tombstoneOf(e)
				t.outline = o
				tombstones = append(tombstones, t)
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return tombstones, nil
}

// turnOutlines follows the turns of one session.
type turnOutlines struct {
	byID    map[uint64]outline
	current outline
}

// next takes the session's next event, and returns the outline of its turn.
func (t *turnOutlines) next(e *event) outline {
	own := outlineOf(e)
	endRepeatsPrompt := e.Kind == taxonomy.TurnEnd && t.current.opened != 0 && own.shape == t.current.shape
	switch {
	case e.Kind == taxonomy.CompactAfter:
		own.turn = 0
		return own
	case e.Kind == taxonomy.SessionStart || e.Kind == taxonomy.SessionEnd:
		return outline{}
	case own.opened != 0 && !endRepeatsPrompt:
		t.current, t.byID[own.turn] = own, own
	}
	if own.turn == 0 {
		return t.current
	}
	turn := cmp.Or(t.byID[own.turn], t.current)
	turn.turn = own.turn
	return turn
}

// A tombstone is the part of one that recognizing copies needs.
type tombstone struct {
	session     sessionName
	key         string
	origin, via string
	kind        taxonomy.Kind
	at          time.Time
	outline
}

type sessionName struct{ agent, id string }

func sessionOf(e *event) sessionName { return sessionName{e.Agent, e.SessionID} }

// detached copies the strings, which would otherwise keep a whole line in memory.
func (n sessionName) detached() sessionName {
	return sessionName{strings.Clone(n.agent), strings.Clone(n.id)}
}

func tombstoneOf(e *event) tombstone {
	return tombstone{
		session: sessionOf(e).detached(), key: strings.Clone(e.IdempotencyKey),
		origin: strings.Clone(e.Origin), via: strings.Clone(e.Via), kind: taxonomy.Kind(strings.Clone(string(e.Kind))),
		at: e.OccurredAt, outline: parseOutline(e.Outline),
	}
}
