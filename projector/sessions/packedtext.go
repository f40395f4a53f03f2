package sessions

import (
	"fmt"
	"sync"

	"github.com/klauspost/compress/zstd"
	"github.com/ncruces/go-sqlite3"
)

// A step's text of minPacked bytes or more is stored in packed_text, compressed with
// zstd. Few are that long, but on real histories they have half of the bytes.
const minPacked = 4 << 10

// stepText is the text of a row of steps.
const stepText = `coalesce(text, unpack(packed_text))`

var (
	textEncoder = sync.OnceValue(func() *zstd.Encoder {
		options := []zstd.EOption{zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(128 << 10)}
		encoder, _ := zstd.NewWriter(nil, options...) // valid options
		return encoder
	})
	textDecoder = sync.OnceValue(func() *zstd.Decoder {
		decoder, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(64<<20)) // valid options
		return decoder
	})
)

// textColumns are for writing a step's text.
func textColumns(text string) []column {
	var packed []byte
	if len(text) >= minPacked {
		text, packed = "", textEncoder().EncodeAll([]byte(text), nil)
	}
	return []column{{"text", &text}, {"packed_text", &packed}}
}

func registerUnpack(conn *sqlite3.Conn) error {
	return conn.CreateFunction("unpack", 1, sqlite3.DETERMINISTIC, func(result sqlite3.Context, args ...sqlite3.Value) {
		packed := args[0].RawBlob()
		if len(packed) == 0 {
			return
		}
		text, err := textDecoder().DecodeAll(packed, nil)
		if err != nil {
			result.ResultError(fmt.Errorf("unpack: %w", err))
			return
		}
		result.ResultRawText(text)
	})
}
