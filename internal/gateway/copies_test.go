package gateway_test

import (
	"net/http"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/internal/testenv/natstest"
	"github.com/hookledger/hookledger/sinks/sinktest"
	"github.com/hookledger/hookledger/taxonomy"
)

// teammatesPrompt returns the nth prompt of a conversation, as a session has it.
func teammatesPrompt(session string, n int, text string) event {
	e := sinktest.Sample(session, n)
	e.User, e.Kind, e.TurnID = "dev", taxonomy.PromptSubmit, "a-random-id-of-turn-"+strconv.Itoa(n)
	e.Data = envelope.Data{Prompt: text}
	return e
}

// fromTranscript returns an event as another home reads it from a transcript.
func fromTranscript(e event) event {
	e.Via, e.Origin = envelope.ViaHistory, "another-laptop"
	e.IdempotencyKey = envelope.Identity{EventID: "read " + e.TurnID}.Key(&e)
	return e
}

func TestAPurgeHoldsAgainstCopiesThatAreSentLater(t *testing.T) {
	testenv.Slow(t)
	for _, way := range []string{"gateway", "stream"} {
		t.Run(way, func(t *testing.T) {
			s := startStreamServer(t, "user = 'admin'\n")
			send := func(events ...event) {
				if way == "stream" {
					s.publish(events...)
				} else {
					s.want(s.ask(batch, s.token, lines(events...)), http.StatusOK, "stored")
				}
			}
			awaitPrompt := func(text string) {
				natstest.Eventually(t, "the prompt is stored", func() bool {
					return slices.ContainsFunc(s.Events(), func(e event) bool { return e.Data.Prompt == text })
				})
			}
			const said = "the door opens with " + secret
			send(teammatesPrompt("s", 1, said))
			awaitPrompt(said)
			s.Run("purge", "--text", secret, "--apply")

			send(
				fromTranscript(teammatesPrompt("s", 1, said)),
				fromTranscript(teammatesPrompt("fork", 1, said)),
				fromTranscript(teammatesPrompt("fork", 2, "said anew")),
			)
			awaitPrompt("said anew")
			natstest.Eventually(t, "no file has the secret", func() bool { return len(filesWithSecret(s.Home)) == 0 })
		})
	}
}

func TestATeammatesLaterSummaryDoesNotRepeatWhatWasPurged(t *testing.T) {
	testenv.Slow(t)
	s := startStreamServer(t, "user = 'admin'\n")
	s.want(s.ask(batch, s.token, lines(teammatesPrompt("s", 1, secret))), http.StatusOK, "stored")
	s.Run("purge", "--text", secret, "--apply")

	summary := sinktest.Sample("s", 2)
	summary.Kind, summary.OccurredAt = taxonomy.CompactAfter, time.Now().Add(time.Second)
	summary.Data = envelope.Data{Message: "The user said " + secret}
	s.want(s.ask(batch, s.token, lines(summary)), http.StatusOK, "stored")
	s.wantSecretGone()
}
