package recall

import (
	"context"

	"github.com/cespare/xxhash/v2"
)

// An Embedder turns texts into vectors, so that recall can go by similarity as well
// as by words. It is called for each new memory, and in the hook for each prompt,
// where it has 200 ms. Whenever it fails, recall goes by words alone.
type Embedder interface {
	// Name changes whenever the vectors do.
	Name() string
	// Embed returns a vector for each text, all of one length.
	Embed(ctx context.Context, texts []string) ([][]float32, error)
}

// LocalHash returns an embedder that needs no model. It hashes runs of three
// letters, so it sees through typos and compounds, and knows no synonyms.
func LocalHash() Embedder { return localHash{} }

type localHash struct{}

func (localHash) Name() string { return "local-hash/1" }

func (localHash) Embed(_ context.Context, texts []string) ([][]float32, error) {
	vectors := make([][]float32, len(texts))
	for i, text := range texts {
		vectors[i] = hashLetters(text)
	}
	return vectors, nil
}

func hashLetters(text string) []float32 {
	const dimensions, run = 256, 3
	vector := make([]float32, dimensions)
	for _, term := range TermsOf(text) {
		for letters := []rune("^" + term + "$"); len(letters) >= run; letters = letters[1:] {
			// The sign makes collisions cancel out.
			hash := xxhash.Sum64String(string(letters[:run]))
			vector[hash%dimensions] += float32(hash>>63)*2 - 1
		}
	}
	return vector
}
