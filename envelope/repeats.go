package envelope

import "github.com/hookledger/hookledger/taxonomy"

// Repeats counts the repeats among the events of one session, in memory. A ledger
// gives the same answers from what it has stored, except that it also goes by when
// the hooks fired. The zero value is ready to use.
//
// Some hosts send the same bytes for two real events. Such a repeat is new only if
// an event of another kind has come since; otherwise it is a duplicate delivery.
type Repeats struct {
	seen map[string]repeat // by first key
	kind taxonomy.Kind     // of the latest event
	run  int               // how often the kind has changed
}

type repeat struct{ count, run int }

// Next takes the kind and first key of the next event. It returns the event's
// own key, and whether it is new. If repeatable is false, the first key can name
// only one event.
func (r *Repeats) Next(kind taxonomy.Kind, first string, repeatable bool) (key string, isNew bool) {
	earlier, seen := r.seen[first]
	inSameRun := kind == r.kind && earlier.run == r.run
	if seen && (!repeatable || inSameRun) {
		return RepeatKey(first, earlier.count-1), false
	}
	if kind != r.kind {
		r.kind, r.run = kind, r.run+1
	}
	if r.seen == nil {
		r.seen = map[string]repeat{}
	}
	r.seen[first] = repeat{earlier.count + 1, r.run}
	return RepeatKey(first, earlier.count), true
}
