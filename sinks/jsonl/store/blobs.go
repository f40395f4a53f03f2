package store

import (
	"compress/gzip"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/hookledger/hookledger/internal/fsx"
)

// A blob holds the payload of an envelope that was too large for a line. It is a
// gzip file in the session's blobFolder, named by the SHA-256 of its content.
const blobFolder = "blobs"

// maxBlobBytes is six times the largest payload, as escaping can make it that long.
const maxBlobBytes = 6 * 64 << 20

// BlobPath returns the path of a blob, given its session's folder.
func BlobPath(sessionDir, sum string) string {
	return filepath.Join(sessionDir, blobFolder, sum+".json.gz")
}

// ReadBlob returns the content of a blob in a session's folder, and checks it.
func ReadBlob(sessionDir, sum string, size int64) ([]byte, error) {
	if _, err := hex.DecodeString(sum); err != nil { // it becomes a path
		return nil, errors.New("a blob's name must be hex")
	}
	path := BlobPath(sessionDir, sum)
	f, err := fsx.Open(path, os.O_RDONLY)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	var content []byte
	z, err := gzip.NewReader(f)
	if err == nil {
		content, err = io.ReadAll(io.LimitReader(z, min(size, maxBlobBytes)+1))
	}
	if got := sha256.Sum256(content); err != nil || hex.EncodeToString(got[:]) != sum {
		return nil, fmt.Errorf("%s is damaged", path)
	}
	return content, nil
}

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
