package purge

import (
	"context"

	"github.com/hookledger/hookledger/internal/embedded"
)

func (h *Home) stream() embedded.Store { return embedded.Store{Home: h.Dir, Ledger: h.Ledger} }

// EraseFromStream comes after Apply, and erases from serve's embedded stream, if
// the home has one. It returns the number of messages. The stream may hold what a
// request picks even where the ledger does not.
func (h *Home) EraseFromStream(ctx context.Context, p *Plan) (int, error) {
	return h.stream().Erase(ctx, p.request.selection(p.spared))
}
