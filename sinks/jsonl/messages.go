package jsonl

import (
	"context"

	"github.com/hookledger/hookledger/envelope"
)

// PickMessages reports which of a stream's messages a purge must erase: the events
// that have a tombstone in this ledger, and whatever sel picks. A message that is
// no envelope is picked by its content alone.
func (l *Ledger) PickMessages(ctx context.Context, sel Selection, messages [][]byte) ([]bool, error) {
	p := newPicker(l, sel)
	picked := make([]bool, len(messages))
	events := make([]envelope.HookEventEnvelope, 0, len(messages))
	var places []int
	for i, message := range messages {
		// One that is not valid, as from a later release, may still say what it is.
		var e envelope.HookEventEnvelope
		isEnvelope := e.UnmarshalJSON(message) == nil && e.IdempotencyKey != ""
		if !isEnvelope {
			picked[i] = p.picksContent(message)
			continue
		}
		events = append(events, e)
		places = append(places, i)
	}
	purged, err := l.Purged(ctx, events)
	if err != nil {
		return nil, err
	}
	for n, i := range places {
		picked[i] = purged[n] || p.picks(&events[n], messages[i])
	}
	return picked, nil
}
