package model

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/hookledger/hookledger/internal/fsx"
)

// State is the folder of the model's usage, and of its workers' progress. The files
// hold keys, ids and counts, and no content.
type State string

// Path returns the path of one of the files.
func (s State) Path(name string) string { return filepath.Join(string(s), name) }

// Load leaves v as it is if there is no such file. A damaged one is an error,
// since starting over would lift the cap.
func (s State) Load(name string, v any) error {
	content, err := fsx.ReadSmall(s.Path(name), 256<<20)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err == nil && json.Unmarshal(content, v) != nil {
		return fmt.Errorf("%s is damaged; delete it", s.Path(name))
	}
	return err
}

// Save does not bring back a home that was deleted during a call.
func (s State) Save(name string, v any) error {
	if _, err := os.Stat(string(s)); err != nil {
		return err
	}
	content, err := json.Marshal(v)
	if err != nil {
		return err
	}
	return fsx.WriteFile(s.Path(name), content)
}

// Lock does not wait, since whoever has it may be waiting for the model. Its
// error is then ErrResting.
func (s State) Lock(ctx context.Context, name string) (unlock func(), err error) {
	unlock, err = fsx.Lock(ctx, s.Path(name), 0)
	if errors.Is(err, fsx.ErrLocked) {
		err = fmt.Errorf("%w: another process is using it", ErrResting)
	}
	return unlock, err
}
