//go:build unix

package fsx

import (
	"io"
	"io/fs"
	"syscall"
)

// A hook looks at some thirty paths, and reads five small files. Package os would
// allocate for each, and offer each file to its poller.

// KindOf follows symbolic links.
func KindOf(path string) Kind {
	var stat syscall.Stat_t
	switch err := uninterrupted(func() error { return syscall.Stat(path, &stat) }); {
	case err != nil:
		return Nothing
	case stat.Mode&syscall.S_IFMT == syscall.S_IFDIR:
		return Folder
	}
	return NotFolder
}

// HasEntry reports whether a path names anything, even a broken link.
func HasEntry(path string) bool {
	var stat syscall.Stat_t
	return uninterrupted(func() error { return syscall.Lstat(path, &stat) }) == nil
}

// A plainFile is open for reading.
type plainFile struct {
	fd   int
	path string
}

func openPlain(path string) (plainFile, error) {
	f := plainFile{path: path}
	err := f.call("open", func() (err error) {
		f.fd, err = syscall.Open(path, syscall.O_RDONLY|syscall.O_NONBLOCK|syscall.O_CLOEXEC, 0)
		return err
	})
	return f, err
}

func (f plainFile) size() (size int64, isRegular bool, err error) {
	var stat syscall.Stat_t
	err = f.call("stat", func() error { return syscall.Fstat(f.fd, &stat) })
	return stat.Size, stat.Mode&syscall.S_IFMT == syscall.S_IFREG, err
}

func (f plainFile) Read(b []byte) (n int, err error) {
	err = f.call("read", func() (err error) {
		n, err = syscall.Read(f.fd, b)
		return err
	})
	if n == 0 && err == nil {
		err = io.EOF
	}
	return max(n, 0), err
}

func (f plainFile) Close() error { return syscall.Close(f.fd) }

// call makes a system call, and fails as package os would.
func (f plainFile) call(op string, call func() error) error {
	if err := uninterrupted(call); err != nil {
		return &fs.PathError{Op: op, Path: f.path, Err: err}
	}
	return nil
}

func uninterrupted(call func() error) error {
	for {
		if err := call(); err != syscall.EINTR { //nolint:errorlint // it is not wrapped
			return err
		}
	}
}
