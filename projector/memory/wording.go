package memory

import (
	"database/sql"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/projector/memory/recall"
	"github.com/hookledger/hookledger/projector/memory/statement"
	"github.com/hookledger/hookledger/taxonomy"
)

// What the user accepted, edited or forgot stays so when the rules change. Those events have no
// text, only the memory's id and sources, and today's rules may word it differently or find
// nothing there. But the id is a hash of a passage of the prompt, so the passage can be found
// again. It is then a mention like any other, in the place of what the rules make of the same words.

const wordingSchema = `
-- The ids that the user's events name, by source. scopes are today's and then the earlier ones, a line each.
CREATE TABLE refs (source TEXT, id TEXT, key TEXT, scopes TEXT, accepted INTEGER, PRIMARY KEY (source, id, key)) WITHOUT ROWID;
CREATE INDEX refs_by_key ON refs (key);
-- The prompts that the events table has only a part of.
CREATE TABLE prompts (key TEXT PRIMARY KEY, text TEXT)`

const (
	// recoveredReason marks a recovered mention, and firstRecovered is the lowest n of one.
	recoveredReason = "recovered"
	firstRecovered  = 100
	// maxSearched is how much of each end of a long prompt is kept to be searched.
	maxSearched = 8 << 10
)

func (w *writer) keepPrompt(key, prompt, clipped string) {
	w.sources[key] = true
	if prompt == clipped {
		return
	}
	if len(prompt) > 2*maxSearched {
		prompt = textx.Head(prompt, maxSearched) + "\n" + textx.Tail(prompt, maxSearched)
	}
	w.Exec(`INSERT INTO prompts VALUES (?, ?)`, key, prompt)
}

// insertReferences stores the ids that a record of the user's names. One that a purge
// has recorded counts too, as it may stand for an edit.
func (w *writer) insertReferences(e *envelope.HookEventEnvelope, rec *record) {
	if rec.by != ByUser && rec.other != Purged {
		return
	}
	ids := []string{rec.id, rec.other}
	if rec.isMention() {
		ids = []string{rec.other}
	}
	scopes := []string{rec.scope}
	if rec.scope != recall.GlobalScope {
		for _, project := range e.FormerProjects {
			scopes = append(scopes, recall.Scope(project))
		}
	}
	for _, id := range ids {
		if id == "" || id == Purged {
			continue
		}
		for _, source := range rec.targets {
			w.Exec(`INSERT OR IGNORE INTO refs VALUES (?, ?, ?, ?, ?)`,
				source, id, e.IdempotencyKey, strings.Join(scopes, "\n"), e.Kind == taxonomy.MemoryAccept)
			w.sources[source] = true
		}
	}
}

// withdrawWordings removes what an event has to do with recovered wordings.
func (w *writer) withdrawWordings(key string) {
	for _, source := range w.texts(`DELETE FROM refs WHERE key = ? RETURNING source`, key) {
		w.deleteRecovered(source)
		w.sources[source] = true
	}
	w.Exec(`DELETE FROM prompts WHERE key = ?`, key)
	w.deleteRecovered(key)
}

func (w *writer) deleteRecovered(source string) {
	for _, id := range w.texts(`DELETE FROM notes WHERE key = ? AND n >= ? RETURNING id`, source, firstRecovered) {
		w.stampRow(-1, source, id)
	}
	w.Exec(`DELETE FROM former WHERE key = ? AND n >= ?`, source, firstRecovered)
}

// A reference is a row of the refs table.
type reference struct {
	id       string
	scopes   []string
	accepted bool
}

func (ref *reference) names(text string) bool {
	return slices.ContainsFunc(ref.scopes, func(scope string) bool { return idOf(scope, text) == ref.id })
}

func (ref *reference) findIn(prompt string) string {
	for _, scope := range ref.scopes {
		text := findPassage(prompt, scope, ref.id)
		if text != "" {
			return text
		}
	}
	return ""
}

// referencedSources returns those of the changed sources that an event of the user's names, which few are.
func (w *writer) referencedSources() []string {
	if len(w.sources) == 0 {
		return nil
	}
	keys, _ := json.Marshal(slices.Collect(maps.Keys(w.sources))) // strings always can be
	return w.texts(`SELECT value FROM json_each(?) WHERE EXISTS (SELECT 1 FROM refs WHERE source = value)`, string(keys))
}

// recoverWordings gives an event a mention for each id that the user's events expect of it.
func (w *writer) recoverWordings(source string) {
	var refs []reference
	w.Read(func(rows *sql.Rows) error {
		var (
			ref    reference
			scopes string
		)
		err := rows.Scan(&ref.id, &scopes, &ref.accepted)
		ref.scopes = strings.Split(scopes, "\n")
		refs = append(refs, ref)
		return err
	}, `SELECT id, scopes, max(accepted) FROM refs WHERE source = ? GROUP BY id, scopes ORDER BY id, scopes`, source)
	w.deleteRecovered(source)
	var prompt string
	w.Get(&prompt, `SELECT coalesce(text, prompt) FROM events LEFT JOIN prompts USING (key) WHERE key = ?`, source)
	mentions := w.scopedTexts(`SELECT scope, text FROM notes WHERE key = ? AND text != '' AND type != 'lesson' AND tier != ?`,
		source, string(statement.Retraction))
	for i, ref := range refs {
		scope := ref.scopes[0]
		found := slices.IndexFunc(mentions, func(m scopedText) bool { return m.scope == scope && ref.names(m.text) })
		if found < 0 {
			text := ref.findIn(recall.StripNotes(prompt))
			if text == "" {
				continue
			}
			w.insertRecovered(source, firstRecovered+i, text, ref.scopes)
			found, mentions = len(mentions), append(mentions, scopedText{scope, text})
		}
		if ref.accepted {
			w.relate(scope, mentions[found].text, false)
		}
	}
}

func (w *writer) insertRecovered(source string, number int, text string, scopes []string) {
	rec := record{
		scope: scopes[0], id: idOf(scopes[0], text), typ: Type(statement.Classify(text)), text: text, by: ByRules,
		tier: statement.Suggested, score: lowestScore, reason: recoveredReason,
	}
	w.insertNote(source, number, &rec)
	w.stampRow(1, source, rec.id)
	for i, former := range scopes[1:] {
		w.Exec(`INSERT INTO former VALUES (?, ?, ?, ?, ?, ?)`, source, number, i+1, recall.ProjectOf(former), idOf(former, text), rec.id)
	}
}

// preferRecovered drops what the rules find in a recovered passage, unless the user has
// dealt with that too. The passage takes over its tier.
func preferRecovered(records []*record) []*record {
	recovered, named := map[string][]*record{}, map[string]bool{}
	for _, rec := range records {
		if rec.reason == recoveredReason && rec.kind != taxonomy.MemoryAdd {
			recovered[rec.key] = append(recovered[rec.key], rec)
		}
		if rec.by == ByUser {
			named[rec.id], named[rec.other] = true, true
		}
	}
	return slices.DeleteFunc(records, func(rec *record) bool {
		if rec.text == "" || rec.reason == recoveredReason || named[rec.id] {
			return false
		}
		overlaps := false
		for _, passage := range recovered[rec.key] {
			if !rec.isMention() || !oneContainsOther(passage.text, rec.text) {
				continue
			}
			overlaps = true
			passage.score = max(passage.score, rec.score)
			if rec.tier == statement.InForce {
				passage.tier = rec.tier
			}
		}
		return overlaps
	})
}

// oneContainsOther reports whether either text has all the terms of the other.
func oneContainsOther(a, b string) bool {
	shorter, longer := recall.TermsOf(a), recall.TermsOf(b)
	if len(shorter) > len(longer) {
		shorter, longer = longer, shorter
	}
	return countShared(shorter, longer) == len(shorter)
}
