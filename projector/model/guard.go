package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/hookledger/hookledger/internal/textx"
)

// The most bytes that any worker may send, or be handed.
const (
	maxRequest = 64 << 10
	maxReply   = 64 << 10
)

const callLock = "call.lock"

// A Guard is a model within limits. One call runs at a time in a home, each with
// a deadline; what goes out and what comes back is redacted.
type Guard struct {
	Model Model
	// Broken says why there is no Model to call from this process.
	Broken error
	// Label names the model to people. A new one ends any pause.
	Label string

	State       State
	DailyTokens int
	Deadline    time.Duration
	// MaxTokens, if set, is the cap on every reply. Otherwise a request's own is raised after a cut-off.
	MaxTokens int
	// Allowed is asked before each call, since a long run must notice a pause of capture.
	Allowed func() bool
	Redact  func(text string) string
	// Now is the clock.
	Now func() time.Time
	// Meanwhile, which may be nil, is called now and then while a call is waited for.
	Meanwhile func(context.Context)
}

// Hosts returns the Model if that is the user's own agents, and otherwise nil.
func (g *Guard) Hosts() *Hosts {
	hosts, _ := g.Model.(*Hosts)
	return hosts
}

// Route reports whether an agent's text may be sent at all. With Hosts, it also
// returns the one that gets it.
func (g *Guard) Route(agent string) (host string, ok bool) {
	hosts := g.Hosts()
	if hosts == nil {
		return "", true
	}
	host = hosts.Route(agent)
	return host, host != ""
}

// Usage returns today's usage.
func (g *Guard) Usage() (u Usage, err error) {
	err = g.State.Load(usageFile, &u)
	u.advance(g.Now(), g.Label)
	return u, err
}

// IsReady reports whether a host, or the model for "", is worth asking: it is not
// paused, and its program has not stayed missing since the last try.
func (g *Guard) IsReady(u *Usage, host string) bool {
	record := u.Of(host)
	if hosts := g.Hosts(); hosts != nil && record.NoProgram {
		_, err := hosts.Find(host)
		return err == nil
	}
	return !g.Now().Before(record.Until)
}

// Resume ends every pause, for a user who has seen to its cause.
func (g *Guard) Resume(ctx context.Context) error {
	unlock, err := g.State.Lock(ctx, callLock)
	if err != nil {
		return err
	}
	defer unlock()
	u, err := g.Usage()
	if err != nil {
		return err
	}
	u.Until = time.Time{}
	for _, host := range u.Hosts {
		host.Until = time.Time{}
	}
	return g.State.Save(usageFile, u)
}

// Complete implements Model. Its error is ErrResting if no call was made.
func (g *Guard) Complete(ctx context.Context, r Request) (reply Reply, err error) {
	err = g.Ask(ctx, r, func(got Reply) error {
		reply = got
		return nil
	})
	return reply, err
}

// Ask puts one question. It asks again, within the same deadline, only if the server refuses a
// parameter or cuts the reply short. If accept turns the reply down, the call has failed.
func (g *Guard) Ask(ctx context.Context, r Request, accept func(Reply) error) error {
	r.Prompt = g.Redact(r.Prompt)
	r.MaxTokens = cmp.Or(g.MaxTokens, max(r.MaxTokens, 0), DefaultMaxTokens)
	host, routed := g.Route(r.Agent)
	switch {
	case r.Size() > maxRequest:
		return fmt.Errorf("%w: it is over %d KiB", ErrRejected, maxRequest>>10)
	case !g.Allowed():
		return ErrResting
	case g.Broken != nil:
		return g.Broken
	case !routed:
		return fmt.Errorf("%w: no host may be sent this", ErrResting)
	}
	unlock, err := g.State.Lock(ctx, callLock)
	if err != nil {
		return err
	}
	defer unlock()

	u, err := g.Usage()
	if err != nil {
		return err
	}
	reply, err := g.negotiate(ctx, &u, host, r)
	if errors.Is(err, ErrResting) {
		return err
	}
	if err == nil && len(reply.Text) > maxReply {
		err = fmt.Errorf("%w: it is over %d KiB", ErrBadReply, maxReply>>10)
	} else if err == nil {
		reply.Text = g.Redact(reply.Text)
		err = accept(reply)
	}
	if err != nil {
		err = fmt.Errorf("%s%.0w", textx.OneLine(g.Redact(err.Error()), 400), err) // %.0w wraps the error without its text
	}
	if err == nil || ctx.Err() == nil { // else it is not the model that failed
		u.recordResult(host, g.Now(), err)
	}
	if err != nil && host != "" {
		err = fmt.Errorf("%s: %w", host, err)
	}
	return errors.Join(err, g.State.Save(usageFile, u))
}

// negotiate makes attempts until one needs no other. What they teach about the server is kept in u.
func (g *Guard) negotiate(ctx context.Context, u *Usage, host string, r Request) (Reply, error) {
	// A cap that took most of a day's tokens could never be reserved.
	ceiling := cmp.Or(g.MaxTokens, min(highestCap, g.DailyTokens/2))
	least, tuning, start := r.MaxTokens, u.Tuning, time.Now()
	r.tuning = &tuning
	for {
		r.MaxTokens = max(least, min(tuning.MaxTokens, ceiling))
		reply, err := g.attempt(ctx, u, host, r, g.Deadline-time.Since(start))
		if err == nil {
			u.Tuning = tuning
			return reply, nil
		}
		mayImprove := tuning.learn(err, r.MaxTokens, ceiling)
		u.Tuning = tuning.withoutGuess()
		hasTime := time.Since(start) < g.Deadline/2
		if !mayImprove || !hasTime || !g.Allowed() {
			return reply, err
		}
	}
}

// attempt makes one call, and charges for it.
func (g *Guard) attempt(ctx context.Context, u *Usage, host string, r Request, timeout time.Duration) (Reply, error) {
	reserved := estimateTokens(r.System+r.Prompt) + r.MaxTokens
	if err := g.reserve(u, host, reserved); err != nil {
		return Reply{}, err
	}
	reply, err := g.call(ctx, r, timeout)
	switch {
	case reply.InputTokens > 0 && reply.OutputTokens >= 0:
		const maxReported = 1 << 28
		u.charge(host, 0, min(reply.InputTokens, maxReported)+min(reply.OutputTokens, maxReported)-reserved)
	case err == nil:
		u.charge(host, 0, min(estimateTokens(reply.Text), r.MaxTokens)-r.MaxTokens)
	case errors.Is(err, ErrNoProgram): // nothing was sent
		u.charge(host, -1, -reserved)
	}
	return reply, err
}

// reserve counts the most that a call can cost before it is made, so that one
// which fails, or whose process is killed, is paid for too.
func (g *Guard) reserve(u *Usage, host string, tokens int) error {
	until := u.Of(host).Until
	switch {
	case g.Now().Before(until):
		return fmt.Errorf("%w until %s", ErrResting, until.UTC().Format(time.RFC3339))
	case u.Tokens+tokens > g.DailyTokens:
		u.Capped = g.DailyTokens
		return cmp.Or(g.State.Save(usageFile, u), fmt.Errorf("%w: today's tokens are spent", ErrResting))
	}
	u.charge(host, 1, tokens)
	return g.State.Save(usageFile, u)
}

// call holds a program's own model to the deadline even if that ignores it, or panics.
func (g *Guard) call(ctx context.Context, r Request, timeout time.Duration) (Reply, error) {
	bounded, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("no answer within %v", g.Deadline))
	defer cancel()
	var (
		reply Reply
		done  = make(chan error, 1)
	)
	go func() {
		var err error
		defer func() {
			if p := recover(); p != nil {
				err = fmt.Errorf("the model panicked: %v", p)
			}
			done <- err
		}()
		reply, err = g.Model.Complete(bounded, r)
	}()
	// A host is ended at the deadline, and keeps the lock until it has gone.
	giveUp := bounded.Done()
	if g.Hosts() != nil {
		giveUp = nil
	}
	for tick := time.Tick(100 * time.Millisecond); ; {
		select {
		case err := <-done:
			if err != nil && bounded.Err() != nil {
				err = context.Cause(bounded)
			}
			return reply, err
		case <-giveUp:
			if len(done) == 0 { // else it came in time, while Meanwhile ran
				return Reply{}, context.Cause(bounded)
			}
		case <-tick:
			if g.Meanwhile != nil {
				g.Meanwhile(ctx)
			}
		}
	}
}
