package model

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/internal/textx"
)

// The failures that only a host has.
var (
	// ErrLoggedOut says that the host has no login, or that its provider refused it.
	ErrLoggedOut = errors.New("it is logged out, or its login was refused")
	// ErrNoProgram says that the host's program was not found.
	ErrNoProgram = errors.New("its program is not on the PATH of the sync")
)

// maxMessage bounds what is read of a host's message.
const maxMessage = 2000

// hostFailure returns the error for a failed call, given what the host printed last. A
// known kind is not quoted, since a provider's message may hold a part of the key.
func hostFailure(err error, last adapters.HostOutput, prompt string) error {
	message := withoutEcho(textx.Head(err.Error(), maxMessage), prompt)
	printed := withoutEcho(textx.Tail(plainOutput(last), maxMessage), prompt)
	return cmp.Or(classify(message), classify(printed), errors.New(message))
}

// plainOutput returns what a host printed in place of JSON, as when it fails before
// reading its flags. After a failed exit, the error already has the end of stderr.
func plainOutput(out adapters.HostOutput) string {
	switch {
	case strings.Contains("\n"+out.Stdout, "\n{"):
		return ""
	case out.Err != nil:
		return out.Stdout
	}
	return out.Stderr + "\n" + out.Stdout
}

// withoutEcho cuts the passages of a prompt out of a message. Errors are kept where
// no purge reaches, and the user's own "login" must not pass for the host's.
func withoutEcho(message, prompt string) string {
	const shortestEcho = 12
	var kept strings.Builder
	echoEnd := -1
	for i, r := range message {
		isEcho := i+shortestEcho <= len(message) && strings.Contains(prompt, message[i:i+shortestEcho])
		if isEcho && i > echoEnd {
			kept.WriteString("…")
		}
		if isEcho {
			echoEnd = i + shortestEcho
		}
		if i >= echoEnd {
			kept.WriteRune(r)
		}
	}
	return kept.String()
}

// classify tells the kind of a failure by its words, which are all that the hosts
// have in common. It returns nil for an unknown kind.
func classify(message string) error {
	words := strings.FieldsFunc(strings.ToLower(message), textx.NotAlphanumeric)
	spaced := " " + strings.Join(words, " ") + " "
	says := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(spaced, " "+phrase+" ") })
	}
	switch {
	case says("429", "rate limit", "rate limited", "ratelimiterror", "too many requests", "usage limit"):
		return &RateLimitError{}
	case blamesInput([]byte(message)): // before the vaguer words, for "context limit reached"
		return fmt.Errorf("%w: it is too long for the model, or was filtered", ErrRejected)
	case says("limit reached", "hit your", "quota", "credit balance", "credits"):
		return &RateLimitError{}
	case says("401", "unauthorized", "authentication", "authenticationerror", "providerautherror", "not logged in", "login", "log in",
		"sign in", "api key", "apikey", "token has expired"):
		return ErrLoggedOut
	}
	return nil
}
