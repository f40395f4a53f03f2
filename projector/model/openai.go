package model

import (
	"encoding/json"

	"github.com/hookledger/hookledger/internal/httpx"
)

// OpenAI returns a client for any server with OpenAI's chat completions API.
func OpenAI(e Endpoint) (Model, error) {
	base, err := httpx.ParseURL(e.BaseURL)
	if err != nil {
		return nil, err
	}
	encode := func(r Request, effort string) any {
		messages := []message{{"system", r.System}, {"user", r.Prompt}}
		if r.System == "" {
			messages = messages[1:]
		}
		body := map[string]any{"model": e.Name, "messages": messages}
		// The old name goes first: a server that wants the new one says so, and one that does not know it ignores it.
		if r.tuning.refuses(maxTokensParameter) {
			body["max_completion_tokens"] = r.MaxTokens
		} else {
			body["max_tokens"] = r.MaxTokens
		}
		if effort != "" {
			body["reasoning_effort"] = effort
		}
		return body
	}
	// On Ollama any effort but "none" switches thinking fully on. Models that must think refuse it.
	c := &client{efforts: e.efforts("none", "low"), encode: encode, decode: decodeOpenAI}
	return c.connect(base.JoinPath("chat", "completions"), httpx.Options{Token: e.Key, Insecure: e.Insecure})
}

func decodeOpenAI(body []byte) (Reply, error) {
	var answer struct {
		Choices []struct {
			Message struct {
				Content content
				Refusal string
			}
			Finish string `json:"finish_reason"`
		}
		Usage struct {
			Input  int `json:"prompt_tokens"`
			Output int `json:"completion_tokens"`
			Total  int `json:"total_tokens"`
		}
	}
	if json.Unmarshal(body, &answer) != nil || len(answer.Choices) == 0 {
		return Reply{}, errNotTheAPI
	}
	choice := answer.Choices[0]
	// Some servers count thinking only in the total.
	usage := answer.Usage
	reply := Reply{InputTokens: usage.Input, OutputTokens: max(usage.Output, usage.Total-usage.Input)}
	switch {
	case choice.Message.Refusal != "", choice.Finish == "content_filter":
		return reply, errDeclined
	case choice.Finish == "length", choice.Finish == "model_length":
		return reply, errCutShort
	}
	reply.Text = string(choice.Message.Content)
	return reply, nil
}
