package jsonl

import (
	"errors"
	"io"
	"strings"
	"time"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/rawjson"
	"github.com/hookledger/hookledger/sinks/jsonl/store"
	"github.com/hookledger/hookledger/taxonomy"
)

// A picker finds the lines that a Selection picks.
type picker struct {
	Selection
	ledger *Ledger
	needle *rawjson.Needle // nil with no Text
	// inNames says that Text is unlike a field's name. Where it is a member's name
	// all the same, as in a map of tokens, that name is content.
	inNames bool
}

func newPicker(l *Ledger, sel Selection) *picker {
	p := &picker{Selection: sel, ledger: l}
	if sel.Text != "" {
		p.needle = rawjson.NewNeedle(sel.Text)
		p.inNames = strings.Trim(strings.ToLower(sel.Text), "abcdefghijklmnopqrstuvwxyz_") != ""
	}
	return p
}

// byContent reports whether the selection looks for something inside events.
func (p *picker) byContent() bool { return p.Text != "" || p.Secrets != nil }

// picksContent looks through what may be no JSON.
func (p *picker) picksContent(content []byte) bool {
	text := rawjson.View(content)
	if p.needle != nil && !p.needle.In(text) {
		return false
	}
	if p.Secrets != nil && !p.Secrets.FindsIn(text) {
		return false
	}
	return p.byContent()
}

func (p *picker) eventHoldsSecret(e *envelope.HookEventEnvelope) bool {
	if p.Secrets.FindsInEnvelope(e) {
		return true
	}
	if e.Blob.SHA256 == "" {
		return false
	}
	blob, _ := p.ledger.Blob(e) // one that cannot be read holds no secret
	return p.Secrets.FindsIn(rawjson.View(blob))
}

func (p *picker) eventHoldsText(e *envelope.HookEventEnvelope, text []byte) bool {
	if line := rawjson.View(text); p.needle.MayBeIn(line) &&
		(p.needle.InValues(line, false) || p.inNames && (p.payloadHoldsText(e.Raw) || p.payloadHoldsText(e.Data.Tool.Input))) {
		return true
	}
	if e.Blob.SHA256 == "" {
		return false
	}
	blob, _ := p.ledger.Blob(e) // one that cannot be read holds no text
	return p.payloadHoldsText(blob)
}

func (p *picker) payloadHoldsText(payload []byte) bool {
	doc := rawjson.View(payload)
	if !p.needle.MayBeIn(doc) {
		return false
	}
	if rawjson.Valid(doc, 1024) != nil {
		return p.needle.In(doc)
	}
	return p.needle.InValues(doc, p.inNames)
}

// picked is what a picker found in one session.
type picked struct {
	agent, session       string
	keys                 map[string]bool
	lines                map[int64]bool
	in                   map[*segment]bool // the segments that hold those lines
	damaged              bool              // some of them are no events
	keptBlobs            map[string]bool
	openers              []envelope.HookEventEnvelope // its session.start events
	tombstones, projects map[string]bool

	unreadable []string    // the broken parts and wrecks that go
	lost       []lostEvent // the picked keys that only their summaries have
	skipped    bool        // the session has a broken part, and nothing in it is picked
}

type lostEvent struct {
	key string
	at  time.Time // of its part's last event
}

func (p *picker) pick(ref store.Ref) (*picked, error) {
	s, err := p.ledger.snapshot(ref)
	if err != nil {
		return nil, err
	}
	defer s.close()
	return p.pickIn(s)
}

func (p *picker) pickIn(s *snapshot) (*picked, error) {
	type seen struct {
		line      int64
		segment   *segment
		key, blob string
	}
	var lines []seen
	f := &picked{keys: map[string]bool{}, lines: map[int64]bool{}, in: map[*segment]bool{}, keptBlobs: map[string]bool{}}
	f.tombstones, f.projects = map[string]bool{}, map[string]bool{}
	take := func(line int64, g *segment) { f.lines[line], f.in[g] = true, true }
	err := s.scan(store.Position{}, func(ln *line) error {
		var e envelope.HookEventEnvelope
		if decode(ln.Text, &e) != nil {
			if p.picksDamaged(ln.reader()) {
				take(ln.number, ln.segment)
				f.damaged = true
			}
			return nil
		}
		key := strings.Clone(e.IdempotencyKey)
		if e.Purged {
			f.tombstones[key] = true
			return nil
		}
		lines = append(lines, seen{ln.number, ln.segment, key, strings.Clone(e.Blob.SHA256)})
		if p.Project != "" && !f.projects[p.projectOf(&e)] {
			f.projects[strings.Clone(p.projectOf(&e))] = true
		}
		if e.Kind == taxonomy.SessionStart {
			f.openers = append(f.openers, e)
		}
		if p.picks(&e, ln.Text) {
			f.keys[key], f.agent, f.session = true, e.Agent, e.SessionID
		}
		return nil
	})
	for _, l := range lines {
		// A line whose key has a tombstone is one that a killed purge did not reach.
		if f.keys[l.key] || f.tombstones[l.key] {
			take(l.line, l.segment)
			f.damaged = f.damaged || !f.keys[l.key]
		} else {
			f.keptBlobs[l.blob] = true
		}
	}
	if last := len(s.segments) - 1; last >= 0 && s.segments[last].fragment > 0 {
		g := &s.segments[last]
		f.damaged = f.damaged || p.picksDamaged(io.NewSectionReader(g.file, g.size, g.fragment))
	}
	var broken []string
	if unreadable, ok := errors.AsType[unreadableError](err); ok && unreadable.Repairable {
		for i := range s.segments {
			if g := &s.segments[i]; g.fault() != nil {
				broken, err = append(broken, g.Path), nil
			}
		}
	}
	if err != nil {
		return f, err
	}
	return f, p.pickUnreadable(s, f, broken)
}

func (p *picker) picks(e *envelope.HookEventEnvelope, text []byte) bool {
	return p.Matches(e) && !p.Spared[e.IdempotencyKey] &&
		(p.Match == nil || p.Match(e)) &&
		(p.needle == nil || p.eventHoldsText(e, text)) &&
		(p.Secrets == nil || p.eventHoldsSecret(e))
}

// picksDamaged reports whether a line that is no event goes too: if it holds what
// is looked for, or if its whole session is picked.
func (p *picker) picksDamaged(r io.Reader) bool {
	if !p.byContent() {
		return p.Session != "" && p.Match == nil && len(p.Kinds) == 0 && p.Since.IsZero() && p.Until.IsZero()
	}
	content, err := io.ReadAll(r)
	return err != nil || p.picksContent(content)
}

func (p *picker) wholeSession() bool {
	return p.Session != "" && !p.byContent() && p.Project == "" && p.Match == nil && len(p.Kinds) == 0 && p.Since.IsZero() && p.Until.IsZero()
}
