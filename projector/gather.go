package projector

import (
	"context"
	"database/sql"

	"github.com/hookledger/hookledger/envelope"
)

// ApplyOnce is the Apply of a Gatherer.
func ApplyOnce(ctx context.Context, g Gatherer, tx *sql.Tx, batch []envelope.HookEventEnvelope) error {
	apply, finish := g.Gather(ctx, tx)
	if err := apply(batch); err != nil {
		return err
	}
	return finish()
}
