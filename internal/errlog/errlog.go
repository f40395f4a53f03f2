// Package errlog is the bounded log of what went wrong where nobody was
// watching: in hooks and in background work.
package errlog

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/normalize"
)

const (
	maxFile    = 128 << 10 // and as much again in the previous file
	maxMessage = 4 << 10
)

// An Entry is one line of the log.
type Entry struct {
	Time    time.Time `json:"time"`
	Agent   string    `json:"agent,omitempty"`
	Event   string    `json:"event,omitempty"`
	Message string    `json:"message"`
}

// Files returns the log's files in a home, the older first.
func Files(home string) [2]string {
	path := filepath.Join(home, "data", "errors.log")
	return [2]string{path + ".1", path}
}

// Write redacts an entry and adds it to the log.
func Write(home string, redactor normalize.Redactor, e Entry) error {
	for _, text := range [...]*string{&e.Agent, &e.Event, &e.Message} {
		*text = textx.Clip(redactor.Text(*text), maxMessage)
	}
	e.Time = e.Time.UTC().Truncate(time.Millisecond)
	line, err := json.Marshal(e)
	if err != nil {
		return err
	}
	paths := Files(home)
	if info, err := os.Stat(paths[1]); err == nil && info.Size() > maxFile {
		_ = fsx.Rename(paths[1], paths[0]) // another hook may have been quicker
	}
	f, err := fsx.Open(paths[1], os.O_RDWR|os.O_CREATE|os.O_APPEND)
	if err != nil {
		return err
	}
	if info, err := f.Stat(); err == nil && fsx.EndsInZero(f, info.Size()) {
		line = append([]byte{'\n'}, line...)
	}
	_, err = f.Write(append(line, '\n'))
	return errors.Join(err, f.Close())
}

// Read returns the entries that can be read, oldest first.
func Read(home string) (entries []Entry) {
	for _, path := range Files(home) {
		content, _ := fsx.ReadSmall(path, 16*maxFile) // no log, no errors
		for line := range bytes.Lines(content) {
			var e Entry
			if json.Unmarshal(line, &e) == nil {
				entries = append(entries, e)
			}
		}
	}
	return entries
}
