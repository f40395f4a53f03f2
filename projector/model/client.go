package model

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/hookledger/hookledger/internal/httpx"
)

// maxBody is several times what the longest reply that is asked for can take.
const maxBody = 256 << 10

// An Endpoint says where a model is served.
type Endpoint struct {
	// BaseURL is the API's root, such as http://127.0.0.1:11434/v1.
	BaseURL string
	// Name is the model's name there.
	Name string
	// Key may be empty. It is in no error, and no redirect is followed with it.
	Key string
	// Insecure lets the key cross the network over plain http.
	Insecure bool
}

// A client speaks one provider's dialect.
type client struct {
	post   *httpx.Client
	host   string
	encode func(Request) any
	decode func(body []byte) (Reply, error)
}

func newClient(u *url.URL, o httpx.Options, encode func(Request) any, decode func([]byte) (Reply, error)) (Model, error) {
	o.NoTimeout = true
	p, err := httpx.New(u, "application/json", o)
	if err != nil {
		return nil, err
	}
	return &client{post: p, host: u.Host, encode: encode, decode: decode}, nil
}

func (c *client) Complete(ctx context.Context, r Request) (Reply, error) {
	r.MaxTokens = cmp.Or(r.MaxTokens, DefaultMaxTokens)
	body, err := json.Marshal(c.encode(r))
	if err != nil {
		return Reply{}, err
	}
	answer, err := c.post.Once(ctx, body)
	switch {
	case err != nil:
		return Reply{}, err
	case !answer.OK():
		return Reply{}, c.failure(answer)
	case len(answer.Body) > maxBody:
		return Reply{}, fmt.Errorf("%w: it is over %d KiB", ErrBadReply, maxBody>>10)
	}
	return c.decode(answer.Body)
}

// errNotTheAPI is an outage: no request would fare better.
var errNotTheAPI = errors.New("the answer is cut off or not in the provider's format; check the provider and the base URL")

var (
	errCutShort = fmt.Errorf("%w: it was cut short at the token limit", ErrBadReply)
	errDeclined = fmt.Errorf("%w: it declined to answer", ErrRejected)
)

// failure does not quote the answer, which may echo a prompt or a part of the key.
func (c *client) failure(a httpx.Answer) error {
	status := strings.TrimSpace(fmt.Sprintf("%s answered %d %s", c.host, a.Status, http.StatusText(a.Status)))
	pause, asked := a.RetryAfter()
	switch {
	case a.Status == http.StatusTooManyRequests, asked && a.Status/100 == 5:
		return fmt.Errorf("%s: %w", status, &RateLimitError{RetryAfter: max(pause, 0)})
	case a.Status == http.StatusRequestEntityTooLarge, a.Status == http.StatusBadRequest && blamesInput(a.Body):
		return fmt.Errorf("%w: %s", ErrRejected, status)
	case a.Status/100 == 3:
		status += "; redirects are not followed, so give the final URL"
	case a.Status == http.StatusUnauthorized, a.Status == http.StatusForbidden:
		status += "; check the API key"
	case a.Status/100 == 4:
		status += "; check the base URL, the model's name and the account's credit"
	}
	return errors.New(status)
}

// blamesInput reads a 400, which is also what a wrong name or an empty account gets.
func blamesInput(body []byte) bool {
	text := strings.ToLower(string(body))
	return slices.ContainsFunc([]string{
		"context_length", "context length", "context size", "prompt is too long", "content_filter", "content_policy",
	}, func(sign string) bool { return strings.Contains(text, sign) })
}

type message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}
