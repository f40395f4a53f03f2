package memory

import (
	"database/sql"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/hookledger/hookledger/projector/memory/statement"
	"github.com/hookledger/hookledger/taxonomy"
)

// linksSchema has a row for each record whose meaning depends on the turns around it:
// whether the agent followed a correction, and which prompt a "scratch that" means.
const linksSchema = `
CREATE TABLE links (key TEXT, n INTEGER, agent TEXT, session TEXT, followed INTEGER, previous TEXT, PRIMARY KEY (key, n)) WITHOUT ROWID;
CREATE INDEX links_by_session ON links (session)`

type session struct{ agent, id string }

func (rec *record) needsLink() bool {
	return rec.tier == statement.Correction || rec.tier == statement.Retraction || rec.tier == confirmation
}

// A link is a row of the links table, with its record's tier and text.
type link struct {
	key      string
	number   int
	tier     statement.Tier
	text     string
	followed bool
	previous string
}

func (w *writer) links(where string, args ...any) (links []link) {
	w.Read(func(rows *sql.Rows) error {
		var l link
		err := rows.Scan(&l.key, &l.number, &l.tier, &l.text, &l.followed, &l.previous)
		links = append(links, l)
		return err
	}, `SELECT key, n, tier, text, followed, previous FROM links CROSS JOIN notes USING (key, n) WHERE `+where, args...)
	return links
}

// stampLink counts a link in or out. One that says nothing does not count.
func (w *writer) stampLink(l link, sign int64) {
	if l.followed || l.previous != "" {
		w.stampRow(sign, l.key, strconv.Itoa(l.number), l.previous)
	}
}

func (w *writer) withdrawLinks(key string) {
	for _, l := range w.links(`key = ?`, key) {
		w.stampLink(l, -1)
	}
	w.Exec(`DELETE FROM links WHERE key = ?`, key)
}

// link brings a session's links up to date after a change at a time. That does
// nothing to a link if another turn has begun in between.
func (w *writer) link(s session, since int64) {
	links := w.links(`session = ?1 AND agent = ?2 AND NOT EXISTS (SELECT 1 FROM events next INDEXED BY events_by_session
		WHERE next.session = ?1 AND next.agent = ?2 AND next.kind = ?3 AND next.prompt != ''
			AND next.at > (SELECT at FROM events WHERE key = links.key) AND next.at < ?4)`,
		s.id, s.agent, string(taxonomy.PromptSubmit), since)
	if len(links) == 0 {
		return
	}
	turns := w.turnsOf(s)
	for _, was := range links {
		l := was
		i := slices.IndexFunc(turns, func(t *linkedTurn) bool { return slices.Contains(t.keys, l.key) })
		l.followed, l.previous = false, ""
		switch {
		case i >= 0 && l.tier == statement.Correction:
			l.followed = turns[i].follows(l.text)
		case i > 0:
			l.previous = strings.Join(slices.Concat(turns[i-1].keys, turns[i-1].lessons), " ")
		}
		if l != was {
			w.stampLink(was, -1)
			w.stampLink(l, 1)
			w.Exec(`UPDATE links SET followed = ?, previous = ? WHERE key = ? AND n = ?`, l.followed, l.previous, l.key, l.number)
		}
	}
}

// A linkedTurn is a prompt, and what the agent did until the next.
type linkedTurn struct {
	keys     []string // of the events that have the prompt
	lessons  []string // the keys of the calls that gave one
	prompt   string
	ended    bool
	commands []string
	paths    []string // that were edited
	replies  []string
}

// follows reports whether the agent did what a correction asked. Its reply counts only
// beside an edit, whose content is not kept: words alone may as well say why it cannot.
func (t *linkedTurn) follows(correction string) bool {
	actions := slices.Concat(t.commands, t.paths)
	if len(t.paths) > 0 && len(t.commands) == 0 {
		actions = append(actions, t.replies...)
	}
	return statement.Follows(correction, actions...)
}

func (w *writer) turnsOf(s session) (turns []*linkedTurn) {
	current := &linkedTurn{ended: true} // takes what comes before the first prompt
	lessons := w.lessonCalls(s, math.MinInt64)
	w.Read(func(rows *sql.Rows) error {
		var (
			key, prompt, detail string
			kind                taxonomy.Kind
		)
		err := rows.Scan(&key, &kind, &prompt, &detail)
		if prompt != "" {
			repeatsPrompt := kind == taxonomy.TurnEnd && !current.ended && prompt == current.prompt
			if !repeatsPrompt {
				current = &linkedTurn{prompt: prompt}
				turns = append(turns, current)
			}
			current.keys = append(current.keys, key)
		}
		if slices.Contains(lessons, key) {
			current.lessons = append(current.lessons, key)
		}
		switch kind {
		case commandKind:
			if detail != "" {
				current.commands = append(current.commands, detail)
			}
		case taxonomy.ToolAfter:
			current.paths = append(current.paths, detail)
		case taxonomy.MessageAssistant, taxonomy.TurnEnd:
			current.replies = append(current.replies, detail)
			current.ended = kind == taxonomy.TurnEnd
		default:
		}
		return err
	}, `SELECT key, kind, prompt, detail FROM (
			SELECT key, kind, prompt, detail, at, seq
				FROM events INDEXED BY events_by_session WHERE session = ?1 AND agent = ?2 AND kind != ?3
			UNION ALL SELECT key, ?3, '', iif(ran, substr(command, 1, ?4), ''), at, seq
				FROM calls WHERE session = ?1 AND agent = ?2 AND (ran OR finished)
		) ORDER BY at, seq, key`, s.id, s.agent, string(commandKind), maxCommand)
	return turns
}
