package web

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/hookledger/hookledger/internal/httpx"
	"github.com/hookledger/hookledger/internal/textx"
)

const (
	policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
		"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
	maxForm  = 16 << 10
	maxQuery = 16 << 10
)

// ErrNoRight is what a Gate's Check wraps for a good token that may not read.
var ErrNoRight = errors.New("the token lacks the read right")

// A Gate admits those who have a token. A browser presents it once, in a URL or
// a form, and is given a cookie; a script sends it as "Authorization: Bearer".
type Gate struct {
	// Check says why a token is not good. It is asked at every request, so one that
	// is revoked ends at once. The error is shown to whoever presented it.
	Check func(token string) error
	// Exchange, which may be nil, returns the token for a code that a URL holds in
	// its place, or "".
	Exchange func(code string) string
	// Listen is the server's address. A request must name it, a loopback name or one
	// of Hosts, or else a page of any site could reach it under that site's name.
	Listen string
	Hosts  []string
	// Team words the sign-in form for serve.
	Team bool
}

// Guard returns next behind the gate. A request that gets there has its token
// as a bearer's.
func (g *Gate) Guard(next http.Handler) http.Handler {
	return &guard{g, newSignIns(), next}
}

type guard struct {
	*Gate
	signIns *signIns
	next    http.Handler
}

func (g *guard) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	for name, value := range map[string]string{
		"Content-Security-Policy": policy, "X-Content-Type-Options": "nosniff", "X-Frame-Options": "DENY",
		"Referrer-Policy": "same-origin", "Cache-Control": "no-store", "X-DNS-Prefetch-Control": "off",
		"Cross-Origin-Resource-Policy": "same-origin",
	} {
		w.Header().Set(name, value)
	}
	r.Body = http.MaxBytesReader(w, r.Body, maxForm)
	host := (&url.URL{Host: r.Host}).Hostname()
	switch {
	case !g.allowsHost(host, r.TLS != nil):
		message := fmt.Sprintf("this page does not answer to the name %q; if it should, start it with --allow-host",
			textx.OneLine(host, 100))
		http.Error(w, message, http.StatusForbidden)
	case new(http.CrossOriginProtection).Check(r) != nil:
		http.Error(w, "another site's page cannot post here", http.StatusForbidden)
	case len(r.URL.RawQuery) > maxQuery:
		http.Error(w, "the address is too long", http.StatusRequestURITooLong)
	case serveAsset(w, r):
	case r.Method == http.MethodPost && r.URL.Path == "/signin":
		back, err := url.Parse(r.PostFormValue("back"))
		if err != nil {
			back = &url.URL{}
		}
		g.signIn(w, r, r.PostFormValue("token"), back)
	case r.Method == http.MethodPost && r.URL.Path == "/signout":
		g.signIns.end(signInID(r))
		setCookie(w, r, "", -1)
		http.Redirect(w, r, "/", http.StatusSeeOther)
	case r.Method == http.MethodGet && r.URL.Query().Has("token"):
		g.signIn(w, r, r.URL.Query().Get("token"), r.URL)
	default:
		g.admit(w, r)
	}
}

// allowsHost reports whether a request may name a host. It stops DNS rebinding, which
// works neither with an IP address nor against a certificate.
func (g *Gate) allowsHost(host string, secure bool) bool {
	if secure || httpx.IsLoopback(host) {
		return true
	}
	own, _, _ := net.SplitHostPort(g.Listen)
	_, err := netip.ParseAddr(host)
	isAddress := err == nil
	if isAddress && !httpx.IsLoopback(own) {
		return true
	}
	return host != "" && slices.ContainsFunc(append([]string{own}, g.Hosts...), func(name string) bool {
		return strings.EqualFold((&url.URL{Host: name}).Hostname(), host)
	})
}

func (g *guard) signIn(w http.ResponseWriter, r *http.Request, token string, back *url.URL) {
	if _, rest, pasted := strings.Cut(token, "?token="); pasted { // the whole of the printed URL
		token = rest
	}
	token = strings.TrimSpace(token)
	if g.Exchange != nil {
		token = cmp.Or(g.Exchange(token), token)
	}
	if err := g.Check(token); err != nil {
		g.refuse(w, r, back, err)
		return
	}
	g.signIns.end(signInID(r)) // once its cookie is replaced, this browser could not end it
	setCookie(w, r, g.signIns.begin(token), int(signInLifetime.Seconds()))
	http.Redirect(w, r, localURL(back, "token", ""), http.StatusSeeOther)
}

func (g *guard) admit(w http.ResponseWriter, r *http.Request) {
	token := g.tokenOf(r)
	if token == "" {
		g.refuse(w, r, r.URL, nil)
		return
	}
	if err := g.Check(token); err != nil {
		g.refuse(w, r, r.URL, err)
		return
	}
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+token)
	g.next.ServeHTTP(w, r)
}

// tokenOf returns the token in a request's Authorization header, or else that of its sign-in.
func (g *guard) tokenOf(r *http.Request) string {
	scheme, value, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(value)
	}
	// A password that is no good token is meant for a proxy.
	if _, password, ok := r.BasicAuth(); ok && g.Check(password) == nil {
		return password
	}
	return g.signIns.token(signInID(r))
}

// refuse shows a browser the sign-in form. why is nil if there was no token.
func (g *guard) refuse(w http.ResponseWriter, r *http.Request, back *url.URL, why error) {
	status := http.StatusUnauthorized
	if errors.Is(why, ErrNoRight) {
		status = http.StatusForbidden
	}
	w.Header().Set("WWW-Authenticate", `Bearer realm="hookledger"`)
	if !strings.Contains(r.Header.Get("Accept"), "text/html") {
		http.Error(w, cmp.Or(why, errors.New("there is no token; send the header Authorization: Bearer TOKEN")).Error(), status)
		return
	}
	if r.Method != http.MethodGet && back == r.URL { // a change cannot be gone back to
		back = &url.URL{}
	}
	form := struct {
		Team bool
		Back string
		Why  error
	}{g.Team, localURL(back, "token", ""), why}
	(&page{template: "signin", Title: "Sign in", Body: form}).answer(w, r, status)
}

// cookieName keeps apart the pages on one host's ports.
func cookieName(r *http.Request) string { return "hookledger" + (&url.URL{Host: r.Host}).Port() }

// signInID returns what a request's cookie holds, or "".
func signInID(r *http.Request) string {
	cookie, err := r.Cookie(cookieName(r))
	if err != nil {
		return ""
	}
	return cookie.Value
}

func setCookie(w http.ResponseWriter, r *http.Request, value string, seconds int) {
	http.SetCookie(w, &http.Cookie{
		Name: cookieName(r), Value: value, Path: "/", MaxAge: seconds, HttpOnly: true, SameSite: http.SameSiteLaxMode,
		Secure: r.TLS != nil || r.Header.Get("X-Forwarded-Proto") == "https",
	})
}
