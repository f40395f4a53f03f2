package history

import (
	"io"

	"github.com/klauspost/compress/zstd"
)

const zstdMagic = "\x28\xb5\x2f\xfd"

// decompress returns a file's content from its start. Hosts compress the
// transcripts that they archive with zstd, and those cannot be read from the middle.
func decompress(f io.ReaderAt) (content io.ReadCloser, compressed bool, err error) {
	var magic [len(zstdMagic)]byte
	_, _ = f.ReadAt(magic[:], 0) // a shorter file is not compressed
	if string(magic[:]) != zstdMagic {
		return io.NopCloser(readerAt(f, 0)), false, nil
	}
	decoder, err := zstd.NewReader(readerAt(f, 0), zstd.WithDecoderConcurrency(1))
	if err != nil {
		return nil, true, err
	}
	return decoder.IOReadCloser(), true, nil
}
