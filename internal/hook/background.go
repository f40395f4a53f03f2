package hook

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/hookledger/hookledger"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/home"
	"github.com/hookledger/hookledger/projector/memory/recall"
	"github.com/hookledger/hookledger/taxonomy"
)

// startSync has the ledger projected in the background, after an event that
// begins or ends a stretch of work, or may change memory. It does not wait.
func (r *run) startSync(result hookledger.Result) error {
	if result.Status != hookledger.Recorded || os.Getenv("HOOKLEDGER_BACKGROUND") == "0" {
		return nil
	}
	if !r.needsSync(result.Envelope) {
		return nil
	}
	start, err := home.RequestSync(r.home.Dir)
	if start {
		err = spawnSync(r.home.Dir)
	}
	if err != nil {
		return fmt.Errorf("start a sync: %w", err)
	}
	return nil
}

func (r *run) needsSync(e *envelope.HookEventEnvelope) bool {
	switch e.Kind {
	case taxonomy.SessionStart, taxonomy.TurnEnd, taxonomy.SessionIdle, taxonomy.SessionEnd:
		return true
	case taxonomy.PromptSubmit: // so that the notice of a new memory is ready when the turn ends
		return recall.MayTeach(e, r.settings.Memory.Headless) && recall.HasCue(cmp.Or(e.Data.Typed, e.Data.Prompt))
	default:
		return false
	}
}

// spawnSync shares nothing with the host that it could wait for, or take down
// with it: no stream, no terminal, no process group and no folder.
func spawnSync(home string) error {
	program, err := fullProgram()
	if err != nil {
		return err
	}
	keepDescriptors()
	for _, attributes := range detached() {
		cmd := exec.Command(program, "sync", "--background") // its streams are the null device
		cmd.Dir = filepath.VolumeName(program) + string(filepath.Separator)
		cmd.Env = append(os.Environ(), "HOOKLEDGER_HOME="+home)
		cmd.SysProcAttr = attributes
		err = cmd.Start()
		if err == nil {
			return cmd.Process.Release()
		}
	}
	return err
}

// fullProgram returns the path of the hookledger that goes with this program.
func fullProgram() (string, error) {
	if self, err := os.Executable(); err == nil {
		if len(os.Args) > 1 && os.Args[1] == "hook" {
			return self, nil // it may have projectors that no other has
		}
		if beside, err := exec.LookPath(filepath.Join(filepath.Dir(self), "hookledger")); err == nil {
			return beside, nil
		}
	}
	// LookPath refuses a program in the working directory, which is a project's.
	program, err := exec.LookPath("hookledger")
	if err != nil {
		return "", errors.New("hookledger is neither beside hookledger-hook nor on PATH; install it, or set HOOKLEDGER_BACKGROUND=0")
	}
	return program, nil
}
