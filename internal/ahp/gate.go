package ahp

import (
	"cmp"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/netip"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/coder/websocket"

	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/internal/httpx"
	"github.com/hookledger/hookledger/internal/textx"
)

// vsCodeOrigin is that of VS Code's own windows. No web page can have it.
const vsCodeOrigin = "vscode-file://vscode-app"

const (
	minTokenBytes = 16
	maxTokenBytes = 1024
)

// Token returns the token in a state folder, which it makes on first use. It
// outlasts the host, so that clients can reconnect after a restart. A host that
// runs sessions has its own, so that a URL given out for watching never gives a shell.
func Token(stateDir string, runs bool) (string, error) {
	path := filepath.Join(stateDir, "watch.token")
	if runs {
		path = filepath.Join(stateDir, "run.token")
	}
	text, err := fsx.ReadText(path, maxTokenBytes)
	if errors.Is(err, fs.ErrNotExist) {
		token := "hlt_" + rand.Text() + rand.Text() // a shape that the redaction knows, wherever it is pasted
		return token, fsx.WriteFile(path, []byte(token+"\n"))
	}
	if err != nil {
		return "", err
	}
	token := strings.TrimSpace(string(text))
	if len(token) < minTokenBytes {
		return "", fmt.Errorf("%s: a token needs at least %d characters; delete the file to get a new one", path, minTokenBytes)
	}
	return token, nil
}

// admit serves a request that has the token, comes from no foreign page, and finds room.
func (h *Host) admit(w http.ResponseWriter, r *http.Request) {
	if !h.allowsOrigin(r) {
		message := fmt.Sprintf("a page at %q may not connect; if it should, start the host with --allow-origin",
			textx.OneLine(r.Header.Get("Origin"), 100))
		http.Error(w, message, http.StatusForbidden)
		return
	}
	if !h.hasToken(r) {
		w.Header().Set("WWW-Authenticate", `Bearer realm="hookledger"`)
		http.Error(w, "the token is missing or wrong; use the whole URL that hookledger ahp printed", http.StatusUnauthorized)
		return
	}
	c, err := h.join()
	if err != nil {
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
		return
	}
	defer h.leave(c)
	// The library's own check of the origin would refuse VS Code, and trust any Host header.
	conn, err := websocket.Accept(w, r, &websocket.AcceptOptions{InsecureSkipVerify: true})
	if err == nil {
		h.converse(c, conn)
	}
}

func (h *Host) hasToken(r *http.Request) bool {
	query := r.URL.Query()
	token := cmp.Or(query.Get("tkn"), query.Get("token"))
	scheme, bearer, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if token == "" && strings.EqualFold(scheme, "Bearer") {
		token = strings.TrimSpace(bearer)
	}
	return token != "" && subtle.ConstantTimeCompare([]byte(token), []byte(h.options.Token)) == 1
}

func (h *Host) allowsOrigin(r *http.Request) bool {
	origin := r.Header.Get("Origin")
	isNamed := func(allowed string) bool { return strings.EqualFold(strings.TrimSuffix(allowed, "/"), origin) }
	if origin == "" || origin == vsCodeOrigin || slices.ContainsFunc(h.options.Origins, isNamed) {
		return true
	}
	// Some libraries give the host's own address. Any site can point a name of its own here.
	u, err := url.Parse(origin)
	if err != nil || !strings.EqualFold(u.Host, r.Host) {
		return false
	}
	_, err = netip.ParseAddr(u.Hostname())
	isAddress := err == nil
	return isAddress || httpx.IsLoopback(u.Hostname())
}
