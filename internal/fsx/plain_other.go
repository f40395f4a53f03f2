//go:build !unix

package fsx

import "os"

// KindOf follows symbolic links.
func KindOf(path string) Kind {
	switch info, err := os.Stat(path); {
	case err != nil:
		return Nothing
	case info.IsDir():
		return Folder
	}
	return NotFolder
}

// HasEntry reports whether a path names anything, even a broken link.
func HasEntry(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// A plainFile is open for reading.
type plainFile struct{ *os.File }

func openPlain(path string) (plainFile, error) {
	f, err := Open(path, os.O_RDONLY)
	return plainFile{f}, err
}

func (f plainFile) size() (size int64, isRegular bool, err error) {
	info, err := f.Stat()
	if err != nil {
		return 0, false, err
	}
	return info.Size(), info.Mode().IsRegular(), nil
}
