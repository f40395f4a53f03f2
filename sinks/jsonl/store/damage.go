package store

import (
	"errors"
	"io"
	"os"
	"strings"

	"github.com/hookledger/hookledger/internal/fsx"
)

// SetFragmentAside moves what follows the live file's last newline into the
// session's DamagedFile, and returns the new size. The caller holds the lock.
func (s *Store) SetFragmentAside(ref Ref, live *os.File, size int64) (int64, error) {
	end, err := fsx.WholeLines(live, size)
	if err != nil || end == size {
		return end, err
	}
	if HasZeros(live, end) {
		if err := s.noteLostTail(ref, size); err != nil {
			return 0, err
		}
	}
	if err := s.SetAside(ref, io.NewSectionReader(live, end, size-end)); err != nil {
		return 0, err
	}
	return end, live.Truncate(end)
}

// SetAside durably adds text to the session's DamagedFile, as one line.
func (s *Store) SetAside(ref Ref, text io.Reader) error {
	f, err := fsx.Open(s.SessionPath(ref, DamagedFile), os.O_WRONLY|os.O_CREATE|os.O_APPEND)
	if err != nil {
		return err
	}
	_, err = io.Copy(f, io.MultiReader(text, strings.NewReader("\n")))
	return errors.Join(err, f.Sync(), f.Close())
}
