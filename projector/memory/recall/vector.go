package recall

import (
	"context"
	"errors"
	"fmt"
	"math"
)

const maxDimensions = 4096

// Vectors are the embeddings of a file's first notes, all of one length.
type Vectors struct {
	Embedder string
	// Rows are vectors of int8, scaled to a length of 127.
	Rows [][]byte
}

// Embed returns a row for each text. The embedder is someone else's code, so
// whether it fails, panics, hangs or answers nonsense, Embed returns an error
// by the time that ctx ends.
func Embed(ctx context.Context, embed func(context.Context, []string) ([][]float32, error), texts []string) ([][]byte, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	var vectors [][]float32
	done := make(chan error, 1)
	go func() {
		var err error
		defer func() {
			if panicked := recover(); panicked != nil {
				err = fmt.Errorf("panic: %v", panicked)
			}
			done <- err
		}()
		vectors, err = embed(ctx, texts)
	}()
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case err := <-done:
		if err != nil {
			return nil, err
		}
	}
	if len(vectors) != len(texts) {
		return nil, errors.New("it did not return one vector for each text")
	}
	rows := make([][]byte, len(texts))
	for i, v := range vectors {
		if len(v) == 0 || len(v) > maxDimensions {
			return nil, fmt.Errorf("a vector must have 1 to %d dimensions", maxDimensions)
		}
		rows[i] = quantize(v)
	}
	return rows, nil
}

func quantize(v []float32) []byte {
	var squares float64
	for _, x := range v {
		squares += float64(x) * float64(x)
	}
	row := make([]byte, len(v))
	if length := math.Sqrt(squares); length > 0 && !math.IsInf(length, 0) {
		for i, x := range v {
			row[i] = byte(int8(math.Round(float64(x) / length * 127)))
		}
	}
	return row
}

// similarityTo returns what gives a row's cosine with query, from about -1 to 1, or 0
// if their lengths differ. It passes over the query's zeros, of which LocalHash gives many.
func similarityTo(query []byte) func(row []byte) float64 {
	type component struct{ dimension, value int32 }
	components := make([]component, 0, len(query))
	for i, x := range query {
		if x != 0 {
			components = append(components, component{int32(i), int32(int8(x))})
		}
	}
	return func(row []byte) float64 {
		if len(row) != len(query) {
			return 0
		}
		var dot int32
		for _, c := range components {
			dot += c.value * int32(int8(row[c.dimension]))
		}
		return float64(dot) / (127 * 127)
	}
}
