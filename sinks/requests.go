package sinks

import "context"

// The most that one request holds, unless a single item is larger. Common proxies
// accept this much by default.
const (
	maxRequestItems = 1000
	maxRequestBytes = 1<<20 - 16<<10
)

// An Item is one encoded envelope of a request, with a pointer to its result.
type Item struct {
	Bytes  []byte
	Result *Result
}

// A Sender sends items in one request, and sets their results. If the receiver
// rejects the request for its content, it returns the reason as rejectErr instead.
type Sender func(ctx context.Context, items []Item) (rejectErr, err error)

// DeliverInRequests is for a Sink that sends over a network. It sends items in
// order, in requests of a modest size. It bisects a rejected request to find the
// items at fault, and marks only those as Refused.
func DeliverInRequests(ctx context.Context, items []Item, send Sender) error {
	for len(items) > 0 {
		n := requestLen(items)
		if err := bisect(ctx, items[:n], send); err != nil {
			return err
		}
		items = items[n:]
	}
	return ctx.Err()
}

// requestLen returns how many of the first items fit in one request, which is at least one.
func requestLen(items []Item) int {
	n, size := 1, len(items[0].Bytes)
	for n < min(len(items), maxRequestItems) {
		size += len(items[n].Bytes)
		if size > maxRequestBytes {
			break
		}
		n++
	}
	return n
}

func bisect(ctx context.Context, items []Item, send Sender) error {
	rejectErr, err := send(ctx, items)
	switch {
	case err != nil || rejectErr == nil:
		return err
	case len(items) == 1:
		*items[0].Result = Result{Outcome: Refused, Reason: rejectErr}
		return nil
	}
	if err := bisect(ctx, items[:len(items)/2], send); err != nil {
		return err
	}
	return bisect(ctx, items[len(items)/2:], send)
}
