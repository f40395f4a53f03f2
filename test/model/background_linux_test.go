package model

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/hookledger/hookledger/internal/home"
	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/internal/testenv/modeltest"
)

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("%s: not within a minute", what)
		}
	}
}

// Everything here happens while one call hangs, so none of it waits for the model.
func TestPitfallRunawayWorkers(t *testing.T) {
	testenv.Slow(t)
	release := make(chan struct{})
	u := equip(testenv.WithBackground(t), func(w http.ResponseWriter, c modeltest.Call) {
		select {
		case <-release:
			wise(w, c)
		case <-c.Context().Done():
		}
	}, "every_turns = 1\ntimeout = '3m'\n[[sinks]]\nurl = 'file://copy.jsonl'\nsince = 'all'")
	u.say("s1", hinted)
	eventually(t, "a call", func() bool { return len(u.Calls()) == 1 })
	u.say("s2", "Look at the cart.", ruled)
	eventually(t, "recall of a later turn", func() bool {
		return strings.Contains(u.fire("UserPromptSubmit", "s3", object{"prompt": "/status"}), "pnpm")
	})
	eventually(t, "forwarding of a later turn", func() bool {
		copied, _ := os.ReadFile(filepath.Join(u.Home, "copy.jsonl")) // it may not be there yet
		return strings.Contains(string(copied), ruled)
	})
	u.want(u.Run("search", "cart"), "s2")
	u.Run("rebuild")
	u.sync(1)
	u.WaitForSyncs(1)

	close(release)
	u.WaitForSyncs(0)
	u.want(u.memories(), fact)
	u.want(u.doctor(), "2 calls", "0 turns waiting")
}

func TestAModelThatMisbehavesLosesNoTurn(t *testing.T) {
	testenv.Slow(t)
	for name, c := range map[string]struct {
		behaviour modeltest.Behaviour
		logged    string
	}{
		"hangs":              {modeltest.Hang, "no answer within"},
		"refuses the key":    {modeltest.Raw(401, key), "401"},
		"refuses to answer":  {modeltest.Decline(), "declined"},
		"rate-limits":        {modeltest.Raw(429, "", "Retry-After", "600"), "rate limit"},
		"cuts its JSON":      {modeltest.Say(`{"memories":[{"tu`), "no whole JSON"},
		"returns a megabyte": {modeltest.Say(strings.Repeat("x", 1<<20)), "KiB"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			settings := "every_turns = 1\ndaily_tokens = 20000"
			if name == "hangs" {
				settings += "\ntimeout = '0.5s'"
			}
			u := equip(testenv.WithBackground(t), c.behaviour, settings)
			u.say("s1", ruled, hinted, "Look at the cart.")
			u.end("s1")
			u.WaitForSyncs(0)
			if calls := len(u.Calls()); calls > 2 {
				t.Errorf("there were %d calls", calls)
			}
			u.want(home.ReadLog(u.Home)[0].Message, c.logged, "!"+key)
			u.want(u.memories(), "pnpm", "!Priya")
			u.want(u.doctor(), "3 turns waiting")

			u.Server = modeltest.New(t, wise)
			u.configure("")
			u.Run("sync")
			u.want(u.memories(), "pnpm", fact)
		})
	}
}
