package main

import (
	"context"
	"strings"
)

// topics is an embedder with one dimension for each of a few topics. A real one
// would call a model.
type topics struct{}

var topicWords = [][]string{
	{"billing", "invoice", "payment", "refund"},
	{"deploy", "release", "rollout"},
	{"database", "migration", "schema"},
}

func (topics) Name() string { return "topics-1" }

func (topics) Embed(_ context.Context, texts []string) ([][]float32, error) {
	vectors := make([][]float32, len(texts))
	for i, text := range texts {
		text, vectors[i] = strings.ToLower(text), make([]float32, len(topicWords))
		for topic, words := range topicWords {
			for _, word := range words {
				vectors[i][topic] += float32(strings.Count(text, word))
			}
		}
	}
	return vectors, nil
}
