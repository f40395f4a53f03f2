package model

import (
	"errors"
	"slices"
)

// The steps by which the cap on a reply is raised.
const (
	firstRaisedCap = 4096
	highestCap     = 16384
)

// The parameters that a server may refuse. One value of the effort is effortParameter, "=" and the value.
const (
	maxTokensParameter = "max_tokens"
	effortParameter    = "effort"
)

// Tuning is what a server's answers have taught about the requests that it needs.
type Tuning struct {
	// MaxTokens is the cap on a reply since one was cut short, or zero.
	MaxTokens int `json:"max_tokens,omitempty"`
	// Refused are the parameters that are no longer sent.
	Refused []string `json:"refused,omitempty"`
}

// refuses may be called on nil, which refuses nothing.
func (t *Tuning) refuses(parameter string) bool {
	return t != nil && slices.Contains(t.Refused, parameter)
}

// effort returns the first of some efforts that the server has not refused, or "".
func (t *Tuning) effort(efforts []string) string {
	for _, effort := range efforts {
		if !t.refuses(effortParameter) && !t.refuses(effortParameter+"="+effort) {
			return effort
		}
	}
	return ""
}

// A requestError says that a server found a request invalid.
type requestError struct {
	err error
	// blames is the parameter to try without, or "".
	blames string
}

func (e *requestError) Error() string { return e.err.Error() }
func (e *requestError) Unwrap() error { return e.err }

// blamedParameter reads the answer to an invalid request that was made with a tuning and an effort.
func blamedParameter(body []byte, t *Tuning, effort string) string {
	isUnsupported := mentions(body, "unsupported", "not supported", "unknown", "unrecognized", "not permitted", "not allowed", "deprecated")
	wantsNewName := mentions(body, "max completion tokens") || mentions(body, "max tokens") && isUnsupported
	switch {
	case blamesInput(body):
		return ""
	case wantsNewName && !t.refuses(maxTokensParameter):
		return maxTokensParameter
	case effort == "":
		return ""
	case mentions(body, "effort", "reasoning", "think", "output config"):
		return effortParameter + "=" + effort
	case mentions(body, "max tokens", "max completion tokens"):
		return ""
	}
	return effortParameter // a guess, since some servers do not say what they dislike
}

// learn takes in how a request with some cap failed, and reports whether another attempt may fare better.
// The cap is raised up to ceiling. Each true is a step on a short ladder, so attempts end.
func (t *Tuning) learn(err error, maxTokens, ceiling int) bool {
	invalid, isInvalid := errors.AsType[*requestError](err)
	switch {
	case errors.Is(err, errCutShort) && maxTokens < ceiling:
		t.MaxTokens = min(max(2*maxTokens, firstRaisedCap), ceiling)
		return true
	case isInvalid && invalid.blames != "":
		t.Refused = append(slices.Clip(t.Refused), invalid.blames)
		return true
	case isInvalid: // the raised cap may be more than the server takes
		t.MaxTokens /= 2
	}
	return false
}

// withoutGuess returns the tuning without a refusal that no server has stated.
func (t *Tuning) withoutGuess() Tuning {
	stated := slices.DeleteFunc(slices.Clone(t.Refused), func(parameter string) bool { return parameter == effortParameter })
	return Tuning{MaxTokens: t.MaxTokens, Refused: stated}
}
