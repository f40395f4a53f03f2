package protocol

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A Version is a range of compatible versions of the protocol, named by its first.
type Version string

// The versions that are served.
const (
	Version10 Version = "1.0.0"
	Version09 Version = "0.9.0"
	Version06 Version = "0.6.0"
)

// Versions returns those that are served, the newest first.
func Versions() []Version { return []Version{Version10, Version09, Version06} }

// Has reports whether the version's clients may send and be sent a type of action.
// ChatIsReadChanged was released in 1.0, but clients built shortly before that send it at 0.9.
func (v Version) Has(t ActionType) bool { return v != Version06 || t != ChatIsReadChanged }

// Negotiate returns the highest of a client's offers that is compatible with a
// version that is served, and that version. Its error is an *Error.
func Negotiate(offers []string) (chosen string, served Version, err error) {
	var highest []uint64
	for _, offer := range offers {
		numbers, ok := parseVersion(offer)
		if !ok {
			return "", "", Errorf(CodeInvalidParams, "the protocol version %.40q is not written as MAJOR.MINOR.PATCH", offer)
		}
		first := Version(fmt.Sprintf("%d.0.0", numbers[0]))
		if numbers[0] == 0 { // before 1.0, each minor version may break the last
			first = Version(fmt.Sprintf("0.%d.0", numbers[1]))
		}
		if slices.Contains(Versions(), first) && slices.Compare(numbers, highest) > 0 {
			chosen, served, highest = offer, first, numbers
		}
	}
	if chosen == "" {
		return "", "", &Error{
			Code:    CodeUnsupportedVersion,
			Message: fmt.Sprintf("none of the offered protocol versions is served; this host speaks %v", Versions()),
			Data:    map[string]any{"supportedVersions": Versions()},
		}
	}
	return chosen, served, nil
}

func parseVersion(text string) (numbers []uint64, ok bool) {
	for digits := range strings.SplitSeq(text, ".") {
		n, err := strconv.ParseUint(digits, 10, 53)
		if err != nil || strconv.FormatUint(n, 10) != digits {
			return nil, false
		}
		numbers = append(numbers, n)
	}
	return numbers, len(numbers) == 3
}

// For returns the folders as a version has them.
func (f Folders) For(v Version) Folders {
	if v == Version06 && len(f.WorkingDirectories) > 0 {
		return Folders{WorkingDirectory: f.WorkingDirectories[0]}
	}
	return f
}

// For returns the summary as a version has it.
func (s SessionSummary) For(v Version) SessionSummary {
	s.Folders = s.Folders.For(v)
	if v != Version10 {
		s.DefaultChat = ""
	}
	return s
}

// For returns the state as a version has it.
func (s SessionState) For(v Version) SessionState {
	s.Folders = s.Folders.For(v)
	if v == Version06 && s.Lifecycle == Failed {
		s.Lifecycle = "creationFailed"
	}
	return s
}

// For returns the state as a version has it.
func (c ChatState) For(v Version) ChatState {
	c.Turns = turnsFor(v, c.Turns)
	return c
}

// For returns the action as a version has it.
func (a Action) For(v Version) Action {
	a.Turns = turnsFor(v, a.Turns)
	if v == Version06 && a.Type == ChatError && a.Part != nil {
		a.Error, a.Part = a.Part.Error, nil
	}
	return a
}

// Upgrade gives an action of an older version the newest shape.
func (a *Action) Upgrade() {
	if a.Type == ChatError && a.Part == nil {
		a.Error, a.Part = nil, &Part{Kind: PartError, Error: a.Error}
	}
}

// turnsFor moves each turn's error out of its parts, for version 0.6.
func turnsFor(v Version, turns []Turn) []Turn {
	if v != Version06 {
		return turns
	}
	turns = slices.Clone(turns)
	for i := range turns {
		turn := &turns[i]
		if turn.State == TurnError {
			turn.Error = turn.Failure()
			turn.Parts = slices.DeleteFunc(slices.Clone(turn.Parts), func(p Part) bool { return p.Kind == PartError })
		}
	}
	return turns
}
