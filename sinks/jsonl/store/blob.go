package store

import (
	"compress/gzip"
	"errors"
	"io"

	"github.com/hookledger/hookledger/internal/fsx"
)

// BlobDir returns the folder of a session's blobs.
func (s *Store) BlobDir(ref Ref) string { return s.SessionPath(ref, blobFolder) }

// writeBlob uses gzip, which unlike zstd costs nothing at start-up.
func (s *Store) writeBlob(ref Ref, sum string, content []byte) error {
	return fsx.Replace(BlobPath(s.SessionPath(ref), sum), fsx.FileMode, func(w io.Writer) error {
		z, _ := gzip.NewWriterLevel(w, gzip.BestSpeed) // a valid level
		_, err := z.Write(content)
		return errors.Join(err, z.Close())
	})
}
