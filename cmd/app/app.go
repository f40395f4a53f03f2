// Package app builds the hookledger program, with parts of your own if you like.
// The repository's examples/acme is a module that does so.
//
// A program with any custom part wires its own hook command into the hosts, in
// place of hookledger-hook.
package app

import (
	"context"
	"os"
	"slices"
	"strings"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/builtin"
	"github.com/hookledger/hookledger/adapters/pi/rpc"
	"github.com/hookledger/hookledger/internal/cli"
	"github.com/hookledger/hookledger/internal/hook"
	"github.com/hookledger/hookledger/internal/remote"
	"github.com/hookledger/hookledger/projector"
	"github.com/hookledger/hookledger/projector/memory/recall"
	"github.com/hookledger/hookledger/projector/model"
	"github.com/hookledger/hookledger/projector/skills"
	"github.com/hookledger/hookledger/sinks"
)

// builtinDrivers are not listed with the adapters, which the slim hook links.
var builtinDrivers = []adapters.Driver{rpc.Driver{}}

// An Option adds to the program.
type Option func(*parts)

type parts struct {
	adapters   []*adapters.Adapter
	drivers    []adapters.Driver
	projectors []projector.Projector
	sinks      map[string]remote.Custom
	embedder   recall.Embedder
	model      model.Model
	drafter    skills.Drafter
}

// WithAdapters adds hosts. An adapter replaces a built-in one of the same name.
func WithAdapters(custom ...*adapters.Adapter) Option {
	return func(p *parts) { p.adapters = append(p.adapters, custom...) }
}

// WithDrivers adds hosts whose sessions an editor can start, through ahp --allow-run.
func WithDrivers(custom ...adapters.Driver) Option {
	return func(p *parts) { p.drivers = append(p.drivers, custom...) }
}

// WithProjectors adds projectors, which sync and rebuild run beside the built-in
// ones. Their names must differ from those.
func WithProjectors(custom ...projector.Projector) Option {
	return func(p *parts) { p.projectors = append(p.projectors, custom...) }
}

// A Scheme is a kind of URL that names a sink of your own.
type Scheme struct {
	// Name is what stands before the "://".
	Name string
	// Open gets the URL as the user wrote it. If the sink is also a sinks.Source,
	// replay can read from it; if it is an io.Closer, it is closed after use.
	Open func(ctx context.Context, url string) (sinks.Sink, error)
}

// WithSinks adds kinds of URL for [[sinks]] in the config, and for replay. A
// scheme replaces a built-in one of the same name.
func WithSinks(custom ...Scheme) Option {
	return func(p *parts) {
		for _, scheme := range custom {
			p.sinks[strings.ToLower(scheme.Name)] = scheme.Open
		}
	}
}

// WithEmbedder makes recall go by likeness as well as by words. It takes the
// place of the config's memory.embedding.
func WithEmbedder(e recall.Embedder) Option {
	return func(p *parts) { p.embedder = e }
}

// WithModel gives the workers a model, such as the host's own. It takes the place
// of the provider in the config's [model], whose limits hold for it too.
func WithModel(m model.Model) Option {
	return func(p *parts) { p.model = m }
}

// WithSkillDrafter words learned skills in the place of the model. Its drafts are
// validated like any other, and where it fails the rule's draft stands.
func WithSkillDrafter(d skills.Drafter) Option {
	return func(p *parts) { p.drafter = d }
}

// Main runs the command that os.Args name, and exits.
func Main(options ...Option) {
	p := parts{sinks: map[string]remote.Custom{}}
	for _, option := range options {
		option(&p)
	}
	builtin.Register(p.adapters...)
	registry := builtin.Adapters(p.adapters...)
	// A hook never meets the flag parser, which could fail or print.
	if len(os.Args) > 1 && os.Args[1] == "hook" {
		hook.Main(os.Args[2:], registry, p.embedder)
		os.Exit(0)
	}
	addsParts := len(p.adapters)+len(p.projectors)+len(p.sinks) > 0
	replacesParts := p.embedder != nil || p.model != nil || p.drafter != nil
	os.Exit(cli.Run(os.Args[1:], cli.Parts{
		Adapters: registry, Drivers: slices.Concat(p.drivers, builtinDrivers),
		Projectors: p.projectors, Sinks: p.sinks, Embedder: p.embedder, Model: p.model, Drafter: p.drafter,
		// The stock hook would start a sync that does not know these parts.
		Custom: addsParts || replacesParts,
	}))
}
