package model

import (
	"encoding/json"
	"strings"

	"github.com/hookledger/hookledger/internal/httpx"
)

// OpenAI returns a client for any server with OpenAI's chat completions API.
func OpenAI(e Endpoint) (Model, error) {
	base, err := httpx.ParseURL(e.BaseURL)
	if err != nil {
		return nil, err
	}
	// OpenAI's later models refuse the old name, and other servers ignore the new one.
	limit := "max_tokens"
	if host := base.Hostname(); strings.HasSuffix(host, ".openai.com") || strings.HasSuffix(host, ".openai.azure.com") {
		limit = "max_completion_tokens"
	}
	encode := func(r Request) any {
		messages := []message{{"system", r.System}, {"user", r.Prompt}}
		if r.System == "" {
			messages = messages[1:]
		}
		return map[string]any{"model": e.Name, "messages": messages, limit: r.MaxTokens}
	}
	return newClient(base.JoinPath("chat", "completions"), httpx.Options{Token: e.Key, Insecure: e.Insecure}, encode, decodeOpenAI)
}

func decodeOpenAI(body []byte) (Reply, error) {
	var answer struct {
		Choices []struct {
			Message struct{ Content, Refusal string }
			Finish  string `json:"finish_reason"`
		}
		Usage struct {
			Input  int `json:"prompt_tokens"`
			Output int `json:"completion_tokens"`
		}
	}
	if json.Unmarshal(body, &answer) != nil || len(answer.Choices) == 0 {
		return Reply{}, errNotTheAPI
	}
	choice := answer.Choices[0]
	reply := Reply{InputTokens: answer.Usage.Input, OutputTokens: answer.Usage.Output}
	switch {
	case choice.Message.Refusal != "", choice.Finish == "content_filter":
		return reply, errDeclined
	case choice.Finish == "length":
		return reply, errCutShort
	}
	reply.Text = choice.Message.Content
	return reply, nil
}
