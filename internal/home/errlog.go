package home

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

// The error log is bounded, and says what went wrong where nobody was
// watching: in hooks and in background work.

const (
	maxLogFile = 128 << 10 // and as much again in the previous file
	maxMessage = 4 << 10
)

// A LogEntry is one line of the log.
type LogEntry struct {
	Time    time.Time `json:"time"`
	Agent   string    `json:"agent,omitempty"`
	Event   string    `json:"event,omitempty"`
	Message string    `json:"message"`
}

// LogFiles returns the log's files in a home, the older first.
func LogFiles(home string) [2]string {
	path := filepath.Join(home, "data", "errors.log")
	return [2]string{path + ".1", path}
}

// WriteLog redacts an entry and adds it to the log.
func WriteLog(home string, redactor normalize.Redactor, e LogEntry) error {
	for _, text := range [...]*string{&e.Agent, &e.Event, &e.Message} {
		*text = textx.Clip(redactor.Text(*text), maxMessage)
	}
	e.Time = e.Time.UTC().Truncate(time.Millisecond)
	line, err := json.Marshal(e)
	if err != nil {
		return err
	}
	paths := LogFiles(home)
	if info, err := os.Stat(paths[1]); err == nil && info.Size() > maxLogFile {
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

// ReadLog returns the entries that can be read, oldest first.
func ReadLog(home string) (entries []LogEntry) {
	for _, path := range LogFiles(home) {
		content, _ := fsx.ReadSmall(path, 16*maxLogFile) // no log, no errors
		for line := range bytes.Lines(content) {
			var e LogEntry
			if json.Unmarshal(line, &e) == nil {
				entries = append(entries, e)
			}
		}
	}
	return entries
}
