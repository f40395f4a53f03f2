//go:build unix

package rpc

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/hookledger/hookledger/adapters"
)

// These are the ways of failing that the real Pi does not show on request. test/hosts/ahp has the rest.

// standIn puts a shell script in Pi's place. The launch's hook appends its arguments and its payload to "hooked".
func standIn(t *testing.T, script string) adapters.Launch {
	folder := t.TempDir()
	err := os.WriteFile(filepath.Join(folder, "pi"), []byte("#!/bin/sh\n"+script), 0o700)
	if err != nil {
		t.Fatal(err)
	}
	env := []string{"PATH=" + os.Getenv("PATH"), "HOOKED=" + filepath.Join(folder, "hooked")}
	t.Setenv("PATH", folder)
	return adapters.Launch{
		SessionID: "s", Folder: folder, Files: folder, Env: env, Hook: []string{"/bin/sh", "-c", `{ echo "$@"; cat; } >>"$HOOKED"`, "hook"},
	}
}

func shorten(t *testing.T, timeout *time.Duration) {
	before := *timeout
	*timeout = 50 * time.Millisecond
	t.Cleanup(func() { *timeout = before })
}

func expectError(t *testing.T, err error, want string) {
	t.Helper()
	if !strings.Contains(fmt.Sprint(err), want) {
		t.Errorf("the error is %v; want %q", err, want)
	}
}

func TestAPiThatDoesNotStart(t *testing.T) {
	l := standIn(t, "echo 'a banner'; echo 'Node is too old' >&2; exit 3")
	_, err := Driver{}.Start(t.Context(), l)
	expectError(t, err, "pi exited (exit status 3): Node is too old")

	t.Setenv("PATH", t.TempDir())
	_, err = Driver{}.Start(t.Context(), l)
	expectError(t, err, "pi is not on the PATH")

	shorten(t, &answerTimeout)
	_, err = Driver{}.Start(t.Context(), standIn(t, "exec /bin/sleep 300"))
	expectError(t, err, "pi did not answer within 50ms")
}

// deafPi answers until it has the prompt. Then it starts a run, and reads no more.
const deafPi = `id=0
while read -r line; do
  id=$((id + 1))
  echo '{"type":"response","success":true,"id":"'$id'"}'
  case $line in *Begin*) break ;; esac
done
echo '{"type":"agent_start"}'
echo '{"type":"message_update","assistantMessageEvent":{"type":"text_delta","delta":"Hm"}}'
exec sleep 300`

func TestAPiThatIgnoresAnAbortIsKilled(t *testing.T) {
	shorten(t, &abortTimeout)
	l := standIn(t, deafPi)
	c, err := Driver{}.Start(t.Context(), l)
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	err = c.Run(ctx, adapters.Turn{ID: "t", Prompt: "Begin."}, func(adapters.Progress) { cancel() })
	expectError(t, err, "pi exited (signal: killed)")

	hooked, _ := os.ReadFile(filepath.Join(l.Folder, "hooked"))
	for _, want := range []string{"pi agent_end\n", `"stopReason":"aborted"`, `"turnId":"t"`} {
		if !strings.Contains(string(hooked), want) {
			t.Errorf("the hook was given %s; want %s", hooked, want)
		}
	}
}
