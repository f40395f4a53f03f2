package envelope

import (
	"encoding/base32"
	"encoding/binary"
	"math/rand/v2"
	"time"
)

// NewID returns a new ULID for a record made at the given time. Package ulid is
// not used, since every hook would pay for seeding its generator at start-up.
func NewID(now time.Time) string {
	const (
		crockford = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"
		maxMillis = 1<<48 - 1
		length    = 26
	)
	// A ULID is 48 bits of time and 80 random ones. Zeros in front fill base32's groups of five bytes.
	var id [20]byte
	binary.BigEndian.PutUint64(id[2:], uint64(min(max(now.UnixMilli(), 0), maxMillis)))
	binary.BigEndian.PutUint16(id[10:], uint16(rand.Uint32()))
	binary.BigEndian.PutUint64(id[12:], rand.Uint64())
	text := base32.NewEncoding(crockford).EncodeToString(id[:])
	return text[len(text)-length:]
}
