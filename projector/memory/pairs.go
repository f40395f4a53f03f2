package memory

import (
	"slices"
	"strconv"
	"strings"

	"github.com/hookledger/hookledger/projector/memory/statement"
)

// maxTopicSize is the most memories that can share a topic before it says nothing about
// any two of them. It bounds the comparisons for each new memory.
const maxTopicSize = 32

// With the limit as a parameter, SQLite would compile this again for every use.
var othersOfTopic = `SELECT coalesce(group_concat(text, char(10)), '')
	FROM (SELECT text FROM topics WHERE scope = ? AND topic = ? AND text != ? LIMIT ` + strconv.Itoa(maxTopicSize) + `)`

// relate compares a text with those of its scope that share a topic. Which is the
// newer can change with any later event, so it is done both ways.
func (w *writer) relate(scope, text string) {
	topics := w.comparer.Topics(text)
	compared := map[string][2]statement.Relation{}
	for _, topic := range topics {
		if !w.exec(`INSERT OR IGNORE INTO topics VALUES (?, ?, ?)`, scope, topic, text) {
			return
		}
		for _, other := range w.textsOfTopic(scope, topic, text) {
			relations, done := compared[other]
			if !done && !isCoincidence(topics, w.comparer.Topics(other)) {
				relations = [2]statement.Relation{w.comparer.Compare(other, text), w.comparer.Compare(text, other)}
				compared[other] = relations
			}
			w.insertPair(scope, topic, other, text, relations[0])
			w.insertPair(scope, topic, text, other, relations[1])
		}
	}
}

// textsOfTopic returns a topic's texts other than one. A topic that has become
// too common has none, and loses its pairs.
func (w *writer) textsOfTopic(scope, topic, except string) []string {
	if w.fullTopics[[2]string{scope, topic}] {
		return nil
	}
	var joined string // a memory is one line
	w.get(&joined, othersOfTopic, scope, topic, except)
	if joined == "" {
		return nil
	}
	others := strings.Split(joined, "\n")
	if len(others) == maxTopicSize {
		w.exec(`DELETE FROM pairs WHERE scope = ? AND topic = ?`, scope, topic)
		w.fullTopics[[2]string{scope, topic}] = true
		return nil
	}
	return others
}

func (w *writer) insertPair(scope, topic, older, newer string, relation statement.Relation) {
	if relation != statement.Unrelated {
		w.exec(`INSERT OR IGNORE INTO pairs VALUES (?, ?, ?, ?, ?)`, scope, topic, idOf(scope, older), idOf(scope, newer), int(relation))
	}
}

// isCoincidence reports whether two texts are about many things and share only one.
// In a large store that is nearly every pair, and comparing them is not worth it.
func isCoincidence(a, b []string) bool {
	const many = 6
	shared := 0
	for _, topic := range a {
		if slices.Contains(b, topic) {
			shared++
		}
	}
	return shared < 2 && min(len(a), len(b)) >= many
}
