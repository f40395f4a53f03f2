package gateway

import (
	"context"
	"sync"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/remote"
)

// purges carries out the trusted purges that come through the gateway, and keeps
// out what they name.
type purges struct {
	mu sync.Mutex
	remote.Purges
}

func (p *purges) around(ctx context.Context, trusted []string, store func(purged func(*envelope.HookEventEnvelope) bool) error) error {
	if len(trusted) == 0 { // then requests need not take turns
		return store(func(*envelope.HookEventEnvelope) bool { return false })
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.Trusted = trusted
	return p.Around(ctx, func() error { return store(p.Covers) })
}

// snapshot returns a test for what the trusted purges name now, which is safe to keep.
func (p *purges) snapshot(ctx context.Context, trusted []string) (covers func(*envelope.HookEventEnvelope) bool, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.Trusted = trusted
	err = p.Apply(ctx)
	now := p.Purges // whose targets are replaced, and never changed
	return now.Covers, err
}
