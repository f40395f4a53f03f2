package purge

import (
	"context"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/hookledger/hookledger/sinks/jsonl"
)

// addRepeats makes a purge of secrets also pick the events that repeat one without
// the name that gave it away, as a reply or a later command does.
func (h *Home) addRepeats(ctx context.Context, r *Request) error {
	if r.Secrets == nil {
		return nil
	}
	found := map[string]bool{}
	holders, _ := h.Ledger.PlanPurge(ctx, r.selection(r.Spared)) // the plan reports a session that cannot be read
	for _, session := range holders {
		keys := setOf(session.Keys)
		err := h.Ledger.Events(ctx, jsonl.Query{Agent: session.Agent, Session: session.SessionID}, func(e *event) error {
			if keys[e.IdempotencyKey] {
				addAll(found, r.Secrets.SecretsIn(e))
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	distinctive := slices.DeleteFunc(slices.Sorted(maps.Keys(found)), mayOccurByChance)
	if len(distinctive) > 0 {
		r.Secrets = new(r.Secrets.WithLiterals(distinctive))
	}
	return nil
}

// mayOccurByChance is true of a secret such as "postgres" or "482913", for which
// unrelated events must not be erased.
func mayOccurByChance(secret string) bool {
	const shortest = 8
	isMixed := strings.ContainsFunc(secret, unicode.IsLetter) && strings.ContainsFunc(secret, unicode.IsDigit)
	return len(secret) < shortest || !isMixed
}
