package fsx

import (
	"os"

	"golang.org/x/sys/unix"
)

// SyncAll makes everything on dir's file system durable with one call, which
// beats syncing many files in turn. It reports false where that cannot be done.
func SyncAll(dir string) bool {
	f, err := os.Open(dir)
	if err != nil {
		return false
	}
	defer f.Close()
	return unix.Syncfs(int(f.Fd())) == nil
}
