package codex

import (
	"cmp"
	"strconv"
	"time"

	"github.com/hookledger/hookledger/normalize"
)

// copyPause is more than passes between two lines of a copy, and less than a model takes to answer.
const copyPause = 500 * time.Millisecond

// A fork tells where the copy of its parent ends that a thread may begin with. Forks,
// side conversations and subagents have one. The parent's file is not needed.
//
// Most versions stamp the copy with the time of the fork and do not mark its end. So
// the evidence is, in order: a line number in the header, the time in a turn's id, a
// turn's own start time, and the first pause in the writing.
type fork struct {
	isChild bool // the thread has a parent
	mayCopy bool // and its header says that it has the parent's history
	copying bool

	turn          string
	certain       bool // more than the pauses tell whether this turn is a copy
	inOtherThread bool // the latest record that named a thread named another

	firstOwnOrdinal int64     // or 0 if the header does not tell
	minted          time.Time // the time in the thread's id, or zero
	created         time.Time
	latest          time.Time // of the previous record
}

func newFork(meta normalize.Value, at time.Time) fork {
	// With a history base, a fork refers to its parent's file and copies nothing.
	copies := meta.Get("forked_from_id").Exists() && !meta.Get("history_base").Exists()
	f := fork{
		firstOwnOrdinal: meta.Get("subagent_history_start_ordinal").Count(),
		minted:          timeInUUID(meta.Get("id").String()),
		created:         cmp.Or(meta.Get("timestamp").Time(), at),
		latest:          at,
	}
	f.mayCopy = copies || f.firstOwnOrdinal > 0
	f.copying = f.mayCopy
	f.isChild = f.mayCopy || meta.Has("source.subagent.thread_spawn")
	return f
}

// Busy keeps reading from being resumed where only the pauses tell a copy.
func (f *fork) Busy() bool { return f.inDoubt() }

// Flush implements adapters.Thread.
func (f *fork) Flush() {}

// inDoubt reports whether the current turn counts as a copy only until a pause shows otherwise.
func (f *fork) inDoubt() bool { return f.copying && !f.certain }

func (f *fork) pausedBefore(at time.Time) bool { return at.Sub(f.latest) >= copyPause }

// observe takes the next record.
func (f *fork) observe(v normalize.Value, at time.Time) {
	paused := f.pausedBefore(at)
	if at.After(f.latest) {
		f.latest = at
	}
	ordinal := v.Get("ordinal")
	if f.firstOwnOrdinal > 0 && ordinal.Exists() {
		f.copying, f.certain = ordinal.Count() < f.firstOwnOrdinal, true
		return
	}
	p := v.Get("payload")
	namesTurn := p.Get("type").String() == "task_started" || v.Get("type").String() == "turn_context"
	isNewTurn := namesTurn && p.Has("turn_id") && p.Get("turn_id").String() != f.turn
	if f.isChild && isNewTurn {
		f.observeTurn(p)
	}
	if paused && !f.certain {
		f.copying = false
	}
}

func (f *fork) observeTurn(p normalize.Value) {
	f.turn = p.Get("turn_id").String()
	minted, started := timeInUUID(f.turn), p.Get("started_at").Time()
	forkSecond := f.created.Truncate(time.Second) // a turn's start has no fraction
	switch {
	case !minted.IsZero() && !f.minted.IsZero():
		f.copying, f.certain = minted.Before(f.minted), true
	case !started.IsZero() && !started.Equal(forkSecond):
		f.copying, f.certain = started.Before(forkSecond), true
	default:
		f.certain = false
	}
}

// timeInUUID returns the time at which a UUID of version 7 was made, and zero for any other text.
func timeInUUID(id string) time.Time {
	if len(id) != 36 || id[14] != '7' {
		return time.Time{}
	}
	milliseconds, err := strconv.ParseInt(id[:8]+id[9:13], 16, 64)
	if err != nil {
		return time.Time{}
	}
	return time.UnixMilli(milliseconds)
}

// followFork marks the events of a record as replayed if it is a copy.
func (c *parser) followFork(v normalize.Value, at time.Time) {
	p := v.Get("payload")
	thread := p.Get("thread_id").String()
	startsTurn := p.Get("type").String() == "task_started"
	if thread != "" || startsTurn {
		c.fork.inOtherThread = thread != "" && c.id != "" && thread != c.id
	}
	isToModel := p.Has("role") && p.Get("role").String() != "assistant"
	followsCopy := isToModel && c.fork.inDoubt() && c.fork.pausedBefore(at)
	startsNext := startsTurn || followsCopy || p.Get("type").String() == "user_message"
	if startsNext {
		c.releasePrompt() // as part of the turn before
	}
	c.fork.observe(v, at)
	replayed := c.fork.copying || c.fork.inOtherThread
	if replayed == c.Replayed {
		return
	}
	// A turn may show what it is only after it has begun.
	staysOpen := c.Open && !c.prompts.answered && !startsNext
	c.Replay(replayed)
	c.Open = staysOpen
}
