package recall

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/hookledger/hookledger/internal/textx"
)

// Of a long prompt only the two ends count, where people put what they want.
const (
	endBytes = 1500
	endTerms = 32
)

const (
	maxCandidates = 2 * maxRelevant
	// minScoreShare is the least share of the best score that is still recalled.
	minScoreShare = 0.3
	// agedWeight makes an aged note give way to any other that matches as well.
	agedWeight = 0.5

	// minCosine is the similarity below which a vector is no match, and
	// vectorWeight what a perfect one counts for beside the best match of terms.
	minCosine    = 0.25
	vectorWeight = 0.8
	embedTimeout = 200 * time.Millisecond
)

// search returns the notes that are relevant to a prompt and that the conversation lacks, the best first.
func search(ctx context.Context, files []*Index, prompt string, embedder Embedder, c conversation) (notes []Note, embedErr error) {
	text, terms := queryOf(prompt)
	if len(terms) == 0 {
		return nil, nil
	}
	scores := matchTerms(files, terms)
	if embedder != nil {
		if err := matchVectors(ctx, files, text, embedder, scores); err != nil {
			embedErr = fmt.Errorf("recall went by words alone, as the embedder failed: %w", err)
		}
	}
	for i, f := range files {
		for _, number := range best(scores[i]) {
			n, score := f.Entry(number), float64(scores[i][number])
			if c.has(n.Mentions) {
				continue
			}
			if n.Aged {
				score *= agedWeight
			}
			notes = append(notes, noteOf(n, score))
		}
	}
	if len(notes) == 0 {
		return nil, embedErr
	}
	slices.SortStableFunc(notes, func(a, b Note) int { return cmp.Or(cmp.Compare(b.Score, a.Score), b.Date.Compare(a.Date)) })
	for i := range slices.Backward(notes) {
		notes[i].Score /= notes[0].Score
	}
	return slices.DeleteFunc(notes[:min(len(notes), maxRelevant)], func(n Note) bool { return n.Score < minScoreShare }), embedErr
}

// queryOf returns the part of a prompt that is searched for, and its terms.
func queryOf(prompt string) (text string, terms []string) {
	text = prompt
	if len(text) > 2*endBytes {
		text = textx.Head(prompt, endBytes) + "\n" + textx.Tail(prompt, endBytes)
	}
	terms = TermsOf(text)
	if len(terms) > 2*endTerms {
		terms = slices.Delete(terms, endTerms, len(terms)-endTerms)
	}
	// A prompt can ask for a type, whose notes need not hold the word.
	if slices.Contains(terms, "decid") || slices.Contains(terms, "decis") {
		terms = append(terms, typeTerm("decision"))
	}
	return text, terms
}

// matchTerms scores each file's notes by BM25, from 0 to 1. A note is short, so
// how often it has a term does not count.
func matchTerms(files []*Index, terms []string) [][]float32 {
	const k, b, averageLength = 1.2, 0.5, 8
	scores, postings, total := make([][]float32, len(files)), make([]Postings, len(files)), 0.0
	for i, f := range files {
		scores[i] = make([]float32, f.Len())
		clear(scores[i]) // a fresh page that is read before it is written faults twice
		total += float64(f.Len())
	}
	var top float32
	for _, term := range terms {
		matching := 0.0
		for i, f := range files {
			postings[i] = f.Postings(term)
			matching += float64(postings[i].Len())
		}
		// In a store of a few notes, that two share a term does not make it common.
		idf := float32(math.Log(1 + (total+10-matching)/(matching+0.5)))
		for i, p := range postings {
			for j := range p.Len() {
				if number, length := p.At(j); number < len(scores[i]) {
					scores[i][number] += idf / (1 + k*(1-b+b*float32(length)/averageLength))
					top = max(top, scores[i][number])
				}
			}
		}
	}
	for _, fileScores := range scores {
		for i, score := range fileScores {
			if score > 0 {
				fileScores[i] = score / top
			}
		}
	}
	return scores
}

// matchVectors adds to the scores of the notes whose vectors are like the text's.
func matchVectors(ctx context.Context, files []*Index, text string, embedder Embedder, scores [][]float32) error {
	query, err := embedPrompt(ctx, embedder, text)
	if err != nil {
		return err
	}
	similarity := similarityTo(query)
	for i, f := range files {
		f.eachVector(embedder.Name(), func(number int, row []byte) {
			if cosine := similarity(row); cosine >= minCosine {
				scores[i][number] += float32(vectorWeight * cosine)
			}
		})
	}
	return nil
}

// embedPrompt returns the row for a prompt. LocalHash cannot hang, so it is spared a goroutine.
func embedPrompt(ctx context.Context, embedder Embedder, text string) ([]byte, error) {
	if embedder == LocalHash() {
		return quantize(hashLetters(text)), nil
	}
	ctx, cancel := context.WithTimeout(ctx, embedTimeout)
	defer cancel()
	rows, err := Embed(ctx, embedder.Embed, []string{text})
	if err != nil {
		return nil, err
	}
	return rows[0], nil
}

// best returns the numbers of the highest scores above 0. Of equals, the newer note comes first.
func best(scores []float32) (numbers []int) {
	for number, score := range scores {
		if score <= 0 || len(numbers) == maxCandidates && score <= scores[numbers[maxCandidates-1]] {
			continue
		}
		at := len(numbers)
		for at > 0 && scores[numbers[at-1]] < score {
			at--
		}
		numbers = slices.Insert(numbers, at, number)
		numbers = numbers[:min(len(numbers), maxCandidates)]
	}
	return numbers
}
