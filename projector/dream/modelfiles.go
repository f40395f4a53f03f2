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

func path(h home.Home, name string) string { return h.Path("data", "model", name) }

// load leaves v as it is if there is no such file. A damaged one is an error,
// since starting over would lift the cap.
func load(h home.Home, name string, v any) error {
	content, err := fsx.ReadSmall(path(h, name), 256<<20)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err == nil && json.Unmarshal(content, v) != nil {
		return fmt.Errorf("%s is damaged; delete it", path(h, name))
	}
	return err
}

// save does not bring back a home that was deleted during a call.
func save(h home.Home, name string, v any) error {
	if _, err := os.Stat(path(h, "")); err != nil {
		return err
	}
	content, err := json.Marshal(v)
	if err != nil {
		return err
	}
	return fsx.WriteFile(path(h, name), content)
}
