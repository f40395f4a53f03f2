// Package envelope defines HookEventEnvelope, the one form in which hookledger
// stores and sends every event, with its idempotency key and trace ids.
//
// An envelope is one JSON object. Empty fields are left out. Fields that this
// version does not know, at any depth, survive decoding and encoding.
package envelope

import (
	"encoding/json"
	"time"

	"github.com/hookledger/hookledger/taxonomy"
)

const (
	// SchemaVersion is the version of the envelope that this package reads and writes.
	SchemaVersion = 1
	// MaxLine is the most bytes that a stored envelope takes, its newline included.
	MaxLine = 512 << 10
	// TimeLayout is how an envelope's times are written: RFC 3339 in UTC, in fixed width.
	TimeLayout = "2006-01-02T15:04:05.000Z"
	// UnknownSession is the session id of an event whose host named none.
	UnknownSession = "unknown"
	// ViaHistory is the Via of an event that was read from a host's transcript.
	ViaHistory = "history"
)

// A HookEventEnvelope is one thing that happened in one agent's session.
type HookEventEnvelope struct {
	SchemaVersion int64 `json:"schema_version"`
	// ID is a ULID that names this record. Two records of one occurrence differ
	// in ID and share their IdempotencyKey.
	ID string `json:"id"`
	// IdempotencyKey names the occurrence. It is made once, by Identity.Key, and
	// is never recomputed.
	IdempotencyKey string `json:"idempotency_key"`
	// Revision is above 0 on a better version of an event that is already recorded.
	Revision int64 `json:"revision,omitempty"`
	// Partial marks a copy without content. Readers prefer any full copy to it.
	Partial bool `json:"partial,omitempty"`
	// Purged marks what is left of an erased event: a tombstone, which keeps it
	// from being stored again. Readers never see one.
	Purged bool `json:"purged,omitempty"`
	// Outline, on a tombstone, recognizes a copy of its turn under other keys. It
	// holds a time and short hashes, from which no content can be read.
	Outline string `json:"outline,omitempty"`
	// Origin is the random id of the home that recorded the event.
	Origin string `json:"origin"`
	// Seq counts one origin's events in one session, from 1. It gives their
	// order, whatever the clock does.
	Seq int64 `json:"seq"`

	Kind        taxonomy.Kind `json:"kind"`
	Agent       string        `json:"agent"`
	NativeEvent string        `json:"native_event,omitempty"`
	// Via is empty for an event that came from the host's hooks.
	Via string `json:"via,omitempty"`

	SessionID string `json:"session_id"`
	TurnID    string `json:"turn_id,omitempty"`
	// SubagentID names the subagent that acted, started or ended.
	SubagentID string `json:"subagent_id,omitempty"`
	// ParentSessionID is set where a host gives a subagent a session of its own.
	ParentSessionID string `json:"parent_session_id,omitempty"`

	// OccurredAt is the host's time for the event, or CapturedAt if it gave none.
	OccurredAt time.Time `json:"occurred_at"`
	CapturedAt time.Time `json:"captured_at"`

	// User is the owner of the home. Who wrote to a chat host is Routing.Sender.
	User    string `json:"user,omitempty"`
	Machine string `json:"machine,omitempty"`
	// Project is the same from any subfolder or worktree of a repository.
	Project string  `json:"project,omitempty"`
	Cwd     string  `json:"cwd,omitempty"`
	Git     Git     `json:"git,omitzero"`
	Routing Routing `json:"routing,omitzero"`
	Trace   Trace   `json:"trace,omitzero"`
	// Gateway is set on an event that came in through "hookledger serve".
	Gateway Stamp `json:"gateway,omitzero"`

	Data Data `json:"data,omitzero"`
	// Blob names the file that holds Raw, if the envelope was too large with it.
	Blob Blob `json:"blob,omitzero"`
	// Raw is the native payload, redacted. It may share memory with other fields,
	// as a tool's Input may: replace them, and never write into them.
	Raw json.RawMessage `json:"raw,omitempty"`

	// FormerProjects is never stored. In an event that a projector is given, Project
	// is today's name, and these are the event's earlier ones, from the stored one on.
	FormerProjects []string `json:"-"`

	unknown unknownFields
}

// Git is the state of the checkout in which an event happened.
type Git struct {
	Branch   string `json:"branch,omitempty"`   // empty with a detached HEAD
	Worktree string `json:"worktree,omitempty"` // the checkout's top folder

	unknown unknownFields
}

// Routing says by which way a turn reached the agent. It is no part of the key.
type Routing struct {
	Platform string `json:"platform,omitempty"` // cli, telegram, ...
	Source   string `json:"source,omitempty"`   // what set it off: startup, resume, cron, ...
	Model    string `json:"model,omitempty"`
	Profile  string `json:"profile,omitempty"`  // which of the host's profiles or personas
	Sender   string `json:"sender,omitempty"`   // who wrote, on a host that others can write to
	Owner    bool   `json:"owner,omitempty"`    // Sender is known to be the owner of the home
	Headless bool   `json:"headless,omitempty"` // the host says that no person drives the run

	unknown unknownFields
}

// A Stamp says whose token a gateway took an event with. The gateway also sets
// User to that name. A stamp is no signature: whoever can write to a ledger or a
// stream directly can write one.
type Stamp struct {
	User    string `json:"user,omitempty"`
	TokenID string `json:"token_id,omitempty"` // the token's public id
	Origin  string `json:"origin,omitempty"`   // of the gateway's home

	unknown unknownFields
}

// Author returns the name by which to decide whether an event is trusted: its
// Origin, followed by "@" and the stamp's user if a gateway took it. Any user of
// a gateway can claim any origin, but not another's token.
func (e *HookEventEnvelope) Author() string {
	if e.Gateway.User == "" {
		return e.Origin
	}
	return e.Origin + "@" + e.Gateway.User
}

// A Blob is a compressed file beside the ledger. Both fields describe its
// content before compression.
type Blob struct {
	SHA256 string `json:"sha256"`
	Bytes  int64  `json:"bytes"`

	unknown unknownFields
}
