// Floor links the two libraries that the hook cannot do without, and exits.
package main

import (
	"os"

	"github.com/oklog/ulid/v2"
	"mvdan.cc/sh/v3/syntax"
)

func main() {
	if len(os.Args) > 1 { // never, but the linker cannot know
		_, _ = syntax.NewParser().Parse(os.Stdin, ulid.Make().String())
	}
}
