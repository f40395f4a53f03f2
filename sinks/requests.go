package sinks

import "context"

// The most that one request holds, unless a single item is larger. It is what
// common proxies take by default.
const (
	maxItems = 1000
	maxBytes = 1<<20 - 16<<10
)

// An Item is one envelope, encoded, and the place for its result.
type Item struct {
	Bytes  []byte
	Result *Result
}

// A Sender sends items in one request, and sets their results. If the receiver
// turns the request down for what is in it, it says why in refusal instead.
type Sender func(ctx context.Context, items []Item) (refusal, err error)

// DeliverInRequests sends items in order, in requests of a modest size. It halves one
// that is turned down until the items at fault stand alone, and refuses those.
func DeliverInRequests(ctx context.Context, items []Item, send Sender) error {
	for len(items) > 0 {
		n, size := 1, len(items[0].Bytes)
		for ; n < min(len(items), maxItems) && size+len(items[n].Bytes) <= maxBytes; n++ {
			size += len(items[n].Bytes)
		}
		if err := bisect(ctx, items[:n], send); err != nil {
			return err
		}
		items = items[n:]
	}
	return ctx.Err()
}

func bisect(ctx context.Context, items []Item, send Sender) error {
	refusal, err := send(ctx, items)
	switch {
	case err != nil || refusal == nil:
		return err
	case len(items) == 1:
		*items[0].Result = Result{Outcome: Refused, Reason: refusal}
		return nil
	}
	if err := bisect(ctx, items[:len(items)/2], send); err != nil {
		return err
	}
	return bisect(ctx, items[len(items)/2:], send)
}
