package fsx

import (
	"bytes"
	"errors"
	"io"
	"os"
)

// WholeLines returns how many of the first size bytes of r are lines that end
// in a newline.
func WholeLines(r io.ReaderAt, size int64) (int64, error) {
	for chunk := int64(256); size > 0; chunk = min(16*chunk, 64<<10) {
		b := make([]byte, min(chunk, size))
		size -= int64(len(b))
		n, err := r.ReadAt(b, size)
		if err != nil && !errors.Is(err, io.EOF) {
			return 0, err
		}
		if i := bytes.LastIndexByte(b[:n], '\n'); i >= 0 {
			return size + int64(i) + 1, nil
		}
	}
	return 0, nil
}

// EndsInZero reports whether the last of the first size bytes of r is zero, as
// after a power cut.
func EndsInZero(r io.ReaderAt, size int64) bool {
	var last [1]byte
	n, _ := r.ReadAt(last[:], size-1) // it fails for an empty file
	return n == 1 && last[0] == 0
}

// AppendLines adds whole lines to a file whose content can be made
// again, first cutting off what a killed writer left of a line. The caller
// holds a lock that covers the file.
func AppendLines(path string, lines []byte) error {
	f, err := Open(path, os.O_RDWR|os.O_CREATE)
	if err != nil {
		return err
	}
	defer f.Close()
	size, err := f.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	end, err := WholeLines(f, size)
	if err == nil && end < size {
		err = f.Truncate(end)
	}
	if err != nil {
		return err
	}
	if _, err := f.WriteAt(lines, end); err != nil {
		return errors.Join(err, f.Truncate(end))
	}
	return nil
}
