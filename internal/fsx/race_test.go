package fsx

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
)

func TestWriteFileOutlivesATidying(t *testing.T) {
	dir := t.TempDir()
	var tidied atomic.Bool
	go func() {
		for !tidied.Load() && t.Context().Err() == nil {
			if temps, _ := filepath.Glob(filepath.Join(dir, TempPattern)); len(temps) > 0 {
				tidied.Store(os.Remove(temps[0]) == nil)
			}
		}
	}()
	for !tidied.Load() {
		if err := WriteFile(filepath.Join(dir, "file"), []byte("content")); err != nil {
			t.Fatal(err)
		}
	}
}

func TestRemoveAllOutlastsLateFiles(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "folder")
	for range 300 {
		if err := MkdirAll(filepath.Join(dir, "a", "b")); err != nil {
			t.Fatal(err)
		}
		var reader sync.WaitGroup
		reader.Go(func() {
			for n := range 6 {
				_ = os.WriteFile(filepath.Join(dir, fmt.Sprint(n)), nil, FileMode) // the folder may be gone
			}
		})
		err := RemoveAll(dir)
		reader.Wait()
		if _, absent := os.Stat(dir); err != nil || absent == nil {
			t.Fatalf("the folder is still there: %v", err)
		}
	}
}
