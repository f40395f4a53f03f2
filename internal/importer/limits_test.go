package importer_test

import (
	"testing"
	"time"

	"github.com/hookledger/hookledger/internal/testenv"
)

// leftToHooks writes a turn whose last hook has not fired, and reports whether an import d later waits for it.
func leftToHooks(t *testing.T, d time.Duration, last func(*pi)) bool {
	p := newPi(t)
	p.wired = true
	p.prompt("One.")
	last(p)
	p.now = p.now.Add(d)
	return p.load(p.path).Waiting > 0
}

func TestLimitsOfWaitingForHooks(t *testing.T) {
	testenv.Wait(t, "Leaving a turn that has ended to its hooks, in import", 30*time.Second, func(t *testing.T, d time.Duration) bool {
		return leftToHooks(t, d, func(p *pi) { p.line(`"role":"assistant","stopReason":"stop","content":"1"`) })
	})
	testenv.Wait(t, "Leaving one that has not ended, since its last hook", 12*time.Hour, func(t *testing.T, d time.Duration) bool {
		return leftToHooks(t, d, func(p *pi) {
			hooked := p.now
			p.writeCall("ls")
			p.now = hooked
		})
	})
}
