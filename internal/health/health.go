// Package health holds the checks behind doctor, verify and the page's overview.
// They read files, and open no connection.
package health

import (
	"context"
	"time"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/wiring"
	"github.com/hookledger/hookledger/internal/home"
	"github.com/hookledger/hookledger/internal/remote"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/projector/model"
	"github.com/hookledger/hookledger/sinks/jsonl"
)

// A Check names what was looked at. Scripts rely on its values, which the manual lists.
type Check string

// A Code says what was found. Scripts rely on its values too.
type Code = wiring.Code

// OK is the Code of a finding that needs nothing done.
const OK = wiring.OK

// A Finding is one row of doctor or verify.
type Finding struct {
	// Agent is a host. It defaults to the product itself.
	Agent string `json:"agent"`
	Check Check  `json:"check"`
	Sink  string `json:"sink,omitempty"`
	Code  Code   `json:"code"`
	// Broken makes doctor fail. A finding that may be the user's own choice does not.
	Broken    bool      `json:"broken"`
	Path      string    `json:"path,omitempty"`
	Detail    string    `json:"detail,omitempty"`
	Next      string    `json:"next,omitempty"`
	LastEvent time.Time `json:"last_event_at,omitzero"`
	// Bytes is what the files of a finding about size take.
	Bytes int64 `json:"bytes,omitempty"`
}

// A Checker looks at one home, at one moment.
type Checker struct {
	home.Home
	*home.Settings
	// Ledger is nil if it cannot be opened, which is a finding.
	Ledger    *jsonl.Ledger
	Forwarder *remote.Forwarder
	// OwnModel, which may be nil, takes the place of the config's.
	OwnModel model.Model
	// Adapters are all of the program's.
	Adapters adapters.Registry
	// Hosts are those that can be wired, and Wiring says how they should be.
	Hosts  adapters.Registry
	Wiring func() (wiring.Options, error)
	// LastEvent, if set, tells when an agent was last heard of. That spares a look
	// at each of its sessions.
	LastEvent func(agent string) time.Time
	// SkipSize leaves out what the home holds, which takes a look at each of its files.
	SkipSize bool
	// Place is where the repository's own settings are looked for.
	Place normalize.Place
	Now   time.Time
}

// All runs every check, in the order that doctor prints them.
func (c *Checker) All(ctx context.Context) (findings []Finding, err error) {
	for _, check := range [...]func(context.Context) ([]Finding, error){
		c.checkHosts, c.checkHome, c.checkSize, c.checkOrigin, c.checkConfig, c.checkCapture, c.checkRescue,
		c.Sinks, c.checkMemory, c.ModelUse, c.checkHookErrors,
	} {
		more, err := check(ctx)
		if err != nil {
			return nil, err
		}
		findings = append(findings, more...)
	}
	return findings, nil
}
