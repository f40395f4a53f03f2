package ahp

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/hookledger/hookledger/internal/ahp/protocol"
	"github.com/hookledger/hookledger/internal/fsx"
)

// This file serves the picker with which a client chooses a new session's folder.
// It shows the names of the host's files, and so needs the token that gives a shell anyway.

type resourceParams struct {
	URI            string `json:"uri"`
	FollowSymlinks *bool  `json:"followSymlinks"`
}

type resourceListResult struct {
	Entries []directoryEntry `json:"entries"`
}

type directoryEntry struct {
	Name string `json:"name"`
	Type string `json:"type"`
}

type resourceResolveResult struct {
	URI        string `json:"uri"`
	Type       string `json:"type"`
	Size       int64  `json:"size"`
	ModifiedAt string `json:"mtime"`
}

// defaultDirectory returns where a picker starts, or "" if there is none.
func (h *Host) defaultDirectory() string {
	if h.runner == nil || h.runner.Folder == "" {
		return ""
	}
	return protocol.FileURI(h.runner.Folder)
}

func (h *Host) browsedPath(uri string) (string, error) {
	if h.runner == nil {
		return "", errWatchOnly
	}
	path := protocol.FilePath(uri)
	if !filepath.IsAbs(path) {
		return "", protocol.Errorf(protocol.CodeInvalidParams, "%s is not the file: URI of a path on the host", quoted(uri))
	}
	return path, nil
}

func (h *Host) resourceList(r *request, p resourceParams) error {
	path, err := h.browsedPath(p.URI)
	if err != nil {
		return err
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return fileRefusal(err)
	}
	result := resourceListResult{Entries: []directoryEntry{}}
	for _, entry := range entries {
		mode := entry.Type()
		if mode == fs.ModeSymlink { // an entry is a file or a directory, and a broken link counts as a file
			mode = 0
			target, err := os.Stat(filepath.Join(path, entry.Name()))
			if err == nil {
				mode = target.Mode()
			}
		}
		result.Entries = append(result.Entries, directoryEntry{entry.Name(), resourceType(mode)})
	}
	return r.reply(result)
}

func (h *Host) resourceResolve(r *request, p resourceParams) error {
	path, err := h.browsedPath(p.URI)
	if err != nil {
		return err
	}
	stat := os.Lstat
	if p.FollowSymlinks == nil || *p.FollowSymlinks {
		stat, path = os.Stat, fsx.ResolveLinks(path)
	}
	info, err := stat(path)
	if err != nil {
		return fileRefusal(err)
	}
	return r.reply(resourceResolveResult{protocol.FileURI(path), resourceType(info.Mode()), info.Size(), protocol.Stamp(info.ModTime())})
}

func resourceType(mode fs.FileMode) string {
	switch mode.Type() {
	case fs.ModeDir:
		return "directory"
	case fs.ModeSymlink:
		return "symlink"
	default:
		return "file"
	}
}

func fileRefusal(err error) error {
	if errors.Is(err, fs.ErrPermission) {
		return protocol.Errorf(protocol.CodePermissionDenied, "%v", err)
	}
	return protocol.Errorf(protocol.CodeNotFound, "%v", err)
}
