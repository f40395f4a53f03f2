package cli

import (
	"bufio"
	"context"
	"database/sql"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/builtin"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/home"
	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/projector"
)

// A slowProjector takes its time over each batch.
type slowProjector struct {
	takes    time.Duration
	finished bool
}

func (*slowProjector) Name() string                        { return "slow" }
func (*slowProjector) Version() int                        { return 1 }
func (*slowProjector) Init(context.Context, *sql.Tx) error { return nil }

func (p *slowProjector) Apply(ctx context.Context, _ *sql.Tx, _ []envelope.HookEventEnvelope) error {
	select {
	case <-time.After(p.takes):
		p.finished = true
	case <-ctx.Done():
	}
	return ctx.Err()
}

// runIn runs a command in this process, and so on the test's clock.
func runIn(t *testing.T, home string, parts Parts, stdin string, args ...string) {
	parts.Adapters = builtin.Adapters()
	env := map[string]string{"HOOKLEDGER_HOME": home, "HOME": t.TempDir()}
	root := (&app{
		Parts: parts, stdin: strings.NewReader(stdin), stdout: bufio.NewWriter(io.Discard), stderr: io.Discard,
		getenv: func(name string) string { return env[name] }, now: time.Now,
	}).rootCommand()
	root.SetArgs(args)
	if err := root.ExecuteContext(t.Context()); err != nil {
		t.Fatal(err)
	}
}

func TestLimitOfABackgroundSync(t *testing.T) {
	testenv.Slow(t)
	testenv.Wait(t, "A background sync", 5*time.Minute, func(t *testing.T, d time.Duration) bool {
		dir, slow := t.TempDir(), &slowProjector{takes: d}
		runIn(t, dir, Parts{}, `{"event":"Stop","payload":{"session_id":"s"}}`, "import", "--agent", "claude", "-")
		if _, err := home.RequestSync(dir); err != nil {
			t.Fatal(err)
		}
		runIn(t, dir, Parts{Projectors: []projector.Projector{slow}}, "", "sync", "--background")
		if log := fmt.Sprint(home.ReadLog(dir)); strings.Contains(log, "stopped after") == slow.finished {
			t.Errorf("finished: %v, and the log has %s", slow.finished, log)
		}
		return slow.finished
	})
}

func TestLimitOfAPermit(t *testing.T) {
	testenv.Wait(t, "A permit, by default", 5*time.Minute, func(t *testing.T, d time.Duration) bool {
		dir, call := t.TempDir(), &adapters.Occurrence{Agent: "claude"}
		denial := func() home.Denial { return home.NewDenial(call, normalize.Place{}, "reset-hard", time.Now()) }
		if err := home.PermitsIn(dir).Remember(denial()); err != nil {
			t.Fatal(err)
		}
		runIn(t, dir, Parts{}, "", "veto", "allow-once")
		time.Sleep(d)
		return home.PermitsIn(dir).Use(call, denial())
	})
}
