package memory

import (
	"context"
	"database/sql"
	"slices"
	"strconv"

	"github.com/hookledger/hookledger/projector"
	"github.com/hookledger/hookledger/projector/memory/recall"
	"github.com/hookledger/hookledger/projector/memory/statement"
)

// Texts are compared when they are stored, so that Load parses none. Those that are only
// suggested are counted apart, or their numbers would make the topics of the others too common.
const pairsSchema = `
CREATE TABLE topics (scope TEXT, topic TEXT, suggested INTEGER, text TEXT, PRIMARY KEY (scope, topic, suggested, text)) WITHOUT ROWID;
-- What newer would mean for older, were it said later. suggested says that both are.
CREATE TABLE pairs (scope TEXT, topic TEXT, suggested INTEGER, older TEXT, newer TEXT, relation INTEGER,
	PRIMARY KEY (scope, topic, suggested, older, newer, relation)) WITHOUT ROWID;
-- The retractions that name what they mean, and the ids of the memories that each names.
CREATE TABLE retractions (scope TEXT, text TEXT, PRIMARY KEY (scope, text)) WITHOUT ROWID;
CREATE TABLE retracts (retraction TEXT, memory TEXT, PRIMARY KEY (retraction, memory)) WITHOUT ROWID`

// maxTopicSize is the most memories that can share a topic before it says nothing about
// any two of them. It bounds the comparisons for each new memory.
const maxTopicSize = 32

// A topic is a key that texts of one scope and tier share.
type topic struct {
	scope, key string
	suggested  bool
}

// With the limit as a parameter, SQLite would compile this again for every use.
var (
	textsOfTopic      = `SELECT text FROM topics WHERE scope = ? AND topic = ? AND suggested = ?`
	firstTextsOfTopic = textsOfTopic + ` LIMIT ` + strconv.Itoa(maxTopicSize+1)
)

// relate compares a text with those of its scope that share a topic, and with the retractions.
// Which is the newer can change with any later event, so it is done both ways.
func (w *writer) relate(scope, text string, suggested bool) {
	keys := w.comparer.Topics(text)
	compared := map[string][2]statement.Relation{}
	compare := func(t topic, others []string) {
		for _, other := range others {
			both, done := compared[other]
			if !done && other != text && !isCoincidence(keys, w.comparer.Topics(other)) {
				both = [2]statement.Relation{w.comparer.Compare(other, text), w.comparer.Compare(text, other)}
				compared[other] = both
			}
			w.insertPair(t, other, text, both[0])
			w.insertPair(t, text, other, both[1])
		}
	}
	for _, key := range keys {
		if !w.Exec(`INSERT OR IGNORE INTO topics VALUES (?, ?, ?, ?)`, scope, key, suggested, text) {
			return
		}
		trusted, suggestions := topic{scope, key, false}, topic{scope, key, true}
		others := w.textsOf(trusted)
		compare(trusted, others)
		if suggested {
			compare(suggestions, w.textsOf(suggestions))
		} else if others != nil {
			compare(trusted, w.texts(textsOfTopic, scope, key, true))
		}
	}
	w.relateToRetractions(scope, text)
}

// textsOf returns a topic's texts. A topic that has become too common has none, and loses its pairs.
func (w *writer) textsOf(t topic) []string {
	if w.fullTopics[t] {
		return nil
	}
	texts := w.texts(firstTextsOfTopic, t.scope, t.key, t.suggested)
	if len(texts) > maxTopicSize {
		w.Exec(`DELETE FROM pairs WHERE scope = ? AND topic = ? AND suggested = ?`, t.scope, t.key, t.suggested)
		w.fullTopics[t] = true
		return nil
	}
	return texts
}

func (w *writer) insertPair(t topic, older, newer string, relation statement.Relation) {
	if relation != statement.Unrelated {
		w.Exec(`INSERT OR IGNORE INTO pairs VALUES (?, ?, ?, ?, ?, ?)`,
			t.scope, t.key, t.suggested, idOf(t.scope, older), idOf(t.scope, newer), int(relation))
	}
}

// A scopedText is a memory's or a retraction's.
type scopedText struct{ scope, text string }

func (w *writer) scopedTexts(query string, args ...any) (texts []scopedText) {
	w.Read(func(rows *sql.Rows) error {
		var t scopedText
		err := rows.Scan(&t.scope, &t.text)
		texts = append(texts, t)
		return err
	}, query, args...)
	return texts
}

// relateRetraction finds the memories that a retraction names, among those of its project and the global ones.
func (w *writer) relateRetraction(scope, text string) {
	if statement.RetractsPrevious(text) || !w.Exec(`INSERT OR IGNORE INTO retractions VALUES (?, ?)`, scope, text) {
		return
	}
	for _, memory := range w.scopedTexts(`SELECT DISTINCT scope, text FROM topics WHERE scope IN (?, ?)`, scope, recall.GlobalScope) {
		w.insertRetracts(scopedText{scope, text}, memory)
	}
}

func (w *writer) relateToRetractions(scope, text string) {
	for _, retraction := range w.scopedTexts(`SELECT scope, text FROM retractions WHERE ?1 IN (scope, ?2)`, scope, recall.GlobalScope) {
		w.insertRetracts(retraction, scopedText{scope, text})
	}
}

func (w *writer) insertRetracts(retraction, memory scopedText) {
	if w.comparer.Retracts(retraction.text, memory.text) {
		w.Exec(`INSERT OR IGNORE INTO retracts VALUES (?, ?)`, idOf(retraction.scope, retraction.text), idOf(memory.scope, memory.text))
	}
}

// isCoincidence reports whether two texts are about many things and share only one.
// In a large store that is nearly every pair, and comparing them is not worth it.
func isCoincidence(a, b []string) bool {
	const many = 6
	return min(len(a), len(b)) >= many && countShared(a, b) < 2
}

// relations say, by id, what the texts mean for each other.
type relations struct {
	replaces map[string][]string // those whose value one changes, if it comes later
	same     map[string][]string // those that say the same, in either order
	retracts map[string][]string // those that a retraction names
	toSettle []pair
}

// A pair is two memories that say the same, or else may conflict.
type pair struct {
	older, newer string
	same         bool
}

func loadRelations(ctx context.Context, tx *sql.Tx) (relations, error) {
	r := relations{replaces: map[string][]string{}, same: map[string][]string{}, retracts: map[string][]string{}}
	err := projector.EachRow(ctx, tx, func(rows *sql.Rows) error {
		var (
			older, newer string
			relation     statement.Relation
		)
		err := rows.Scan(&older, &newer, &relation)
		r.add(older, newer, relation)
		return err
	}, `SELECT older, newer, min(relation) FROM pairs WHERE older != newer GROUP BY older, newer ORDER BY older, newer`)
	if err != nil {
		return r, err
	}
	return r, projector.EachRow(ctx, tx, func(rows *sql.Rows) error {
		var retraction, memory string
		err := rows.Scan(&retraction, &memory)
		r.retracts[retraction] = append(r.retracts[retraction], memory)
		return err
	}, `SELECT retraction, memory FROM retracts ORDER BY retraction, memory`)
}

func (r *relations) add(older, newer string, relation statement.Relation) {
	if relation == statement.Replaces {
		r.replaces[newer] = append(r.replaces[newer], older)
		return
	}
	same := relation == statement.Same
	r.toSettle = append(r.toSettle, pair{older, newer, same})
	if same && !slices.Contains(r.same[older], newer) {
		r.same[older] = append(r.same[older], newer)
		r.same[newer] = append(r.same[newer], older)
	}
}
