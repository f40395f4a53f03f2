package cli

import (
	"context"
	"os"

	"github.com/hookledger/hookledger/internal/origins"
	"github.com/hookledger/hookledger/sinks/jsonl"
)

func (h *openedHome) origins() origins.Home {
	return origins.Home{Home: h.Home, Settings: h.Settings, Ledger: h.ledger}
}

// identity returns the home's, repaired if need be, or an empty one rather than create a home.
func (h *openedHome) identity() jsonl.Identity {
	_, err := os.Stat(h.Dir)
	if err != nil {
		return jsonl.Identity{}
	}
	id, _ := h.origins().Settle(context.Background()) // doctor reports it
	return id
}

func (h *openedHome) origin() string { return h.identity().Origin }

// owners returns the authors whose prompts, memories and skills count as the owner's.
func (h *openedHome) owners() []string {
	id := h.identity()
	return append(id.Origins(), h.Trust.Owners()...)
}
