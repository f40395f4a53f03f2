//go:build !linux

package fsx

// SyncAll makes everything on dir's file system durable with one call, which
// beats syncing many files in turn. It reports false where that cannot be done.
func SyncAll(string) bool { return false }
