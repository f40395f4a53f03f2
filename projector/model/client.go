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

// maxBody is several times what the longest reply that is asked for can take, with its thinking.
const maxBody = 512 << 10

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
	// Effort says how much the model may think, in the provider's terms, such as "low".
	// Empty asks for the least that the server takes, and ServerEffort for nothing.
	Effort string
}

// ServerEffort is the Effort that leaves the choice to the server.
const ServerEffort = "default"

// efforts returns those to ask for, in order of preference, given the provider's least ones.
func (e Endpoint) efforts(least ...string) []string {
	switch e.Effort {
	case "":
		return least
	case ServerEffort:
		return nil
	}
	return []string{e.Effort}
}

// A client speaks one provider's dialect.
type client struct {
	post    *httpx.Client
	host    string
	efforts []string
	// encode takes "" for no effort.
	encode func(r Request, effort string) any
	decode func(body []byte) (Reply, error)
}

// connect completes a client with the URL that it posts to.
func (c *client) connect(u *url.URL, o httpx.Options) (Model, error) {
	o.NoTimeout = true
	post, err := httpx.New(u, "application/json", o)
	if err != nil {
		return nil, err
	}
	c.post, c.host = post, u.Host
	return c, nil
}

func (c *client) Complete(ctx context.Context, r Request) (Reply, error) {
	r.MaxTokens = cmp.Or(r.MaxTokens, DefaultMaxTokens)
	effort := r.tuning.effort(c.efforts)
	body, err := json.Marshal(c.encode(r, effort))
	if err != nil {
		return Reply{}, err
	}
	answer, err := c.post.Once(ctx, body)
	switch {
	case err != nil:
		return Reply{}, err
	case isInvalidRequest(answer.Status):
		return Reply{}, &requestError{err: c.failure(answer), blames: blamedParameter(answer.Body, r.tuning, effort)}
	case !answer.OK():
		return Reply{}, c.failure(answer)
	case len(answer.Body) > maxBody:
		return Reply{}, fmt.Errorf("%w: it is over %d KiB", ErrBadReply, maxBody>>10)
	}
	return c.decode(answer.Body)
}

func isInvalidRequest(status int) bool {
	return status == http.StatusBadRequest || status == http.StatusUnprocessableEntity
}

// errNotTheAPI is an outage: no request would fare better.
var errNotTheAPI = errors.New("the answer is cut off or not in the provider's format; check the provider and the base URL")

var (
	errCutShort = fmt.Errorf("%w: it was cut short at the token limit; see model.max_tokens and model.effort", ErrBadReply)
	errDeclined = fmt.Errorf("%w: it declined to answer", ErrRejected)
)

// failure does not quote the answer, which may echo a prompt or a part of the key.
func (c *client) failure(a httpx.Answer) error {
	status := strings.TrimSpace(fmt.Sprintf("%s answered %d %s", c.host, a.Status, http.StatusText(a.Status)))
	pause, asked := a.RetryAfter()
	// Local servers and gateways give an overflow as a 500 too.
	mayBlameInput := isInvalidRequest(a.Status) || a.Status == http.StatusInternalServerError
	switch {
	case a.Status == http.StatusTooManyRequests, asked && a.Status/100 == 5:
		return fmt.Errorf("%s: %w", status, &RateLimitError{RetryAfter: max(pause, 0)})
	case a.Status == http.StatusRequestEntityTooLarge, mayBlameInput && blamesInput(a.Body):
		return fmt.Errorf("%w as too long, or for its content: %s", ErrRejected, status)
	case a.Status/100 == 3:
		status += "; redirects are not followed, so give the final URL"
	case a.Status == http.StatusUnauthorized, a.Status == http.StatusForbidden:
		status += "; check the API key"
	case a.Status/100 == 4:
		status += "; check the base URL, the model's name and the account's credit"
	}
	return errors.New(status)
}

// blamesInput reports whether an error's text says that the input overflows the context, or was filtered.
// The status does not tell: a wrong name or an empty account gets a 400 too.
func blamesInput(body []byte) bool {
	return mentions(body,
		"context length", "context size", "context window", "context limit", "context overflow", "maximum context",
		"prompt is too long", "prompt too long", "input is too long", "input too long", "too large for model",
		"prompt length", "input length", "input token count", "model token limit", "maximum model length",
		"reduce the length", "max new tokens", "request too large",
		"content filter", "content policy", "content management policy",
	)
}

// mentions reports whether a body has any of some phrases, in any letter case, and with spaces or underscores.
func mentions(body []byte, phrases ...string) bool {
	text := strings.ReplaceAll(strings.ToLower(string(body)), "_", " ")
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
}

type message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

// content is a reply's text. Servers give it as a string, or as a list of chunks among which may be thinking.
type content string

func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		return json.Unmarshal(data, (*string)(c))
	}
	var chunks []struct{ Type, Text string }
	if err := json.Unmarshal(data, &chunks); err != nil {
		return err
	}
	for _, chunk := range chunks {
		if chunk.Type == "text" || chunk.Type == "output_text" {
			*c += content(chunk.Text)
		}
	}
	return nil
}
