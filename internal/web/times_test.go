package web_test

import (
	"net/http"
	"testing"

	"github.com/hookledger/hookledger/internal/testenv"
)

func TestFiltersTakeSpans(t *testing.T) {
	m := testenv.New(t)
	m.Hook(`{"userMessage":"A prompt in June","sessionId":"s","timestamp":"2020-06-15T12:00:00Z"}`, "generic")
	s := start(m, "ui")
	s.page("/sessions?since=June+2020&until=2020-06", "A prompt in June")
	s.page("/sessions?until=2020-05", "No session matches")
	s.want(s.do("GET /sessions?since=6M", ""), http.StatusBadRequest, "may be minutes or months")
}
