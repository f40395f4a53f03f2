package protocol

import (
	"encoding/base64"
	"net/url"
	"strings"
)

// RootURI is the channel of the host as a whole.
const RootURI = "ahp-root://"

const defaultChatPrefix = "ahp-chat://default/"

// SessionURI returns PROVIDER:/ID. VS Code ignores the address that a host
// publishes and works out this one, so the id is escaped as it would escape it.
func SessionURI(provider, id string) string {
	escaped := strings.NewReplacer("+", "%20", "%2F", "/").Replace(url.QueryEscape(id))
	if rest, found := strings.CutPrefix(escaped, "/"); found { // a second slash would start an authority
		escaped = "%2F" + rest
	}
	return provider + ":/" + escaped
}

// SplitURI returns the scheme of SCHEME:/ID, and the id unescaped. Anything else is all id.
func SplitURI(uri string) (scheme, id string) {
	scheme, path, found := strings.Cut(uri, ":/")
	if !found {
		return "", uri
	}
	id = strings.TrimPrefix(path, "/")
	unescaped, err := url.PathUnescape(id)
	if err != nil {
		return scheme, id
	}
	return scheme, unescaped
}

// DefaultChatURI returns the address at which VS Code looks for a session's chat.
func DefaultChatURI(session string) string {
	return defaultChatPrefix + base64.RawURLEncoding.EncodeToString([]byte(session))
}

// SessionOfChat is the inverse of DefaultChatURI.
func SessionOfChat(chat string) (session string, ok bool) {
	encoded, found := strings.CutPrefix(chat, defaultChatPrefix)
	if !found {
		return "", false
	}
	decoded, err := base64.RawURLEncoding.DecodeString(strings.TrimRight(encoded, "="))
	return string(decoded), err == nil
}

// FileURI goes by the look of the path, which may be another system's.
func FileURI(path string) string {
	if len(path) > 1 && path[1] == ':' {
		path = "/" + strings.ReplaceAll(path, `\`, "/")
	}
	return (&url.URL{Scheme: "file", Path: path}).String()
}

// FilePath returns the path in a file: URI, and anything else as it is.
func FilePath(uri string) string {
	u, err := url.Parse(uri)
	if err != nil || u.Scheme != "file" {
		return uri
	}
	if len(u.Path) > 2 && u.Path[2] == ':' { // /C:/work
		return strings.ReplaceAll(u.Path[1:], "/", `\`)
	}
	return u.Path
}
