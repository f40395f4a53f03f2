package claude

import (
	"slices"
	"strings"

	"github.com/hookledger/hookledger/adapters/transcript"
	"github.com/hookledger/hookledger/normalize"
)

// A queue follows what was typed while the agent worked. An entry either waits for
// the turn's end and becomes a user record, or is removed and shown to the model at
// once. Later versions then write an attachment; earlier ones write nothing more.
type queue struct {
	waiting []transcript.Message
	// shown have been removed, and no attachment has repeated them yet.
	shown []transcript.Message
	// given are the texts of those that have become prompts in this turn.
	given []string
	// hasAttachments says that this version writes them. One may come some records late.
	hasAttachments bool
	// dequeued says that the next prompt comes from the queue.
	dequeued bool
}

// Busy keeps reading from resuming after an entry that is still needed.
func (q *queue) Busy() bool { return len(q.waiting)+len(q.shown) > 0 }

// Flush gives nothing: an attachment may yet come.
func (q *queue) Flush() {}

// operate takes a queue-operation. It reports false for an unknown one.
func (q *queue) operate(v normalize.Value) (known bool) {
	at, text := v.Get("timestamp").Time(), promptText(v.Get("content"))
	switch v.Get("operation").String() {
	case "enqueue":
		q.waiting = append(q.waiting, transcript.Message{ID: transcript.MadeUpID(at, ""), At: at, Text: text})
	case "dequeue":
		q.take(func(entry transcript.Message) bool { return unwrap(entry.Text) != "" })
		q.dequeued = true
	case "remove":
		q.remove(text)
	case "popAll", "popOne": // back into the editor
		q.waiting = nil
	default:
		return false
	}
	return true
}

// remove takes out the entry with a text, which some versions do not give.
func (q *queue) remove(text string) {
	fits := func(entry transcript.Message) bool { return entry.Text == text }
	if text == "" {
		fits = func(entry transcript.Message) bool { return !strings.HasPrefix(entry.Text, "/") } // commands wait
	} else if !slices.ContainsFunc(q.waiting, fits) {
		return
	}
	entry := q.take(fits)
	if !q.hasAttachments && unwrap(entry.Text) != "" {
		q.shown = append(q.shown, entry)
	}
}

// take removes the first entry that fits, or else the very first.
func (q *queue) take(fits func(transcript.Message) bool) transcript.Message {
	if len(q.waiting) == 0 {
		return transcript.Message{}
	}
	i := max(slices.IndexFunc(q.waiting, fits), 0)
	entry := q.waiting[i]
	q.waiting = slices.Delete(q.waiting, i, i+1)
	return entry
}

// attached notes an attachment with an entry's text, and reports whether that is new.
func (q *queue) attached(text string) (isNew bool) {
	q.shown = nil
	i := slices.Index(q.given, text)
	if i >= 0 {
		q.given = slices.Delete(q.given, i, i+1)
	}
	return i < 0
}

// give returns the entries that the model has been shown.
func (q *queue) give() []transcript.Message {
	shown := q.shown
	for _, entry := range shown {
		q.given = append(q.given, entry.Text)
	}
	q.shown = nil
	return shown
}

// prompted notes a prompt that starts a turn.
func (q *queue) prompted() {
	if !q.dequeued {
		q.waiting = nil // the process that held them has ended
	}
	q.shown, q.given, q.dequeued = nil, nil, false
}
