package gateway

import (
	"os"
	"sync"

	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/internal/home"
)

// followConfig returns a function that gives the config as it is now, so that a
// new redaction pattern or veto rule holds from the next request. While the file
// is broken, the last good one does.
func followConfig(h home.Home, report func(error)) (func() *home.Settings, error) {
	version := func() string {
		if info, err := os.Stat(h.ConfigPath()); err == nil {
			return fsx.Version(info)
		}
		return ""
	}
	var mu sync.Mutex
	loaded, good := version(), h.Load()
	return func() *home.Settings {
		now := version()
		mu.Lock()
		defer mu.Unlock()
		if now != loaded {
			if s := h.Load(); s.Err != nil {
				report(s.Err)
			} else {
				good = s
			}
			loaded = now
		}
		return good
	}, good.Err
}
