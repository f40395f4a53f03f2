package common

import (
	"encoding/hex"
	"strings"

	"github.com/hookledger/hookledger/normalize"
)

// MentionedPath returns the path in "@path", which models copy from a prompt, or in a file URL.
func MentionedPath(path string) string {
	path = strings.TrimPrefix(path, "@")
	if escaped, isURL := strings.CutPrefix(path, "file://"); isURL {
		return UnescapedPath(strings.TrimPrefix(escaped, "localhost"))
	}
	return path
}

// UnescapedPath decodes "%20" and the like, unless the path has a "%" that is no escape.
// The hook does not link net/url, which would slow its start.
func UnescapedPath(path string) string {
	parts := strings.Split(path, "%")
	for i, part := range parts[1:] {
		escaped, err := hex.DecodeString(part[:min(2, len(part))])
		if err != nil || len(escaped) == 0 {
			return path
		}
		parts[i+1] = string(escaped) + part[2:]
	}
	return strings.Join(parts, "")
}

// DiscardsWorktree reports whether a call to leave a worktree also removes it with its uncommitted files.
func DiscardsWorktree(input normalize.Value) bool {
	return input.Get("action").String() == "remove" && input.Get("discard_changes").Bool()
}
