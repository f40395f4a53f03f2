package purge

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/hookledger/hookledger/internal/base/fsx"
	"github.com/hookledger/hookledger/internal/base/jsontext"
	"github.com/hookledger/hookledger/internal/base/textx"
	"github.com/hookledger/hookledger/internal/config"
	"github.com/hookledger/hookledger/internal/errlog"
)

// FilesWith returns the files outside the ledger that a purge of the text removes
// whole: the error log, and copies of settings, which are not redacted.
func (h *Home) FilesWith(text string) (paths []string, err error) {
	if text == "" {
		return nil, nil
	}
	needle := jsontext.NewNeedle(text)
	visit := func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		content, err := os.ReadFile(path)
		if needle.In(textx.Decode(content)) {
			paths = append(paths, path)
		}
		return err
	}
	home, logs := config.Home{Dir: h.Dir}, errlog.Files(h.Dir)
	for _, root := range append(logs[:], home.LastGoodPath(), home.Path("data", "backups")) {
		if failed := filepath.WalkDir(root, visit); !errors.Is(failed, fs.ErrNotExist) {
			err = errors.Join(err, failed)
		}
	}
	return paths, err
}

func (h *Home) removeFilesWith(text string) error {
	paths, err := h.FilesWith(text)
	for _, path := range paths {
		err = errors.Join(err, fsx.Remove(path))
	}
	return err
}
