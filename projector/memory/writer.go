package memory

import (
	"context"
	"database/sql"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/projector"
	"github.com/hookledger/hookledger/projector/memory/statement"
	"github.com/hookledger/hookledger/taxonomy"
	"github.com/hookledger/hookledger/veto"
)

// A writer applies one transaction's events. After an error it does nothing.
type writer struct {
	*projector.Writer
	headless bool
	policy   veto.Policy
	comparer statement.Comparer
	// fullTopics are those known to have reached maxTopicSize.
	fullTopics map[topic]bool
	// changedSince has the sessions whose lessons and links finish has to bring up to date,
	// each with the time of its earliest change. sources are the same for wordings.
	changedSince map[session]int64
	sources      map[string]bool
	// callSummaries are of the calls in this transaction, and watched caches watchedIn.
	callSummaries map[sessionInProject]callSummary
	watched       map[string][]string
}

func newWriter(ctx context.Context, tx *sql.Tx, o *Options) *writer {
	return &writer{
		Writer: projector.NewWriter(ctx, tx), headless: o.Headless, policy: veto.Policy{Custom: o.VetoRules},
		comparer:   statement.Comparer{},
		fullTopics: map[topic]bool{}, changedSince: map[session]int64{}, sources: map[string]bool{},
		callSummaries: map[sessionInProject]callSummary{}, watched: map[string][]string{},
	}
}

// finish derives what follows from several events, whichever of them came last.
func (w *writer) finish() error {
	w.storeCallSummaries()
	for s, since := range w.changedSince {
		hasFailedCall, hasLinks := w.findInSession(s)
		if hasFailedCall {
			w.learnLessons(s, since)
		}
		if hasLinks {
			w.link(s, since)
		}
	}
	w.lapseLessons()
	for _, key := range w.referencedSources() {
		w.recoverWordings(key)
	}
	return w.Flush()
}

func (w *writer) findInSession(s session) (failedCall, links bool) {
	w.Read(func(rows *sql.Rows) error { return rows.Scan(&failedCall, &links) },
		`SELECT EXISTS (SELECT 1 FROM call_sessions WHERE session = ?1 AND agent = ?2 AND failed),
			EXISTS (SELECT 1 FROM links WHERE session = ?1)`, s.id, s.agent)
	return failedCall, links
}

// noteChange notes that a session has gained or lost a row with a time.
func (w *writer) noteChange(s session, at int64) {
	since, changed := w.changedSince[s]
	if !changed || at < since {
		w.changedSince[s] = at
	}
}

// storedCopy returns the rank and the time that a query finds.
func (w *writer) storedCopy(query string, args ...any) (rank, at int64) {
	w.Read(func(rows *sql.Rows) error { return rows.Scan(&rank, &at) }, query, args...)
	return rank, at
}

// texts returns the one column of a query.
func (w *writer) texts(query string, args ...any) (texts []string) {
	w.Read(func(rows *sql.Rows) error {
		var text string
		err := rows.Scan(&text)
		texts = append(texts, text)
		return err
	}, query, args...)
	return texts
}

func (w *writer) apply(e *envelope.HookEventEnvelope) {
	isRevisedCall := e.Kind == taxonomy.ToolAfter && e.Revision > 0
	if isCall(e) || isRevisedCall {
		w.applyCall(e)
	}
	needsRow := isRelevant(e) || boundsTurn(e) || e.Revision > 0
	if needsRow && !isCommand(e) {
		w.applyEvent(e)
	}
}

func (w *writer) applyEvent(e *envelope.HookEventEnvelope) {
	const intoEvents = ` INTO events VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`
	key, rank := e.IdempotencyKey, projector.Rank(e)
	x, since := extract(e, w.headless), e.OccurredAt.UnixMilli()
	row := []any{
		key, rank, string(x.kind), e.Project, e.Agent, e.SessionID, e.TurnID,
		e.OccurredAt.UnixMilli(), e.CapturedAt.UnixMilli(), e.Seq, x.prompt, x.detail,
	}
	if !w.Exec(`INSERT OR IGNORE`+intoEvents, row...) {
		earlier, earlierAt := w.storedCopy(`SELECT rank, at FROM events WHERE key = ?`, key)
		if earlier >= rank {
			return
		}
		since = min(since, earlierAt)
		w.withdraw(key, earlier)
		w.Exec(`DELETE FROM turn_starts WHERE session = ? AND agent = ? AND key = ?`, e.SessionID, e.Agent, key)
		w.Exec(`REPLACE`+intoEvents, row...)
	}
	if x.kind == taxonomy.MemoryInject {
		w.Exec(`INSERT INTO injections VALUES (?, ?, ?)`, key, strings.Join(e.Data.Targets, " "), x.detail)
		w.use(x.detail, 1)
	} else if e.Agent != taxonomy.Product && childOf(e) != "" {
		w.Exec(`INSERT INTO children VALUES (?, ?, ?, ?)`, e.Agent, childOf(e), key, parentOf(e))
		w.stamp(rank, 1)
	}
	if e.Agent != taxonomy.Product {
		w.noteChange(session{e.Agent, e.SessionID}, since)
	}
	if boundsTurn(e) {
		w.insertTurnStart(e)
	}
	if x.prompt != "" {
		w.keepPrompt(key, e.Data.Prompt, x.prompt)
	}
	if len(x.records) > 0 {
		w.stamp(rank, 1)
	}
	for i := range x.records {
		rec := &x.records[i]
		w.insertNote(key, i, rec)
		w.insertFormerNames(e, i, rec)
		w.insertReferences(e, rec)
		if rec.needsLink() {
			w.Exec(`INSERT INTO links VALUES (?, ?, ?, ?, 0, '')`, key, i, e.Agent, e.SessionID)
		}
	}
}

func (w *writer) insertNote(key string, number int, rec *record) {
	w.Exec(`INSERT INTO notes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
		key, number, rec.scope, rec.id, rec.other, string(rec.typ), rec.text, string(rec.by),
		string(rec.tier), rec.score, rec.fingerprint, strings.Join(rec.targets, " "), rec.reason)
	switch {
	case rec.typ == Lesson: // its words are commands, which neither repeat nor change a statement
	case rec.isMention():
		w.relate(rec.scope, rec.text, rec.tier == statement.Suggested)
		w.sources[key] = true
	case rec.tier == statement.Retraction:
		w.relateRetraction(rec.scope, rec.text)
	}
}

// stamp counts an event in, or with a sign of -1 out again. The low half of a
// rank is a hash of the record.
func (w *writer) stamp(rank, sign int64) {
	w.Exec(`UPDATE stamp SET sum = sum + ?`, sign*(rank&0xffffffff+1))
}

// stampRow is stamp for a row that follows from several events.
func (w *writer) stampRow(sign int64, fields ...string) {
	w.stamp(int64(xxhash.Sum64String(strings.Join(fields, "\x00"))>>32), sign)
}

// use counts an injection of some memories in, or with a sign of -1 out again.
func (w *writer) use(ids string, sign int) {
	for id := range strings.FieldsSeq(ids) {
		w.Exec(`INSERT INTO uses VALUES (?1, ?2) ON CONFLICT DO UPDATE SET n = n + ?2`, id, sign)
	}
}

// withdraw removes what a lower-ranked copy of an event had said.
func (w *writer) withdraw(key string, rank int64) {
	w.withdrawWordings(key)
	w.withdrawLinks(key)
	var hadTexts, counted bool
	w.Get(&counted, `SELECT EXISTS (SELECT 1 FROM notes WHERE key = ?1) OR EXISTS (SELECT 1 FROM children WHERE key = ?1)`, key)
	if counted {
		w.stamp(rank, -1)
	}
	w.Get(&hadTexts, `SELECT EXISTS (SELECT 1 FROM notes WHERE key = ? AND text != '')`, key)
	w.Exec(`DELETE FROM notes WHERE key = ?`, key)
	w.Exec(`DELETE FROM former WHERE key = ?`, key)
	w.Exec(`DELETE FROM children WHERE key = ?`, key)
	var ids string
	if w.Get(&ids, `DELETE FROM injections WHERE key = ? RETURNING ids`, key) {
		w.use(ids, -1)
		w.Exec(`DELETE FROM uses WHERE n = 0`)
	}
	if hadTexts {
		w.Exec(`DELETE FROM topics WHERE (scope, text) NOT IN (SELECT scope, text FROM notes)`)
		clear(w.fullTopics)
	}
}
