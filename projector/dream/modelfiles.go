package dream

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/internal/home"
)

// statePath returns the path of one of the model's state files. They are in data/model/, so
// that deleting state/ neither lifts the daily cap nor sends anything again. They hold
// keys, ids and counts, and no content.
func statePath(h home.Home, name string) string { return h.Path("data", "model", name) }

// loadState leaves v as it is if there is no such file. A damaged one is an error,
// since starting over would lift the cap.
func loadState(h home.Home, name string, v any) error {
	content, err := fsx.ReadSmall(statePath(h, name), 256<<20)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err == nil && json.Unmarshal(content, v) != nil {
		return fmt.Errorf("%s is damaged; delete it", statePath(h, name))
	}
	return err
}

// saveState does not bring back a home that was deleted during a call.
func saveState(h home.Home, name string, v any) error {
	if _, err := os.Stat(statePath(h, "")); err != nil {
		return err
	}
	content, err := json.Marshal(v)
	if err != nil {
		return err
	}
	return fsx.WriteFile(statePath(h, name), content)
}
