package sessions

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/hookledger/hookledger/internal/terms"
	"github.com/hookledger/hookledger/projector"
	"github.com/hookledger/hookledger/projector/sessions/edits"
)

// The code table says which terms each edit added, and not where: the text is only in the
// ledger. A row is written when its event arrives, and counts once a row of edits names it.
const codeTable = `
CREATE VIRTUAL TABLE code USING fts5(terms, content = '', detail = none, columnsize = 0, tokenize = 'terms ready');
INSERT INTO code (code, rank) VALUES ('hashsize', 16777216);
INSERT INTO code (code, rank) VALUES ('automerge', 16);
CREATE TABLE code_rows (count INTEGER);
INSERT INTO code_rows VALUES (0);`

const (
	maxCodeTerms = 5000 // of one edit
	maxCodeWord  = 80   // in bytes; a longer one is data
	maxCodeHeld  = 2 << 20
	maxCodeWords = 50_000 // that a codeIndexer remembers
)

// A codeIndexer fills the code table.
type codeIndexer struct {
	*writer
	words  map[string]*codeWord // since stemming is slow
	edits  int                  // how many it has read
	lastID int64
	// waiting has the last waitingRows up to lastID, each as a comma and a JSON string. No term needs an escape.
	waiting     []byte
	waitingRows int64
}

type codeWord struct {
	term     string
	isStop   bool
	lastEdit int // that had it
}

func (x *codeIndexer) lookUp(word string) *codeWord {
	known := x.words[word]
	if known == nil {
		word = strings.Clone(word) // or the map would keep the whole text alive
		term := terms.Term(word)
		known = &codeWord{term: term, isStop: terms.IsStop(term)}
		x.words[word] = known
	}
	return known
}

// add returns the id of a new row for what a change adds, or 0 if it adds nothing.
func (x *codeIndexer) add(f *edits.File, project string) int64 {
	if len(x.waiting) > maxCodeHeld {
		x.flush()
	}
	row, count := x.appendTerms(append(x.waiting, `,"`...), f)
	if count == 0 {
		return 0
	}
	x.waiting = append(append(row, projectTerm(project)...), '"')
	x.waitingRows++
	if x.lastID == 0 {
		x.Get(&x.lastID, `SELECT count FROM code_rows`)
	}
	x.lastID++
	return x.lastID
}

// appendTerms appends the distinct terms that a change adds, which it counts, and its pairs of
// stop words. Without those, a phrase of stop words would be looked for in nearly every edit's text.
func (x *codeIndexer) appendTerms(row []byte, f *edits.File) (_ []byte, count int) {
	if len(x.words) > maxCodeWords {
		clear(x.words)
	}
	x.edits++
	previous := new(codeWord) // of the simple words
	for _, line := range f.Lines {
		if line.Op != edits.Add || count >= maxCodeTerms {
			continue
		}
		for w := range terms.Words(line.Text) {
			if w.End-w.Start > maxCodeWord {
				continue
			}
			word := x.lookUp(line.Text[w.Start:w.End])
			if word.lastEdit != x.edits {
				word.lastEdit = x.edits
				count++
				row = append(append(row, word.term...), ' ')
			}
			if w.Width > 1 {
				continue
			}
			if previous.isStop && word.isStop {
				row = append(append(row, stopPair(previous.term, word.term)...), ' ')
			}
			previous = word
		}
	}
	return row, count
}

// flush writes the waiting rows in one statement, so that they make one segment.
func (x *codeIndexer) flush() {
	if x.waitingRows == 0 {
		return
	}
	array := "[" + string(x.waiting[1:]) + "]"
	x.Exec(`INSERT INTO code (rowid, terms) SELECT ? + key, value FROM json_each(?)`, x.lastID-x.waitingRows+1, array)
	x.Exec(`UPDATE code_rows SET count = ?`, x.lastID)
	x.waiting, x.waitingRows = x.waiting[:0], 0
}

// rarestWordsOf returns a MATCH expression for the code that has a line's longest words, or "" if it has none.
func rarestWordsOf(line string) string {
	var words []string
	for w := range terms.Words(line) {
		term := terms.Term(line[w.Start:w.End])
		if term != "" && w.End-w.Start <= maxCodeWord {
			words = append(words, matchPhrase(term))
		}
	}
	if len(words) == 0 {
		return ""
	}
	slices.SortStableFunc(words, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	return matchAll(words[:min(len(words), 3)]...)
}

// maxCodeMatches is how many edits may match an expression. A term that more of them
// have is too common in code to say what a turn was about.
const maxCodeMatches = 300

// codeMatches has the ids of the edits whose code matches the query, by turn.
type codeMatches map[int][]int64

// readCode adds to the lists the turns that have the query's terms only in the code that they wrote.
func (m *matcher) readCode(ctx context.Context) error {
	scored := m.query.scored.members()
	var common []int
	for _, term := range scored {
		turns, isCommon, err := m.matchRareCode(ctx, m.anyOf([]int{term}))
		if err != nil {
			return err
		}
		m.addCodePostings(term, turns)
		if isCommon {
			common = append(common, term)
		}
	}
	if len(common) == 0 || len(scored) == 1 && len(m.lists[common[0]].postings) > 0 {
		return nil
	}
	// Together, common terms may be rare. If they are not, the latest edits stand for the rest.
	var turns codeMatches
	var err error
	if len(common) == len(scored) {
		turns, err = m.matchCode(ctx, m.allOf(scored))
	} else {
		turns, _, err = m.matchRareCode(ctx, m.allOf(scored))
	}
	for _, term := range common {
		m.addCodePostings(term, turns)
	}
	return err
}

func (m *matcher) addCodePostings(term int, found codeMatches) {
	for turn, ids := range found {
		m.code[turn] = append(m.code[turn], ids...)
		m.lists[term].postings = append(m.lists[term].postings, posting{turn: int32(turn)})
	}
}

// codePhraseCandidates returns the turns with an edit that has all the words of the query's phrases.
func (m *matcher) codePhraseCandidates(ctx context.Context) (turns []int, err error) {
	var words []string
	for _, p := range m.query.phrases {
		previous := ""
		for _, w := range p.words {
			if w.end-w.start == 1 {
				term := m.query.terms[w.term]
				words = append(words, matchPhrase(cmp.Or(stopPair(previous, term), term)))
				previous = term
			}
		}
	}
	if len(words) == 0 {
		return nil, nil
	}
	found, err := m.matchCode(ctx, matchAll(words...))
	for turn, ids := range found {
		m.code[turn] = append(ids, m.code[turn]...)
		turns = append(turns, turn)
	}
	return turns, err
}

// matchRareCode returns the edits that match an expression, unless it is too common. Counting
// them first takes only indexes, and a tenth of the time.
func (m *matcher) matchRareCode(ctx context.Context, expression string) (found codeMatches, isCommon bool, err error) {
	var count int
	err = m.tx.QueryRowContext(ctx, `SELECT count(*) FROM (
		SELECT 1 FROM code CROSS JOIN edits x ON x.code_row = code.rowid WHERE code MATCH ? LIMIT ?)`,
		m.inProject(expression), maxCodeMatches+1).Scan(&count)
	if err != nil || count == 0 || count > maxCodeMatches {
		return nil, count > maxCodeMatches, err
	}
	found, err = m.matchCode(ctx, expression)
	return found, false, err
}

// matchCode returns the last edits to arrive that match an expression.
func (m *matcher) matchCode(ctx context.Context, expression string) (codeMatches, error) {
	found := codeMatches{}
	err := projector.EachRow(ctx, m.tx, func(rows *sql.Rows) error {
		var edit, turnID int64
		err := rows.Scan(&edit, &turnID)
		if turn, admitted := m.corpus.find(turnID); admitted {
			found[turn] = append(found[turn], edit)
		}
		return err
	}, `SELECT x.rowid, t.id FROM code CROSS JOIN edits x ON x.code_row = code.rowid
		CROSS JOIN turns t ON t.session = x.session AND t.number = x.turn
		WHERE code MATCH ? ORDER BY code.rowid DESC LIMIT ?`, m.inProject(expression), maxCodeMatches)
	return found, err
}

// maxCodeTexts is how many of one turn's edits are read from the ledger for a snippet or a phrase.
const maxCodeTexts = 6

// codeTexts returns what a turn's matching edits added. Without a ledger it is nothing.
func (l *hitList) codeTexts(ctx context.Context, t *loadedTurn) (texts []fieldText, err error) {
	ids := l.code[t.index]
	if l.ledger == nil || len(ids) == 0 {
		return nil, nil
	}
	list, _ := json.Marshal(ids) // numbers always can be
	var found []Edit
	err = projector.EachRow(ctx, l.tx, func(rows *sql.Rows) error {
		var e Edit
		err := scan(rows, []column{{"", &e.Key}, {"", &e.ResultKey}})
		found = append(found, e)
		return err
	}, `SELECT c.key, c.result_key FROM json_each(?) j CROSS JOIN edits x ON x.rowid = j.value
		CROSS JOIN calls c ON c.session = x.session AND c.step = x.step
		GROUP BY x.step ORDER BY count(*) DESC, x.step LIMIT ?`, string(list), maxCodeTexts)
	if err != nil {
		return nil, err
	}
	for _, e := range found {
		files, err := readCall(ctx, l.ledger, t.Agent, t.SessionID, e.Key, e.ResultKey)
		if err != nil && !errors.Is(err, errEventGone) {
			return nil, err
		}
		for _, f := range files {
			texts = append(texts, fieldText{"code", f.AddedText()})
		}
	}
	return texts, nil
}
