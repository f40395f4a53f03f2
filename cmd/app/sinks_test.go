package app_test

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/hookledger/hookledger/cmd/app"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/sinks"
)

// A printer is a sink that prints each prompt after its URL.
type printer string

func (p printer) Append(_ context.Context, batch []envelope.HookEventEnvelope) (results []sinks.Result, err error) {
	for _, e := range batch {
		fmt.Println(p, e.Data.Prompt)
		results = append(results, sinks.Result{Outcome: sinks.Stored})
	}
	return results, nil
}

func openPrinter(_ context.Context, url string) (sinks.Sink, error) { return printer(url), nil }

// This program forwards to a [[sinks]] table whose url starts with print://.
func ExampleWithSinks() {
	app.Main(app.WithSinks(app.Scheme{Name: "print", Open: openPrinter}))
}

func TestWithSinks(t *testing.T) {
	m := testenv.New(t)
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	m.Write(".hookledger/config.toml", "[[sinks]]\nurl = 'print://a'\nsince = 'all'\n")
	m.Hook(`{"userMessage":"hello","sessionId":"s1"}`, "generic")
	if out := m.Try("sync"); out.Status != 1 || !strings.Contains(out.Stderr, `"print://" is not a kind of URL`) {
		t.Errorf("the stock program's sync gave %+v", out)
	}
	for args, want := range map[string]string{
		"sync": "print://a hello", "replay --to print://b": "print://b hello", "replay --from print://b": "cannot be read",
	} {
		cmd := m.Command("hookledger", strings.Fields(args)...)
		cmd.Path, cmd.Env = self, append([]string{"APP_TEST_PROGRAM=1"}, m.Env...)
		if out := m.Wait(cmd); !strings.Contains(out.Stdout+out.Stderr, want) {
			t.Errorf("%s gave %+v", args, out)
		}
	}
}
