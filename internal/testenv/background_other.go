//go:build !linux

package testenv

// AllowSyncs skips the test, since only on Linux can it tell when the last sync has ended.
func (m *Machine) AllowSyncs() { m.T.Skip("it needs /proc, to wait for the background syncs") }
