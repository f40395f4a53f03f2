package sessions

import (
	"context"
	"database/sql"
	"math"
	"slices"
	"strings"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/ext/fts5"
)

// matchBudget is how many matches a query's terms share. Each takes over a
// microsecond, and at a million events a few common words have 200,000.
var matchBudget = 12_000

// A posting is the occurrences of a term in one turn.
type posting struct {
	turn, inPrompt int32
	// start and end are its part of a matcher's positions. That is empty if the term is only in code that the turn wrote.
	start, end int32
}

func comparePosting(p posting, turn int) int { return int(p.turn) - turn }

func (p *posting) isOnlyInCode() bool { return p.start == p.end }

// count is how often the turn has the term. Code has many words that it is not about, so all of it counts for less than one.
func (p *posting) count() float32 {
	const inCode = 0.3
	return max(float32(p.end-p.start), inCode)
}

// A postingList is the turns that have a term.
type postingList struct {
	postings []posting // in order of turn
	// unread is the keys that the budget did not reach. Only some of those turns are among the postings.
	unread keyRange
	// frequency is how many turns have the term. With keys unread, it is an estimate from the rest.
	frequency float64
}

// A keyRange is the keys from first to last, which is from the newest day to the oldest.
type keyRange struct{ first, last searchKey }

func keysBetween(oldest, newest int64) keyRange {
	return keyRange{newSearchKey(newest, 0), newSearchKey(oldest, turnIDMask)}
}

func (r keyRange) empty() bool { return r.first > r.last }

func (r keyRange) intersect(other keyRange) keyRange {
	return keyRange{max(r.first, other.first), min(r.last, other.last)}
}

// A matcher asks the full-text index which turns of a corpus have a query's terms and phrases.
type matcher struct {
	tx      *sql.Tx
	query   *searchQuery
	corpus  *corpus
	project string
	limit   int // the hits that are wanted, and so the least that is read of anything

	lists     []postingList // by term
	positions []int32       // of all postings, each one's in order
	code      codeMatches
}

// readTerms fills the lists of the scored terms.
func (m *matcher) readTerms(ctx context.Context) error {
	m.lists = make([]postingList, len(m.query.terms))
	for term := range m.lists {
		m.lists[term].unread = keysBetween(m.corpus.oldest, m.corpus.newest)
	}
	cut, err := m.readNewest(ctx)
	if err != nil {
		return err
	}
	for term := range m.lists {
		m.lists[term].frequency = float64(len(m.lists[term].postings))
	}
	for _, term := range cut {
		m.lists[term].frequency /= m.corpus.shareBefore(m.lists[term].unread.first)
	}
	if err := m.readCutTerms(ctx, cut); err != nil {
		return err
	}
	if err := m.readCode(ctx); err != nil {
		return err
	}
	for term := range m.lists {
		m.lists[term].finish()
	}
	return nil
}

// finish puts the postings in order, and keeps one for each turn. Text comes before code.
func (l *postingList) finish() {
	slices.SortFunc(l.postings, func(a, b posting) int {
		if a.turn != b.turn {
			return int(a.turn - b.turn)
		}
		return int(b.end - a.end)
	})
	l.postings = slices.CompactFunc(l.postings, func(a, b posting) bool { return a.turn == b.turn })
	for _, p := range l.postings {
		if p.isOnlyInCode() {
			l.frequency++
		}
	}
}

// readNewest spends the budget, and returns the terms that it cut short. The terms
// take equal shares in rounds, so the rarer are read in full and the commoner get what is left.
func (m *matcher) readNewest(ctx context.Context) (cut []int, err error) {
	budget := matchBudget
	if len(m.query.phrases) > 0 {
		budget /= 2 // the phrases take the rest
	}
	cut = m.query.scored.members()
	for budget > 0 && len(cut) > 0 {
		share := max(budget/len(cut), m.few())
		for _, term := range cut {
			list := &m.lists[term]
			before := len(list.postings)
			list.unread, err = m.read(ctx, m.anyOf([]int{term}), list.unread, share, m.collect(term))
			if err != nil {
				return nil, err
			}
			budget -= len(list.postings) - before
		}
		cut = slices.DeleteFunc(cut, func(term int) bool { return m.lists[term].unread.empty() })
	}
	return cut, nil
}

// few is the least that is read of any expression. A term with no more matches than that is rare.
func (m *matcher) few() int { return max(matchBudget/12, m.limit) }

// readCutTerms reads the terms that the budget cut short, in the older turns that may
// still rank high. Those include the turns with every term that is not rare.
func (m *matcher) readCutTerms(ctx context.Context, cut []int) error {
	if len(cut) == 0 {
		return nil
	}
	older := m.lists[cut[0]].unread
	for _, term := range cut {
		older.first = min(older.first, m.lists[term].unread.first)
	}
	all := slices.Clone(cut)
	for _, term := range m.query.scored.members() {
		if len(m.lists[term].postings) > 0 && !m.isRare(term) && !slices.Contains(cut, term) {
			all = append(all, term)
		}
	}
	if len(all) > 1 {
		if _, err := m.read(ctx, m.allOf(all), older, m.few(), m.collect(cut...)); err != nil {
			return err
		}
	}
	return m.readOlder(ctx, m.anyOf(cut), older, m.collect(cut...))
}

func (m *matcher) isRare(term int) bool {
	list := &m.lists[term]
	return list.unread.empty() && 0 < len(list.postings) && len(list.postings) <= m.few()
}

// readOlder reads an expression past its budget, in the turns that have a rare term
// of the query too, and in those that its dates favour.
func (m *matcher) readOlder(ctx context.Context, expression string, older keyRange, visit matchVisitor) error {
	rare := slices.DeleteFunc(m.query.scored.members(), func(term int) bool { return !m.isRare(term) })
	if len(rare) > 0 {
		if _, err := m.read(ctx, matchAll(expression, m.anyOf(rare)), older, math.MaxInt, visit); err != nil {
			return err
		}
	}
	for _, p := range m.query.dates {
		keys := keysBetween(p.start, p.end+aftermath).intersect(older)
		if _, err := m.read(ctx, expression, keys, max(matchBudget/2, m.limit), visit); err != nil {
			return err
		}
	}
	return nil
}

// phraseCandidates returns the turns that may have all the query's phrases. It follows readTerms.
func (m *matcher) phraseCandidates(ctx context.Context) ([]int, error) {
	var each []string
	for _, p := range m.query.phrases {
		each = append(each, p.expression(m.query.terms))
	}
	var turns []int
	visit := func(_ fts5.Context, turn int) error {
		turns = append(turns, turn)
		return nil
	}
	all := keysBetween(m.corpus.oldest, m.corpus.newest)
	older, err := m.read(ctx, matchAll(each...), all, max(matchBudget/2, m.limit), visit)
	if err != nil {
		return nil, err
	}
	if err := m.readOlder(ctx, matchAll(each...), older, visit); err != nil {
		return nil, err
	}
	inCode, err := m.codePhraseCandidates(ctx)
	turns = append(turns, inCode...)
	slices.Sort(turns)
	return slices.Compact(turns), err
}

// A matchVisitor is called with a row of the search table, and its turn's index in the corpus.
type matchVisitor func(row fts5.Context, turn int) error

// collect returns a visitor that adds postings, for an expression that begins with these terms.
func (m *matcher) collect(terms ...int) matchVisitor {
	const columnShift = 28 // so that positions in different columns are far apart
	return func(row fts5.Context, turn int) error {
		for i, term := range terms {
			occurrences, err := row.PhraseIter(i)
			if err != nil {
				return err
			}
			p := posting{turn: int32(turn), start: int32(len(m.positions))}
			for column, offset := range occurrences {
				if column == promptColumn {
					p.inPrompt++
				}
				if column <= restColumn {
					m.positions = append(m.positions, int32(column<<columnShift|offset))
				}
			}
			p.end = int32(len(m.positions))
			if p.end > p.start {
				m.lists[term].postings = append(m.lists[term].postings, p)
			}
		}
		return nil
	}
}

// read visits the turns that match an expression, newest day first, and returns the
// keys that it left unread. Past the budget it only finishes the day, since the
// order within a day depends on how the events arrived.
func (m *matcher) read(ctx context.Context, expression string, keys keyRange, budget int, visit matchVisitor) (keyRange, error) {
	if keys.empty() {
		return keys, nil
	}
	unread := keyRange{first: keys.last + 1, last: keys.last}
	var previous searchKey
	step := matchStep(func(row fts5.Context) (stop bool, err error) {
		key := searchKey(row.RowID())
		if budget <= 0 && !key.sameDay(previous) {
			unread.first = previous | turnIDMask + 1
			return true, nil
		}
		turn, admitted := m.corpus.find(key.turnID())
		if !admitted {
			return false, nil
		}
		previous = key
		budget--
		return false, visit(row, turn)
	})
	_, err := m.tx.ExecContext(ctx,
		`SELECT 1 FROM search WHERE search MATCH ? AND rowid BETWEEN ? AND ? AND visit_match(search, ?) ORDER BY rowid LIMIT 1`,
		m.inProject(expression), keys.first, keys.last, sqlite3.Pointer(step))
	return unread, err
}

type matchStep func(row fts5.Context) (stop bool, err error)

// visitMatch is the SQL function visit_match(search, step), which is true when its step wants no more rows.
func visitMatch(row fts5.Context, result sqlite3.Context, args ...sqlite3.Value) {
	stop, err := args[0].Pointer().(matchStep)(row)
	switch {
	case err != nil:
		result.ResultError(err)
	case stop:
		result.ResultBool(true)
	}
}

// inProject narrows an expression to the query's project, if it has one.
func (m *matcher) inProject(expression string) string {
	if m.project == "" {
		return expression
	}
	return matchAll(expression, matchPhrase(projectTerm(m.project)))
}

func (m *matcher) anyOf(terms []int) string { return matchAny(m.quoted(terms)...) }

func (m *matcher) allOf(terms []int) string { return matchAll(m.quoted(terms)...) }

func (m *matcher) quoted(terms []int) (expressions []string) {
	for _, term := range terms {
		expressions = append(expressions, matchPhrase(m.query.terms[term]))
	}
	return expressions
}

// matchPhrase is the only way in which text enters a MATCH expression. It is
// quoted, so none of it can be an operator.
func matchPhrase(text string) string { return `"` + strings.ReplaceAll(text, `"`, `""`) + `"` }

func matchAny(expressions ...string) string { return "(" + strings.Join(expressions, " OR ") + ")" }

func matchAll(expressions ...string) string { return "(" + strings.Join(expressions, " AND ") + ")" }
