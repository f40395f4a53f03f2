package home

import "github.com/hookledger/hookledger/internal/fsx"

// DropOldConfig removes what the copy to fall back on holds and config.toml no
// longer does, such as a token in a URL. It makes no copy where there is none.
func (h Home) DropOldConfig() error {
	if fsx.IsMissing(h.ConfigPath()) {
		return fsx.Remove(h.LastGoodPath())
	}
	hasCopy := fsx.HasEntry(h.LastGoodPath())
	return h.Remember(h.Load(), func() bool { return hasCopy })
}
