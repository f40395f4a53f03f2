package wiring_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/hookledger/hookledger/adapters/wiring"
	"github.com/hookledger/hookledger/internal/testenv"
)

func TestAPastedLineRunsAsItWasMeant(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the folder's name is not allowed there")
	}
	const argument = "it's ‘$HOME’ `id` \"a\" \\' \\\\ ; * !1\nsecond line"
	base, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	dir := filepath.Join(base, "it's [my] $HOME & co")
	if err := os.Mkdir(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	command := []string{"sh", "-c", `printf '%s|%s' "$(pwd -P)" "$0"`, argument}
	for shell, goos := range map[string]string{"sh": "linux", "bash": "linux", "zsh": "darwin", "fish": "linux", "pwsh": "windows"} {
		t.Run(shell, func(t *testing.T) {
			if _, err := exec.LookPath(shell); err != nil {
				t.Skip(err)
			}
			if shell == "pwsh" {
				testenv.Slow(t)
			}
			paste := func(dir string) (string, error) {
				cmd := exec.Command(shell, "-c", wiring.PasteableLine(goos, dir, command))
				cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "POWERSHELL_TELEMETRY_OPTOUT=1", "POWERSHELL_UPDATECHECK=Off"}
				out, err := cmd.Output()
				return string(out), err
			}
			if got, err := paste(dir); err != nil || got != dir+"|"+argument {
				t.Errorf("it printed %q, %v", got, err)
			}
			if got, err := paste(dir + "/gone"); err == nil || got != "" {
				t.Errorf("without the folder it printed %q, %v", got, err)
			}
		})
	}
}
