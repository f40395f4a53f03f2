package fsx_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/hookledger/hookledger/internal/fsx"
)

func TestQuestionsAboutAPath(t *testing.T) {
	dir := t.TempDir()
	file := filepath.Join(dir, "file")
	if err := os.WriteFile(file, nil, fsx.FileMode); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		path, relative          string
		mayExist, isDir, isFile bool
	}{
		{path: dir, relative: ".", mayExist: true, isDir: true},
		{path: file, relative: "file", mayExist: true, isFile: true},
		{path: filepath.Join(dir, "..absent"), relative: "..absent"},
		{path: dir + "-sibling"},
		{path: filepath.Dir(dir), mayExist: true, isDir: true},
	} {
		if got := fsx.MayExist(c.path); got != c.mayExist {
			t.Errorf("MayExist(%s) = %v", c.path, got)
		}
		if got := fsx.IsDir(c.path); got != c.isDir {
			t.Errorf("IsDir(%s) = %v", c.path, got)
		}
		if got := fsx.SameFile(c.path, file); got != c.isFile {
			t.Errorf("SameFile(%s, %s) = %v", c.path, file, got)
		}
		if got, ok := fsx.Within(dir, c.path); got != c.relative || ok != (c.relative != "") {
			t.Errorf("Within(%s, %s) = %q, %v; want %q", dir, c.path, got, ok, c.relative)
		}
	}
}
