package nats

import (
	"cmp"
	"context"
	"errors"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// What a reader asks for, where the server, the account and the stream allow it.
const (
	wantedAckPending = 1 << 16
	wantedInactivity = 2 * time.Minute
	wantedExpiry     = 10 * time.Second
	bufferBytes      = 2 << 20
	// bufferMessages stands in for bufferBytes where a pull cannot go by size.
	bufferMessages = 256
	// shortestExpiry is the least that the client can ask for.
	shortestExpiry = time.Second
)

const codeAckPendingExceeded jetstream.ErrorCode = 10121

// clampTo returns wanted, or a limit that is lower. Zero and below are no limit.
func clampTo[T int | time.Duration](wanted, limit T) T {
	if limit <= 0 {
		return wanted
	}
	return min(wanted, limit)
}

// createConsumer lowers MaxAckPending until the server takes it. Only the refusal
// tells a client of the server's limit, and the account may have a lower one.
func (r *reader) createConsumer(ctx context.Context, config jetstream.ConsumerConfig) (jetstream.Consumer, error) {
	for {
		consumer, err := r.stream.CreateConsumer(ctx, config)
		limit := ackPendingLimit(err)
		if limit <= 0 || limit >= config.MaxAckPending {
			return consumer, err
		}
		config.MaxAckPending = limit
	}
}

// ackPendingLimit returns the limit that ends the server's refusal, or 0.
func ackPendingLimit(err error) int {
	refusal, ok := errors.AsType[*jetstream.APIError](err)
	if !ok || refusal.ErrorCode != codeAckPendingExceeded {
		return 0
	}
	lastWord := refusal.Description[strings.LastIndexByte(refusal.Description, ' ')+1:]
	limit, _ := strconv.Atoi(lastWord)
	return limit
}

// maxUnacknowledged returns how many messages a consumer sends before it waits
// for an acknowledgement.
func maxUnacknowledged(config *jetstream.ConsumerConfig) int {
	if config.AckPolicy == jetstream.AckNonePolicy {
		return math.MaxInt
	}
	return clampTo(math.MaxInt, config.MaxAckPending)
}

// canPull reports whether any pull request of the client's is within a consumer's limits.
func canPull(config *jetstream.ConsumerConfig) bool {
	return cmp.Or(config.MaxRequestExpires, wantedExpiry) >= shortestExpiry
}

// pullOptions keep each request within a consumer's limits, which the server
// gave it. The client silently ignores a refused request.
func pullOptions(config *jetstream.ConsumerConfig, maxPayload int) []jetstream.PullMessagesOpt {
	expiry := clampTo(wantedExpiry, config.MaxRequestExpires)
	options := []jetstream.PullMessagesOpt{
		jetstream.PullExpiry(expiry),
		jetstream.PullHeartbeat(min(2*time.Second, expiry/2)),
	}
	// A request by size also asks for a million messages.
	size := max(bufferBytes, 2*maxPayload)
	if config.MaxRequestBatch == 0 && clampTo(size, config.MaxRequestMaxBytes) == size {
		return append(options, jetstream.PullMaxBytes(size))
	}
	return append(options, jetstream.PullMaxMessages(clampTo(bufferMessages, config.MaxRequestBatch)))
}
