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
			if err := session.drainSpool(); err != nil {
				return err
			}
			for _, i := range places {
				found, err := session.lookup(parseKey(batch[i].IdempotencyKey))
				if err != nil {
					return err
				}
				has[i] = len(found) > 0
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return has, nil
}

// lookup is find, but rebuilds a corrupt index.
func (s *session) lookup(key IndexKey) ([]indexEntry, error) {
	found, err := s.find(key)
	if !errors.Is(err, errIndexCorrupt) {
		return found, err
	}
	if err := s.reindex(int64(s.index.meta[metaSize])); err != nil {
		return nil, err
	}
	return s.index.lookup(key)
}
