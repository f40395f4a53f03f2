package bench

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"time"

	"github.com/oklog/ulid/v2"

	"github.com/hookledger/hookledger"
	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/sinks"
	"github.com/hookledger/hookledger/taxonomy"
)

const batchEvents = 1024

type object = map[string]any

// A session plays one made-up session until it has its number of events.
type session struct {
	writer
	shape   shape
	host    *host
	options hookledger.Options
	emit    func([]envelope.HookEventEnvelope) error

	id, turnID, subagent string
	project, model       string
	place                normalize.Place
	files                []string
	now                  time.Time

	left    int
	seq     int64
	repeats envelope.Repeats
	batch   []envelope.HookEventEnvelope
	err     error
}

func newSession(
	r *rand.Rand, registry adapters.Registry, start time.Time, size int, emit func([]envelope.HookEventEnvelope) error,
) *session {
	s := &session{writer: writer{r}, emit: emit, now: start, left: size}
	s.host = pick(r, &claude, &claude, &claude, &claude, &codex, &codex, &codex, &gemini, &copilot)
	s.id, s.model, s.project = s.uuid(), pick(r, s.host.models...), vocabulary()[100+s.ranked(40)]
	s.place = normalize.Place{
		Project: "example.com/acme/" + s.project, Worktree: "/home/dev/src/" + s.project,
		Branch: pick(r, "main", "main", "fix/"+s.noun(), "feature/"+s.noun()),
	}
	for range 2 + s.about(6) {
		s.files = append(s.files, fmt.Sprintf("%s/%s/%s.go", pick(r, "internal", "cmd", "pkg"), vocabulary()[70+s.ranked(30)], s.noun()))
	}
	s.options = hookledger.Options{
		Adapters: registry, Ledger: s, User: "dev", Machine: "laptop", Now: func() time.Time { return s.now },
		Review: func(e *envelope.HookEventEnvelope, _ normalize.Place) hookledger.Capture {
			e.Project, e.Git = s.place.Project, envelope.Git{Branch: s.place.Branch, Worktree: s.place.Worktree}
			return hookledger.CaptureFull
		},
	}
	return s
}

func (s *session) done() bool { return s.left == 0 || s.err != nil }

func (s *session) run() error {
	ends := s.IntN(5) > 0 && s.left > 1 // the others' hosts died
	if ends {
		s.left--
	}
	s.fire(taxonomy.SessionStart, object{"source": "startup"})
	for s.turn(); !s.done(); s.turn() {
		if s.IntN(15) == 0 {
			s.fire(taxonomy.SessionEnd, object{"reason": "exit"})
			s.wait(time.Hour)
			s.fire(taxonomy.SessionStart, object{"source": "resume"})
		}
	}
	if ends {
		s.left++
		s.fire(taxonomy.SessionEnd, object{"reason": "other"})
	}
	s.flush()
	return s.err
}

func (s *session) turn() {
	s.wait(40 * time.Second)
	s.turnID = s.uuid()
	s.fire(taxonomy.PromptSubmit, object{"prompt": s.prose(s.about(s.shape.promptWords))})
	for n := s.about(4) - 1; n > 0 && !s.done(); n-- {
		if s.host.subagents && s.IntN(60) == 0 {
			s.delegate()
		} else {
			s.call()
		}
	}
	s.wait(4 * time.Second)
	s.fire(taxonomy.TurnEnd, s.host.stop(s.prose(s.about(s.shape.replyWords))))
	s.usage()
}

func (s *session) delegate() {
	s.subagent = s.hex(17)
	s.fire(taxonomy.SubagentStart, object{"agent_type": "general-purpose"})
	for range s.about(3) {
		s.call()
	}
	s.fire(taxonomy.SubagentEnd, object{"agent_type": "general-purpose", "last_assistant_message": s.prose(s.about(40))})
	s.subagent = ""
}

// usage is what the transcript worker adds after a turn.
func (s *session) usage() {
	c := adapters.Occurrence{
		Agent: s.host.name, Kind: taxonomy.TurnUsage, SessionID: s.id, EventID: s.uuid(), Time: s.now, Cwd: s.place.Worktree,
		Routing: envelope.Routing{Model: s.model},
		Data: envelope.Data{Usage: envelope.Usage{
			InputTokens: int64(s.about(2000)), OutputTokens: int64(s.about(600)), CacheReadTokens: int64(s.about(40_000)),
		}},
	}
	if s.host.turnField != "" {
		c.TurnID = s.turnID
	}
	if !s.done() {
		e := s.options.Wrap(&c, s.place)
		e.Via = envelope.ViaHistory
		s.add(e)
	}
}

func (s *session) call() {
	file := pick(s.Rand, s.files...)
	c := toolCall{id: s.hex(24), path: s.place.Worktree + "/" + file}
	switch n := s.IntN(20); {
	case n < 9:
		c.class = taxonomy.ClassShell
		s.command(&c, file)
	case n < 15:
		c.class, c.output = taxonomy.ClassRead, s.lines(s.outputSize(s.shape.readLines), s.codeLine)
	default:
		c.class, c.old = taxonomy.ClassEdit, s.lines(s.about(s.shape.editLines*2/3), s.codeLine)
		c.new = s.lines(s.about(s.shape.editLines), s.codeLine)
		c.output = "Updated " + file
	}
	s.wait(3 * time.Second)
	s.fire(taxonomy.ToolBefore, s.host.before(&c))
	if c.command == deniedCommand {
		return
	}
	c.took = s.wait(300 * time.Millisecond)
	s.fire(taxonomy.ToolAfter, s.host.after(&c))
}

const deniedCommand = "git add ."

func (s *session) command(c *toolCall, file string) {
	switch n := s.IntN(100); {
	case n < 2:
		c.command = deniedCommand
	case n < 14:
		c.command, c.exit = "go test ./... -run Test"+capital(s.identifier()), 1
		c.output = fmt.Sprintf("--- FAIL: Test%s (0.0%ds)\n    %s:%d: error: %s\nFAIL\n",
			capital(s.identifier()), s.IntN(9), file, s.IntN(400), s.prose(9))
	case n < 40:
		c.command = pick(s.Rand, "go test ./...", "go vet ./... && go test ./internal/"+s.noun(), "make test 2>&1 | tail -20")
		c.output = s.lines(s.outputSize(s.shape.outputLines), func() string {
			return fmt.Sprintf("ok  \t%s/%s\t%.3fs", s.place.Project, s.noun(), s.Float64())
		})
	case n < 70:
		c.command = fmt.Sprintf("grep -rn %s %s", s.identifier(), pick(s.Rand, ".", "internal", file))
		c.output = s.lines(s.outputSize(s.shape.outputLines), func() string {
			return fmt.Sprintf("%s:%d:%s", pick(s.Rand, s.files...), s.IntN(400), s.codeLine())
		})
	case n < 90:
		c.command, c.output = "git status --short", s.lines(s.about(2), func() string { return " M " + pick(s.Rand, s.files...) })
	default:
		subject := s.prose(6)
		c.command = fmt.Sprintf("git add %s && git commit -m %q", file, subject)
		c.output = fmt.Sprintf("[%s %s] %s\n 1 file changed, %d insertions(+)\n", s.place.Branch, s.hex(7), subject, s.about(12))
	}
}

func (s *session) wait(typical time.Duration) time.Duration {
	d := time.Duration(s.about(int(typical.Milliseconds()))) * time.Millisecond
	s.now = s.now.Add(d)
	return d
}

// fire sends a payload as the host's hook would. A payload may name its own event.
func (s *session) fire(kind taxonomy.Kind, fields object) {
	if s.done() {
		return
	}
	s.now = s.now.Add(time.Millisecond)
	payload := s.host.common(s, s.host.events[kind])
	if s.host.turnField != "" && kind != taxonomy.SessionStart && kind != taxonomy.SessionEnd {
		payload[s.host.turnField] = s.turnID
	}
	if s.subagent != "" {
		payload["agent_id"] = s.subagent
	}
	maps.Copy(payload, fields)
	firing := hookledger.Firing{Agent: s.host.name, Event: s.host.events[kind], Reply: io.Discard}
	if name, ok := payload["hook_event_name"].(string); ok {
		firing.Event = name
	}
	var err error
	firing.Payload, err = json.Marshal(payload)
	if err == nil {
		_, err = hookledger.Process(context.Background(), firing, s.options)
	}
	if s.err == nil {
		s.err = err
	}
}

// Record implements hookledger.Ledger.
func (s *session) Record(_ context.Context, e *envelope.HookEventEnvelope, repeatable bool) (sinks.Outcome, error) {
	var isNew bool
	e.IdempotencyKey, isNew = s.repeats.Next(e.Kind, e.IdempotencyKey, repeatable)
	if !isNew {
		return sinks.Duplicate, nil
	}
	s.add(e)
	return sinks.Stored, nil
}

func (s *session) add(e *envelope.HookEventEnvelope) {
	var id ulid.ULID
	for i := range id {
		id[i] = byte(s.Uint32())
	}
	_ = id.SetTime(ulid.Timestamp(s.now)) // in range
	s.left, s.seq = s.left-1, s.seq+1
	e.ID, e.Origin, e.Seq = id.String(), GeneratedOrigin, s.seq
	s.batch = append(s.batch, *e)
	if len(s.batch) == batchEvents {
		s.flush()
	}
}

func (s *session) flush() {
	if s.err == nil && len(s.batch) > 0 {
		s.err = s.emit(s.batch)
	}
	s.batch = nil
}
