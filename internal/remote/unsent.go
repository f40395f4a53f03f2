package remote

import (
	"context"
	"strings"
	"time"

	"github.com/hookledger/hookledger/envelope"
)

// Unsent returns the keys of the events from before a time that some sink has yet
// to get. It opens no connection.
func (f *Forwarder) Unsent(ctx context.Context, before time.Time) (map[string]bool, error) {
	keys := map[string]bool{}
	_, err := f.Status(ctx, func(_ string, e *envelope.HookEventEnvelope) error {
		if e.OccurredAt.Before(before) {
			keys[strings.Clone(e.IdempotencyKey)] = true
		}
		return nil
	})
	return keys, err
}
