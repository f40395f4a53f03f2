package fsx

import (
	"errors"
	"os"
	"runtime"
	"syscall"
	"time"
)

// renameWait outlasts a reader, an indexer or a virus scanner, and is shorter than a hook's deadline.
const renameWait = 2 * time.Second

// What Windows answers while another process has either file open.
const (
	errAccessDenied     = syscall.Errno(5)
	errSharingViolation = syscall.Errno(32)
	errLockViolation    = syscall.Errno(33)
)

// Rename is os.Rename, but tries again while Windows refuses because a file is open.
func Rename(from, to string) error {
	rename := func() error { return os.Rename(from, to) } //nolint:forbidigo // the one call
	if runtime.GOOS != "windows" {
		return rename()
	}
	return retryWhileOpen(rename)
}

func retryWhileOpen(try func() error) error {
	deadline := time.Now().Add(renameWait)
	for pause := time.Millisecond; ; pause = min(2*pause, 100*time.Millisecond) {
		err := try()
		isOpen := errors.Is(err, errAccessDenied) || errors.Is(err, errSharingViolation) || errors.Is(err, errLockViolation)
		left := time.Until(deadline)
		if !isOpen || left <= 0 {
			return err
		}
		time.Sleep(min(pause, left))
	}
}
