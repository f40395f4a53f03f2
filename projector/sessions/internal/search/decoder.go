package search

import "encoding/binary"

// A decoder reads a stored value. After a fault it reads zeros, and err says so.
type decoder struct {
	data   []byte
	at     int
	failed bool
}

func (d *decoder) more() bool { return d.at < len(d.data) }

func (d *decoder) fail() { d.at, d.failed = len(d.data), true }

func (d *decoder) err() error {
	if d.failed {
		return errDamaged
	}
	return nil
}

func (d *decoder) byte() byte {
	if !d.more() {
		d.failed = true
		return 0
	}
	d.at++
	return d.data[d.at-1]
}

func (d *decoder) uvarint() (n uint64) {
	// Most numbers take a byte or two, and a branch on which would be guessed wrong.
	if rest := d.data[d.at:]; len(rest) > 1 && rest[0]&rest[1] < 0x80 {
		more := uint64(rest[0] >> 7)
		d.at += 1 + int(more)
		return uint64(rest[0]&0x7f) | uint64(rest[1])<<7&-more
	}
	for i, b := range d.data[d.at:] {
		n |= uint64(b&0x7f) << (7 * i & 63)
		if b < 0x80 {
			d.at += i + 1
			return n
		}
	}
	d.fail()
	return 0
}

func (d *decoder) varint() int64 {
	n := d.uvarint()
	return int64(n>>1) ^ -int64(n&1)
}

// count reads a number that is small enough to add to another.
func (d *decoder) count() int { return int(d.uvarint() & (1<<30 - 1)) }

func (d *decoder) take(n int) []byte {
	if n > len(d.data)-d.at {
		d.fail()
		return nil
	}
	d.at += n
	return d.data[d.at-n : d.at]
}

func (d *decoder) bytes() []byte { return d.take(d.count()) }

func appendCount(b []byte, n int) []byte { return binary.AppendUvarint(b, uint64(n)) }

func appendBytes[T string | []byte](b []byte, value T) []byte {
	return append(appendCount(b, len(value)), value...)
}
