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
	embedBatch   = 64
	embedTimeout = 20 * time.Second
)

// Publish writes the index files and the notices. Most turns change no memory, and then it only
// checks that the files are intact.
func (p projection) Publish(ctx context.Context, tx *sql.Tx, dir string) error {
	stamp, err := Stamp(ctx, tx)
	if err != nil {
		return err
	}
	stamp = fmt.Sprint(p.Version(), " ", stamp)
	if published, intact := recall.ReadSeal(dir); intact && published == stamp {
		return nil
	}
	s, err := Load(ctx, tx)
	if err != nil {
		return err
	}
	files := s.entriesByFile()
	if err := removeStaleIndexes(dir, files); err != nil {
		return err
	}
	embedCtx, cancel := context.WithTimeout(ctx, embedTimeout)
	defer cancel()
	for name, entries := range files {
		path := filepath.Join(dir, name)
		vectors, ok := p.embed(embedCtx, entries, path)
		if !ok {
			stamp = "" // words alone will do for now; try again with the next event
		}
		if err := fsx.Update(path, recall.BuildIndex(entries, vectors)); err != nil {
			return err
		}
	}
	if err := recall.PublishNotices(dir, p.ShownFile, s.notices()); err != nil {
		return err
	}
	return recall.Seal(dir, stamp)
}

// removeStaleIndexes removes the index files that are not wanted, and any folder with an index file's name.
func removeStaleIndexes(dir string, wanted map[string][]recall.Entry) error {
	for _, name := range recall.IndexFiles(dir) {
		path := filepath.Join(dir, name)
		info, err := os.Lstat(path)
		isFolder := err == nil && info.IsDir()
		if wanted[name] != nil && !isFolder {
			continue
		}
		if err := os.RemoveAll(path); err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) entriesByFile() map[string][]recall.Entry {
	files := map[string][]recall.Entry{}
	for _, m := range s.Memories {
		if m.Status == Live {
			name := recall.FileName(recall.ScopeOf(m.Project, m.Global))
			files[name] = append(files[name], m.entry())
		}
	}
	return files
}

func (m *Memory) entry() recall.Entry {
	entry := recall.Entry{ID: m.ID, Type: string(m.Type), Text: m.Text, Date: m.LastSaid, Standing: m.Standing(), Aged: m.Aged}
	entry.Mentions = m.sessions()
	if m.Type == Lesson {
		entry.Trigger = m.lessonKeys().trigger
	}
	if m.Type == Lesson && m.By == ByRules {
		entry.Keywords = lessonKeywords(m.Text)
	}
	return entry
}

// embed returns the vectors of the first entries, or none and false if the
// embedder fails. It reuses those in the existing file.
func (p projection) embed(ctx context.Context, entries []recall.Entry, path string) (recall.Vectors, bool) {
	if p.Embedder == nil {
		return recall.Vectors{}, true
	}
	entries = entries[:min(len(entries), recall.MaxVectors)]
	known := knownVectors(path, p.embedderName())
	var missing []string
	for _, entry := range entries {
		if known[entry.Text] == nil {
			missing = append(missing, entry.Text)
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
	for _, entry := range entries {
		v.Rows = append(v.Rows, known[entry.Text])
		if len(known[entry.Text]) != len(v.Rows[0]) {
			return recall.Vectors{}, false
		}
	}
	return v, true
}

// knownVectors returns, by text, the vectors that an embedder made for an index file.
func knownVectors(path, embedder string) map[string][]byte {
	known := map[string][]byte{}
	index, err := recall.OpenIndex(path)
	if err != nil {
		return known
	}
	defer index.Close()
	for i, row := range index.Vectors(embedder) {
		known[index.Entry(i).Text] = row
	}
	return known
}
