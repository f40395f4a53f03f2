package importer

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"os"
	"path/filepath"

	"github.com/hookledger/hookledger/adapters/history"
	"github.com/hookledger/hookledger/internal/fsx"
)

// A mark says how far a transcript has been read. It only saves time: without
// it the transcript is read again, and gives the same keys.
type mark struct {
	Resume history.Position `json:"resume"`
	// Version is the transcript's, if all of it has been dealt with.
	Version string `json:"version,omitempty"`
}

// readerVersion goes up when more is taken from transcripts, so that they are read again.
const readerVersion = "2"

// markName names the mark of a transcript, without giving its path away.
// Enriching leaves out what an import takes, so it has marks of its own.
func markName(transcript string, enriching *Session) string {
	if path, err := filepath.Abs(transcript); err == nil {
		transcript = path
	}
	if enriching != nil {
		transcript += "\x00" + enriching.ID
	}
	sum := sha256.Sum256([]byte(readerVersion + transcript))
	return hex.EncodeToString(sum[:16])
}

func (im *Importer) markPath(name string) string { return im.Home.Path("state", "import", name) }

// loadMark takes a mark that is missing or damaged for the start.
func (im *Importer) loadMark(name string) mark {
	var m mark
	if im.Home.Dir == "" || im.FromStart {
		return m
	}
	if text, err := fsx.ReadSmall(im.markPath(name), 1<<20); err != nil || json.Unmarshal(text, &m) != nil {
		return mark{}
	}
	return m
}

// setMark saves a mark once all that is in the batch has been stored.
func (im *Importer) setMark(name string, m mark) {
	if im.marks == nil {
		im.marks = map[string]mark{}
	}
	if name != "" && im.Home.Dir != "" {
		im.marks[name] = m
	}
}

func (im *Importer) saveMarks() {
	for name, m := range im.marks {
		writeMark(im.markPath(name), m)
	}
}

// writeMark neither syncs nor fails, since a lost mark costs only time.
func writeMark(path string, m any) {
	f, err := fsx.Open(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC)
	if err == nil {
		_ = json.NewEncoder(f).Encode(m)
		_ = f.Close()
	}
}
