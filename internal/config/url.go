package config

import (
	"slices"
	"strings"
)

// A URL is an address that may hold a secret. However it is printed or encoded,
// it shows neither its user information nor its query.
//
// It is taken apart by hand, since a URL that does not parse has secrets too.
type URL struct{ text string }

// NewURL returns the URL for what a user wrote.
func NewURL(text string) URL { return URL{strings.TrimSpace(text)} }

// Reveal returns the URL as it was written, to connect with.
func (u URL) Reveal() string { return u.text }

// Scheme returns the scheme in lower case, or "" for a plain path.
func (u URL) Scheme() string {
	scheme, _, ok := strings.Cut(u.text, "://")
	scheme = strings.ToLower(scheme)
	if !ok || strings.Trim(scheme, "abcdefghijklmnopqrstuvwxyz0123456789+-.") != "" {
		return ""
	}
	return scheme
}

// IsNATS reports whether the scheme is one of a NATS server.
func (u URL) IsNATS() bool { return u.Scheme() == "nats" || u.Scheme() == "tls" }

// split returns the URL without its secrets, and those. A list of a cluster's
// servers has one URL after each comma.
func (u URL) split() (public string, secrets []string) {
	scheme := u.Scheme()
	if scheme == "" || scheme == "file" {
		return u.text, nil
	}
	rest := u.text[len(scheme)+len("://"):]
	// A password may hold a ?, and a query an @. After a web path it is a query.
	if before, query, ok := strings.Cut(rest, "?"); ok && strings.Contains(scheme, "http") && strings.Contains(before, "/") {
		rest, secrets = before, []string{query}
	}
	servers := strings.Split(rest, "://")
	for i, server := range servers {
		if at := strings.LastIndexByte(server, '@'); at >= 0 {
			user, password, _ := strings.Cut(server[:at], ":")
			if password == "" {
				password = user // a token
			}
			secrets, server = append(secrets, server[:at], password), server[at+1:]
		}
		if at := strings.IndexAny(server, "?#"); at >= 0 {
			secrets, server = append(secrets, server[at+1:]), server[:at]
		}
		servers[i] = server
	}
	public = scheme + "://" + strings.TrimSuffix(strings.Join(servers, "://"), "/")
	return public, slices.DeleteFunc(secrets, func(s string) bool { return s == "" })
}

func (u URL) String() string {
	public, _ := u.split()
	return public
}

// Scrub takes the URL's secrets out of a message.
func (u URL) Scrub(message string) string {
	public, secrets := u.split()
	if len(secrets) > 0 {
		message = strings.ReplaceAll(message, u.text, public)
	}
	for _, secret := range secrets {
		message = strings.ReplaceAll(message, secret, "***")
	}
	return message
}

// MarshalText implements encoding.TextMarshaler.
func (u URL) MarshalText() ([]byte, error) { return []byte(u.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (u *URL) UnmarshalText(text []byte) error {
	*u = NewURL(string(text))
	return nil
}
