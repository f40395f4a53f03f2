package recall

import (
	"encoding/binary"
	"maps"
	"math"
	"slices"

	"github.com/cespare/xxhash/v2"
)

// BuildIndex returns the file for notes, which come newest first. The same input gives the same bytes.
func BuildIndex(notes []Entry, vectors Vectors) []byte {
	var (
		file, tables, standing []byte
		footer                 [footFields]int
		postings               = map[uint64][]byte{}
	)
	seal := func(start int) { file = le.AppendUint32(file, checksum(file[start:])) }
	listed := func(write func()) {
		start := len(file)
		write()
		seal(start)
		tables = le.AppendUint32(le.AppendUint32(tables, uint32(start)), uint32(len(file)))
	}
	for i := range notes {
		n := &notes[i]
		listed(func() { file = n.append(file) })
		if n.Standing && len(standing) < maxStanding {
			standing = n.append(standing)
		}
		terms := TermsOf(n.Text)
		length := byte(min(len(terms), math.MaxUint8))
		for _, term := range append(terms, TypeTerm(n.Type)) {
			if hash := xxhash.Sum64String(term); len(postings[hash]) < maxPostings*postingSize {
				postings[hash] = append(le.AppendUint32(postings[hash], uint32(i)), length)
			}
		}
	}
	footer[footStanding], file = len(file), append(file, standing...)
	seal(footer[footStanding])

	footer[footVectors], file = len(file), binary.AppendUvarint(appendText(file, vectors.Embedder), uint64(len(vectors.Rows)))
	file = append(file, slices.Concat(vectors.Rows...)...)
	seal(footer[footVectors])
	footer[footVectorsEnd] = len(file)

	buckets := make([][]uint64, len(postings)+1)
	for _, hash := range slices.Sorted(maps.Keys(postings)) {
		i := hash % uint64(len(buckets))
		buckets[i] = append(buckets[i], hash)
	}
	for _, bucket := range buckets {
		listed(func() {
			for _, hash := range bucket {
				file = appendText(binary.AppendUvarint(file, hash), string(postings[hash]))
			}
		})
	}
	footer[footVersion], footer[footNotes], footer[footBuckets], footer[footTables] = IndexVersion, len(notes), len(buckets), len(file)
	file = append(file, tables...)
	start := len(file)
	for _, field := range footer {
		file = le.AppendUint32(file, uint32(field))
	}
	seal(start)
	return file
}

// TypeTerm is the term that every note of a type has. No text has it.
func TypeTerm(typ string) string { return "type:" + typ }
