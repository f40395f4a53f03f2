package recall

import (
	"cmp"
	"encoding/binary"
	"maps"
	"math"
	"slices"

	"github.com/cespare/xxhash/v2"
)

// BuildIndex returns the file for entries, which come newest first. The same input gives the same bytes.
func BuildIndex(entries []Entry, vectors Vectors) []byte {
	var (
		w      indexWriter
		footer [footFields]int
	)
	for i := range entries {
		w.listedBlock(entries[i].append(nil))
	}
	footer[footStanding] = len(w.file)
	w.block(standingBlock(entries))
	footer[footVectors] = len(w.file)
	w.block(vectorsBlock(vectors))
	footer[footVectorsEnd] = len(w.file)
	buckets := bucketBlocks(entries)
	for _, bucket := range buckets {
		w.listedBlock(bucket)
	}
	footer[footTables] = len(w.file)
	w.file = append(w.file, w.tables...)

	footer[footVersion] = IndexVersion
	footer[footNotes] = len(entries)
	footer[footBuckets] = len(buckets)
	var fields []byte
	for _, field := range footer {
		fields = binary.LittleEndian.AppendUint32(fields, uint32(field))
	}
	w.block(fields)
	return w.file
}

type indexWriter struct{ file, tables []byte }

// block appends a block and its checksum.
func (w *indexWriter) block(body []byte) {
	w.file = append(w.file, body...)
	w.file = binary.LittleEndian.AppendUint32(w.file, checksum(body))
}

// listedBlock appends a block, and lists its start and end in the tables.
func (w *indexWriter) listedBlock(body []byte) {
	w.tables = binary.LittleEndian.AppendUint32(w.tables, uint32(len(w.file)))
	w.block(body)
	w.tables = binary.LittleEndian.AppendUint32(w.tables, uint32(len(w.file)))
}

func standingBlock(entries []Entry) (block []byte) {
	room := maxStanding
	for i := range entries {
		if entries[i].Standing && len(block) < room {
			block = entries[i].append(block)
			room += len(entries[i].Mentions) // they take nothing of a prompt's budget
		}
	}
	return block
}

func vectorsBlock(vectors Vectors) []byte {
	block := appendText(nil, vectors.Embedder)
	block = binary.AppendUvarint(block, uint64(len(vectors.Rows)))
	return append(block, slices.Concat(vectors.Rows...)...)
}

// bucketBlocks returns a hash table of the entries' terms and their postings, a block for each bucket.
func bucketBlocks(entries []Entry) [][]byte {
	postings := map[uint64][]byte{}
	for i := range entries {
		terms := TermsOf(cmp.Or(entries[i].Keywords, entries[i].Text))
		length := byte(min(len(terms), math.MaxUint8))
		if entries[i].Trigger != "" {
			terms = append(terms, triggerTerm(entries[i].Trigger))
		}
		for _, term := range append(terms, typeTerm(entries[i].Type)) {
			hash := xxhash.Sum64String(term)
			if len(postings[hash]) < maxPostings*postingSize {
				postings[hash] = append(binary.LittleEndian.AppendUint32(postings[hash], uint32(i)), length)
			}
		}
	}
	buckets := make([][]byte, len(postings)+1)
	for _, hash := range slices.Sorted(maps.Keys(postings)) {
		i := hash % uint64(len(buckets))
		buckets[i] = appendText(binary.AppendUvarint(buckets[i], hash), string(postings[hash]))
	}
	return buckets
}

// typeTerm is the term that every note of a type has. No text has it.
func typeTerm(typ string) string { return "type:" + typ }
