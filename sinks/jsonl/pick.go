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
	// searchKeys says that Text does not look like a field's name. If it is a JSON key
	// all the same, as in a map of tokens, that key counts as content.
	searchKeys bool
}

func newPicker(l *Ledger, sel Selection) *picker {
	p := &picker{Selection: sel, ledger: l}
	if sel.Text != "" {
		p.needle = rawjson.NewNeedle(sel.Text)
		p.searchKeys = strings.Trim(strings.ToLower(sel.Text), "abcdefghijklmnopqrstuvwxyz_") != ""
	}
	return p
}

// byContent reports whether the selection looks for something inside events.
func (p *picker) byContent() bool { return p.Text != "" || p.Secrets != nil }

// picksContent searches content, which need not be JSON.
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
	if p.lineHoldsText(e, rawjson.View(text)) {
		return true
	}
	if e.Blob.SHA256 == "" {
		return false
	}
	blob, _ := p.ledger.Blob(e) // one that cannot be read holds no text
	return p.payloadHoldsText(blob)
}

func (p *picker) lineHoldsText(e *envelope.HookEventEnvelope, line string) bool {
	if !p.needle.MayBeIn(line) {
		return false
	}
	if p.needle.InValues(line, false) {
		return true
	}
	return p.searchKeys && (p.payloadHoldsText(e.Raw) || p.payloadHoldsText(e.Data.Tool.Input))
}

func (p *picker) payloadHoldsText(payload []byte) bool {
	doc := rawjson.View(payload)
	if !p.needle.MayBeIn(doc) {
		return false
	}
	if rawjson.Valid(doc, 1024) != nil {
		return p.needle.In(doc)
	}
	return p.needle.InValues(doc, p.searchKeys)
}

// picked is what a picker found in one session.
type picked struct {
	agent, session       string
	keys                 map[string]bool
	lines                map[int64]bool
	in                   map[*segment]bool // the segments that hold those lines
	damaged              bool              // some of them are not valid events
	keptBlobs            map[string]bool
	starts               []envelope.HookEventEnvelope // its session.start events
	tombstones, projects map[string]bool

	unreadable []string    // the broken parts and quarantined files to remove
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

func newPicked() *picked {
	return &picked{
		keys:       map[string]bool{},
		lines:      map[int64]bool{},
		in:         map[*segment]bool{},
		keptBlobs:  map[string]bool{},
		tombstones: map[string]bool{},
		projects:   map[string]bool{},
	}
}

func (f *picked) takeLine(number int64, g *segment) {
	f.lines[number] = true
	f.in[g] = true
}

// An eventLine is a line that holds an event. Whether it is erased is known only
// at the end of the session, since another line with its key may be picked.
type eventLine struct {
	number    int64
	segment   *segment
	key, blob string
}

func (p *picker) pickIn(s *snapshot) (*picked, error) {
	f := newPicked()
	var events []eventLine
	err := s.scan(store.Position{}, func(ln *line) error {
		if event, ok := p.pickLine(f, ln); ok {
			events = append(events, event)
		}
		return nil
	})
	for _, event := range events {
		switch {
		case f.keys[event.key]:
			f.takeLine(event.number, event.segment)
		case f.tombstones[event.key]: // a killed purge did not reach this line
			f.takeLine(event.number, event.segment)
			f.damaged = true
		default:
			f.keptBlobs[event.blob] = true
		}
	}
	if g := s.withFragment(); g != nil && !f.damaged {
		f.damaged = p.picksDamaged(io.NewSectionReader(g.file, g.size, g.fragment))
	}
	var broken []string
	if unreadable, ok := errors.AsType[unreadableError](err); ok && unreadable.Repairable {
		broken = s.brokenParts()
	}
	if err != nil && len(broken) == 0 {
		return f, err
	}
	return f, p.pickUnreadable(s, f, broken)
}

// pickLine adds to f what one line shows, and reports whether the line holds an event.
func (p *picker) pickLine(f *picked, ln *line) (eventLine, bool) {
	var e envelope.HookEventEnvelope
	if decode(ln.Text, &e) != nil {
		if p.picksDamaged(ln.reader()) {
			f.takeLine(ln.number, ln.segment)
			f.damaged = true
		}
		return eventLine{}, false
	}
	key := strings.Clone(e.IdempotencyKey)
	if e.Purged {
		f.tombstones[key] = true
		return eventLine{}, false
	}
	if p.Project != "" && !f.projects[p.projectOf(&e)] {
		f.projects[strings.Clone(p.projectOf(&e))] = true
	}
	if e.Kind == taxonomy.SessionStart {
		f.starts = append(f.starts, e)
	}
	if p.picks(&e, ln.Text) {
		f.keys[key] = true
		f.agent, f.session = e.Agent, e.SessionID
	}
	return eventLine{ln.number, ln.segment, key, strings.Clone(e.Blob.SHA256)}, true
}

func (p *picker) picks(e *envelope.HookEventEnvelope, text []byte) bool {
	switch {
	case !p.Matches(e),
		p.Spared[e.IdempotencyKey],
		p.Match != nil && !p.Match(e),
		p.needle != nil && !p.eventHoldsText(e, text),
		p.Secrets != nil && !p.eventHoldsSecret(e):
		return false
	}
	return true
}

// picksDamaged reports whether a line that is not an event is erased too: if it holds
// what is looked for, or if its whole session is picked.
func (p *picker) picksDamaged(r io.Reader) bool {
	if !p.byContent() {
		return p.Session != "" && !p.filtersEvents()
	}
	content, err := io.ReadAll(r)
	return err != nil || p.picksContent(content)
}

// filtersEvents reports whether the selection picks by kind, time or Match.
func (p *picker) filtersEvents() bool {
	hasPeriod := !p.Since.IsZero() || !p.Until.IsZero()
	return hasPeriod || p.Match != nil || len(p.Kinds) > 0
}

func (p *picker) wholeSession() bool {
	narrowed := p.byContent() || p.Project != "" || p.filtersEvents()
	return p.Session != "" && !narrowed
}
