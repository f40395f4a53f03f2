package normalize

import (
	"cmp"
	"strings"
)

// firstRemote returns the URL of origin in a git config, else of the first remote.
func firstRemote(config string) string {
	var remote, first string
	for line := range strings.Lines(config) {
		line = strings.TrimSpace(line)
		if header, ok := strings.CutPrefix(line, "["); ok {
			header, line, _ = strings.Cut(header, "]")
			if section, name, _ := strings.Cut(header, " "); strings.EqualFold(section, "remote") {
				remote = strings.Trim(name, `" `)
			} else {
				remote = ""
			}
		}
		key, value, _ := strings.Cut(line, "=")
		if remote == "" || !strings.EqualFold(strings.TrimSpace(key), "url") {
			continue
		}
		if remote == "origin" {
			return configValue(value)
		}
		first = cmp.Or(first, configValue(value))
	}
	return first
}

// configValue removes git's quotes and comments from a value.
func configValue(s string) string {
	s = strings.TrimSpace(s)
	if quoted, ok := strings.CutPrefix(s, `"`); ok {
		s, _, _ = strings.Cut(quoted, `"`)
	} else if i := strings.IndexAny(s, "#;"); i >= 0 {
		s = strings.TrimSpace(s[:i])
	}
	return s
}

// RemoteProject gives every spelling of a remote as host/path, without
// scheme, user, password or port. A remote that is a local path names no
// project beyond this machine, and gives "".
func RemoteProject(url string) string {
	host, path, ok := splitRemote(url)
	if !ok {
		return ""
	}
	host = strings.ToLower(host[strings.LastIndexByte(host, '@')+1:])
	path, _, _ = strings.Cut(path, "?")
	path = strings.Trim(strings.TrimSuffix(strings.Trim(path, "/"), ".git"), "/")
	if host == "" || path == "" {
		return ""
	}
	switch host {
	case "github.com", "gitlab.com", "bitbucket.org", "codeberg.org": // these ignore letter case
		path = strings.ToLower(path)
	}
	return host + "/" + path
}

// splitRemote returns the host and path of a URL or of user@host:path. It reports false for a local path.
func splitRemote(url string) (host, path string, ok bool) {
	scheme, rest, isURL := strings.Cut(url, "://")
	if !isURL {
		host, path, ok = strings.Cut(url, ":")
		isLocal := len(host) < 2 || strings.Contains(host, "/") // as git tells a drive or a path
		return host, path, ok && !isLocal
	}
	if strings.EqualFold(scheme, "file") {
		return "", "", false
	}
	host, path, _ = strings.Cut(afterUser(rest), "/")
	if port := strings.LastIndexByte(host, ':'); port > strings.LastIndexByte(host, ']') {
		host = host[:port]
	}
	return host, path, true
}

// afterUser drops user:password@, even where the password holds a slash.
func afterUser(s string) string {
	at := strings.LastIndexByte(s, '@')
	authority, _, _ := strings.Cut(s, "/")
	_, afterColon, _ := strings.Cut(authority, ":")
	mayBePassword := strings.Trim(afterColon, "0123456789") != ""
	if at >= len(authority) && !mayBePassword {
		at = strings.LastIndexByte(authority, '@') // the last @ belongs to the path
	}
	return s[at+1:]
}
