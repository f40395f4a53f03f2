package memory

import (
	"slices"
	"strconv"
	"strings"

	"github.com/hookledger/hookledger/projector/memory/statement"
)

// crowd is the most memories that can share a topic before it says nothing about
// any two of them. It bounds the comparisons for each new memory.
const crowd = 32

// With the limit as a parameter, SQLite would compile this again for every use.
var othersOfTopic = `SELECT coalesce(group_concat(text, char(10)), '')
	FROM (SELECT text FROM topics WHERE scope = ? AND topic = ? AND text != ? LIMIT ` + strconv.Itoa(crowd) + `)`

// relate compares a text with those of its scope that share a topic. Which is the
// newer can change with any later event, so it is done both ways.
func (w *writer) relate(scope, text string) {
	id, compared := idOf(scope, text), map[string][2]statement.Relation{}
	topics := w.comparer.Topics(text)
	for _, topic := range topics {
		if !w.exec(`INSERT OR IGNORE INTO topics VALUES (?, ?, ?)`, scope, topic, text) {
			return
		}
		if w.crowded[[2]string{scope, topic}] {
			continue
		}
		var joined string // a memory is one line
		w.get(&joined, othersOfTopic, scope, topic, text)
		if joined == "" {
			continue
		}
		others := strings.Split(joined, "\n")
		if len(others) == crowd {
			w.exec(`DELETE FROM pairs WHERE scope = ? AND topic = ?`, scope, topic)
			w.crowded[[2]string{scope, topic}] = true
			continue
		}
		for _, other := range others {
			relations, done := compared[other]
			if !done && !byChance(topics, w.comparer.Topics(other)) {
				relations = [2]statement.Relation{w.comparer.Compare(other, text), w.comparer.Compare(text, other)}
				compared[other] = relations
			}
			for i, relation := range relations {
				if relation != statement.Unrelated {
					ids := [2]string{idOf(scope, other), id}
					w.exec(`INSERT OR IGNORE INTO pairs VALUES (?, ?, ?, ?, ?)`, scope, topic, ids[i], ids[1-i], int(relation))
				}
			}
		}
	}
}

// byChance reports whether two texts are about many things and share only one.
// In a large store that is nearly every pair, and comparing them is not worth it.
func byChance(a, b []string) bool {
	const many = 6
	shared := 0
	for _, topic := range a {
		if slices.Contains(b, topic) {
			shared++
		}
	}
	return shared < 2 && min(len(a), len(b)) >= many
}
