package recall

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/fsx"
)

// Mentions lists the sessions in which a note was said, and when. It stays in the
// index's encoding, since a prompt reads hundreds and nearly none is of its session.
type Mentions []byte

// Add returns the list with one more mention. seq is that of the event.
func (m Mentions) Add(agent, sessionID string, at time.Time, seq int64) Mentions {
	m = binary.LittleEndian.AppendUint32(m, sessionHash(agent, sessionID))
	m = binary.AppendUvarint(m, uint64(at.UnixMilli()))
	return binary.AppendUvarint(m, uint64(seq))
}

func sessionHash(agent, sessionID string) uint32 {
	return uint32(xxhash.Sum64String(agent + "\x00" + sessionID))
}

// A conversation knows which notes the model still has in the user's own words.
type conversation struct {
	event   *envelope.HookEventEnvelope
	keeps   adapters.Keeping
	session uint32
	heldDir string
}

func (s *Store) conversationOf(e *envelope.HookEventEnvelope, intake adapters.Intake) conversation {
	return conversation{event: e, keeps: intake.Keeps, session: sessionHash(e.Agent, e.SessionID), heldDir: s.HeldDir}
}

// isKnown reports whether an event is in the session's own conversation. A subagent has not heard that.
func (c conversation) isKnown() bool {
	return c.event != nil && c.event.SessionID != envelope.UnknownSession && c.event.SubagentID == ""
}

// has reports whether a note was said in the conversation, and has not been compacted away.
func (c conversation) has(mentions Mentions) bool {
	if !c.isKnown() {
		return false
	}
	for d := decoder(mentions); len(d) > 4; {
		session := binary.LittleEndian.Uint32(d.take(4))
		at, seq := int64(d.number()), int64(d.number())
		if session != c.session {
			continue
		}
		mayBeCompacted := c.keeps != adapters.KeepsUntilCompaction && c.event.Seq-seq >= heldEvents
		if !mayBeCompacted && at > c.lostAt() {
			return true
		}
	}
	return false
}

func (c conversation) lostPath() string {
	return filepath.Join(c.heldDir, strconv.FormatUint(uint64(c.session), 16)+".lost")
}

// lostAt returns when the host last lost its context, in milliseconds, or 0.
func (c conversation) lostAt() int64 {
	if c.heldDir == "" {
		return 0
	}
	digits, _ := fsx.ReadSmall(c.lostPath(), 32) // most sessions have none
	at, _ := strconv.ParseInt(string(digits), 10, 64)
	return at
}

// update records the time of an event which says that the host has lost its context.
func (c conversation) update() error {
	if c.heldDir == "" || !c.isKnown() || !losesContext(c.event) {
		return nil
	}
	if err := fsx.MkdirAll(c.heldDir); err != nil {
		return err
	}
	return os.WriteFile(c.lostPath(), strconv.AppendInt(nil, c.event.OccurredAt.UnixMilli(), 10), fsx.FileMode)
}
