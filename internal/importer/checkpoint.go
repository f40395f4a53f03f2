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

// A checkpoint says how far a transcript has been read. It only saves time: without
// it the transcript is read again, and gives the same keys.
type checkpoint struct {
	Resume history.Position `json:"resume"`
	// Version is the transcript's, if all of it has been dealt with.
	Version string `json:"version,omitempty"`
}

// readerVersion goes up when more is taken from transcripts, so that they are read again.
const readerVersion = "4"

// checkpointName names the checkpoint of a transcript, without giving its path away.
// Enriching leaves out what an import takes, so it has checkpoints of its own.
func checkpointName(transcript string, enriching *Session) string {
	if path, err := filepath.Abs(transcript); err == nil {
		transcript = path
	}
	if enriching != nil {
		transcript += "\x00" + enriching.ID
	}
	sum := sha256.Sum256([]byte(readerVersion + transcript))
	return hex.EncodeToString(sum[:16])
}

func (im *Importer) checkpointPath(name string) string { return im.Home.Path("state", "import", name) }

// loadCheckpoint takes a checkpoint that is missing or damaged for the start.
func (im *Importer) loadCheckpoint(name string) checkpoint {
	var m checkpoint
	if im.Home.Dir == "" || im.FromStart {
		return m
	}
	if text, err := fsx.ReadSmall(im.checkpointPath(name), 1<<20); err != nil || json.Unmarshal(text, &m) != nil {
		return checkpoint{}
	}
	return m
}

// setCheckpoint saves a checkpoint once all that is in the batch has been stored.
func (im *Importer) setCheckpoint(name string, m checkpoint) {
	if im.checkpoints == nil {
		im.checkpoints = map[string]checkpoint{}
	}
	if name != "" && im.Home.Dir != "" {
		im.checkpoints[name] = m
	}
}

func (im *Importer) saveCheckpoints() {
	for name, m := range im.checkpoints {
		writeCheckpoint(im.checkpointPath(name), m)
	}
}

// writeCheckpoint neither syncs nor fails, since a lost checkpoint costs only time.
func writeCheckpoint(path string, m any) {
	f, err := fsx.Open(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC)
	if err == nil {
		_ = json.NewEncoder(f).Encode(m)
		_ = f.Close()
	}
}
