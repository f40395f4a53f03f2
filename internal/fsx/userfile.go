package fsx

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// WriteUserFile replaces a file that is the user's, and not ours. It goes through symbolic
// links, and keeps the mode and the owner of a file that is there. A new file gets newMode.
func WriteUserFile(path, text string, newMode fs.FileMode) error {
	target := ResolveLinks(path)
	mode := newMode
	old, err := os.Stat(target)
	if err == nil {
		mode = old.Mode().Perm()
	} else if err := os.MkdirAll(filepath.Dir(target), mode|mode&0o444>>2); err != nil {
		return err
	}
	err = Replace(target, mode, func(w io.Writer) error {
		if temp, ok := w.(*os.File); ok && old != nil {
			keepOwner(temp, old)
		}
		_, err := io.WriteString(w, text)
		return err
	})
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("write %s: %w", target, cause.Err) // not the temporary file's name
	}
	return err
}
