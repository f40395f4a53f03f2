// Package httpx is what the sinks and model clients that speak HTTP share: a
// client that keeps credentials out of its errors, and follows no redirect.
package httpx

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"mime"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hookledger/hookledger/internal/textx"
)

const (
	timeout   = 2 * time.Minute // for a full request on a poor link
	maxAnswer = 4 << 20
	attempts  = 4
	// A receiver that wants a longer pause is left to the caller's own backoff.
	longestPause = 10 * time.Second
)

// Options say how to reach a receiver.
type Options struct {
	Token    string
	Header   http.Header
	TLS      *tls.Config
	Insecure bool
	// NoTimeout leaves it to the context how long an answer may take.
	NoTimeout bool
}

// A Client posts to one URL. Its errors name the host, and never a credential,
// a path or a query.
type Client struct {
	url     *url.URL
	header  http.Header
	secrets []string
	http    *http.Client
}

// ParseURL reads an http or https URL. Its error does not quote the URL.
func ParseURL(address string) (*url.URL, error) {
	u, err := url.Parse(address)
	isHTTP := err == nil && (u.Scheme == "http" || u.Scheme == "https")
	if !isHTTP || u.Hostname() == "" {
		return nil, errors.New("the URL must look like https://HOST[:PORT]/PATH")
	}
	return u, nil
}

// New returns a client that sends bodies of one media type.
func New(u *url.URL, mediaType string, o Options) (*Client, error) {
	c := &Client{url: u, header: http.Header{"User-Agent": {"hookledger"}}}
	header := http.Header{}
	for name, values := range o.Header {
		header[http.CanonicalHeaderKey(name)] = values
	}
	if o.Token != "" {
		header.Set("Authorization", "Bearer "+o.Token)
	}
	for name, values := range header {
		c.header[name] = values
		for _, value := range values {
			if strings.ContainsFunc(value, func(r rune) bool { return r < ' ' || r == 0x7f }) {
				return nil, fmt.Errorf("the value for the header %q has a line break or another control character in it", name)
			}
			c.secrets = append(c.secrets, strings.Fields(value)...)
		}
	}
	c.header.Set("Content-Type", mediaType)
	hasCredentials := len(header) > 0 || u.User != nil
	exposed := u.Scheme == "http" && !IsLoopback(u.Hostname())
	if hasCredentials && exposed && !o.Insecure {
		return nil, fmt.Errorf("credentials would cross the network to %s unencrypted; use https, or set insecure = true", u.Host)
	}
	password, _ := u.User.Password()
	c.secrets = append(c.secrets, password, u.RawQuery)
	for _, values := range u.Query() {
		c.secrets = append(c.secrets, values...)
	}
	c.secrets = slices.DeleteFunc(c.secrets, func(s string) bool { return s == "" || s == "Bearer" })

	transport := &http.Transport{
		Proxy: http.ProxyFromEnvironment, TLSClientConfig: o.TLS.Clone(), ForceAttemptHTTP2: true,
		TLSHandshakeTimeout: 10 * time.Second, IdleConnTimeout: 30 * time.Second,
	}
	c.http = &http.Client{
		Transport: transport,
		// A redirect would hand events and credentials to whoever it names, or turn
		// the POST into a GET whose 200 means nothing.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	if !o.NoTimeout {
		c.http.Timeout, transport.ResponseHeaderTimeout = timeout, time.Minute
	}
	return c, nil
}

// Close drops the idle connections.
func (c *Client) Close() { c.http.CloseIdleConnections() }

// An Answer is what the receiver said.
type Answer struct {
	Status    int
	MediaType string
	Body      []byte

	retryAfter string
}

// OK reports whether the status is 2xx.
func (a Answer) OK() bool { return a.Status/100 == 2 }

// Post sends a body. It tries again, a few times, while the receiver says that
// it is busy. Only a request that got no answer is an error.
func (c *Client) Post(ctx context.Context, body []byte) (Answer, error) {
	for attempt := 1; ; attempt++ {
		answer, err := c.Once(ctx, body)
		pause, again := answer.pause(attempt)
		if err != nil || !again {
			return answer, err
		}
		select {
		case <-ctx.Done():
			return answer, ctx.Err()
		case <-time.After(pause):
		}
	}
}

func (a Answer) pause(attempt int) (pause time.Duration, again bool) {
	busy := []int{http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout}
	pause, asked := a.RetryAfter()
	if !asked {
		pause = 50 * time.Millisecond << attempt
		pause += rand.N(pause)
	}
	return pause, slices.Contains(busy, a.Status) && attempt < attempts && pause <= longestPause
}

// RetryAfter returns the pause that the receiver asked for, if it did.
func (a Answer) RetryAfter() (pause time.Duration, asked bool) {
	if seconds, err := strconv.ParseUint(a.retryAfter, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second, true
	}
	if at, err := http.ParseTime(a.retryAfter); err == nil {
		return time.Until(at), true
	}
	return 0, false
}

// Once is Post with no second try.
func (c *Client) Once(ctx context.Context, body []byte) (Answer, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.url.String(), bytes.NewReader(body))
	if err != nil {
		return Answer{}, c.failure(err)
	}
	request.Header = c.header.Clone()
	response, err := c.http.Do(request)
	if err != nil {
		return Answer{}, c.failure(err)
	}
	defer response.Body.Close()
	a := Answer{Status: response.StatusCode, retryAfter: response.Header.Get("Retry-After")}
	a.MediaType, _, _ = mime.ParseMediaType(response.Header.Get("Content-Type")) // it may have none
	a.Body, err = io.ReadAll(io.LimitReader(response.Body, maxAnswer))
	if err != nil {
		return Answer{}, c.failure(err)
	}
	return a, nil
}

// failure drops the URL that package http puts into its errors.
func (c *Client) failure(err error) error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	return fmt.Errorf("post to %s: %w", c.url.Host, err)
}

// Quote makes what a receiver wrote fit for a log: one short line, without any
// credential that it may have echoed.
func (c *Client) Quote(text string) string {
	for _, secret := range c.secrets {
		text = strings.ReplaceAll(text, secret, "***")
	}
	return textx.OneLine(text, 240)
}

// Unexpected returns the error for an answer that was no success.
func (c *Client) Unexpected(a Answer) error {
	var said, next string
	if a.MediaType == "text/plain" || a.MediaType == "application/json" {
		said = c.Quote(strings.TrimSpace(string(a.Body)))
	}
	switch {
	case a.Status/100 == 3:
		said, next = "", "redirects are not followed, so give the final URL"
	case a.Status == http.StatusUnauthorized, a.Status == http.StatusForbidden:
		next = "check the sink's token"
	case a.Status == http.StatusNotFound, a.Status == http.StatusMethodNotAllowed:
		next = "check the path in the sink's URL"
	}
	message := strings.TrimSpace(fmt.Sprintf("%s answered %d %s", c.url.Host, a.Status, http.StatusText(a.Status)))
	if detail := cmp.Or(said, next); detail != "" {
		message += ": " + detail
	}
	return errors.New(message)
}
