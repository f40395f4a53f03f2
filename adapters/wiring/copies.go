package wiring

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/hookledger/hookledger/internal/fsx"
)

// Earlier releases kept whole copies of the hosts' settings, with a receipt, in
// data/backups/AGENT/FILE/.
const oldReceiptName = "receipt.json"

func oldBackups(home string) string { return filepath.Join(home, "data", "backups") }

// RemoveCopies deletes the copies of the hosts' settings that earlier releases
// left in a home. Their receipts are kept, so that uninstalling stays exact.
func RemoveCopies(home string) error {
	root := oldBackups(home)
	folders, _ := fs.Glob(os.DirFS(root), "*/*") // a valid pattern
	var err error
	for _, folder := range folders {
		dir := filepath.Join(root, folder)
		path := receiptPath(home, folder)
		if r, ok := readOldReceipt(dir); ok {
			err = errors.Join(err, r.save(path))
		}
		err = errors.Join(err, removeFiles(dir, func(name string) bool {
			return name == oldReceiptName || filepath.Ext(name) == ".bak" || fsx.IsTemp(name)
		}))
		for _, emptied := range [...]string{dir, filepath.Dir(dir)} {
			_ = syscall.Rmdir(emptied) // refused unless it is an empty folder
		}
	}
	_ = syscall.Rmdir(root)
	if err != nil {
		return fmt.Errorf("remove the copies of your agents' settings: %w", err)
	}
	return nil
}

// readOldReceipt makes the receipt's undo from the copy that it names.
func readOldReceipt(dir string) (receipt, bool) {
	var old struct {
		receipt
		Original string `json:"original"`
	}
	stored, _ := read(filepath.Join(dir, oldReceiptName)) // one that cannot be read is as good as none
	if json.Unmarshal([]byte(stored.text), &old) != nil {
		return receipt{}, false
	}
	original, _ := read(filepath.Join(dir, filepath.Base(old.Original)))
	wired, _ := read(old.Path)
	if original.exists && digest(wired.text) == old.Written {
		old.Undo = newUndo(original.text, wired.text)
	}
	return old.receipt, true
}

// removeTemporaries deletes what a killed install left beside the host's files,
// which is a copy of one.
func (j *job) removeTemporaries() error {
	paths := []string{j.mcpFile()}
	for _, f := range j.files {
		paths = append(paths, f.path)
	}
	var err error
	for _, path := range paths {
		if path != "" {
			err = errors.Join(err, removeFiles(filepath.Dir(fsx.ResolveLinks(path)), fsx.IsTemp))
		}
	}
	return err
}

func removeFiles(dir string, picked func(name string) bool) (err error) {
	entries, _ := fsx.ReadDir(dir) // what cannot be listed cannot be removed
	for _, entry := range entries {
		if picked(entry.Name()) {
			err = errors.Join(err, fsx.Remove(filepath.Join(dir, entry.Name())))
		}
	}
	return err
}
