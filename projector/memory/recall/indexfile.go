package recall

import (
	"bufio"
	"encoding/binary"
	"io"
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

	bucket []byte // is read into again for each term, since fresh memory is slow to touch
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
	if footer := f.block(nil, f.size-footerSize, f.size); footer != nil {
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

// read returns a part of the file, in buffer if that has room.
func (f *Index) read(buffer []byte, start, end int64) []byte {
	outOfBounds := start < 0 || end-start < sumSize || end > f.size
	if f.Err == nil && outOfBounds {
		f.Err = ErrCorrupt
	}
	if f.Err != nil {
		return nil
	}
	b := slices.Grow(buffer[:0], int(end-start))[:end-start]
	_, f.Err = f.file.ReadAt(b, start)
	if f.Err != nil {
		return nil
	}
	return b
}

func (f *Index) block(buffer []byte, start, end int64) decoder {
	b := f.read(buffer, start, end)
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
func (f *Index) listed(buffer []byte, place int64) decoder {
	at := f.footer[footTables] + 8*place
	if entry := f.read(buffer, at, at+8); entry != nil {
		return f.block(buffer, int64(binary.LittleEndian.Uint32(entry)), int64(binary.LittleEndian.Uint32(entry[4:])))
	}
	return nil
}

// Entry returns the entry with a number.
func (f *Index) Entry(number int) Entry {
	d := f.listed(nil, int64(number))
	return d.entry()
}

// Standing calls each with the newest standing notes.
func (f *Index) Standing(each func(Entry)) {
	for d := f.block(nil, f.footer[footStanding], f.footer[footVectors]); len(d) > 0; {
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

// Postings returns the newest notes that have a term. They hold until its next call.
func (f *Index) Postings(term string) Postings {
	hash := xxhash.Sum64String(term)
	bucket := int64(hash % uint64(f.footer[footBuckets]))
	f.bucket = f.listed(f.bucket, f.footer[footNotes]+bucket)
	for d := decoder(f.bucket); len(d) > 0; {
		termHash := d.number()
		postings := d.take(int(d.number()))
		if termHash == hash {
			return postings
		}
	}
	return nil
}

// Vectors returns the embeddings of one embedder, which may be none.
func (f *Index) Vectors(embedder string) (rows [][]byte) {
	f.eachVector(embedder, func(_ int, row []byte) { rows = append(rows, slices.Clone(row)) })
	if f.Err != nil {
		return nil
	}
	return rows
}

// eachVector visits the embeddings of one embedder through a small buffer, since they
// may take half a megabyte. Damage shows in Err only once they have been visited.
func (f *Index) eachVector(embedder string, visit func(number int, row []byte)) {
	start, end := f.footer[footVectors], f.footer[footVectorsEnd]-sumSize
	stored := f.read(nil, end, end+sumSize)
	if stored == nil {
		return
	}
	sum := xxhash.New()
	in := bufio.NewReaderSize(io.TeeReader(io.NewSectionReader(f.file, start, end-start), sum), 4*maxDimensions)
	head, _ := in.Peek(in.Size()) // a short read fails the checksum
	d := decoder(head)
	name, rows := d.text(), int(d.number())
	headSize, _ := in.Discard(len(head) - len(d))
	if name == embedder && rows > 0 && rows <= f.Len() {
		dimensions := (int(end-start) - headSize) / rows
		for number := range rows {
			row, _ := in.Peek(dimensions)
			visit(number, row)
			_, _ = in.Discard(len(row))
		}
	}
	_, f.Err = in.WriteTo(io.Discard)
	if f.Err == nil && uint32(sum.Sum64()) != binary.LittleEndian.Uint32(stored) {
		f.Err = ErrCorrupt
	}
}
