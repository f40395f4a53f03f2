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

// blobFolder is the name of their folder in a session's.
const blobFolder = "blobs"

// maxBytes is six times the largest payload, as escaping can make it that long.
const maxBytes = 6 * 64 << 20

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
		content, err = io.ReadAll(io.LimitReader(z, min(size, maxBytes)+1))
	}
	if got := sha256.Sum256(content); err != nil || hex.EncodeToString(got[:]) != sum {
		return nil, fmt.Errorf("%s is damaged", path)
	}
	return content, nil
}
