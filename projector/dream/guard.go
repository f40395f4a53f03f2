package dream

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/hookledger/hookledger/internal/config"
	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/internal/home"
	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/projector/model"
)

// The most bytes that any worker may send, or be handed.
const (
	maxRequest = 64 << 10
	maxReply   = 64 << 10
)

// A Guard is a model within the config's limits. One call runs at a time in a
// home, each with a deadline; what goes out and what comes back is redacted.
type Guard struct {
	// Now is the clock.
	Now func() time.Time
	// Meanwhile, which may be nil, is called now and then while a call is waited for.
	Meanwhile func(context.Context)

	home   home.Home
	config *home.Settings
	label  string
	model  model.Model
	key    string
	broken error // why there is no model to call
}

// NewGuard returns the guard round the program's own model, or else the
// config's. It returns nil if there is neither.
func NewGuard(home home.Home, c *home.Settings, own model.Model) *Guard {
	g := &Guard{Now: time.Now, home: home, config: c, model: own, label: "the program's own"}
	if own == nil {
		if c.Model.Provider == "" {
			return nil
		}
		g.label = fmt.Sprintf("%s at %s", c.Model.Name, c.Model.URL())
		g.model, g.key, g.broken = openModel(home, &c.Model)
	}
	return g
}

// Allowed reports whether a model may be asked now.
func Allowed(home home.Home, s *home.Settings) bool {
	_, paused := home.Paused(time.Now())
	return !paused && s.Err == nil && s.Memory.Mode == config.MemoryFull
}

// Label names the model to people.
func (g *Guard) Label() string { return g.label }

// Broken returns why no call can be made from this process, or nil.
func (g *Guard) Broken() error { return g.broken }

// Usage returns today's usage.
func (g *Guard) Usage() (u Usage, err error) {
	err = loadState(g.home, usageFile, &u)
	u.advance(g.Now(), g.label)
	return u, err
}

// Complete implements model.Model. Its error is ErrResting if no call was made.
func (g *Guard) Complete(ctx context.Context, r model.Request) (reply model.Reply, err error) {
	err = g.ask(ctx, r, func(got model.Reply) error {
		reply = got
		return nil
	})
	return reply, err
}

// ask makes one call. If accept turns the reply down, the call has failed.
func (g *Guard) ask(ctx context.Context, r model.Request, accept func(model.Reply) error) error {
	r.Prompt = g.redact(r.Prompt)
	r.MaxTokens = cmp.Or(max(r.MaxTokens, 0), model.DefaultMaxTokens)
	switch {
	case len(r.System)+len(r.Prompt) > maxRequest:
		return fmt.Errorf("%w: it is over %d KiB", model.ErrRejected, maxRequest>>10)
	case !Allowed(g.home, g.home.Load()): // a long run must notice a pause
		return model.ErrResting
	case g.broken != nil:
		return g.broken
	}
	unlock, err := g.lock(ctx, "call.lock")
	if err != nil {
		return err
	}
	defer unlock()

	input := estimateTokens(r.System + r.Prompt)
	u, err := g.reserve(input + r.MaxTokens)
	if err != nil {
		return err
	}
	reply, err := g.call(ctx, r)
	switch {
	case reply.InputTokens > 0 && reply.OutputTokens >= 0:
		const maxReported = 1 << 28
		u.Tokens += min(reply.InputTokens, maxReported) + min(reply.OutputTokens, maxReported) - input - r.MaxTokens
	case err == nil:
		u.Tokens += min(estimateTokens(reply.Text), r.MaxTokens) - r.MaxTokens
	}
	if err == nil && len(reply.Text) > maxReply {
		err = fmt.Errorf("%w: it is over %d KiB", model.ErrBadReply, maxReply>>10)
	} else if err == nil {
		reply.Text = g.redact(reply.Text)
		err = accept(reply)
	}
	if err != nil {
		err = fmt.Errorf("%s%.0w", textx.OneLine(g.redact(err.Error()), 300), err) // %.0w wraps the error without its text
	}
	if err == nil || ctx.Err() == nil { // else it is not the model that failed
		u.recordResult(g.Now(), err)
	}
	return errors.Join(err, saveState(g.home, usageFile, u))
}

// lock does not wait, since whoever has it may be waiting for the model.
func (g *Guard) lock(ctx context.Context, name string) (unlock func(), err error) {
	unlock, err = fsx.Lock(ctx, statePath(g.home, name), 0)
	if errors.Is(err, fsx.ErrLocked) {
		err = fmt.Errorf("%w: another process is using it", model.ErrResting)
	}
	return unlock, err
}

// reserve counts the most that a call can cost before it is made, so that one
// which fails, or whose process is killed, is paid for too.
func (g *Guard) reserve(tokens int) (Usage, error) {
	u, err := g.Usage()
	limit := g.config.Model.DailyTokens
	switch {
	case err != nil:
		return u, err
	case g.Now().Before(u.Until):
		return u, fmt.Errorf("%w until %s", model.ErrResting, u.Until.UTC().Format(time.RFC3339))
	case u.Tokens+tokens > limit:
		if u.Capped != limit {
			u.Capped = limit
			err = saveState(g.home, usageFile, u)
		}
		return u, cmp.Or(err, fmt.Errorf("%w: today's tokens are spent", model.ErrResting))
	}
	u.Tokens += tokens
	u.Calls++
	return u, saveState(g.home, usageFile, u)
}

// call holds a program's own model to the deadline even if that ignores it, or panics.
func (g *Guard) call(ctx context.Context, r model.Request) (model.Reply, error) {
	deadline := g.config.Model.Deadline()
	bounded, cancel := context.WithTimeoutCause(ctx, deadline, fmt.Errorf("no answer within %v", deadline))
	defer cancel()
	var (
		reply model.Reply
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
		reply, err = g.model.Complete(bounded, r)
	}()
	for tick := time.Tick(100 * time.Millisecond); ; {
		select {
		case err := <-done:
			if err != nil && bounded.Err() != nil {
				err = context.Cause(bounded)
			}
			return reply, err
		case <-bounded.Done():
			if len(done) == 0 { // else it came in time, while Meanwhile ran
				return model.Reply{}, context.Cause(bounded)
			}
		case <-tick:
			if g.Meanwhile != nil {
				g.Meanwhile(ctx)
			}
		}
	}
}

// redact also takes out the key, whatever it looks like. A very short one is a
// local server's placeholder, such as "ollama", and an ordinary word.
func (g *Guard) redact(text string) string {
	if len(g.key) >= 8 {
		text = strings.ReplaceAll(text, g.key, "[REDACTED:api_key]")
	}
	return g.config.Redactor().Text(text)
}

// openModel returns the client for a config that names a provider, and the key that
// it sends. No variable is read but the one that the config names.
func openModel(home home.Home, c *config.Model) (m model.Model, key string, err error) {
	key, err = home.ReadSecret("api_key", c.APIKeyEnv, home.Resolve(c.APIKeyFile))
	if err != nil {
		return nil, "", err
	}
	open := model.OpenAI
	if c.Provider == config.ProviderAnthropic {
		open = model.Anthropic
	}
	m, err = open(model.Endpoint{BaseURL: c.URL().Reveal(), Name: c.Name, Key: key, Insecure: c.Insecure})
	return m, key, err
}
