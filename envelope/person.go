package envelope

import (
	"strings"
	"unicode/utf8"
)

// HookOrigin goes before a gateway's origin on an event from its hook route,
// whose machine has no origin of its own.
const HookOrigin = "gateway:"

// A Person is what an event says of whose it is.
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

// IsSurely reports whether p and other have the same token's user or, short of
// two tokens, the same home. A home's name for its user need not be the token's.
func (p Person) IsSurely(other Person) bool {
	if p.Stamped != "" && other.Stamped != "" {
		return p.Stamped == other.Stamped
	}
	return p.Origin != "" && p.Origin == other.Origin
}

// Is also takes a name for the person, as for one user's two machines.
func (p Person) Is(other Person) bool {
	bothStamped := p.Stamped != "" && other.Stamped != ""
	return p.IsSurely(other) || !bothStamped && p.User == other.User
}

// userMark joins a session's id to its user's name. It is more than an "@",
// which many hosts' own ids have.
const userMark = "@user:"

// HostSessionID returns a session's id without any user's name that UserSessionID added.
func HostSessionID(id string) string {
	host, _, _ := strings.Cut(id, userMark)
	if host == "" {
		return id
	}
	return host
}

// UserSessionID returns the id for a user's session where another user's has the
// host's id. With no user, it returns what all such ids start with.
func UserSessionID(hostID, user string) string {
	const maxHostID = MaxID - maxWord - len(userMark)
	if utf8.RuneCountInString(hostID) > maxHostID {
		hostID = digest("session", hostID)
	}
	name := []rune(user)
	return hostID + userMark + string(name[:min(len(name), maxWord)])
}
