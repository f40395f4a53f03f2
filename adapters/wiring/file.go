package wiring

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/wiring/internal/edit"
	"github.com/hookledger/hookledger/internal/fsx"
)

const maxFile = 16 << 20

// A content is what a path holds, which may be nothing.
type content struct {
	text   string
	exists bool
}

func read(path string) (content, error) {
	b, err := fsx.ReadSmall(path, maxFile)
	if errors.Is(err, fs.ErrNotExist) {
		return content{}, nil
	}
	return content{string(b), err == nil}, err
}

// A file is one of a host's files, as it is and as it is to be.
type file struct {
	path          string
	before, after content
	doc           *edit.Doc // of a config file; finish takes after from it
	syntax        adapters.Syntax
	header        string // a JSON object of the members that may be there for our sake
}

func (f *file) changed() bool { return f.after != f.before }

// hasOurName reports whether the file is named after hookledger, and so is there for its sake.
func (f *file) hasOurName() bool {
	return strings.HasPrefix(filepath.Base(f.path), adapters.PluginID+".")
}

func (j *job) open(path string) (*file, error) {
	before, err := read(path)
	if err != nil {
		return nil, err
	}
	f := &file{path: path, before: before, after: before}
	j.files = append(j.files, f)
	return f, nil
}

func (j *job) openConfig(path string, syntax adapters.Syntax, header string) (*file, error) {
	f, err := j.open(path)
	if err != nil {
		return nil, err
	}
	f.syntax, f.header = syntax, header
	f.doc, err = edit.Parse(path, syntax, f.before.text)
	return f, err
}

// finish takes the text of each edited config.
func (j *job) finish() error {
	for _, f := range j.files {
		if f.doc == nil {
			continue
		}
		if err := f.doc.Err(); err != nil {
			return err
		}
		if text := f.doc.Text(); text != f.before.text {
			f.after = content{text, true}
		}
	}
	return nil
}

// write makes path hold c. It goes through symbolic links.
func write(path string, c content, newMode fs.FileMode) error {
	if !c.exists {
		return fsx.Remove(fsx.ResolveLinks(path))
	}
	return fsx.WriteUserFile(path, c.text, newMode)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
