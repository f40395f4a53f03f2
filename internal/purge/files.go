package purge

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/internal/home"
	"github.com/hookledger/hookledger/internal/rawjson"
	"github.com/hookledger/hookledger/internal/textio"
)

// FilesWith returns the files outside the ledger that a purge of a text, or of
// secrets, removes whole: the error log, and copies of settings.
func (h *Home) FilesWith(r Request) (paths []string, err error) {
	if r.Text == "" && r.Secrets == nil {
		return nil, nil
	}
	visit := func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		content, err := os.ReadFile(path)
		if r.picksFile(textio.Decode(content)) {
			paths = append(paths, path)
		}
		return err
	}
	home, logs := home.Home{Dir: h.Dir}, home.LogFiles(h.Dir)
	roots := append(logs[:], home.Path("data", "backups"))
	if r.Text != "" {
		// The config spells out the user's patterns, so it would always seem to hold a secret.
		roots = append(roots, home.LastGoodPath())
	}
	for _, root := range roots {
		if failed := filepath.WalkDir(root, visit); !errors.Is(failed, fs.ErrNotExist) {
			err = errors.Join(err, failed)
		}
	}
	return paths, err
}

func (r *Request) picksFile(content string) bool {
	hasText := r.Text == "" || rawjson.NewNeedle(r.Text).In(content)
	return hasText && (r.Secrets == nil || r.Secrets.FindsIn(content))
}

func (h *Home) removeFilesWith(r Request) error {
	paths, err := h.FilesWith(r)
	for _, path := range paths {
		err = errors.Join(err, fsx.Remove(path))
	}
	return err
}
