package model

import (
	"encoding/json"
	"net/http"
	"path"
	"strings"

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
	encode := func(r Request) any {
		return struct {
			Model     string    `json:"model"`
			System    string    `json:"system,omitempty"`
			Messages  []message `json:"messages"`
			MaxTokens int       `json:"max_tokens"`
		}{e.Name, r.System, []message{{"user", r.Prompt}}, r.MaxTokens}
	}
	// The version header is no credential, so it may cross plain http.
	hasCredential := e.Key != "" || base.User != nil
	options := httpx.Options{Header: header, Insecure: e.Insecure || !hasCredential}
	return newClient(base.JoinPath("messages"), options, encode, decodeAnthropic)
}

func decodeAnthropic(body []byte) (Reply, error) {
	var answer struct {
		Content []struct{ Type, Text string }
		Stop    string `json:"stop_reason"`
		Usage   struct {
			Input  int `json:"input_tokens"`
			Output int `json:"output_tokens"`
		}
	}
	if json.Unmarshal(body, &answer) != nil || answer.Content == nil && answer.Stop == "" {
		return Reply{}, errNotTheAPI
	}
	reply := Reply{InputTokens: answer.Usage.Input, OutputTokens: answer.Usage.Output}
	switch answer.Stop {
	case "refusal":
		return reply, errDeclined
	case "max_tokens", "model_context_window_exceeded":
		return reply, errCutShort
	}
	var text strings.Builder
	for _, block := range answer.Content {
		if block.Type == "text" {
			text.WriteString(block.Text)
		}
	}
	reply.Text = text.String()
	return reply, nil
}
