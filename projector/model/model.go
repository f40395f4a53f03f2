// Package model is how workers ask a language model: one text in, one text out.
//
// A model has no tools and sees no conversation. Its reply is untrusted, and a
// worker checks it before anything is recorded. [OpenAI] and [Anthropic] return
// clients that make exactly one request a call, and [Hosts] asks through the user's
// own agents. A program that has a model of its own implements [Model].
// A [Guard] adds deadlines, pauses and the daily cap to any of them, so a Model
// should not try again by itself.
package model

import (
	"context"
	"errors"
	"time"
)

// A Model completes one request. It should return once ctx is done.
//
// A reply may come with an error, to say what a failed call cost.
type Model interface {
	Complete(ctx context.Context, r Request) (Reply, error)
}

// Func makes a Model of a function.
type Func func(context.Context, Request) (Reply, error)

// Complete calls f.
func (f Func) Complete(ctx context.Context, r Request) (Reply, error) { return f(ctx, r) }

// A Request is one question.
type Request struct {
	// System gives the task, and Prompt the material.
	System, Prompt string
	// MaxTokens bounds the reply. Zero means DefaultMaxTokens.
	MaxTokens int
	// Agent is the agent that the material came from, or that is told it anyway.
	// [Hosts] sends the request to no other, unless the user has named one for all.
	Agent string

	// tuning is set by a Guard, for the clients.
	tuning *Tuning
}

// Size returns the bytes of a request's text.
func (r Request) Size() int { return len(r.System) + len(r.Prompt) }

// SmallRequest is the Size up to which a request and a reply of DefaultMaxTokens fit into 4,096 tokens,
// at three bytes a token. That is Ollama's default context, beyond which it drops text without a word.
const SmallRequest = 9000

// DefaultMaxTokens bounds a reply where the request does not.
const DefaultMaxTokens = 1024

// A Reply is a model's answer.
type Reply struct {
	Text string
	// The counts are zero if the model does not give them.
	InputTokens, OutputTokens int
}

// The failures that a worker tells apart. Any other is an outage, and says
// nothing about the request.
var (
	// ErrRejected says that the request is itself at fault, as when it is too
	// long or the model declines it. Sending it again will not help.
	ErrRejected = errors.New("the model rejected the request")
	// ErrBadReply says that the reply was cut short, too large or not as asked.
	ErrBadReply = errors.New("the model's reply is unusable")
)

// IsInputError reports whether a failure may be the fault of what was sent. No outage is.
func IsInputError(err error) bool {
	return errors.Is(err, ErrRejected) || errors.Is(err, ErrBadReply)
}

// A RateLimitError asks for a pause.
type RateLimitError struct {
	// RetryAfter is zero if the model did not say for how long.
	RetryAfter time.Duration
}

func (*RateLimitError) Error() string { return "the model's rate limit or quota is used up" }

// ErrResting says that no call was made, because of a pause or the daily cap. It
// is not worth reporting: keep the work for a later run.
var ErrResting = errors.New("the model is paused")
