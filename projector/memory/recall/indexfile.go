package recall

import (
	"encoding/binary"
	"os"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/hookledger/hookledger/internal/fsx"
)

// An Index is an open index file. After a failure it gives nothing, and Err says why.
type Index struct {
	file   *os.File
	size   int64
	footer [footFields]int64
	Err    error
}

// OpenIndex opens an index. It takes no lock: a file is replaced, and never changed.
func OpenIndex(path string) (*Index, error) {
	file, err := fsx.Open(path, os.O_RDONLY)
	if err != nil {
		return nil, err
	}
	f := &Index{file: file}
	info, err := file.Stat()
	f.Err = err
	if err == nil {
		f.size = info.Size()
	}
	if footer := f.block(f.size-footerSize, f.size); footer != nil {
		for i := range f.footer {
			f.footer[i] = int64(binary.LittleEndian.Uint32(footer.take(4)))
		}
		if f.footer[footVersion] != IndexVersion || f.footer[footBuckets] == 0 || f.footer[footNotes] > f.size {
			f.Err = ErrCorrupt
		}
	}
	if f.Err != nil {
		f.Close()
		return nil, f.Err
	}
	return f, nil
}

// Close closes the file.
func (f *Index) Close() { _ = f.file.Close() } // only read

// Len returns the number of notes.
func (f *Index) Len() int { return int(f.footer[footNotes]) }

func (f *Index) read(start, end int64) []byte {
	outOfBounds := start < 0 || end-start < sumSize || end > f.size
	if f.Err == nil && outOfBounds {
		f.Err = ErrCorrupt
	}
	if f.Err != nil {
		return nil
	}
	b := make([]byte, end-start)
	_, f.Err = f.file.ReadAt(b, start)
	if f.Err != nil {
		return nil
	}
	return b
}

func (f *Index) block(start, end int64) decoder {
	b := f.read(start, end)
	if b == nil {
		return nil
	}
	body := b[:len(b)-sumSize]
	if checksum(body) != binary.LittleEndian.Uint32(b[len(body):]) {
		f.Err = ErrCorrupt
		return nil
	}
	return body
}

// listed returns the block that the tables have in a place.
func (f *Index) listed(place int64) decoder {
	at := f.footer[footTables] + 8*place
	if entry := f.read(at, at+8); entry != nil {
		return f.block(int64(binary.LittleEndian.Uint32(entry)), int64(binary.LittleEndian.Uint32(entry[4:])))
	}
	return nil
}

// Entry returns the entry with a number.
func (f *Index) Entry(number int) Entry {
	d := f.listed(int64(number))
	return d.entry()
}

// Standing calls each with the newest standing notes.
func (f *Index) Standing(each func(Entry)) {
	for d := f.block(f.footer[footStanding], f.footer[footVectors]); len(d) > 0; {
		each(d.entry())
	}
}

// Postings are the notes that have one term.
type Postings []byte

// Len returns how many they are.
func (p Postings) Len() int { return len(p) / postingSize }

// At returns a note's number, and how many terms it has.
func (p Postings) At(i int) (number, terms int) {
	return int(binary.LittleEndian.Uint32(p[i*postingSize:])), int(p[i*postingSize+4])
}

// Postings returns the newest notes that have a term.
func (f *Index) Postings(term string) Postings {
	hash := xxhash.Sum64String(term)
	bucket := int64(hash % uint64(f.footer[footBuckets]))
	for d := f.listed(f.footer[footNotes] + bucket); len(d) > 0; {
		termHash := d.number()
		postings := d.take(int(d.number()))
		if termHash == hash {
			return postings
		}
	}
	return nil
}

// Vectors returns the embeddings, which may be none.
func (f *Index) Vectors() Vectors {
	d := f.block(f.footer[footVectors], f.footer[footVectorsEnd])
	v := Vectors{Embedder: d.text()}
	if rows := int(d.number()); rows > 0 && rows <= f.Len() && len(d) >= rows {
		v.Rows = slices.Collect(slices.Chunk([]byte(d), len(d)/rows))[:rows]
	}
	return v
}
