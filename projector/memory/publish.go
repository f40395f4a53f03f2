package memory

import (
	"context"
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/projector/memory/recall"
)

const (
	embedBatch    = 64
	embedPatience = 20 * time.Second
)

// Publish writes the index files. Most turns change no memory, and then it only
// checks that the files are whole.
func (p projection) Publish(ctx context.Context, tx *sql.Tx, dir string) error {
	stamp, err := Stamp(ctx, tx)
	if err != nil {
		return err
	}
	stamp = fmt.Sprint(p.Version(), " ", stamp)
	if sealed, whole := recall.ReadSeal(dir); whole && sealed == stamp {
		return nil
	}
	s, err := Load(ctx, tx)
	if err != nil {
		return err
	}
	files := s.notesByFile()
	for _, name := range recall.IndexFiles(dir) {
		path := filepath.Join(dir, name)
		if info, err := os.Lstat(path); files[name] == nil || err == nil && info.IsDir() {
			if err := os.RemoveAll(path); err != nil {
				return err
			}
		}
	}
	embedding, cancel := context.WithTimeout(ctx, embedPatience)
	defer cancel()
	for name, notes := range files {
		path := filepath.Join(dir, name)
		vectors, whole := p.embed(embedding, notes, path)
		if !whole {
			stamp = "" // words alone will do for now; try again with the next event
		}
		if err := fsx.Update(path, recall.BuildIndex(notes, vectors)); err != nil {
			return err
		}
	}
	return recall.Seal(dir, stamp)
}

func (s *Store) notesByFile() map[string][]recall.Entry {
	files := map[string][]recall.Entry{}
	for _, m := range s.Memories {
		if m.Status == Live {
			name := recall.FileName(recall.ScopeOf(m.Project, m.Global))
			files[name] = append(files[name], recall.Entry{
				ID: m.ID, Type: string(m.Type), Text: m.Text, Date: m.LastSaid, Standing: m.Type.Standing(), Aged: m.Aged,
			})
		}
	}
	return files
}

// embed returns the vectors of the first notes, or none and false if the
// embedder fails. It takes those that it can from the file that is there.
func (p projection) embed(ctx context.Context, notes []recall.Entry, path string) (recall.Vectors, bool) {
	if p.Embedder == nil {
		return recall.Vectors{}, true
	}
	notes = notes[:min(len(notes), recall.MaxVectors)]
	known := knownVectors(path, p.embedderName())
	var missing []string
	for _, n := range notes {
		if known[n.Text] == nil {
			missing = append(missing, n.Text)
		}
	}
	for texts := range slices.Chunk(missing, embedBatch) {
		rows, err := recall.Embed(ctx, p.Embedder.Embed, texts)
		if err != nil {
			return recall.Vectors{}, false
		}
		for i, row := range rows {
			known[texts[i]] = row
		}
	}
	v := recall.Vectors{Embedder: p.embedderName()}
	for _, n := range notes {
		v.Rows = append(v.Rows, known[n.Text])
		if len(known[n.Text]) != len(v.Rows[0]) {
			return recall.Vectors{}, false
		}
	}
	return v, true
}

func knownVectors(path, embedder string) map[string][]byte {
	known := map[string][]byte{}
	if f, err := recall.OpenIndex(path); err == nil {
		defer f.Close()
		if v := f.Vectors(); v.Embedder == embedder {
			for i, row := range v.Rows {
				known[f.Note(i).Text] = row
			}
		}
	}
	return known
}
