package envelope

import (
	"strings"
	"unicode/utf8"
)

// HookOrigin is the prefix of the origin of an event that came by a gateway's hook
// route. The sender has no origin of its own, so the gateway's follows.
const HookOrigin = "gateway:"

// A Person identifies whom an event belongs to.
type Person struct {
	// Origin is the home that recorded the event, or "" if none did.
	Origin string
	// User is the event's UserHash.
	User string
	// Stamped is the user whose token a gateway checked, or "".
	Stamped string
}

// Person returns whose event e is. It works on a tombstone too.
func (e *HookEventEnvelope) Person() Person {
	p := Person{Origin: e.Origin, User: e.UserHash(), Stamped: e.Gateway.User}
	if strings.HasPrefix(p.Origin, HookOrigin) {
		p.Origin = ""
	}
	return p
}

// UserHash stands for the event's user, in any letter case, where the name must
// not be kept: a tombstone has it as its User. It is "" if there is no user.
func (e *HookEventEnvelope) UserHash() string {
	if e.Purged || e.User == "" {
		return e.User
	}
	return digest("user", strings.ToLower(e.User))[:16]
}

// IsSurely reports whether p and other are the same person by strong evidence: the
// same gateway user if both have one, and otherwise the same home. It ignores User,
// since a home's name for its user may differ from the token's.
func (p Person) IsSurely(other Person) bool {
	if p.Stamped != "" && other.Stamped != "" {
		return p.Stamped == other.Stamped
	}
	return p.Origin != "" && p.Origin == other.Origin
}

// Is is IsSurely, but also accepts the same user name, as on one user's two machines.
func (p Person) Is(other Person) bool {
	bothStamped := p.Stamped != "" && other.Stamped != ""
	return p.IsSurely(other) || !bothStamped && p.User == other.User
}

// userSeparator joins a session's id to its user's name. It is longer than an "@",
// which many hosts' own ids have.
const userSeparator = "@user:"

// HostSessionID returns a session's id without any user's name that UserSessionID added.
func HostSessionID(id string) string {
	host, _, _ := strings.Cut(id, userSeparator)
	if host == "" {
		return id
	}
	return host
}

// UserSessionID returns the id for a user's session where another user's has the
// host's id. With no user, it returns what all such ids start with.
func UserSessionID(hostID, user string) string {
	const maxHostID = MaxID - maxWord - len(userSeparator)
	if utf8.RuneCountInString(hostID) > maxHostID {
		hostID = digest("session", hostID)
	}
	name := []rune(user)
	return hostID + userSeparator + string(name[:min(len(name), maxWord)])
}
