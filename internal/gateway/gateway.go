// Package gateway is "hookledger serve": a team's way into one ledger over HTTP,
// joined to a JetStream stream, with the projections kept up to date.
//
//	hooks, batches ─▶ stamp ─▶ this home's ledger ─▶ projections
//	                              │        ▲
//	       what has our stamp     ▼        │  all the rest
//	                              the stream
//
// The ledger comes first, so an answer never waits for NATS. It drops what comes
// back from the stream as a repeat, and only what it stores as new is published,
// so nothing goes round twice. A [TokenStore] says who may send and read.
package gateway

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/hookledger/hookledger/internal/home"
	"github.com/hookledger/hookledger/internal/purge"
)

// unhealthyFor is how long a failed write shows in /healthz. It must end by
// itself, since a load balancer sends no write that could prove otherwise.
const unhealthyFor = 30 * time.Second

// A gateway answers the HTTP requests.
type gateway struct {
	*Server
	origin   string
	tokens   *TokenStore
	settings func() *home.Settings
	limiter  limiter
	purges   purges
	copies   purge.CopyFilter
	metrics  *metrics
	report   func(error)
	stored   func() // there is something new in the ledger

	headerTimeout, bodyTimeout time.Duration
	lastFailure                atomic.Pointer[time.Time] // of a write to the ledger
}

// healthPattern is the one route that needs no token.
const healthPattern = "GET /healthz"

// A route is one kind of request that needs a token.
type route struct {
	name        string // in the metrics
	right       Right
	maxInFlight int // how many one user may have under way
	patterns    []string
	handle      func(http.ResponseWriter, *http.Request, *Token) error
}

func (g *gateway) routes() []route {
	routes := []route{
		{"hook", WriteRight, 32, []string{"POST /v1/hooks/{agent}", "POST /v1/hooks/{agent}/{event}"}, g.takeHook},
		{"batch", WriteRight, 8, []string{"POST /v1/events", "POST /v1/events/{$}", "POST /{$}"}, g.takeBatch},
		{"read", ReadRight, 4, []string{"GET /v1/events"}, g.readEvents},
		{"metrics", MetricsRight, 4, []string{"GET /metrics"}, g.writeMetrics},
	}
	if g.Page != nil {
		routes = append(routes, route{"page", ReadRight, 32, []string{"/"}, func(w http.ResponseWriter, r *http.Request, _ *Token) error {
			r.Body = http.MaxBytesReader(w, r.Body, g.Serve.MaxBodyBytes)
			g.Page.ServeHTTP(w, r)
			return nil
		}})
	}
	return routes
}

func (g *gateway) handler() http.Handler {
	mux := http.NewServeMux()
	unknown := g.answer("other", func(http.ResponseWriter, *http.Request) error {
		return refuse(http.StatusNotFound, "there is no such route; use POST /v1/hooks/AGENT, POST /v1/events or GET /v1/events")
	})
	for _, route := range g.routes() {
		for _, pattern := range route.patterns {
			handler := g.answer(route.name, func(w http.ResponseWriter, r *http.Request) error { return g.admit(&route, w, r) })
			if pattern == "/" && g.PageGate != nil {
				handler = forBrowsers(g.PageGate(handler), unknown)
			}
			mux.Handle(pattern, handler)
		}
	}
	mux.Handle(healthPattern, g.answer("health", g.health))
	mux.Handle("/v1/", unknown)
	if g.Page == nil {
		mux.Handle("/", unknown)
	}
	return mux
}

// forBrowsers keeps from the page what is neither a reading nor a signing in or
// out. It is most likely a hook or a sink with a wrong URL.
func forBrowsers(page, other http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		reads := r.Method == http.MethodGet || r.Method == http.MethodHead
		if reads || r.URL.Path == "/signin" || r.URL.Path == "/signout" {
			page.ServeHTTP(w, r)
		} else {
			other.ServeHTTP(w, r)
		}
	})
}

// admit lets a request in, as far as its token and the limits go, before any of
// its body is read.
func (g *gateway) admit(route *route, w http.ResponseWriter, r *http.Request) error {
	// A browser sends a password that it was once given to whichever page asks.
	if new(http.CrossOriginProtection).Check(r) != nil {
		return refuse(http.StatusForbidden, "another site's page cannot post here")
	}
	t, err := g.authenticate(r)
	if err != nil {
		return err
	}
	if !t.Has(route.right) {
		return refuse(http.StatusForbidden, "the token lacks the %s right; ask for one that has it", route.right)
	}
	release, err := g.limiter.acquire(t.User, route, g.Serve.Rate)
	if err != nil {
		return err
	}
	defer release()
	return route.handle(w, r, &t)
}

// authenticate takes a bearer token, or a token as the password of any user name.
func (g *gateway) authenticate(r *http.Request) (Token, error) {
	scheme, secret, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if user, password, ok := r.BasicAuth(); ok {
		secret = password
		if password == "" {
			secret = user
		}
	} else if !strings.EqualFold(scheme, "Bearer") {
		secret = ""
	}
	secret = strings.TrimSpace(secret)
	if secret == "" {
		return Token{}, refuse(http.StatusUnauthorized, "there is no token; send the header Authorization: Bearer TOKEN")
	}
	t, err := g.tokens.Check(secret)
	if errors.Is(err, ErrUnknownToken) || errors.Is(err, ErrRevokedToken) {
		err = refuse(http.StatusUnauthorized, "%v; ask for a new one, from hookledger token create", err)
	}
	return t, err
}

func (g *gateway) health(w http.ResponseWriter, _ *http.Request) error {
	if at := g.lastFailure.Load(); at != nil && time.Since(*at) < unhealthyFor {
		return refuse(http.StatusServiceUnavailable, "the ledger cannot be written; see the server's log")
	}
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	fmt.Fprintln(w, "ok")
	return nil
}

// recordWrite records how a write to the ledger went.
func (g *gateway) recordWrite(ok bool) {
	if !ok {
		g.lastFailure.Store(new(time.Now()))
		return
	}
	g.lastFailure.Store(nil)
	g.stored()
}
