package sinks

import "github.com/hookledger/hookledger/envelope"

// An Encoded is an event as JSON, with only the fields decoded that it takes to
// filter and route it. Forwarding one costs a fraction of decoding and encoding it.
type Encoded struct {
	// Head has SchemaVersion, ID, IdempotencyKey, Revision, Partial, Origin, Seq,
	// Kind, Agent, Via, SessionID, both times, User, Project, Cwd, Git.Worktree,
	// Gateway.Origin, Gateway.User and Trace's own two ids. If JSON is nil, it is the whole envelope.
	Head envelope.HookEventEnvelope
	JSON []byte
}
