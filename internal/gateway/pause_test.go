package gateway_test

import (
	"fmt"
	"net/http"
	"path/filepath"
	"testing"
	"time"

	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/sinks/sinktest"
)

func TestThePausesAndOptOutsOfAServerHoldForItsOwner(t *testing.T) {
	const private = "Zanzibar"
	s := newServer(t, "")
	s.Write("notes/.hookledger.toml", `capture.mode = "off"`)
	s.start()
	owner, mate := s.token("dev", "write"), s.token("mate", "write")

	s.Run("pause")
	owners, mates := sinktest.Sample("own", 1), sinktest.Sample("mate", 1)
	owners.Data.Prompt = private
	owners.OccurredAt, mates.OccurredAt = time.Now(), time.Now()
	s.want(s.ask(batch, mate, lines(mates)), http.StatusServiceUnavailable, "paused")
	s.want(s.ask(claude, owner, prompt(private)), http.StatusOK, "")
	s.want(s.ask(claude, mate, shell("git reset --hard # "+private)), http.StatusOK, `"deny"`)
	s.Run("resume")

	s.want(s.ask(batch, mate, lines(mates)), http.StatusOK, "stored")
	s.want(s.ask(batch, owner, lines(owners)), http.StatusOK, "excluded")
	inNotes := fmt.Sprintf(`{"sessionId":"n","prompt":%q,"cwd":%q}`, private, filepath.Join(s.UserHome, "notes", "sub"))
	s.want(s.ask("POST /v1/hooks/generic/prompt.submit", owner, inNotes), http.StatusOK, "")
	s.stop()
	if events, found := s.Events(), testenv.FilesWith(t, s.Home, private); len(events) != 1 || len(found) > 0 {
		t.Errorf("%d events, and the private text is in %v", len(events), found)
	}
}
