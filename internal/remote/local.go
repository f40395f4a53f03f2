package remote

import (
	"context"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/hookledger/hookledger/internal/config"
	"github.com/hookledger/hookledger/internal/origins"
	"github.com/hookledger/hookledger/sinks/jsonl"
)

// openLocal opens a file:// URL, or a plain path. It names one file of JSON Lines
// if there is such a file or the name ends in .jsonl or .ndjson, and otherwise a
// hookledger home. Nothing is created until it is written to.
func (o *Opener) openLocal(_ context.Context, s *config.Sink) (Endpoint, error) {
	path := localPath(s.URL)
	if path == "" {
		return Endpoint{}, errors.New(s.URL.String() + " names no file")
	}
	path, err := filepath.Abs(o.path(path))
	if err != nil {
		return Endpoint{}, err
	}
	info, err := os.Stat(path)
	ext := strings.ToLower(filepath.Ext(path))
	isFile := ext == ".jsonl" || ext == ".ndjson"
	if err == nil {
		isFile = !info.IsDir()
	}
	if isFile {
		file := jsonl.NewFile(path, jsonl.FileOptions{Damaged: o.Ledger.Damaged})
		return Endpoint{Sink: file, Source: file, Path: path}, nil
	}
	ledger, err := jsonl.Open(path, o.Ledger)
	if err != nil {
		return Endpoint{}, err
	}
	end := HomeEndpoint(path, ledger)
	if o.Home.Dir != "" && o.Home.Dir != path {
		end.Sink = origins.NewBackup(o.Home, path, ledger)
	}
	return end, nil
}

func localPath(address config.URL) string {
	if address.Scheme() == "" {
		return address.Reveal()
	}
	// People write file://relative/path, and paths with a # or % in them, so
	// this is not left to url.Parse.
	_, path, _ := strings.Cut(address.Reveal(), "://")
	if rest, ok := strings.CutPrefix(path, "localhost/"); ok {
		path = "/" + rest
	}
	if decoded, err := url.PathUnescape(path); err == nil {
		path = decoded
	}
	if filepath.VolumeName(strings.TrimPrefix(path, "/")) != "" { // file:///C:/...
		path = strings.TrimPrefix(path, "/")
	}
	return filepath.FromSlash(path)
}

// path returns the file that a user means by a name.
func (o *Opener) path(name string) string {
	name = o.Home.ExpandTilde(name)
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(o.Dir, name)
}
