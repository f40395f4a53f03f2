package home

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"time"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/builtin"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/normalize"
)

// A permit lets the user allow the last denied command to run once.
//
// Two small files in state/veto hold the last denial, and the permit made
// from it. They have a hash of the command, so they work while capture is
// paused, and match the command as it was before redaction.

// echoWindow is how long after a permit is used another firing for the same
// call may come, from a host that has two hooks wired.
const echoWindow = 5 * time.Second

// ErrNoDenial says that there is nothing to permit.
var ErrNoDenial = errors.New("no command has been denied since the last permit")

// A Denial is a command that the veto stopped.
type Denial struct {
	Time  time.Time `json:"time"`
	Agent string    `json:"agent"`
	Rule  string    `json:"rule"`
	// These are as the denied event has them, and empty if it was not recorded.
	Command string   `json:"command,omitempty"`
	Tool    string   `json:"tool,omitempty"` // set for a call with no command
	Paths   []string `json:"paths,omitempty"`
	Dir     string   `json:"dir,omitempty"`
	Project string   `json:"project,omitempty"`
	Keys    []string `json:"keys,omitempty"`

	Match string `json:"match"` // a hash of the exact command and its checkout
	Call  string `json:"call"`  // a hash of the host's ids for the call
}

// NewDenial describes a denied call without any of its content.
func NewDenial(call *adapters.Occurrence, place normalize.Place, rule string, now time.Time) Denial {
	checkout := place.Worktree
	if checkout == "" {
		checkout = place.Dir
	}
	return Denial{
		Time: now, Agent: call.Agent, Rule: rule,
		Match: hash(append([]string{checkout}, subject(call)...)...),
		Call:  hash(call.Agent, call.SessionID, call.TurnID, call.Data.Tool.CallID, call.Time.String()),
	}
}

// subject returns what makes a call the same when it is tried again. The text that a
// file tool writes is left out, since a model seldom repeats it to the letter.
func subject(call *adapters.Occurrence) []string {
	tool := &call.Data.Tool
	if text := builtin.TraitsOf(call.Agent).ShellText(tool); text != "" {
		return []string{text}
	}
	if len(tool.Paths) > 0 {
		return append([]string{tool.Name}, tool.Paths...)
	}
	return []string{tool.Name, string(tool.Input)}
}

// Describe fills in the call from the event that recorded its denial.
func (d *Denial) Describe(e *envelope.HookEventEnvelope) {
	tool := &e.Data.Tool
	d.Command, d.Keys = textx.Clip(tool.Command, 4<<10), []string{e.IdempotencyKey}
	d.Dir, d.Project = e.Cwd, e.Project
	if tool.Command == "" {
		d.Tool, d.Paths = tool.Name, tool.Paths
	}
}

func hash(fields ...string) string {
	h := sha256.New()
	for _, field := range fields {
		_, _ = fmt.Fprintf(h, "%d:%s", len(field), field) // a hash does not fail
	}
	return hex.EncodeToString(h.Sum(nil))
}

type grant struct {
	Denial
	Expires  time.Time `json:"expires"`
	UsedAt   time.Time `json:"used_at,omitzero"`
	UsedBy   string    `json:"used_by,omitempty"` // a Call
	UsedIn   string    `json:"used_in,omitempty"` // a session
	Echoable bool      `json:"echoable,omitempty"`
}

// A Permits holds the denial and the permit of one home.
type Permits struct{ dir string }

// PermitsIn returns the store of a home.
func PermitsIn(home string) Permits { return Permits{filepath.Join(home, "state", "veto")} }

// Forget removes the denial and the permit, which hold the text of a command, and
// any that a killed process left half written.
func (s Permits) Forget() error {
	files, err := fsx.ReadDir(s.dir)
	for _, file := range files {
		if filepath.Ext(file.Name()) != ".lock" {
			err = errors.Join(err, fsx.Remove(filepath.Join(s.dir, file.Name())))
		}
	}
	return err
}

func (s Permits) denialPath() string { return filepath.Join(s.dir, "denied.json") }
func (s Permits) grantPath() string  { return filepath.Join(s.dir, "permit.json") }

// Remember notes the latest denial.
func (s Permits) Remember(d Denial) error { return write(s.denialPath(), d) }

// Last returns the latest denial.
func (s Permits) Last() (d Denial, err error) {
	err = read(s.denialPath(), &d)
	if errors.Is(err, fs.ErrNotExist) {
		err = ErrNoDenial
	}
	return d, err
}

// Grant permits a denied command until a time, in place of any earlier permit.
func (s Permits) Grant(d Denial, until time.Time) error {
	if err := write(s.grantPath(), grant{Denial: d, Expires: until}); err != nil {
		return err
	}
	return fsx.Remove(s.denialPath())
}

// Covers reports whether there is a permit for the command, and writes nothing.
func (s Permits) Covers(d Denial) bool {
	var g grant
	return read(s.grantPath(), &g) == nil && g.Match == d.Match
}

// Use reports whether the permit covers a call that is about to be denied, and
// uses it up. If that cannot be written down, the call is denied.
func (s Permits) Use(call *adapters.Occurrence, d Denial) bool {
	if !s.Covers(d) {
		return false
	}
	unlock, err := fsx.Lock(context.Background(), filepath.Join(s.dir, "permit.lock"), 300*time.Millisecond)
	if err != nil {
		return false
	}
	defer unlock()
	var g grant
	if read(s.grantPath(), &g) != nil || g.Match != d.Match {
		return false
	}
	session := hash(call.Agent, call.SessionID)
	if g.UsedAt.IsZero() {
		g.UsedAt, g.UsedBy, g.UsedIn, g.Echoable = d.Time, d.Call, session, !call.Skip
		return d.Time.Before(g.Expires) && write(s.grantPath(), g) == nil
	}
	if since := d.Time.Sub(g.UsedAt); since > echoWindow || since < -echoWindow {
		return false
	}
	// Ids that the denied call had as well do not tell one call from the next.
	if d.Call == g.UsedBy && d.Call != g.Call {
		return true
	}
	// Cursor reports a shell call a second time, without its id.
	echo := call.Skip && g.Echoable && session == g.UsedIn
	g.Echoable = false
	return echo && write(s.grantPath(), g) == nil
}

func read(path string, v any) error {
	content, err := fsx.ReadSmall(path, 1<<20)
	if err != nil {
		return err
	}
	return json.Unmarshal(content, v)
}

func write(path string, v any) error {
	content, err := json.Marshal(v)
	if err != nil {
		return err
	}
	return fsx.WriteFile(path, append(content, '\n'))
}
