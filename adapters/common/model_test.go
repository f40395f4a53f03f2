package common

import (
	"strings"
	"testing"
)

func TestCheapModel(t *testing.T) {
	for _, c := range []struct{ own, available, want string }{
		{"claude-opus-4-6", "claude-3-5-haiku-20241022 claude-haiku-4-5 claude-haiku-4-5-20251001 claude-sonnet-5", "claude-haiku-4-5"},
		{"gpt-6.3-astra", "gpt-4o-mini gpt-5.4-mini gpt-6-luna gpt-7-nano gpt-8-mini-tts", "gpt-6-luna"},
		{"gemini-3-pro", "gemini-3-pro gemini-2.5-flash gemini-3-flash-image", "gemini-2.5-flash"},
		{"router/anthropic/claude-opus-4.6", "router/openai/gpt-9-mini router/anthropic/claude-haiku-4.5", "router/anthropic/claude-haiku-4.5"},
		{"gpt-5-mini", "gpt-6-luna", "gpt-5-mini"},
		{"qwen3:8b", "qwen3:8b gpt-5-mini", "qwen3:8b"},
	} {
		if got := CheapModel(c.own, strings.Fields(c.available)); got != c.want {
			t.Errorf("CheapModel(%q) = %q, want %q", c.own, got, c.want)
		}
	}
}
