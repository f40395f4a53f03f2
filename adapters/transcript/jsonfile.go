package transcript

import (
	"io"
	"os"
	"sync"

	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/normalize"
)

// ReadJSON returns the object that a file holds.
func ReadJSON(path string) (normalize.Value, error) {
	f, _, err := OpenRegular(path)
	if err != nil {
		return normalize.Value{}, err
	}
	defer f.Close()
	text, err := io.ReadAll(io.LimitReader(f, normalize.MaxPayload+1))
	if err != nil {
		return normalize.Value{}, err
	}
	v, err := normalize.Decode(text)
	return v, RecordError(err)
}

// An Index caches what is made of the file in which a host lists a folder's
// sessions, since each of them asks for it. The zero Index is ready for use.
type Index[T any] struct {
	mu      sync.Mutex
	version string
	value   T
}

// Load returns what build makes of a JSON file, or the zero value if it cannot be
// read. Such a file only adds to what the transcripts say.
func (x *Index[T]) Load(path string, build func(normalize.Value) T) (value T) {
	info, err := os.Stat(path)
	if err != nil {
		return value
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	version := path + "\x00" + fsx.Version(info)
	if version != x.version {
		v, err := ReadJSON(path)
		if err != nil {
			return value
		}
		x.version, x.value = version, build(v)
	}
	return x.value
}
