package model_test

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/hookledger/hookledger/internal/testenv/modeltest"
	"github.com/hookledger/hookledger/projector/model"
)

const key = "plain-looking-key"

type opener func(model.Endpoint) (model.Model, error)

var providers = map[string]opener{"openai": model.OpenAI, "anthropic": model.Anthropic}

func ask(ctx context.Context, t *testing.T, open opener, url string) (model.Reply, error) {
	t.Helper()
	m, err := open(model.Endpoint{BaseURL: url, Name: "small", Key: key})
	if err != nil {
		t.Fatal(err)
	}
	return m.Complete(ctx, model.Request{System: "task", Prompt: "material"})
}

func TestRequests(t *testing.T) {
	const anthropic = `{"model":"small","max_tokens":1024,"output_config":{"effort":"low"},"system":"task",
		"messages":[{"role":"user","content":"material"}]}`
	for _, c := range []struct{ provider, cut, path, header, value, body string }{
		{"openai", "", "/v1/chat/completions", "Authorization", "Bearer " + key,
			`{"model":"small","max_tokens":1024,"reasoning_effort":"none",
			"messages":[{"role":"system","content":"task"},{"role":"user","content":"material"}]}`},
		{"anthropic", "", "/v1/messages", "X-Api-Key", key, anthropic},
		{"anthropic", "v1", "/v1/messages", "Anthropic-Version", "2023-06-01", anthropic},
	} {
		server := modeltest.New(t, modeltest.Say("hello"))
		reply, err := ask(t.Context(), t, providers[c.provider], strings.TrimSuffix(server.URL, c.cut))
		if want := (model.Reply{Text: "hello", InputTokens: 100, OutputTokens: 20}); reply != want || err != nil {
			t.Fatalf("%s: Complete = %+v, %v", c.provider, reply, err)
		}
		call := server.Calls()[0]
		var got, want any
		if err := errors.Join(json.Unmarshal([]byte(call.Text), &got), json.Unmarshal([]byte(c.body), &want)); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want, got); diff != "" || call.URL.Path != c.path || call.Header.Get(c.header) != c.value {
			t.Errorf("%s: sent %s with %v\n%s", c.provider, call.URL.Path, call.Header, diff)
		}
	}
}

func kindOf(err error) string {
	limit, limited := errors.AsType[*model.RateLimitError](err)
	switch {
	case err == nil:
		return "none"
	case limited:
		return "limit " + limit.RetryAfter.Round(time.Minute).String()
	case errors.Is(err, model.ErrRejected):
		return "rejected"
	case errors.Is(err, model.ErrBadReply):
		return "bad reply"
	}
	return "outage"
}

func TestFailuresAreToldApartAndTriedOnce(t *testing.T) {
	elsewhere := modeltest.New(t, modeltest.Say("hello"))
	inAnHour := time.Now().Add(time.Hour).UTC().Format(http.TimeFormat)
	for name, c := range map[string]struct {
		behaviour modeltest.Behaviour
		want      string
	}{
		"a wrong key, echoed": {modeltest.Raw(401, `{"error":"bad key `+key+`"}`), "outage"},
		"no credit":           {modeltest.Raw(400, `{"error":{"message":"Your credit balance is too low"}}`), "outage"},
		"a server error":      {modeltest.Raw(503, ""), "outage"},
		"a redirect":          {modeltest.Raw(307, "", "Location", elsewhere.URL), "outage"},
		"a login page":        {modeltest.Raw(200, "<html>"), "outage"},
		"another API":         {modeltest.Raw(200, "{}"), "outage"},
		"a cut body":          {modeltest.Raw(200, `{"choices":[{"mess`), "outage"},
		"429":                 {modeltest.Raw(429, ""), "limit 0s"},
		"429 with seconds":    {modeltest.Raw(429, "", "Retry-After", "120"), "limit 2m0s"},
		"529 with a date":     {modeltest.Raw(529, "", "Retry-After", inAnHour), "limit 1h0m0s"},
		"too long":            {modeltest.Raw(400, `{"error":{"code":"context_length_exceeded"}}`), "rejected"},
		"too large":           {modeltest.Raw(413, ""), "rejected"},
		"declined":            {modeltest.Decline(), "rejected"},
		"the token limit":     {modeltest.RunOut(`{"memo`), "bad reply"},
		"a megabyte":          {modeltest.Say(strings.Repeat("x", 1<<20)), "bad reply"},
	} {
		for provider, open := range providers {
			server := modeltest.New(t, c.behaviour)
			reply, err := ask(t.Context(), t, open, server.URL)
			if kindOf(err) != c.want || reply.Text != "" || len(server.Calls()) != 1 || strings.Contains(err.Error(), key) {
				t.Errorf("%s, %s: %d calls gave %v, which is %s; want one, and %s", provider, name, len(server.Calls()), err, kindOf(err), c.want)
			}
		}
	}
	if len(elsewhere.Calls()) > 0 {
		t.Error("a redirect was followed")
	}
}

func TestAHangEndsWithTheContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	server := modeltest.New(t, func(w http.ResponseWriter, c modeltest.Call) {
		cancel()
		modeltest.Hang(w, c)
	})
	if _, err := ask(ctx, t, model.OpenAI, server.URL); !errors.Is(err, context.Canceled) {
		t.Errorf("Complete gave %v", err)
	}
}

// No call is made here.
func TestAKeyNeedsEncryptionOffThisMachine(t *testing.T) {
	const url = "http://model.invalid/v1"
	for provider, open := range providers {
		for e, ok := range map[model.Endpoint]bool{
			{BaseURL: url, Key: key}: false, {BaseURL: url, Key: key, Insecure: true}: true, {BaseURL: url}: true, {BaseURL: "model.invalid"}: false,
		} {
			if _, err := open(e); (err == nil) != ok {
				t.Errorf("%s, %+v: %v", provider, e, err)
			}
		}
	}
}
