package gateway

import (
	"errors"
	"io"
	"net/http"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// minBodyRate is the fewest bytes a second at which a body may go on arriving.
const minBodyRate = 8 << 10

// A limiter keeps one user from crowding out the others. Each route counts by
// itself, so that a laptop that is catching up does not silence its user's veto.
type limiter struct {
	mu     sync.Mutex
	quotas map[[2]string]*quota
}

type quota struct {
	rate     *rate.Limiter
	inFlight int
}

func (l *limiter) acquire(user string, route *route, perSecond int) (release func(), err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	name := [2]string{user, route.name}
	s := l.quotas[name]
	if s == nil {
		s = &quota{rate: rate.NewLimiter(rate.Limit(perSecond), 2*perSecond)}
		if l.quotas == nil {
			l.quotas = map[[2]string]*quota{}
		}
		l.quotas[name] = s
	}
	switch {
	case s.inFlight >= route.maxInFlight:
		return nil, refuse(http.StatusTooManyRequests,
			"%s has %d such requests in progress; try again when one has ended", user, route.maxInFlight)
	case !s.rate.Allow():
		return nil, refuse(http.StatusTooManyRequests,
			"%s has made more than %d such requests a second; try again in a second", user, perSecond)
	}
	s.inFlight++
	return func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		s.inFlight--
	}, nil
}

// readBody returns a request's whole body, or refuses it as soon as it is known
// to be too large or too slow.
func (g *gateway) readBody(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	limit := g.Serve.MaxBodyBytes
	tooLarge := refuse(http.StatusRequestEntityTooLarge,
		"the body is larger than %d bytes; send less at a time, or raise serve.max_body_bytes", limit)
	if r.ContentLength > limit {
		return nil, tooLarge
	}
	if encoding := r.Header.Get("Content-Encoding"); encoding != "" && !strings.EqualFold(encoding, "identity") {
		return nil, refuse(http.StatusUnsupportedMediaType, "the body is compressed; send it as it is")
	}
	paced := &pacedReader{r.Body, http.NewResponseController(w), g.bodyTimeout, time.Now().Add(g.bodyTimeout)}
	body, err := io.ReadAll(io.LimitReader(paced, limit+1))
	switch {
	case errors.Is(err, os.ErrDeadlineExceeded):
		return nil, refuse(http.StatusRequestTimeout, "the body came too slowly; send it again, with no pause of %v", g.bodyTimeout)
	case err != nil:
		return nil, refuse(http.StatusBadRequest, "the body was cut off; send it again")
	case int64(len(body)) > limit:
		return nil, tooLarge
	}
	return body, nil
}

// A pacedReader extends its deadline with each byte, by at most its timeout.
// So a poor link gets a large body through, while a trickle or a stall ends as
// soon as silence would.
type pacedReader struct {
	body       io.Reader
	connection *http.ResponseController
	timeout    time.Duration
	deadline   time.Time
}

func (p *pacedReader) Read(b []byte) (int, error) {
	if err := p.connection.SetReadDeadline(p.deadline); err != nil {
		return 0, err
	}
	n, err := p.body.Read(b)
	p.deadline = p.deadline.Add(time.Duration(n) * time.Second / minBodyRate)
	if latest := time.Now().Add(p.timeout); p.deadline.After(latest) {
		p.deadline = latest
	}
	return n, err
}
