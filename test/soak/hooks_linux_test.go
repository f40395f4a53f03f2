//go:build slow

package soak

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"sync"
	"time"
)

const hooksAtOnce = 32

// A firing is one event, which carries a mark of its own.
type firing struct {
	mark, session string
	secret        string // a word in it that is going to be purged, or ""
	payload       []byte
	unique        bool // it has an id, so a second firing is no second event
	denied        bool
	// acknowledged says that a hook for it ran to its own end, and said nothing on
	// stderr. Exit status 0 alone means nothing, as a hook gives no other.
	acknowledged bool
}

// hosts are the agents at work. Their lock is held for a whole volley.
type hosts struct {
	sync.Mutex
	calm     bool // no hook is killed
	firings  []*firing
	open     [4]string // the sessions in use
	ended    []string
	sessions int
	secrets  int // those before this one are no longer told
	dooms    []*doom
}

func (h *hosts) secret() string { return fmt.Sprintf("hush%dword", h.secrets) }

// volley fires 32 hooks at once, at a few sessions. Some fire twice.
func (s *soak) volley(ctx context.Context, r *rand.Rand) {
	if !s.wants("hook refused") && !s.wants("hook killed") && !s.wants("hook acknowledged") {
		pause(ctx, r, time.Second)
		return
	}
	h := &s.hosts
	h.Lock()
	var (
		running sync.WaitGroup
		fired   [hooksAtOnce]*firing
		silent  [hooksAtOnce]bool
	)
	for i := range fired {
		fired[i] = fired[r.IntN(i+1)]
		if fired[i] == nil || !fired[i].unique || r.IntN(4) > 0 {
			fired[i] = h.next(r)
		}
		var f fate
		if !h.calm {
			f = drawFate(r, 5, 2, 5*time.Millisecond)
		}
		event := fired[i]
		running.Go(func() { silent[i] = s.fire(event, f) })
	}
	running.Wait()
	for i, f := range fired {
		f.acknowledged = f.acknowledged || silent[i]
	}
	h.Unlock()
	if !h.calm {
		pause(ctx, r, 400*time.Millisecond) // the commands need some of the processor too
	}
}

// fire runs the hook, and reports whether it acknowledged the event.
func (s *soak) fire(event *firing, f fate) bool {
	stdin, err := os.CreateTemp(s.outside, "payload")
	if err == nil {
		defer stdin.Close()
		_, err = stdin.WriteAt(event.payload, 0)
		err = errors.Join(err, os.Remove(stdin.Name()))
	}
	if err != nil {
		s.fault("no payload: %v", err)
		return false
	}
	e := s.run(f, stdin, nil, "hookledger-hook", "claude")
	late := strings.Contains(e.stderr, "out of time")
	switch {
	case e.killed:
		s.count("hook killed")
		return false
	case e.status != 0:
		s.fault("the hook for %s gave exit %d: %s", event.mark, e.status, e.stderr)
	case late:
		s.count("hook out of time")
	case event.denied != strings.Contains(e.stdout, `"deny"`):
		s.fault("the hook for %s answered %q", event.mark, e.stdout)
	case e.stderr == "":
		s.count("hook acknowledged")
		return true
	case e.diskWasFull:
		s.count("hook refused")
	default:
		s.fault("the hook for %s said, with room on the disk: %s", event.mark, e.stderr)
	}
	return false
}

var (
	statements = []string{"We use pnpm here, never npm.", "We switched from pnpm to Yarn.", "Always run the linter before a commit.", "I prefer tabs."}
	topics     = []string{"parser", "migration", "invoice", "cache", "router"}
)

// claudePayload is what Claude Code sends, and a mark.
type claudePayload struct {
	Event    string            `json:"hook_event_name"`
	Session  string            `json:"session_id"`
	Cwd      string            `json:"cwd"`
	Source   string            `json:"source,omitempty"`
	Reason   string            `json:"reason,omitempty"`
	PromptID string            `json:"prompt_id,omitempty"`
	Prompt   string            `json:"prompt,omitempty"`
	Reply    string            `json:"last_assistant_message,omitempty"`
	Tool     string            `json:"tool_name,omitempty"`
	CallID   string            `json:"tool_use_id,omitempty"`
	Input    map[string]string `json:"tool_input,omitempty"`
	Output   map[string]string `json:"tool_response,omitempty"`
	Mark     string            `json:"mark"`
}

// next makes up an event.
func (h *hosts) next(r *rand.Rand) *firing {
	f, slot := &firing{mark: fmt.Sprintf("mark%dx", len(h.firings))}, &h.open[r.IntN(len(h.open))]
	p := claudePayload{Session: *slot, Cwd: fmt.Sprint("/projects/", topics[r.IntN(2)]), Mark: f.mark}
	text := fmt.Sprintf("look at the %s for %s", topics[r.IntN(len(topics))], f.mark)
	roll := r.IntN(100)
	if *slot != "" && roll >= 3 && r.IntN(12) == 0 {
		f.secret = h.secret()
		text += " and " + f.secret
	}
	switch {
	case *slot == "":
		h.sessions++
		*slot = fmt.Sprintf("session-%06d", h.sessions)
		p.Event, p.Session, p.Source = "SessionStart", *slot, "startup"
	case roll < 3:
		p.Event, p.Reason = "SessionEnd", "other"
		h.ended, *slot = append(h.ended, *slot), ""
	case roll < 20:
		p.Event, p.PromptID, p.Prompt, f.unique = "UserPromptSubmit", f.mark, statements[r.IntN(len(statements))]+" Now "+text, true
	case roll < 28:
		p.Event, p.Reply = "Stop", text
	default:
		p.Event, p.Tool, p.CallID, p.Input, f.unique = "PreToolUse", "Bash", f.mark, map[string]string{"command": "echo " + text}, true
		f.denied = roll < 33
		if f.denied {
			p.Input["command"] += " && git reset --hard"
		} else if roll >= 66 {
			lines := 1 << r.IntN(9)
			if r.IntN(100) == 0 {
				lines = 15_000 // a blob
			}
			p.Event, p.Output = "PostToolUse", map[string]string{"stdout": strings.Repeat(text+"\n", lines)}
		}
	}
	f.session = p.Session
	f.payload, _ = json.Marshal(p) // strings only
	h.firings = append(h.firings, f)
	return f
}
