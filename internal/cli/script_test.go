package cli_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/hookledger/hookledger/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// Each script runs the built programs in a scratch home. $CAPTURES is the
// folder of captures, $BIN that of the programs, and "status N COMMAND..." requires an exit status.
// "slow" leaves a script to the slow suite.
func TestScripts(t *testing.T) {
	bin := testenv.Bin(t)
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/script",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			for name, value := range map[string]string{
				"PATH": bin + string(os.PathListSeparator) + os.Getenv("PATH"), "HOME": env.WorkDir, "USERPROFILE": env.WorkDir,
				"BIN": bin, "USER": "dev", "TZ": "UTC", "HOOKLEDGER_BACKGROUND": "0", "CAPTURES": filepath.Join(testenv.Root(), "testdata", "captures"),
				"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": "maintenance.auto", "GIT_CONFIG_VALUE_0": "false",
			} {
				env.Setenv(name, value)
			}
			env.Values[testKey] = env.T()
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"status": status, "slow": slow},
	})
}

const testKey = "test"

func slow(ts *testscript.TestScript, _ bool, _ []string) {
	testenv.Slow(ts.Value(testKey).(testing.TB))
}

func status(ts *testscript.TestScript, _ bool, args []string) {
	if err := ts.Exec(args[1], args[2:]...); err == nil || err.Error() != "exit status "+args[0] {
		ts.Fatalf("want exit status %s, got %v", args[0], err)
	}
}
