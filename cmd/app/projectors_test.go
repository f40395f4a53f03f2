package app_test

import (
	"context"
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hookledger/hookledger/cmd/app"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/testenv"
)

// picky is a projector that fails on one prompt.
type picky struct{}

func (picky) Name() string                        { return "picky" }
func (picky) Version() int                        { return 1 }
func (picky) Init(context.Context, *sql.Tx) error { return nil }

func (picky) Apply(_ context.Context, _ *sql.Tx, batch []envelope.HookEventEnvelope) error {
	if batch[len(batch)-1].Data.Prompt == "bad" {
		return errors.New("a bad prompt")
	}
	return nil
}

// The test binary is also the custom program.
func TestMain(m *testing.M) {
	if os.Getenv("APP_TEST_PROGRAM") != "" {
		app.Main(
			app.WithAdapters(parlor), app.WithProjectors(picky{}), app.WithSinks(app.Scheme{Name: "print", Open: openPrinter}),
			app.WithModel(hostModel), app.WithSkillDrafter(terse{}),
		)
	}
	testenv.Main(m)
}

func customProgram(t *testing.T, m *testenv.Machine) func(args ...string) testenv.Output {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	return programAt(m, self)
}

func programAt(m *testenv.Machine, path string) func(args ...string) testenv.Output {
	return func(args ...string) testenv.Output {
		cmd := m.Command("hookledger", args...)
		cmd.Path, cmd.Env = path, append([]string{"APP_TEST_PROGRAM=1"}, m.Env...)
		return m.Wait(cmd)
	}
}

func TestWithProjectors(t *testing.T) {
	m := testenv.New(t)
	custom := customProgram(t, m)
	m.Hook(`{"userMessage":"good","sessionId":"s1"}`, "generic")
	out := custom("sync")
	if _, err := os.Stat(filepath.Join(m.Home, "state", "projections", "picky")); err != nil || out.Stdout != "indexed 1 new event\n" {
		t.Errorf("sync gave %+v, and no projection: %v", out, err)
	}
	m.Hook(`{"userMessage":"bad","sessionId":"s2"}`, "generic")
	if out := custom("sync"); out.Status != 1 || !strings.Contains(out.Stderr, "projector picky: a bad prompt") {
		t.Errorf("sync gave %+v", out)
	}
	if out := custom("sessions"); out.Status != 0 || out.Stderr != "" || !strings.Contains(out.Stdout, "s2") {
		t.Errorf("sessions gave %+v", out)
	}
}
