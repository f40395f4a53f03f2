package store

import (
	"context"
	"errors"

	"github.com/hookledger/hookledger/envelope"
)

// Has reports for each envelope whether its session holds any record with its key.
func (s *Store) Has(ctx context.Context, batch []envelope.HookEventEnvelope) ([]bool, error) {
	if _, err := s.Origin(ctx); err != nil {
		return nil, err
	}
	sessions := map[Ref][]int{}
	for i := range batch {
		ref := RefOf(batch[i].Agent, batch[i].SessionID)
		sessions[ref] = append(sessions[ref], i)
	}
	has := make([]bool, len(batch))
	for ref, places := range sessions {
		err := s.withSession(ctx, ref, LongWait, func(session *session) error {
			err := session.drainSpool()
			for n := 0; n < len(places) && err == nil; n++ {
				var found []indexEntry
				found, err = session.lookup(parseKey(batch[places[n]].IdempotencyKey))
				has[places[n]] = len(found) > 0
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return has, nil
}

func (s *session) lookup(key IndexKey) ([]indexEntry, error) {
	found, err := s.find(key)
	if errors.Is(err, errIndexCorrupt) {
		if err = s.reindex(int64(s.index.Meta[metaSize])); err == nil {
			found, err = s.index.Lookup(key)
		}
	}
	return found, err
}
