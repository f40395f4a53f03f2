package model

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// The failures that only a host has.
var (
	// ErrLoggedOut says that the host has no login, or that its provider refused it.
	ErrLoggedOut = errors.New("it is logged out, or its login was refused")
	// ErrNoProgram says that the host's program was not found.
	ErrNoProgram = errors.New("its program is not on the PATH of the sync")
)

// classify tells a host's failure by its words, which are all that the hosts have in
// common. A known kind is not quoted, since a provider's message may hold a part of the key.
func classify(err error) error {
	words := strings.FieldsFunc(strings.ToLower(err.Error()), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	message := " " + strings.Join(words, " ") + " "
	says := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(message, " "+phrase+" ") })
	}
	switch {
	case says("429", "rate limit", "rate limited", "ratelimiterror", "too many requests", "usage limit", "limit reached",
		"hit your", "quota", "credit balance", "credits"):
		return &RateLimitError{}
	case says("401", "unauthorized", "authentication", "authenticationerror", "providerautherror", "not logged in", "login", "log in",
		"sign in", "api key", "apikey", "token has expired"):
		return ErrLoggedOut
	case blamesInput([]byte(err.Error())):
		return fmt.Errorf("%w: it is too long for the model, or was filtered", ErrRejected)
	}
	return err
}
