package history

import "strings"

// IsMadeUp reports whether a session's or a turn's id has the form that a reader
// gives it where the host has none. Such an id is a hash of redacted text, so it
// changes with the rules of redaction.
func IsMadeUp(id string) bool {
	if IsCounted(id) {
		_, id, _ = strings.Cut(id, "-")
	}
	// Fewer than one hash in a million is shorter.
	const shortest, longest = 9, 13
	hashLength := len(id) >= shortest && len(id) <= longest
	return hashLength && strings.Trim(id, "0123456789abcdefghijklmnopqrstuvwxyz") == ""
}

// IsCounted reports whether a turn's id is made up of its number, for want of a time.
func IsCounted(turnID string) bool {
	number, hash, found := strings.Cut(turnID, "-")
	numbered := found && strings.Trim(number, "0123456789") == ""
	return numbered && !strings.Contains(hash, "-") && IsMadeUp(hash)
}
