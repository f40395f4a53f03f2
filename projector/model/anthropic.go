package model

import (
	"encoding/json"
	"fmt"
	"net/http"
	"path"

	"github.com/hookledger/hookledger/internal/httpx"
)

// Anthropic returns a client for Anthropic's messages API. The base URL may end
// in /v1 or not.
func Anthropic(e Endpoint) (Model, error) {
	base, err := httpx.ParseURL(e.BaseURL)
	if err != nil {
		return nil, err
	}
	if path.Base(base.Path) != "v1" {
		base = base.JoinPath("v1")
	}
	header := http.Header{"Anthropic-Version": {"2023-06-01"}}
	if e.Key != "" {
		header.Set("X-Api-Key", e.Key)
	}
	encode := func(r Request, effort string) any {
		body := map[string]any{"model": e.Name, "messages": []message{{"user", r.Prompt}}, "max_tokens": r.MaxTokens}
		if r.System != "" {
			body["system"] = r.System
		}
		if effort != "" {
			body["output_config"] = map[string]string{"effort": effort}
		}
		return body
	}
	if e.Effort == "none" || e.Effort == "minimal" { // this API has nothing below "low"
		e.Effort = "low"
	}
	// The version header is no credential, so it may cross plain http.
	hasCredential := e.Key != "" || base.User != nil
	options := httpx.Options{Header: header, Insecure: e.Insecure || !hasCredential}
	c := &client{efforts: e.efforts("low"), encode: encode, decode: decodeAnthropic}
	return c.connect(base.JoinPath("messages"), options)
}

func decodeAnthropic(body []byte) (Reply, error) {
	var answer struct {
		Content content
		Stop    string `json:"stop_reason"`
		Usage   struct {
			Input  int `json:"input_tokens"`
			Output int `json:"output_tokens"`
		}
	}
	if json.Unmarshal(body, &answer) != nil || answer.Content == "" && answer.Stop == "" {
		return Reply{}, errNotTheAPI
	}
	reply := Reply{InputTokens: answer.Usage.Input, OutputTokens: answer.Usage.Output}
	switch answer.Stop {
	case "refusal":
		return reply, errDeclined
	case "max_tokens":
		return reply, errCutShort
	case "model_context_window_exceeded":
		return reply, fmt.Errorf("%w: it was cut short at the end of the context", ErrBadReply)
	}
	reply.Text = string(answer.Content)
	return reply, nil
}
