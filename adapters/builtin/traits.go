package builtin

import (
	"fmt"
	"sync"

	"github.com/cespare/xxhash/v2"

	"github.com/hookledger/hookledger/adapters"
)

// known is the registry that Registered returns. It is filled on first use, which most hooks never come to.
var known struct {
	once     sync.Once
	custom   adapters.Registry
	adapters adapters.Registry
}

// Register makes the traits of a program's own adapters known to everything in
// it that reads stored events, as one registers a database driver. app.Main
// calls it. It must come before any use of TraitsOf, Registered or TraitsVersion.
func Register(custom ...*adapters.Adapter) { known.custom = custom }

// TraitsOf returns the traits of a built-in or registered agent. Those of any other are all zero.
func TraitsOf(agent string) *adapters.Traits { return Registered().Traits(agent) }

// Registered returns the built-in and the registered adapters, which the caller must not change.
func Registered() adapters.Registry {
	known.once.Do(func() { known.adapters = Adapters(known.custom...) })
	return known.adapters
}

// TraitsVersion stands for the registered traits, and is 0 if there are none. A
// projection that reads traits adds it to its version, so that one which another
// program built is built again.
func TraitsVersion() (version int) {
	for _, a := range known.custom {
		if a.Traits != nil {
			traits := *a.Traits
			// A function's address differs between builds, and on some systems between runs.
			traits.Unwrap, traits.Subject, traits.OutcomeFromOutput = nil, nil, nil
			traits.RefusalFeedback, traits.Replaced, traits.Keystrokes = nil, nil, nil
			version ^= int(xxhash.Sum64String(fmt.Sprint(a.Name, traits)) >> 36)
		}
	}
	return version
}
