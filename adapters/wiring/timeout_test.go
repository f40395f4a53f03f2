//go:build unix

package wiring_test

import (
	"fmt"
	"regexp"
	"testing"

	"github.com/hookledger/hookledger/adapters"
)

var wiredTimeout = regexp.MustCompile(`(?:timeout(?:Sec)?"?:|const WAIT_MS =) (\d+)`)

// The hook waits for a payload by its adapter's Timeout, so that must be what the host is told.
func TestEachAdapterKnowsTheTimeoutThatIsWired(t *testing.T) {
	eachHost(t, func(m *machine, hookFile string) {
		m.install()
		known := map[string]bool{}
		for _, event := range m.host.Events {
			timeout := adapters.DefaultTimeout
			if m.host.Timeout != nil {
				timeout = m.host.Timeout(event.Name)
			}
			known[fmt.Sprint(timeout.Seconds())], known[fmt.Sprint(timeout.Milliseconds())] = true, true
		}
		wired := wiredTimeout.FindAllStringSubmatch(m.read(hookFile), -1)
		if len(wired) == 0 {
			m.Fatal("no timeout is wired")
		}
		for _, match := range wired {
			if !known[match[1]] {
				m.Errorf("%s is wired, and the adapter has %v", match[0], known)
			}
		}
	})
}
